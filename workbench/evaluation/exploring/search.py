"""Minimise a loss of a model's predictions, over the rows that the training data supports.

Differential evolution finds the region. Steps along all inputs at once then finish, which it does slowly
where there are many. A supported row always beats one that is not (Deb, 2000).
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from workbench.arrays import Array
from workbench.evaluation.exploring.space import Space, quick_outputs
from workbench.evaluation.novelty import MOST_FEATURES
from workbench.model.model import Model
from workbench.progress import Progress

_FIRST_ROWS = 2000
_POPULATION = 60
_SCANNED = 40  # inputs in one step
_MOST_CATEGORIES = 30
_MARGIN = 0.999  # so that rounding cannot have an answer flagged


class Tried(NamedTuple):
    rows: Array  # [n, d]
    values: Array  # [n, outputs]
    distance: Array  # [n], as `Space.distance`

    def take(self, places: Array | list[int] | slice) -> "Tried":
        return Tried(*(field[places] for field in self))

    def joined(self, *others: "Tried") -> "Tried":
        return Tried(*map(np.concatenate, zip(self, *others, strict=True)))


Loss = Callable[[Tried], Array]


class Search:
    """Every search starts from the best that earlier ones tried."""

    def __init__(
        self,
        space: Space,
        outputs: Sequence[tuple[Model, int]],
        bounds: tuple[Array, Array],
        progress: Progress,
    ) -> None:
        """`outputs` are the parts whose value, or probability of that class, the losses will read."""
        self.space, self._outputs, (self.low, self.high), self._progress = space, outputs, bounds, progress
        self.rng, self.limit = np.random.default_rng(0), _MARGIN
        self.free = np.flatnonzero(self.low < self.high)
        self._choices = {j: self._categories(j) for j in self.free.tolist() if space.labelled[j]}
        places = [space.model.parts.index(part) for part, _ in outputs]
        self.influence = space.influence[places].max(axis=0)
        numeric = np.flatnonzero(~space.labelled & (space.summary.background.std(axis=0) > 0))
        judged = any(part.novelty and part.novelty.whitening.any() for part in space.model.parts)
        self._unread = np.intersect1d(numeric[MOST_FEATURES:] if judged else numeric[:0], self.free)
        self._outlined = self.low < self.high
        if (nearest := self._start()) > self.limit:  # what is fixed or bounded may leave nothing supported
            self._outlined = np.zeros(len(self.low), bool)
            nearest = self._start()
        self.limit = self.limit if nearest <= self.limit else 1.1 * nearest

    def _start(self) -> float:
        """Try the first rows, and give the least distance that can be had."""
        self.first = self.tried = self.evaluate(self._first_rows())
        if not self.supported(self.first).any():
            self.minimise(lambda tried: np.zeros(len(tried.rows)), 0.7)
        return float(self.tried.distance.min())

    def supported(self, tried: Tried) -> Array:
        return np.asarray(tried.distance <= self.limit)

    def evaluate(self, rows: Array) -> Tried:
        self._progress()
        space, wanted = self.space, {part for part, _ in self._outputs}
        rows = space.settled(rows, self.low, self.high)
        found = {part: quick_outputs(part, space.own(rows, part)) for part in wanted}
        distances = [space.distance(rows, wanted), *(distance for _, distance in found.values())]
        values = np.column_stack([found[part][0][:, column] for part, column in self._outputs])
        distance, beyond = (
            np.max([*distances, self._stretch(rows)], axis=0),
            space.beyond(rows, self._outlined),
        )
        return Tried(rows, values, np.where(beyond > 0, distance.clip(1) + beyond, distance))

    def minimise(self, loss: Loss, effort: float = 1) -> Tried:
        """The best row found."""
        order = self._order(self.tried, loss)
        if not len(self.free):
            return self.tried.take(order[:1])
        # The best so far lie close together, so most of the population comes from the first, scattered rows.
        scattered = self.first.take(self._order(self.first, loss)[:_POPULATION])
        people = self.tried.take(order[: 10 * 8 : 8]).joined(scattered).take(slice(_POPULATION))
        for _ in range(round(effort * min(30 + 8 * len(self.free), 130))):
            people = self._generation(people, loss)
        best, reach, steps = people.take(self._order(people, loss)[:1]), 1.0, []
        for _ in range(
            round((4 + 8 * effort) * max(1, len(self.free) / _SCANNED) ** (0.9 if effort >= 1 else 0.4))
        ):
            steps.append(best := self._step(best, loss, reach))
            reach = reach / 3 if reach > 0.01 else 1.0
        self.tried = self.tried.joined(people, *steps)
        return best

    def best(self, loss: Loss) -> Tried:
        """Of all that were tried."""
        return self.tried.take(self._order(self.tried, loss)[:1])

    def _order(self, tried: Tried, loss: Loss) -> Array:
        return np.lexsort([loss(tried), tried.distance.clip(self.limit)])

    def _stretch(self, rows: Array) -> Array:
        """The test for unfamiliar rows reads only so many inputs. The rest may not all go to extremes."""
        if not len(unread := self._unread):
            return np.zeros(len(rows))
        background = self.space.summary.background[:, unread]
        standard = (rows[:, unread] - background.mean(axis=0)) / background.std(axis=0)
        return np.asarray(np.linalg.norm(standard, axis=1) / (len(unread) ** 0.5 + 3))

    def _categories(self, j: int) -> Array:
        """Those that every target's model saw, and in more than a row or two."""
        codes = np.arange(self.space.high[j] + 1)
        usable = np.ones(len(codes), bool)
        for part, summary in zip(self.space.model.parts, self.space.summaries, strict=True):
            own = part.schema.inputs[j].categories
            common = set(own) - {own[code] for code in summary.rare[summary.rare[:, 0] == j, 1]}
            usable &= [label in common for label in self.space.inputs[j].categories]
        return codes[usable] if usable.any() else codes

    def _drawn(self, count: int) -> Array:
        rows = self.low + self.rng.random((count, len(self.low))) * (self.high - self.low)
        for j, codes in self._choices.items():
            rows[:, j] = self.rng.choice(codes, count)
        return np.asarray(rows)

    def _first_rows(self) -> Array:
        """Evenly drawn rows, rows among the data's groups, and mixtures of the two."""
        space, rng, count = self.space, self.rng, _FIRST_ROWS
        known = np.vstack([space.typical, space.summary.centres])
        one, other = known[rng.integers(len(known), size=(2, count))]
        among = one + rng.uniform(-0.4, 0.6, (count, 1)) * (other - one)
        among[: len(known)], shares = known, (np.linspace(-0.3, 1.5, count).clip(0, 1) ** 2)[:, None]
        drawn = self._drawn(count)
        rows = np.where(space.labelled, one, among + shares * (drawn - among))
        usable = np.isfinite(rows) & ~(space.labelled & (rng.random(rows.shape) < shares))
        for j, codes in self._choices.items():
            usable[:, j] &= np.isin(rows[:, j], codes)
        return np.where(usable, rows, drawn)

    def _generation(self, people: Tried, loss: Loss) -> Tried:
        """DE/current-to-pbest (Zhang and Sanderson, 2009). A child without crossover keeps inputs' ties."""
        rng, rows, count = self.rng, people.rows, len(people.rows)
        leaders = rows[self._order(people, loss)[rng.integers(count // 5, size=count)]]
        one, other = rows[rng.integers(count, size=(2, count))]
        mutants = rows + rng.uniform(0.3, 1, (count, 1)) * (leaders - rows + one - other)
        if self._choices:
            labels = np.where(rng.random(rows.shape) < 0.5, leaders, one)
            labels = np.where(rng.random(rows.shape) < 0.2 / len(self._choices), self._drawn(count), labels)
            mutants = np.where(self.space.labelled, labels, mutants)
        crossed = rng.random(rows.shape) < rng.choice([0.4, 0.9, 1, 1], (count, 1))
        both = people.joined(self.evaluate(np.where(crossed, mutants, rows)))
        ranks = self._order(both, loss).argsort()
        return both.take(np.arange(count) + count * (ranks[count:] < ranks[:count]))

    def _step(self, best: Tried, loss: Loss, reach: float) -> Tried:
        """Try each input alone, then their best changes together, at several prices for leaving the data."""
        row, space = best.rows[0], self.space
        chances = self.influence[self.free] + 0.05
        scanned = self.rng.choice(self.free, min(len(self.free), _SCANNED), False, chances / chances.sum())
        grids = [self._nearby(j, row[j], reach) for j in scanned]
        owners = np.repeat(scanned, list(map(len, grids)))
        rows = np.tile(row, (len(owners), 1))
        rows[np.arange(len(rows)), owners] = np.concatenate(grids)
        alone = self.evaluate(rows)
        gains, costs = loss(alone) - loss(best), alone.distance**2 - best.distance**2
        unit = np.abs(gains).mean() / (np.abs(costs).mean() + 1e-12)
        scores = gains + np.r_[0, np.geomspace(0.02, 20, 16) * unit][:, None] * costs
        changes, joint = alone.rows - row, np.zeros((len(scores), len(row)))
        for j in scanned:
            own = np.flatnonzero(owners == j)
            picks = own[scores[:, own].argmin(axis=1)]
            joint += changes[picks] * (scores[np.arange(len(scores)), picks] < 0)[:, None]
        moves = [np.where(space.labelled, joint * (part == 1), joint * part) for part in (1, 0.6, 0.3, 0.1)]
        found = best.joined(alone, self.evaluate(row + np.vstack(moves)))
        return found.take(self._order(found, loss)[:1])

    def _nearby(self, j: int, value: float, reach: float) -> Array:
        if j in self._choices:
            return self.rng.permutation(self._choices[j])[:_MOST_CATEGORIES]
        low, high = self.low[j], self.high[j]
        if reach == 1:
            return np.append([low, high], low + (high - low) * (np.arange(8) + self.rng.random()) / 8)
        offsets = np.array([0.08, 0.25, 0.6]) * reach * (high - low) * self.rng.uniform(0.7, 1.3)
        offsets = np.maximum(offsets, self.space.step[j] * np.arange(1, 4))
        return np.asarray(value + np.r_[-offsets, offsets])
