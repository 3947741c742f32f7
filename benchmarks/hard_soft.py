"""`hard-soft` on standard two-fidelity functions and on indentation data, beside co-kriging.

    python -m benchmarks.hard_soft [PART] [--designs N] [--data FOLDER]

Needs `mf2` for the functions and `smt` for co-kriging (MFK).
"""

import argparse
import resource
import time
import warnings
from collections import deque
from dataclasses import replace
from functools import partial
from pathlib import Path

import mf2
import numpy as np
from scipy.stats import gmean
from threadpoolctl import threadpool_limits

from benchmarks import fidelities
from benchmarks.fidelities import CONDITIONS, FUNCTIONS, TEST_POINTS, co_kriging, design
from benchmarks.report import TARGET_HEADER, at_least, at_most, print_table
from workbench.evaluation.fitting import Fit, Recipe
from workbench.evaluation.suggesting import suggest
from workbench.methods.hard_soft.leave_one_out import LeaveOneOutScore
from workbench.methods.registry import find_method
from workbench.tables.dataset import Dataset
from workbench.tables.table import Column, Table

FIRST_SEED = 10  # the default's constants were chosen on other designs
TIE = 0.005  # errors under this share of the truth's deviation count as equal


def recipe(case, key="hard-soft", preset="default"):
    method = find_method(key)
    return Recipe(method, method.settings.preset(preset), case.seed)


def trained(case, *how):
    deque(fit := Fit(case.samples, recipe(case, *how)), maxlen=0)
    return fit


def error(case, *how):
    return case.error(trained(case, *how).model().prediction(case.test_x).value)


def predicted(case):
    """The test points' values, and the share of new measurements there that the 90% intervals hold."""
    found = trained(case).finished(None).prediction(case.test_x)
    new = case.test_y + case.noise * np.random.default_rng(case.seed).normal(size=len(case.test_y))
    return found.value, np.mean((found.low <= new) & (new <= found.high))


def label(noise, repeats):
    return f"{noise:.0%}" + " twice" * repeats


def accuracy(seeds):
    figures = np.empty((3, len(FUNCTIONS), len(CONDITIONS), len(seeds)))
    for i, j, k in np.ndindex(figures.shape[1:]):
        case = design(*list(FUNCTIONS.values())[i], seeds[k], *CONDITIONS[j])
        values, covered = predicted(case)
        figures[:, i, j, k] = case.error(values), case.error(co_kriging(case)), covered
    (ours, theirs), covered = figures[:2].clip(TIE), figures[2]
    ratios = ours / theirs
    rows = [
        (
            f"{name} ({soft}, {hard})",
            *(f"{gmean(each[i], axis=None):.3f}" for each in (ours, theirs)),
            *(f"{ratio:.2f}" for ratio in (*gmean(ratios[i], axis=1), gmean(ratios[i], axis=None))),
            f"{covered[i].mean():.0%}",
        )
        for i, (name, (_, soft, hard)) in enumerate(FUNCTIONS.items())
    ]
    overall = *gmean(ratios, axis=(0, 2)), gmean(ratios, axis=None)
    rows.append(("all", "", "", *(f"{ratio:.2f}" for ratio in overall), f"{covered.mean():.0%}"))
    rows.append(("covered", "", "", *(f"{share:.0%}" for share in covered.mean(axis=(0, 2))), "", ""))
    conditions = (label(*each) for each in CONDITIONS)
    header = "function (soft, places)", "RMSE", "co-kriging's", *conditions, "all", "covered"
    print_table("RMSE over the truth's deviation, and by noise over co-kriging's", header, rows)
    targets = [
        at_most("RMSE over co-kriging's", 0.9, overall[-1]),
        at_most("the same on the worst function", 1.2, gmean(ratios, axis=(1, 2)).max()),
        at_least("share within the 90% intervals", 0.85, covered.mean()),
        at_most("the same", 0.96, covered.mean()),
    ]
    print_table("Targets", TARGET_HEADER, targets)


