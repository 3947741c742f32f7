"""The best inputs for some goals: a few distinct answers and, for two rival goals, their trade-off curve."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from workbench.arrays import Array
from workbench.blas import one_blas_thread
from workbench.errors import SettingError
from workbench.evaluation.exploring.goals import Goal, Limits, bounds
from workbench.evaluation.exploring.rows import as_table
from workbench.evaluation.exploring.search import Loss, Search, Tried
from workbench.evaluation.exploring.space import Space
from workbench.evaluation.multi_target import AnyPredicted, predict_all
from workbench.progress import Progress, silent
from workbench.text import as_cell, rounded

DEFAULT_COUNT, MAX_COUNT = 3, 50
_APART = 0.15  # of the range of the input that matters most
_CURVE_POINTS = 13
_OTHERS_WEIGHT = 0.05
# The rest are shares of a target's spread.
_HIT = 0.01
_RIVALRY = 0.02
_AIM_WEIGHT = 20


@dataclass(frozen=True, eq=False)
class Optimum:
    rows: Array  # [answers, d], the best first
    predicted: AnyPredicted
    notes: list[str]  # on what was asked for and could not be had
    rivals: Sequence[Goal] = ()  # two, or none
    trade_off: Tried | None = None  # with their values, in the order of the first

    @property
    def all_notes(self) -> list[str]:
        rivalry = (
            f"{' and '.join(goal.name for goal in self.rivals)} are rivals: the first answer is the best "
            "balance, and the others lie along their trade-off curve."
        )
        return [*self.notes, *[rivalry] * bool(self.rivals), *self.predicted.notes]


class _Losses:
    """A value to aim at comes first. The other goals are balanced by their desirability, as in JMP."""

    def __init__(self, goals: Sequence[Goal], search: Search) -> None:
        senses = np.array([goal.sense for goal in goals])
        self._aims, self.others = np.flatnonzero(senses == "aim"), np.flatnonzero(senses != "aim")
        self._wanted, self._signs = np.array([goal.value for goal in goals]), np.where(senses == "max", -1, 1)
        self.spread, self._search = np.maximum(np.ptp(search.first.values, axis=0), 1e-300), search
        self.ideal, self.worst = np.zeros(len(self.others)), np.ones(len(self.others))
        self.weights = np.where(np.eye(len(self.others)), 1, _OTHERS_WEIGHT)  # a row for each goal

    def misses(self, tried: Tried) -> Array:
        return np.asarray(np.abs((tried.values - self._wanted) / self.spread)[:, self._aims])

    def costs(self, tried: Tried) -> Array:
        """[n, others]: from 0 at `ideal` to 1 at `worst`."""
        costs = (tried.values * self._signs / self.spread)[:, self.others]
        return np.asarray((costs - self.ideal) / (self.worst - self.ideal))

    def aiming(self, tried: Tried) -> Array:
        # Rounded at the bottom, since a search makes little way along a sharp crease.
        return np.asarray(_AIM_WEIGHT * np.hypot(self.misses(tried), _HIT / 2).sum(axis=1))

    def weighted(self, weights: Array, tried: Tried) -> Array:
        return np.asarray(self.aiming(tried) + self.costs(tried) @ weights)

    def towards(self, reference: Array, tried: Tried) -> Array:
        """Wierzbicki's achievement function, which also reaches the hollows of a trade-off curve."""
        costs = self.costs(tried)
        return np.asarray(self.aiming(tried) + (costs - reference).max(axis=1) + 1e-3 * costs.sum(axis=1))

    def overall(self, tried: Tried) -> Array:
        if not len(self.others):  # of the many rows that hit a value, the most ordinary
            space = self._search.space
            away = np.nan_to_num((tried.rows - space.typical) / space.width)
            return np.asarray(self.aiming(tried) + 0.02 * np.square(away).sum(axis=1))
        merits = 1 - self.costs(tried)
        if len(self.others) == 1:
            return np.asarray(self.aiming(tried) - merits[:, 0])
        # Derringer and Suich's geometric mean, with a slope where it is flat at 0.
        mean = merits.clip(0).prod(axis=1) ** (1 / len(self.others))
        return np.asarray(
            self.aiming(tried) - mean - merits.clip(None, 0).sum(axis=1) - 1e-3 * merits.sum(axis=1)
        )


def optimise(
    space: Space,
    goals: Sequence[Goal],
    limits: Limits,
    count: int = DEFAULT_COUNT,
    progress: Progress = silent,
) -> Optimum:
    if not goals:
        raise SettingError("Give a goal: a target to maximise, to minimise or to aim at a value.")
    if len({(goal.part, goal.column) for goal in goals}) < len(goals):
        raise SettingError("A target has two goals. Give each at most one.")
    if not 1 <= count <= MAX_COUNT:
        raise SettingError(f"The number of answers is from 1 to {MAX_COUNT}, not {count}.")
    progress("Searching")
    with one_blas_thread():
        search = Search(space, [(goal.part, goal.column) for goal in goals], bounds(space, limits), progress)
        losses = _Losses(goals, search)
        rivalry = len(losses.others) > 1 and _find_extremes(search, losses)
        curve = _trade_off(search, losses, count) if rivalry and len(losses.others) == 2 else None
        best = search.minimise(losses.overall, 0.5 if rivalry else 1)
        answers = (
            _along(curve.joined(best), losses, count) if curve else _distinct(search, losses, best, count)
        )
    answers = answers.take(np.argsort(losses.overall(answers), kind="stable"))
    predicted = predict_all(space.model, as_table(space.model.schema, answers.rows, "The best rows"))
    notes = _notes(search, goals, losses, answers, count)
    if curve is None:
        return Optimum(answers.rows, predicted, notes)
    rivals, curve = [goals[at] for at in losses.others.tolist()], _undominated(curve.joined(best), losses)
    return Optimum(
        answers.rows, predicted, notes, rivals, curve._replace(values=curve.values[:, losses.others])
    )


