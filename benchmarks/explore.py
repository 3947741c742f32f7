"""Questioning a default model: the time to follow a drag, Shapley values, and the optimum beside SciPy's."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from math import comb
from pathlib import Path

import numpy as np
from scipy.optimize import differential_evolution, rosen
from threadpoolctl import threadpool_limits

import workbench
from benchmarks.report import TARGET_HEADER, at_most, print_table
from benchmarks.samples import array_samples
from benchmarks.scoring import recipe
from workbench.arrays import Array
from workbench.evaluation.exploring.shapley import Explainer, effort_for
from workbench.evaluation.fitting import Fit
from workbench.methods.registry import PRESELECTED
from workbench.model.model import Model

ROWS = 1000


def branin(x: Array) -> Array:
    a, b = 15 * x[:, 0] - 5, 15 * x[:, 1]
    return (b - 5.1 * a**2 / (4 * np.pi**2) + 5 * a / np.pi - 6) ** 2 + (10 - 1.25 / np.pi) * np.cos(a) + 10


def camel(x: Array) -> Array:
    a, b = 4 * x[:, 0] - 2, 2 * x[:, 1] - 1
    return (4 - 2.1 * a**2 + a**4 / 3) * a**2 + a * b + 4 * (b**2 - 1) * b**2


def hartmann(x: Array) -> Array:
    widths = np.array([[3, 10, 30], [0.1, 10, 35], [3, 10, 30], [0.1, 10, 35]])
    centres = np.array([[3689, 1170, 2673], [4699, 4387, 7470], [1091, 8732, 5547], [381, 5743, 8828]]) / 1e4
    return -np.exp(-(widths * (x[:, None] - centres) ** 2).sum(axis=2)) @ np.array([1, 1.2, 3, 3.2])


def ackley(x: Array) -> Array:
    z = 10 * x - 5
    return (
        20
        + np.e
        - 20 * np.exp(-0.2 * np.sqrt((z**2).mean(axis=1)))
        - np.exp(np.cos(2 * np.pi * z).mean(axis=1))
    )


def styblinski_tang(x: Array) -> Array:
    z = 10 * x - 5
    return (z**4 - 16 * z**2 + 5 * z).sum(axis=1) / 2


def friedman(x: Array) -> Array:
    """With a small slope in each further input."""
    core = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2 + 10 * x[:, 3] + 5 * x[:, 4]
    return core + x[:, 5:] @ np.linspace(2, 0, x.shape[1] - 5)


FUNCTIONS: dict[str, tuple[Callable[[Array], Array], int]] = {
    "Branin": (branin, 2),
    "six-hump camel": (camel, 2),
    "Hartmann": (hartmann, 3),
    "Rosenbrock": (lambda x: rosen(4 * x.T - 2), 4),
    "Ackley": (ackley, 5),
    "Styblinski–Tang": (styblinski_tang, 10),
    "Friedman": (friedman, 20),
}


def trained(function: Callable[[Array], Array], inputs: int) -> tuple[Model, Array]:
    x = np.random.default_rng(0).random((ROWS, inputs))
    fit = Fit(array_samples(x, function(x)), recipe(PRESELECTED), threads=1)
    list(fit)
    return fit.finished(fit.out_of_fold()), x


def optima(model: Model) -> list[tuple[float, ...]]:
    """For the minimum and the maximum: ours and its seconds; then a far longer search of the whole box."""
    box, name, found = [(item.low, item.high) for item in model.schema.inputs], model.schema.target.name, []
    for sign, sense in ((1, "minimise"), (-1, "maximise")):
        start = time.process_time()
        ours = workbench.optimise(model, **{sense: name})["prediction"][0]  # type: ignore[arg-type]
        middle = time.process_time()
        peer = differential_evolution(
            lambda x, sign=sign: sign * model.prediction(x.T).value,
            box,
            popsize=max(10, 200 // len(box)),
            maxiter=400,
            tol=1e-5,
            seed=0,
            polish=False,
            updating="deferred",
            vectorized=True,
        )
        found.append((float(ours), middle - start, float(sign * peer.fun), time.process_time() - middle))
    return found


def shapley_errors(model: Model, rows: Array) -> list[float]:
    """At the effort for many rows and for one: a row's largest error over its largest effect, on average."""
    assert model.summary is not None
    count, background, exact = rows.shape[1], model.summary.background, np.zeros(rows.shape)
    sets = (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(bool)
    for row, effects, predicted in zip(rows, exact, model.prediction(rows).value, strict=True):
        found = [model.prediction(np.where(sets, row, other)) for other in background]
        shown = [f.value if f.probabilities is None else f.probabilities[:, predicted] for f in found]
        worths = np.mean(shown, axis=0)
        for j in range(count):
            without = np.flatnonzero(~sets[:, j])
            weights = [1 / (count * comb(count - 1, size)) for size in sets[without].sum(axis=1)]
            effects[j] = (worths[without + 2**j] - worths[without]) @ weights
    errors = (np.abs(Explainer(model, effort_for(n)).explain(rows).effects - exact) for n in (ROWS, 1))
    return [float(np.mean(each.max(axis=1) / np.abs(exact).max(axis=1))) for each in errors]


def sampled_models() -> Iterator[tuple[str, Model, Array]]:
    """With inputs enough to be sampled, and few enough for brute force."""
    yield "Friedman, a value", *trained(friedman, 12)
    for name in ("heart", "wine"):
        run = workbench.train(workbench.read(name), PRESELECTED, refit=False).parts[0]
        model = run.model
        assert model is not None
        yield (
            f"{name}, {len(model.classes_)} classes",
            model,
            run.data.samples(model.schema, run.split.test).x,
        )


def command_seconds(model: Model, x: Array) -> list[float]:
    """Of `predict`, `predict --explain` and `optimise`, each with the start of its process."""
    with tempfile.TemporaryDirectory() as folder:
        saved, table = Path(folder, "model.ewm"), Path(folder, "rows.csv")
        workbench.save(model, saved)
        names = ",".join(item.name for item in model.schema.inputs)
        np.savetxt(table, x, delimiter=",", header=names, comments="")
        predict, seconds = ["predict", saved, table], []
        for arguments in (
            predict,
            [*predict, "--explain"],
            ["optimise", saved, "--max", model.schema.target.name],
        ):
            start = sum(os.times()[2:4])
            subprocess.run(
                [sys.executable, "-m", "workbench", *map(str, arguments)], check=True, capture_output=True
            )
            seconds.append(sum(os.times()[2:4]) - start)
    return seconds


def drag_milliseconds(model: Model) -> float:
    """The median from a move of the mouse until every curve is painted, with all of them in view."""
    from PySide6.QtCore import QPoint, Qt
    from PySide6.QtTest import QTest

    from workbench.gui.app import prepare
    from workbench.gui.explore.tab import ExploreTab
    from workbench.gui.state import State

    application, state, times = prepare(), State(), []
    tab = ExploreTab(state)
    tab.resize(1400, 900)
    tab.show()
    state.open_model(model)
    while tab.questions is None:
        QTest.qWait(20)
    QTest.qWait(100)
    cards = tab.questions.pages["What if"].content.listed
    assert all(not card.visibleRegion().isEmpty() for card in cards)
    QTest.mousePress(view := cards[0].view, Qt.MouseButton.LeftButton)
    for x in range(50, 150, 2):
        start = time.process_time()
        QTest.mouseMove(view, QPoint(x, 40))
        application.processEvents()
        times.append(time.process_time() - start)
    return 1000 * float(np.median(times))


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    rows, gaps, seconds = [], [], []
    with threadpool_limits(1):
        for name, (function, inputs) in FUNCTIONS.items():
            model, x = trained(function, inputs)
            found = optima(model)
            span = found[1][2] - found[0][2]
            for sign, sense, (ours, own, peer, long) in zip((1, -1), ("least", "most"), found, strict=True):
                gaps.append(sign * (ours - peer) / span)
                seconds.append(own)
                rows.append((f"{name}, {inputs} inputs", sense, ours, peer, gaps[-1], own, own / long))
        header = (
            "function",
            "value",
            "ours",
            "SciPy's",
            "shortfall ÷ the model's range",
            "seconds",
            "÷ SciPy's",
        )
        print_table("The model's optimum", header, rows)
        plain, explaining, optimising = command_seconds(model, x)
        drag = drag_milliseconds(model)
        errors = [
            (name, *shapley_errors(own, known[:: len(known) // 4][:4]))
            for name, own, known in sampled_models()
        ]
    print_table("Sampled Shapley values against brute force", ("model", "among 1,000 rows", "alone"), errors)
    print(f"Friedman's model has {len(model.ensemble)} networks. `predict` alone takes {plain:.2f} s.\n")
    targets = [
        at_most("milliseconds to follow a drag, 20 inputs", 50, drag),
        at_most("seconds of predict --explain, 1,000 rows of 20 inputs", 10, explaining),
        at_most("largest shortfall of an optimum", 0.02, max(gaps)),
        at_most("most seconds of a search", 2, max(seconds)),
        at_most("seconds of optimise, 20 inputs", 2, optimising),
    ]
    print_table("Targets", TARGET_HEADER, targets)


if __name__ == "__main__":
    main()
