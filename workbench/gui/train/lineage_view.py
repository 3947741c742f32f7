"""The population map of `auto`: who was just born, who descends from whom, and what each one's recipe is."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from workbench.arrays import Array
from workbench.engine.evolution.crowding import pairwise_distances
from workbench.evaluation.niches import lay_out
from workbench.gui.plots.plot import Plot
from workbench.gui.run_view import Frame, RunView
from workbench.gui.state import State
from workbench.gui.widgets import column
from workbench.methods.auto.lineage import Lineage
from workbench.methods.contract import Population

_REACH = 14  # pixels from a click
_LINES = 300  # a live plot would thin out more
_RESIDUALS = 2000
_HINT = "Those that err alike lie close. Click one."


class LineageView(RunView):
    title = "Population"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.plot = Plot("Population", "", "main direction of difference", "second direction")
        self.plot.clicked.connect(self._pick)
        self.setLayout(column(self.plot))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Population: the arrow keys go through its individuals")
        self.places: Array = np.empty((0, 2))
        self._frame: Frame | None = None
        self._mapped: Lineage | None = None
        self._picked: int | None = None

    def suits(self, frame: Frame) -> bool:
        return isinstance(frame.run.detail, Lineage)

    def show_frame(self, frame: Frame) -> None:
        if self._frame is None or frame.run is not self._frame.run:
            self._picked = None
        self._frame = frame
        # The map is that of the whole run, so that nobody moves in a replay.
        whole = max(frame.run.detail, self._lineage, key=lambda each: len(each.individuals))
        if whole is not self._mapped:
            self._mapped, self.places = whole, _places(whole)
            (left, bottom), (right, top) = self.places.min(axis=0), self.places.max(axis=0)
            top += (top - bottom) / 8  # the hover read-out lies there
            self.plot.canvas.view.setRange(xRange=(left, right), yRange=(bottom, top), padding=0.1)
        self._draw()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = {Qt.Key.Key_Left.value: -1, Qt.Key.Key_Right.value: 1}.get(event.key())
        if step is None or self._frame is None:
            super().keyPressEvent(event)
            return
        self._picked = 0 if self._picked is None else (self._picked + step) % len(self._lineage.individuals)
        self._draw()

    @property
    def _lineage(self) -> Lineage:
        assert self._frame is not None
        lineage: Lineage = (self._frame.generation or self._frame.run).detail
        return lineage

    def _pick(self, x: float, y: float) -> None:
        places = self.places[: len(self._lineage.individuals)]
        away = np.hypot(*((places - (x, y)) / self.plot.canvas.view.viewPixelSize()).T)
        self._picked = int(away.argmin()) if away.min() <= _REACH else None
        self._draw()

    def _draw(self) -> None:
        assert self._frame is not None
        lineage, plot = self._lineage, self.plot
        everyone = lineage.individuals
        picked = [self._picked] if self._picked is not None and self._picked < len(everyone) else []
        x, y = self.places[: len(everyone)].T
        new = np.array([each.born == everyone[-1].born for each in everyone])
        member = lineage.shares > 0
        plot.describe(caption=_told(lineage, picked[0]) if picked else f"{lineage.sentence} {_HINT}")
        with plot.drawing(self._frame.live):
            plot.line("descent", *self._lines(np.flatnonzero(~new)), "faint", size=1, alpha=0.35)
            plot.line("birth", *self._lines(np.flatnonzero(new)), 1, size=1.5, in_legend=False)
            plot.line("ancestry", *self._lines(_ancestry(lineage, picked)), "ink", size=1, in_legend=False)
            plot.points("not a member", x[~member], y[~member], "faint", size=5, in_legend=False)
            for least, size in ((0, 7), (0.05, 11), (0.15, 16)):
                own = lineage.shares > least
                plot.points("member", x[own], y[own], 0, size=size)
            plot.points("newborn", x[new], y[new], 1, size=12, style="star")
            plot.points("picked", x[picked], y[picked], "ink", size=20, style="ring", in_legend=False)

    def _lines(self, children: Iterable[int]) -> tuple[Array, Array]:
        """The x and the y of a line from each parent to each of these, with breaks between."""
        everyone = self._lineage.individuals
        ends = [(parent, child, -1) for child in children for parent in everyone[child].parents]
        x, y = np.vstack([self.places, [np.nan, np.nan]])[np.array(ends[-_LINES:], int).ravel()].T
        return x, y


def _places(lineage: Lineage) -> Array:
    """Turned to match the first generation's own map, so that it does not spin as individuals are added."""
    stride = 1 + len(lineage.individuals[0].residuals) // _RESIDUALS
    errors = np.nan_to_num([each.residuals[::stride] for each in lineage.individuals], nan=10).clip(-10, 10)
    distances = pairwise_distances(errors.astype(float)) / errors.shape[1] ** 0.5
    first = sum(each.born == 1 for each in lineage.individuals)
    places, before = (lay_out(Population(distances[:n, :n], 0, np.zeros(n))) for n in (len(errors), first))
    left, _, right = np.linalg.svd(places[:first].T @ before)
    return np.asarray(places @ left @ right)


def _ancestry(lineage: Lineage, places: list[int]) -> list[int]:
    found = set(places)
    for place in reversed(range(len(lineage.individuals))):  # parents come before their children
        if place in found:
            found.update(lineage.individuals[place].parents)
    return sorted(found)


def _told(lineage: Lineage, place: int) -> str:
    individual, share = lineage.individuals[place], lineage.shares[place]
    parents = " and ".join(f"no. {parent + 1}" for parent in sorted(individual.parents))
    birth = f"No. {place + 1}, born{f' to {parents}' * bool(parents)} in generation {individual.born}"
    birth += " with what that had learned" * individual.inherited
    return f"{birth}, is {f'{share:.0%} of' if share else 'not in'} the ensemble: {individual.recipe}."