def _find_extremes(search: Search, losses: _Losses) -> bool:
    """Scale each goal from its own best to its worst at another's best. False if one row suits them all."""
    # A model leans a little on inputs that do not matter. Were the other goals to count for nothing, they
    # would be ruined for that little, and their scales stretched until the balance lay at one end.
    alone = [search.minimise(partial(losses.weighted, own), 0.6) for own in losses.weights]
    costs = losses.costs(alone[0].joined(*alone[1:]))
    losses.ideal = costs.min(axis=0)
    losses.worst = np.maximum(costs.max(axis=0), losses.ideal + _RIVALRY)
    return bool((costs - losses.ideal).max(axis=1).min() > _RIVALRY)


def _trade_off(search: Search, losses: _Losses, count: int) -> Tried:
    shares = np.linspace(0, 1, max(_CURVE_POINTS, count + 2))
    aims = [partial(losses.towards, np.array([share, 1 - share])) for share in shares]
    for loss in aims[1:-1]:
        search.minimise(loss, 0.12)
    # A later search may have bettered an earlier one.
    found = [search.best(loss) for loss in aims]
    return found[0].joined(*found[1:])


def _undominated(tried: Tried, losses: _Losses) -> Tried:
    """Nor is a row kept that gives up much of one goal for next to nothing of the other."""
    costs = losses.costs(tried) @ losses.weights
    order = np.lexsort(costs.T[::-1])
    second = costs[order, 1]
    return tried.take(order[second < np.r_[np.inf, np.minimum.accumulate(second)[:-1]]])


def _along(curve: Tried, losses: _Losses, count: int) -> Tried:
    """The best balance, and then each time the point that is furthest from those taken."""
    curve = _undominated(curve, losses)
    costs, taken = losses.costs(curve), [int(losses.overall(curve).argmin())]
    while len(taken) < min(count, len(costs)):
        taken.append(int(np.linalg.norm(costs[:, None] - costs[taken], axis=2).min(axis=1).argmax()))
    return curve.take(taken)


def _distinct(search: Search, losses: _Losses, answers: Tried, count: int) -> Tried:
    """Each is the best that lies apart from those before it, in inputs that matter."""
    space, free, apart = search.space, search.free, min(_APART, 0.5 / count)
    weights = search.influence[free] + 1e-9
    weights, widths = weights / weights.max(initial=0), (search.high - search.low)[free]

    def crowding(taken: Array, tried: Tried) -> Array:
        gaps = np.abs(tried.rows[:, None, free] - taken[:, free])
        gaps = np.where(space.labelled[free], gaps > 0, gaps / widths)
        return np.asarray((1 - np.linalg.norm(gaps * weights, axis=2).min(axis=1) / apart).clip(0))

    def among(taken: Array) -> Loss:
        return lambda tried: losses.overall(tried) + 1e3 * ((near := crowding(taken, tried)) + (near > 0))

    def hits(tried: Tried) -> bool:
        return bool((losses.misses(tried)[0] <= _HIT).all())

    narrowings = 0
    while len(answers.rows) < count and narrowings <= 2:
        found = search.minimise(among(answers.rows), 0.4)
        # A row that misses a value which the best one hits is no answer.
        if crowding(answers.rows, found)[0] or not search.supported(found)[0] or hits(answers) > hits(found):
            apart, narrowings = apart / 2.5, narrowings + 1
        else:
            answers = answers.joined(found)
    return answers


def _notes(search: Search, goals: Sequence[Goal], losses: _Losses, answers: Tried, count: int) -> list[str]:
    aims = [
        (goal, value) for goal, value in zip(goals, answers.values[0], strict=True) if goal.sense == "aim"
    ]
    notes = [
        f"{goal.name} cannot be brought to {as_cell(goal.value)} within the data and the limits. "
        f"The nearest is {rounded(value, 4)}."
        for (goal, value), miss in zip(aims, losses.misses(answers)[0], strict=True)
        if miss > _HIT
    ]
    if search.limit > 1:
        notes.append(
            "Within these limits, no row is like the training data. The answers are as near to it as they "
            "can be, and are guesses."
        )
    if not all(part.novelty or part.summary for part in search.space.model.parts):
        notes.append(
            "This model knows only the range of each input, and not which combinations occurred. "
            "Train it again for answers that keep to the data."
        )
    if (found := len(answers.rows)) < count:
        notes.append(f"Only {found} distinct answer{'s were' if found > 1 else ' was'} found.")
    return notes