def indentation(folder, seeds):
    rows = []
    for target in ("E", "sy"):
        cases = list(fidelities.indentation(folder, target))
        values, covered = zip(*map(predicted, cases), strict=True)
        truth = np.array([case.test_y for case in cases])
        ours, theirs = (
            np.sqrt(np.mean(np.square(each - truth))) for each in (values, [*map(co_kriging, cases)])
        )
        rows.append((target, ours, theirs, ours / theirs, f"{sum(covered):.0f} of {len(cases)}"))
    print_table(
        "Indentation: leave-one-out RMSE in GPa", ("property", "ours", "co-kriging", "ratio", "covered"), rows
    )


def in_turn(seeds):
    """Each function's designs, with the conditions taken in turn."""
    for i, (name, (function, soft, hard)) in enumerate(FUNCTIONS.items()):
        conditions = (CONDITIONS[(i + seed) % len(CONDITIONS)] for seed in seeds)
        yield (
            name,
            function,
            [design(function, soft, hard, s, *c) for s, c in zip(seeds, conditions, strict=True)],
        )


def suggestions(seeds):
    def gain(function, case):
        inputs = (Column.from_numbers(f"x{j}", values) for j, values in enumerate(case.x.T))
        table = Table("samples", (*inputs, Column.from_numbers("y", case.y)))
        roles = ("input",) * function.ndim + ("target",)
        data = Dataset(table, roles, ("numeric",) * len(roles)).with_hard_flags(case.hard)
        chosen = np.column_stack([each.numbers for each in suggest(data, recipe(case), 6).table.columns])
        random = np.random.default_rng([case.seed, 1]).uniform(
            function.l_bound, function.u_bound, chosen.shape
        )
        ours, theirs = (error(case.measured(function, x, np.random.default_rng(0))) for x in (chosen, random))
        return max(ours, TIE) / max(theirs, TIE)

    ratios = {
        name: gmean([gain(function, case) for case in cases]) for name, function, cases in in_turn(seeds)
    }
    print_table(
        "Error after six suggested measurements, over six random", ("function", "ratio"), ratios.items()
    )
    print_table("Targets", TARGET_HEADER, [at_most("geometric mean", 0.85, gmean(list(ratios.values())))])


def scores(seeds):
    held = claimed = wrong = count = 0
    for _, _, cases in in_turn(seeds):
        for case in cases:
            score = LeaveOneOutScore.of((fit := trained(case)).trained())
            own = case.error(fit.model().prediction(case.test_x).value)
            if score.range is None:
                continue
            (low, high), actual = score.range, np.hypot(own * case.test_y.std(), case.noise)
            held, count = held + (low <= actual <= high), count + 1
            if "beats" in score.sentence:
                claimed += 1
                wrong += own > min(error(case, key) for key in ("soft-only", "hard-only", "fine-tuned"))
    header = "runs", "range holds the RMSE on new measurements", "wins claimed", "of them wrongly"
    print_table("The leave-one-out score", header, [(count, held, claimed, wrong)])


def exact(seeds):
    """Without noise or repeats, and with more soft samples."""
    sizes = {
        "Forrester": (41, 4),
        "Currin": (100, 8),
        "Branin": (100, 8),
        "Park91a": (150, 10),
        "Borehole": (250, 12),
    }
    rows = []
    for name, (soft, hard) in sizes.items():
        cases = [design(FUNCTIONS[name][0], soft, hard, seed) for seed in range(3)]
        if name == "Forrester":
            x = np.append(np.linspace(0, 1, soft), [0, 0.4, 0.6, 1])[:, None]
            y = np.where(cases[0].hard, mf2.forrester.high(x), mf2.forrester.low(x))
            cases = [replace(case, x=x, y=y) for case in cases]
        ways = (), ("hard-soft", "paper"), ("pooled",)
        medians = (np.median([error(case, *way) for case in cases]) for way in ways)
        rows.append((f"{name} ({soft}, {hard})", *(f"{median:.4f}" for median in medians)))
    print_table(
        "Median RMSE over the truth's deviation",
        ("function (soft, hard)", "default", "paper", "pooled"),
        rows,
    )


