"""Of two classes, the probability from which one is given though it may not be the likelier."""

from dataclasses import dataclass
from typing import Any

from workbench.arrays import Array
from workbench.model.schema import Target


@dataclass(frozen=True)
class Threshold:
    positive: int  # the index of the class that is looked for
    probability: float

    def __post_init__(self) -> None:
        if self.positive not in (0, 1) or not 0 < self.probability < 1:
            raise ValueError("its threshold is out of range")

    def classes(self, probabilities: Array) -> Any:
        """Class indices [n] from probabilities [2, n]. Exports trace this."""
        given = probabilities[self.positive]
        return 1 * (given >= self.probability if self.positive else given < self.probability)

    def describe(self, target: Target) -> str:
        label = target.labels[self.positive]
        return f"The label is {label!r} wherever p({label}) is at least {self.probability:.12g}"

    def note(self, target: Target) -> str:
        return f"A threshold is in force. {self.describe(target)}, so it is not always the likeliest class."
