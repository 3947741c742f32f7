"""The test for strangers: the similarity that decides, and its threshold at a stated rate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from workbench.arrays import Array
from workbench.errors import DataError, SettingError
from workbench.model.matching_ops import best_view
from workbench.model.picture_ops import append_likeness
from workbench.model.steps import Step

DEFAULT_RATE = 0.05
RATES = 0.001, 0.5  # the lowest and the highest
_TAIL = 0.25  # the share of the highest similarities that are taken to fall off exponentially
_FLOOR_SLOPE, _PAIR_FLOOR = (
    0.2,
    1.4,
)  # how the floor follows the rate, and that of a cosine between two pictures


@dataclass(frozen=True, eq=False)
class OpenSet:
    """A model of people has one. Without `strangers`, the threshold is `floor` at a rate that is unknown."""

    weights: Array  # [matchers], summing to 1: for the mean of their cosines
    floor: float  # the least threshold at the default rate
    # [pictures, others]: the cosines of training pictures whose person was left out, with the other people.
    strangers: Array = field(default_factory=lambda: np.empty((0, 0)))
    pairs: Array = field(default_factory=lambda: np.empty(0))  # between pictures of two who were left out
    rate: float = DEFAULT_RATE  # the share of strangers that are to be let through
    tries: int = 1  # 2 where a picture is tried mirrored too, which gives a stranger a second chance
    majority: bool = False  # whether a match also needs more than half of the votes
    offset: float = 0.0  # what the steps of versions 1 and 2 take off a similarity
    grouping: str = ""  # the rule that named the people, for those who are enrolled later
    versions: int = 1  # of each picture in a template, by augmentation

    def cosines(self, compared: Array, people: int) -> Array:
        """[n, people], from what the `comparing` steps give."""
        each = compared[:, -people * len(self.weights) :].reshape(len(compared), len(self.weights), people)
        cosines: Array = (each * self.weights[:, None]).sum(axis=1) + self.offset
        return cosines

    def similarities(self, compared: Array, people: int) -> Array:
        cosines = self.cosines(compared, people)
        return cosines if self.offset else normalised(cosines)

    def threshold(self, people: int) -> float:
        """Among fewer people a stranger leads by more, so it is found anew as people come and go."""
        leads = self.strangers if self.no_rate else normalised(self.strangers[:, :people]).max(axis=1)
        return self._passed_by(leads, self.floor)

    @property
    def pair_threshold(self) -> float:
        return self._passed_by(self.pairs, _PAIR_FLOOR * self.floor)

    @property
    def no_rate(self) -> str:
        """Why no rate can be set; empty if one can."""
        if len(self.strangers):
            return ""
        cause = (
            "is from an earlier release" if self.offset else "was trained on too few people to leave any out"
        )
        return f"This model {cause}, so its threshold is fixed, and the rate of strangers is not known."

    def at_rate(self, rate: float) -> "OpenSet":
        if not RATES[0] <= rate <= RATES[1]:
            raise SettingError(
                f"The share of strangers let through is from {RATES[0]:g} to {RATES[1]:g}, not {rate:g}."
            )
        if self.no_rate:
            raise DataError(self.no_rate)
        return replace(self, rate=rate)

    def describe(self, threshold: float) -> str:
        rate = self.no_rate or f"That is set to let {100 * self.rate:.3g}% of strangers through."
        return f"A match needs a similarity of {threshold:.3f}. {rate}"

    def _passed_by(self, similarities: Array, floor: float) -> float:
        """The highest few are too few to read a small share from, so a tail is fitted to them."""
        share = self.rate / self.tries
        least = floor * (1 + _FLOOR_SLOPE * math.log(DEFAULT_RATE / share))
        if not len(similarities):
            return least
        start = float(np.quantile(similarities, 1 - max(share, _TAIL)))
        excess = float(np.maximum(similarities - start, 0).mean()) / _TAIL
        return min(max(start + excess * math.log(max(_TAIL / share, 1)), least), 0.999)


def normalised(cosines: Array) -> Array:
    """Cohort normalisation of [n, people]: less the mean cosine of the two runners-up, where above 0.

    An unusual pose lowers all of a picture's cosines, and an ordinary ear is fairly like many.
    """
    rest, cohort = cosines, []
    for _ in range(2):
        rest = np.where(rest.argmax(axis=1, keepdims=True) == np.arange(cosines.shape[1]), 0.0, rest)
        cohort.append(np.maximum(rest.max(axis=1, keepdims=True), 0))
    lead: Array = cosines - (cohort[0] + cohort[1]) / 2
    return lead


def comparing(steps: Sequence[Step]) -> int:
    """How many of a model's steps lead to the similarities. The rest make of them what networks read."""
    ends = (best_view.__name__, append_likeness.__name__)
    return next((place for place, step in enumerate(steps, 1) if step.op in ends), 0)