def awkward(seeds):
    def noisy(case, rng, hard):
        noise = rng.normal(0, 0.05 * case.test_y.std(), len(case.y))
        return replace(case, y=case.y + noise * (case.hard == hard))

    def gappy(case, rng):
        return replace(case, x=np.where(rng.random(case.x.shape) < 0.05, np.nan, case.x))

    def in_kinds(case, rng):
        kinds, test_kinds = rng.integers(3, size=len(case.y)), rng.integers(3, size=TEST_POINTS)
        factors = np.array([1.0, 0.6, 1.3])
        x, test_x = np.column_stack([case.x, kinds]), np.column_stack([case.test_x, test_kinds])
        y, test_y = case.y * factors[kinds], case.test_y * factors[test_kinds]
        return replace(case, x=x, y=y, test_x=test_x, test_y=test_y, categories=3)

    changes = {
        "5% noise on the soft samples": lambda case, rng: noisy(case, rng, hard=False),
        "5% noise on the hard samples": lambda case, rng: noisy(case, rng, hard=True),
        "5% of the inputs missing": gappy,
        "a further input of three categories": in_kinds,
    }
    ways = {
        "default": (),
        "paper": ("hard-soft", "paper"),
        "pooled": ("pooled",),
        "fine-tuned": ("fine-tuned",),
    }
    cases, rows = [design(*FUNCTIONS["Park91a"], seed) for seed in seeds], []
    for name, change in changes.items():
        changed = [change(case, np.random.default_rng([case.seed, 1])) for case in cases]
        rows.append((name, *(np.median([error(case, *way) for case in changed]) for way in ways.values())))
    print_table("Median RMSE over the truth's deviation", ("Park91a with", *ways), rows)


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def speed(seeds):
    case = design(mf2.park91a, 1000, 20, seeds[0])
    fit, training = timed(trained, case)
    scoring = timed(lambda: (LeaveOneOutScore.of(fit.trained()), fit.finished(None)))[1]
    # Co-kriging's time grows with the cube of the soft samples, so it gets a quarter of them.
    peer = timed(fidelities.fit_co_kriging, design(mf2.park91a, 250, 20, seeds[0]), False)[1]
    times = {
        "the fit": training,
        "with its score and interval": training + scoring,
        "co-kriging on 250 soft": peer,
    }
    rows = [(name, f"{spent:.1f}", f"{spent / peer:.2f}") for name, spent in times.items()]
    print_table("Park91a (1000, 20), one thread", ("work", "seconds", "over co-kriging's"), rows)


def memory(seeds):
    found, seconds = timed(error, design(mf2.borehole, 20_000, 20, seeds[0]))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    title = f"Borehole (20000, 20): {seconds:.0f} CPU seconds, error {found:.4f}"
    print_table(title, TARGET_HEADER, [at_most("peak memory of the process, MB", 1000, peak)])


def main():
    parts = accuracy, indentation, suggestions, scores, exact, awkward, speed, memory
    parts = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", nargs="?", choices=parts, default="accuracy")
    parser.add_argument("--designs", type=int, default=5, help="how many for each function")
    parser.add_argument("--data", type=Path, default=Path(), help="the folder that holds indentation/")
    args = parser.parse_args()
    parts["indentation"] = partial(indentation, args.data)
    warnings.simplefilter("ignore")  # MFK warns of the close points that repeats are
    with threadpool_limits(1):
        parts[args.part](range(FIRST_SEED, FIRST_SEED + args.designs))


if __name__ == "__main__":
    main()
