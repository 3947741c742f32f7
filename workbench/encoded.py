"""The result of fitting features."""

from dataclasses import dataclass

from workbench.arrays import Array
from workbench.model.steps import Step


@dataclass(frozen=True, eq=False)
class Encoded:
    steps: tuple[Step, ...]  # from the raw matrix to features
    x: Array  # float32 features to train on, [n, d]
    measured: int = 0  # as in `Problem`
    origins: Array | None = None  # where x has altered copies of samples: the sample of each of its rows
    flags: int = 0  # as in `Problem`
    trend: tuple[Step, ...] = ()  # the output steps of the linear path
