"""A comparison's plan and its results so far, as plain values that a project file can keep."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from workbench.evaluation.comparison.contenders import Contender, Sweep
from workbench.evaluation.comparison.design import SEEDS, Design
from workbench.evaluation.scores import error_name
from workbench.model.schema import Task
from workbench.text import counted

VERSION = 1


@dataclass(frozen=True)
class Outcome:
    """One contender on one fold."""

    figures: dict[str, float] = field(default_factory=dict)  # those of `score`, `diversity` and `train_error`
    rows: int = 0  # how many were scored
    # To pool folds. Per class, its rows and how many of them were right; or the values' mean and variance.
    tallies: list[list[float]] = field(default_factory=list)
    seconds: float = 0.0  # of processor time
    failure: str = ""
    # A run's records, a list for each quantity, with None where a generation lacks it.
    curves: dict[str, list[Any]] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Trial:
    """One data set's part in a comparison."""

    name: str
    task: Task
    folds: int  # in one repeat
    rows: int  # how many different rows one repeat scores
    overlap: float  # scored rows for each training row, by which the tests correct for shared rows
    # By the index of each contender that suits the data: one entry a fold, repeat after repeat.
    outcomes: dict[int, list[Outcome | None]]
    warnings: list[str] = field(default_factory=list)  # about the data, kept for reports made without it
    split: str = "random"  # as `Design.kind` gives it

    def finished(self, contender: int) -> list[Outcome]:
        return [each for each in self.outcomes[contender] if each and not each.failure]

    def error(self, outcome: Outcome) -> float | None:
        return outcome.figures.get(error_name(self.task))

    def failures(self, contender: int) -> list[str]:
        return [each.failure for each in self.outcomes[contender] if each and each.failure]

    @property
    def complete(self) -> bool:
        return all(map(all, self.outcomes.values()))


@dataclass(frozen=True, eq=False)
class Comparison:
    """While one thread fills in the outcomes, others may read them."""

    contenders: tuple[Contender, ...]
    design: Design
    trials: tuple[Trial, ...]
    notes: list[str] = field(default_factory=list)
    sweep: Sweep | None = None

    @property
    def warnings(self) -> list[str]:
        return [f"{trial.name}: {text}" for trial in self.trials for text in trial.warnings]

    @property
    def has_curves(self) -> bool:
        """Whether each fit is recorded generation by generation."""
        return bool(self.sweep) or self.design.scheme == SEEDS

    def slots(self) -> Iterator[Outcome | None]:
        return (each for trial in self.trials for outcomes in trial.outcomes.values() for each in outcomes)

    @property
    def total(self) -> int:
        return sum(1 for _ in self.slots())

    @property
    def done(self) -> int:
        return sum(map(bool, self.slots()))

    @property
    def scheme(self) -> str:
        return self.design.title(*(trial.split for trial in self.trials))

    @property
    def title(self) -> str:
        what = f"{len(self.contenders)} method{'s' * (len(self.contenders) > 1)}"
        if self.sweep:
            what = f"{self.sweep.label} of {self.contenders[0].key}"
        elif self.design.scheme == SEEDS and len(self.contenders) == 1:
            what = f"{self.contenders[0].label} over {counted(self.design.repeats, 'seed')}"
        where = self.trials[0].name if len(self.trials) == 1 else f"{len(self.trials)} data sets"
        return f"{what} on {where}"

    def as_json(self) -> dict[str, Any]:
        values = asdict(self)
        for trial in values["trials"]:
            trial["outcomes"] = [list(item) for item in trial["outcomes"].items()]
        return {"version": VERSION, **values}

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> "Comparison":
        if values["version"] > VERSION:
            raise ValueError("a comparison is from a later release")
        design, sweep = Design().changed(values["design"]), values["sweep"]
        contenders = tuple(Contender(**each) for each in values["contenders"])
        trials = []
        for trial in values["trials"]:
            outcomes = {at: [each and Outcome(**each) for each in slots] for at, slots in trial["outcomes"]}
            size = trial["folds"] * design.repeats
            if any(at not in range(len(contenders)) or len(slots) != size for at, slots in outcomes.items()):
                raise ValueError("a comparison's results do not match its plan")
            trials.append(Trial(**{**trial, "outcomes": outcomes}))
        sweep = sweep and Sweep(sweep["label"], tuple(sweep["values"]))
        return cls(contenders, design, tuple(trials), list(values["notes"]), sweep)
