"""What a method is given to learn from."""

from dataclasses import dataclass

from workbench.arrays import Array
from workbench.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Problem:
    """Training rows only. A method that needs validation rows carves them from these."""

    x: Array  # float32 [n, d], without gaps, of about unit scale; d is at least 1
    y: Array  # [n]: int64 class indices, or standardised float64 values
    classes: int  # 0 for regression; a class may have no row here
    measured: int = 0  # how many leading columns are a table's standardised numbers; the rest are not binned
    hard: Array | None = None  # bool [n]
    groups: Array | None = None  # int [n]: copies of one picture share a number, and are never split up
    threads: int = 1  # how many may be used; the result must not depend on it
    progress: Progress = silent  # call it inside a long generation, so that Stop is prompt
    flags: int = 0  # how many columns after the measured ones are 1 where an input had a gap

    @property
    def outputs(self) -> int:
        return self.classes or 1
