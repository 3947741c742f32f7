"""A score with all that it takes to judge it: its range, the baseline, and how a rare class fared."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from workbench.arrays import Array
from workbench.engine.ranges import Range, rmse_range, share_range, surely_positive
from workbench.evaluation.scores import describe_scores, error, format_score, score
from workbench.model.prediction import Prediction
from workbench.model.schema import Target
from workbench.text import counted, listed

_DOMINANT = 0.8  # beside a class with this share of the rows, all others are rare
_RARE = 0.2  # of an even share
_FEWEST_RARE = 20  # rows, for a small class among several to lead the result


@dataclass(frozen=True)
class Detection:
    """An alarm is a prediction of a rare class."""

    labels: list[str]
    cases: int
    found: int
    alarms: int
    range: Range | None  # of the share found

    @property
    def brief(self) -> str:
        return f"found {self.found:,} of {self.cases:,}, {counted(self.alarms - self.found, 'false alarm')}"

    @property
    def sentence(self) -> str:
        names = listed([repr(label[:40]) for label in self.labels], 3)
        found = f"No scored row is {names}"
        if self.cases:
            share = f"{self.found / self.cases:.0%}"
            share += ", 95% range {:.0%} to {:.0%}".format(*self.range) if self.range else ""
            found = f"Found {self.found:,} of {self.cases:,} {names} ({share})"
        false = self.alarms - self.found
        alarms = f"{false:,} of {counted(self.alarms, 'alarm')} {'was' if false == 1 else 'were'} false"
        return f"{found}; {alarms if self.alarms else 'no alarm was raised'}."


@dataclass(frozen=True)
class Assessment:
    scores: dict[str, float]  # the error first
    rows: int
    scored_on: str  # follows "on"
    range: Range | None = None  # of the error
    baseline: float | None = None  # the error of always giving `guess`
    guess: str = ""
    rare: Detection | None = None
    ahead: bool = False  # whether it beats the baseline beyond chance, unit by unit

    @property
    def brief(self) -> str:
        """For a list."""
        if self.rare and self.rare.cases:
            return self.rare.brief
        return describe_scores(dict([self._error])) + ", no rare row scored" * bool(self.rare)

    @property
    def lines(self) -> list[str]:
        """What matters most comes first."""
        error, others, guess = self._figures
        first = error[0].upper() + error[1:] + f"; always {guess}" * bool(guess)
        return [*self._lead, f"{first}.", f"Scored on {self.scored_on}{f': {others}' * bool(others)}."]

    @property
    def sentences(self) -> str:
        """As one paragraph."""
        error, others, guess = self._figures
        figures = f"On {self.scored_on}: {', '.join(filter(None, (error, others)))}."
        return " ".join([*self._lead, figures, *[f"Always {guess}."] * bool(self.baseline)])

    @property
    def _lead(self) -> list[str]:
        return [self.rare.sentence] if self.rare else []

    @property
    def _figures(self) -> tuple[str, str, str]:
        """The error with its range, the other scores, and the baseline."""
        name, value = self._error
        error = describe_scores({name: value})
        if self.range:
            error += " (95% range {} to {})".format(*(format_score(name, end) for end in self.range))
        others = describe_scores({key: figure for key, figure in self.scores.items() if key != name})
        if self.baseline is None:
            return error, others, ""
        return error, others, f"guessing {self.guess} gives {format_score(name, self.baseline)}"

    @property
    def warning(self) -> str:
        """Where the score does not show that anything was learnt."""
        if self.rare:  # the error rate of a useful detector may well be above the baseline
            cases, found, alarms = self.rare.cases, self.rare.found, self.rare.alarms
            if not cases:
                return "The score says nothing of how many rare rows would be found."
            return "Its alarms are no better than chance." * (found * self.rows <= alarms * cases)
        if self.baseline and self._error[1] >= self.baseline:
            return f"That is no better than always guessing {self.guess}."
        if self.scores.get("r2", 1) <= 0:
            return "That is no better than always guessing the mean of the scored rows."
        if self.baseline and self.range and self.range[1] >= self.baseline and not self.ahead:
            return "The range includes the baseline, so the model may be no better than guessing."
        if self.guess and self.range is None and self.scores.get("rmse", 1):
            return "A single row or group gives no range, and only a rough score."
        return ""

    @property
    def _error(self) -> tuple[str, float]:
        return next(iter(self.scores.items()))

    def as_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        fields = _ranged(values)
        fields["rare"] = values["rare"] and Detection(**_ranged(values["rare"]))
        return cls(**fields)


def _ranged(values: Mapping[str, Any]) -> dict[str, Any]:
    return {**values, "range": values["range"] and tuple(values["range"])}


def assess(
    prediction: Prediction,
    y: Array,
    target: Target,
    taught: Array,
    units: Array,
    scored_on: str,
    rare: Sequence[int] | None = None,
) -> Assessment:
    """The guess, and by default the rare classes, come from the targets `taught`."""
    # A class that the model does not know has no probability to score.
    scores = {"error": error(prediction, y)} if target.classes and y.min() < 0 else score(prediction, y)
    if not target.classes:
        baseline = error(Prediction(np.full(len(y), taught.mean())), y)
        ahead = surely_positive(np.abs(y - taught.mean()) - np.abs(y - prediction.value), units)
        limits = rmse_range(prediction.value - y, units)
        return Assessment(scores, len(y), scored_on, limits, baseline, "the mean", ahead=ahead)
    usual, wrong = int(np.bincount(taught).argmax()), prediction.value != y
    rare, detection = rare_classes(taught) if rare is None else rare, None
    if len(rare):
        cases, alarms = np.isin(y, rare), int(np.isin(prediction.value, rare).sum())
        found = ~wrong[cases]
        limits = share_range(found, units[cases], found) if len(found) else None
        detection = Detection([target.labels[k] for k in rare], len(found), int(found.sum()), alarms, limits)
    limits, baseline = share_range(wrong, units, y == y[0]), float(np.mean(y != usual))
    guess, ahead = repr(target.labels[usual][:40]), surely_positive(1.0 * (y != usual) - wrong, units)
    return Assessment(scores, len(y), scored_on, limits, baseline, guess, detection, ahead)


def rare_classes(y: Array) -> list[int]:
    """Those that a model could miss altogether and still have a low error rate."""
    classes, sizes = np.unique(y, return_counts=True)
    if sizes.max() >= _DOMINANT * len(y):
        return list(map(int, classes[sizes < sizes.max()]))
    return list(map(int, classes[(sizes < _RARE * sizes.mean()) & (sizes >= _FEWEST_RARE)]))
