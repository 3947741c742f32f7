"""The one fitted model that serves prediction, saving and export for every method."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.errors import DataError, SettingError
from workbench.model.digest import Digest
from workbench.model.ensemble import Ensemble
from workbench.model.open_set import OpenSet, comparing
from workbench.model.output import Output
from workbench.model.prediction import Prediction
from workbench.model.schema import Schema
from workbench.model.steps import Step, apply_steps
from workbench.model.summary import Summary
from workbench.model.threshold import Threshold
from workbench.model.uncertainty import (
    DEFAULT_LEVEL,
    LEVELS,
    AnyInterval,
    KrigingInterval,
    Novelty,
    outside,
    unknown,
)
from workbench.progress import Progress, silent

_BLOCK_NUMBERS = 2_000_000
_MOST_WIDENING = 4
_NO_INTERVAL = (
    "This model has no interval: it is from release 0.1.0, was stopped early, or had too few rows to leave "
    "any out. Train it again, to the end, for one."
)


@dataclass(frozen=True, eq=False)
class Model:
    """schema → input steps → ensemble → output steps → `Prediction`. It holds no rows, but see `holds`."""

    schema: Schema
    steps: tuple[Step, ...]
    ensemble: Ensemble
    output_steps: tuple[Step, ...] = ()  # from the networks' output to a value in the target's units
    origin: Mapping[str, Any] = field(default_factory=dict)  # method, settings and seed, as JSON values
    digest: Digest | None = None  # to tell when many rows are training rows
    interval: AnyInterval | None = None
    novelty: Novelty | None = None
    card: Mapping[str, Any] = field(default_factory=dict)  # its score and how that was obtained, as JSON
    threshold: Threshold | None = None  # without one, the label is the likeliest class
    summary: Summary | None = None  # of a table's training inputs
    open_set: OpenSet | None = None  # for pictures of people
    imputation_variance: Array | None = None  # [d]: what an unknown input adds to the square of the spread

    @property
    def parts(self) -> tuple["Model"]:
        """A model for each target, as a `MultiTargetModel` has."""
        return (self,)

    @property
    def output(self) -> Output:
        return Output(self.schema.target.task, self.output_steps, self.threshold)

    @property
    def trend_ends(self) -> set[tuple[int, int]]:
        """The inputs and sides at which the linear path goes on."""
        paths = (step.args for step in self.output_steps if "source" in step.args)
        return {(j, side) for args in paths for j, side in np.broadcast(args["source"], args.get("side", 1))}

    @property
    def classes_(self) -> Array:
        return np.array(self.schema.target.classes)

    @property
    def notes(self) -> list[str]:
        """What whoever reads its predictions should know."""
        notes = [self.threshold.note(self.schema.target)] if self.threshold else []
        return notes + ([self.open_set.describe(self.match_threshold)] if self.open_set else [])

    @property
    def people_test(self) -> OpenSet:
        if self.open_set is None:
            takes = "sorts pictures into ordinary classes" if self.schema.picture else "takes a table's rows"
            raise DataError(f"This model {takes}. It knows no people, and has no test for strangers.")
        return self.open_set

    @property
    def match_threshold(self) -> float:
        return self.people_test.threshold(len(self.schema.target.classes))

    def at_stranger_rate(self, rate: float) -> "Model":
        """With the threshold that lets this share of strangers through."""
        return replace(self, open_set=self.people_test.at_rate(rate))

    @property
    def holds(self) -> str:
        """What whoever hands its file on should know."""
        if not isinstance(self.interval, KrigingInterval):
            return ""
        return (
            "For low and high, the file holds the positions of the hard samples: their inputs, and the fit's "
            "value there."
        )

    def predict(self, rows: Any) -> Array:
        """Labels or values, for a mapping or data frame of columns, or an array of the inputs in order."""
        value = self.prediction(self.schema.matrix(rows)).value
        return self.classes_[value] if self.schema.target.classes else value

    def predict_proba(self, rows: Any) -> Array:
        """Probabilities [n, classes], in the order of `classes_`."""
        probabilities = self.prediction(self.schema.matrix(rows)).probabilities
        if probabilities is None:
            raise DataError("This is a regression model, so it has no class probabilities.")
        return probabilities

    def predict_interval(self, rows: Any, level: float = DEFAULT_LEVEL) -> Array:
        """[n, 2]: the bounds between which this share of true values should lie."""
        found = self.at_level(level).prediction(self.schema.matrix(rows))
        assert found.low is not None
        assert found.high is not None
        return np.column_stack([found.low, found.high])

    @property
    def no_interval(self) -> str:
        """Why the model gives no interval; empty if it does."""
        if self.schema.target.classes:
            return "This is a classification model, so it gives probabilities and no interval."
        return "" if self.interval else _NO_INTERVAL

    def at_level(self, level: float) -> "Model":
        if not LEVELS[0] <= level <= LEVELS[-1]:
            raise SettingError(f"An interval's level is from {LEVELS[0]:g} to {LEVELS[-1]:g}, not {level:g}.")
        if self.interval is None:
            raise DataError(self.no_interval)
        return replace(self, interval=replace(self.interval, level=level))

    def prediction(self, raw: Array, progress: Progress = silent, disagreement: bool = False) -> Prediction:
        """All that the model says of the rows of a raw matrix."""
        parts = []
        for rows, features, outputs, compared in self._blocks(raw, progress):
            found = self.from_outputs(rows, features, outputs, disagreement)
            parts.append(self._matched(found, compared, outputs) if self.open_set else found)
        return Prediction.concatenate(parts)

    def outputs(self, raw: Array, progress: Progress = silent) -> Array:
        """Each member's probabilities or values, [members, outputs, n]."""
        return np.concatenate(list(self.member_blocks(raw, progress)), axis=2)

    def member_blocks(self, raw: Array, progress: Progress = silent) -> Iterator[Array]:
        return (self.output.members(outputs, rows) for rows, _, outputs, _ in self._blocks(raw, progress))

    def _blocks(self, raw: Array, progress: Progress) -> Iterator[tuple[Array, Array, Array, Array]]:
        """Rows, features, the networks' outputs and what matchers give, in blocks that bound the memory."""
        size = max(1, _BLOCK_NUMBERS // (self.ensemble.nodes + raw.shape[1]))
        # A picture's views are in float32, whose rounding would depend on the pictures around it.
        size, cut = 1 if self.schema.picture else size, comparing(self.steps)
        for start in range(0, max(len(raw), 1), size):
            progress(fraction=start / max(len(raw), 1))
            rows = raw[start : start + size]
            # Float64, so that a row's prediction does not depend on the rows around it.
            compared = apply_steps(self.steps[:cut], rows)
            features = apply_steps(self.steps[cut:], compared).astype(np.float64, copy=False)
            yield rows, features, self.ensemble.outputs(features), compared

    def from_outputs(
        self, rows: Array, features: Array, outputs: Array, disagreement: bool = False
    ) -> Prediction:
        """For raw `rows` whose features and networks' outputs are known."""
        found = self.output.predict(self.ensemble, self.output.members(outputs, rows), rows, disagreement)
        distance = self.novelty.distance(features) if self.novelty else None
        if self.interval:
            mean = self.ensemble.mean(outputs)[0]
            spread = self.interval.spread(rows, features, mean, self.ensemble.ambiguity(outputs))
            if distance is not None:  # where there are no rows, the residuals cannot show the error
                spread = spread * distance.clip(1, _MOST_WIDENING)
            if self.imputation_variance is not None:
                added = (unknown(self.schema.inputs, rows) * self.imputation_variance).sum(axis=1)
                spread = np.hypot(spread, np.sqrt(added))
            centre, beside = self.output.members(np.stack([mean, mean + spread]), rows)
            reach = self.interval.factor * (spread := beside - centre)  # in the target's units
            low, high = self.output.bounded(np.stack([found.value - reach, found.value + reach]), rows)
            found = replace(found, low=low, high=high, spread=spread)
        if self.schema.inputs:
            unfamiliar = None if distance is None else distance > 1
            found = replace(found, outside=outside(self.schema.inputs, rows), unfamiliar=unfamiliar)
        return found

    def _matched(self, found: Prediction, compared: Array, outputs: Array) -> Prediction:
        people = len(self.schema.target.classes)
        similarities = self.people_test.similarities(compared, people)
        similarity = (similarities * (found.value[:, None] == np.arange(people))).sum(axis=1)
        confident = similarity >= self.match_threshold
        if self.people_test.majority:
            votes = ((self.output.ballots(self.ensemble, outputs) == found.value) * 1.0).sum(axis=0)
            confident = confident & (2 * votes > len(self.ensemble))
        return replace(found, similarity=similarity, confident=confident, similarities=similarities)
