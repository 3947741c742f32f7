"""What shared code asks of data. Tables and pictures each answer in their own way."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, NamedTuple, Protocol

import numpy as np

from workbench.arrays import Array
from workbench.model.digest import Digest
from workbench.model.model import Model
from workbench.model.schema import Label, Schema, Target
from workbench.model.steps import Step
from workbench.params import Settings
from workbench.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Encoded:
    steps: tuple[Step, ...]  # from the raw matrix to features
    x: Array  # float32 features to train on, [n, d]
    measured: int = 0  # as in `Problem`
    origins: Array | None = None  # where x holds augmented samples: the sample of each of its rows
    flags: int = 0  # as in `Problem`
    trend: tuple[Step, ...] = ()  # the output steps of the linear path
    ongoing: tuple[int, ...] = ()  # features that move on with time, and so make no row unfamiliar
    matchers: tuple[str, ...] = ()  # as in `Problem`
    finish: Callable[[Model], Model] | None = None  # adds to a model what depends on its ensemble


@dataclass(frozen=True)
class Outlier:
    row: int
    column: int | None  # an input's index, or None for the target
    value: float


@dataclass(frozen=True, eq=False)
class Relations:
    """Which rows belong together, and their order in time. Every split obeys them."""

    kind: Literal["random", "group", "time"] = "random"  # exact copies alone leave it random
    groups: Array | None = None  # per row, a number that it shares with the rows that it belongs with
    times: Array | None = None  # per row; NaN where unknown
    nouns: tuple[str, str] = ("group", "groups")  # for one group, and for several
    when: Callable[[int], str] = str  # a row's time, as the data has it

    def of(self, rows: Array) -> tuple[Array | None, Array | None]:
        """The groups and the times of `rows`."""
        return _taken(self.groups, rows), _taken(self.times, rows)


def _taken(values: Array | None, rows: Array) -> Array | None:
    return None if values is None else values[rows]


@dataclass(frozen=True, eq=False)
class Samples(ABC):
    """Some rows, as a model of `schema` reads them."""

    schema: Schema
    x: Array  # the raw matrix [n, d]
    y: Array  # [n]: int64 indices into the target's classes, or float64 values
    hard: Array | None = None  # bool [n]
    groups: Array | None = None  # [n], as in `Relations`
    times: Array | None = None
    levels: Array | None = None  # [n], as in `Source`
    noise: Array | None = None  # [n], likewise
    fused: bool = False  # whether the method would rather have `Problem.matchers`, if there can be any

    @property
    def numeric(self) -> list[int]:
        """Which of a table's inputs are numbers."""
        return [index for index, item in enumerate(self.schema.inputs) if item.kind == "numeric"]

    def take(self, rows: Array) -> "Samples":
        per_row: dict[str, Any] = {k: v[rows] for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **per_row)

    @abstractmethod
    def encode(self, rng: np.random.Generator, progress: Progress) -> Encoded:
        """Fit the steps to features, on these rows alone."""

    def screened(self, progress: Progress) -> tuple["Samples", list[Outlier]]:
        """The rows that hold no outlier, and the outliers."""
        return self, []

    def digest(self) -> Digest | None:
        """By which a model can tell that it is given its training rows again."""
        return None


class Budget(NamedTuple):
    """The most that is spent on looking into a model, since a picture costs far more than a row."""

    previewed: int  # training rows, and as many held-out ones
    shuffled: int  # rows, for permutation importance
    shuffles: int


class Source(Protocol):
    """Immutable: an edit makes a new one, so a run can tell by identity whether its data has changed."""

    kind: ClassVar[str]  # as its models' `Schema.kind`
    budget: ClassVar[Budget]

    @property
    def name(self) -> str: ...

    def __len__(self) -> int: ...

    @property
    def parts(self) -> Sequence["Source"]:
        """For each target, the data with that target alone. Only a part is ever trained on."""

    @property
    def target(self) -> Target:
        """The first part's. Raises `DataError`, with the reason, where the data cannot be trained on."""

    @property
    def outcomes(self) -> Array:
        """Float64 per row: its class index or value, or NaN for a row that takes no part."""

    @property
    def hard(self) -> Array | None:
        """Bool per row, where samples are marked hard or soft."""

    @property
    def levels(self) -> Array | None:
        """Per row, a number that rises with its fidelity, where the soft samples have several levels."""

    @property
    def noise(self) -> Array | None:
        """Per row, where any is stated: its value's standard deviation. 0 is exact, and NaN unknown."""

    @property
    def test(self) -> Array | None:
        """Bool per row, where the user has fixed the held-out rows."""

    @property
    def relations(self) -> Relations: ...

    def schema(self, rows: Array) -> Schema:
        """The schema of a model trained on `rows`: their categories and ranges, and all of the classes."""

    def samples(self, schema: Schema, rows: Array) -> Samples: ...

    @property
    def obstacle(self) -> str:
        """Why `target` raises, or nothing."""

    @property
    def features(self) -> Settings:
        """The settings of its encoding. They belong to the data, so that every method trains on the same."""

    def with_features(self, features: Any) -> "Source":
        """`features` is a changed copy of its own."""

    def input_groups(self, schema: Schema) -> list[Array]:
        """The columns of the raw matrix that make up each input, as a user sees it."""

    def outliers(self, progress: Progress = silent) -> list[Outlier]:
        """Among all rows. Training looks again among its own, so that no held-out row bears on a model."""

    @property
    def summary(self) -> str: ...

    @property
    def notes(self) -> list[str]:
        """Whatever was skipped, merged or left out in reading it."""

    def warnings(self, progress: Progress = silent) -> list[str]:
        """What would mislead. None of it stops a run, and data with an `obstacle` has none."""

    def shown(self, rows: Array) -> Mapping[str, Any]:
        """What shows these rows beside their target, by heading: a table's `Column`, or a list of texts."""

    def has_rows_of(self, other: "Source") -> bool:
        """Whether a row's number means the same in both."""

    @property
    def files(self) -> list[str]:
        """Those that it was read from."""


def class_sizes(data: Source, classes: Sequence[Label]) -> dict[Label, int]:
    sizes = np.bincount(data.outcomes[~np.isnan(data.outcomes)].astype(int), minlength=len(classes))
    return dict(zip(classes, sizes.tolist(), strict=True))
