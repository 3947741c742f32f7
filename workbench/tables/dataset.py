"""A table with a role and a kind for each column: the `Source` that tables are trained from."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar
from weakref import WeakKeyDictionary

import numpy as np

from workbench.arrays import Array
from workbench.errors import DataError, Message, Option
from workbench.model.multi_target import merged
from workbench.model.schema import Kind, Schema, Target
from workbench.params import Settings
from workbench.progress import Progress, silent
from workbench.source import Budget, Outlier, Samples, Source
from workbench.tables.column_kinds import COLUMN_KINDS
from workbench.tables.features.outliers import find_outliers, renumbered
from workbench.tables.levels import HARD, describe_levels, read_levels, several_levels
from workbench.tables.relations import TableRelations, group_nouns, relations_of, with_relations
from workbench.tables.request import Origin, Request
from workbench.tables.roles import ROLES, Role, guess_roles, kind_in, plain_role
from workbench.tables.samples import TableSamples
from workbench.tables.table import Column, Table
from workbench.tables.targets import UNCLEAR, choose_target, numbered_targets
from workbench.tables.warnings import outlier_warnings, table_warnings
from workbench.text import counted, listed

__all__ = ["ROLES", "Dataset", "Role"]

_TOLD = {"ignored": "is left out", "target": "is the target", "hard": "is no input", "input": "is an input"}
_TOLD |= {"group": "is the group", "time": "is the time", "noise": "is no input"}
_OUTLIERS: WeakKeyDictionary["Dataset", list[Outlier]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Dataset:
    """Columns are given by index, or by text: a name, or a number from 1."""

    kind: ClassVar[str] = "table"
    budget: ClassVar[Budget] = Budget(previewed=400, shuffled=2000, shuffles=10)

    table: Table
    roles: tuple[Role, ...]
    kinds: tuple[Kind, ...]
    hard_flags: Array | None = None  # bool per row, set by the user; they override a hard column
    test: Array | None = None  # bool per row
    reasons: Mapping[int, str] = field(default_factory=dict)  # for the guesses that are not obvious
    candidates: tuple[int, ...] = ()  # for a target that is in doubt, likeliest first, until one is chosen
    doubt: str = ""  # why it is
    origin: Origin | None = None
    hard_files: Mapping[str, Array] = field(default_factory=dict)  # by real path: the rows that each gave
    maybe_group: int | None = None  # a column that may be the group, until the user says whether it is
    parts_copies: bool = False  # as release 0.1.0 did, so as to repeat one of its runs
    level_order: tuple[str, ...] = ()  # the hard column's labels by rising fidelity, if the user gave them
    soft_levels: Array | None = None  # beside `hard_flags`: per row, its level for as long as it is soft
    noise_level: float | None = None  # of the hard samples that no noise column speaks for
    _as_opened: tuple[Table, Array | None] | None = None  # the table and the hard flags that `origin` gave

    @classmethod
    def of(cls, table: Table, test: Array | None = None, progress: Progress = silent) -> "Dataset":
        guess, maybe = with_relations(table, guess_roles(table, progress))
        kinds = tuple(kind_in(table, index, role) for index, role in enumerate(guess.roles))
        data = cls(table, guess.roles, kinds, None, test, guess.reasons, guess.candidates, guess.doubt)
        return replace(data, maybe_group=maybe if test is None else None)

    @property
    def name(self) -> str:
        return self.table.name

    def __len__(self) -> int:
        return len(self.table)

    def opened_by(self, origin: Origin) -> "Dataset":
        return replace(self, origin=origin, _as_opened=(self.table, self.hard_flags))

    @property
    def edited(self) -> bool:
        """Whether the rows or their hard flags are no longer what opening `origin` again would give."""
        opened = self._as_opened
        return opened is None or opened[0] is not self.table or opened[1] is not self.hard_flags

    def having(self, role: Role) -> list[int]:
        return [index for index, own in enumerate(self.roles) if own == role]

    @property
    def inputs(self) -> list[int]:
        """The columns that a model reads. The time is one of them, unless it is mere text."""
        columns, kinds = self.table.columns, self.kinds
        timed = [j for j in self.having("time") if kinds[j] != "categorical" or not len(columns[j].words)]
        return sorted(self.having("input") + timed)

    def related_by(self, group: int | None, time: int | None) -> "Dataset":
        """With just this group and this time."""
        wanted: dict[int | None, Role] = {group: "group", time: "time"}
        wanted.pop(None, None)
        return self.without("group").without("time").with_roles(wanted)

    def same_but_for_split(self, other: "Dataset") -> bool:
        """Whether the two differ at most in which columns are the group and the time."""
        if any(vars(self)[name] != vars(other)[name] for name in ("parts_copies", "noise_level")):
            return False
        if self.table is not other.table:
            return False
        for index, (own, others) in enumerate(zip(self.roles, other.roles, strict=True)):
            if own == others:
                if self.kinds[index] != other.kinds[index]:
                    return False
            elif not {own, others} <= {"group", "time", plain_role(self.table, index)}:
                return False
        pairs = (self.test, other.test), (self.fidelity, other.fidelity)
        return all(a is b or (a is not None and b is not None and np.array_equal(a, b)) for a, b in pairs)

    def without(self, role: Role) -> "Dataset":
        """With no group, or no time. A column that had the role is what it would otherwise have been."""
        data = self.with_roles({index: plain_role(self.table, index) for index in self.having(role)})
        return replace(data, maybe_group=None) if role == "group" else data

    @property
    def parts(self) -> tuple["Dataset", ...]:
        return self._parts if self.roles.count("target") > 1 else (self,)

    @cached_property
    def _parts(self) -> tuple["Dataset", ...]:
        return tuple(self.with_targets([index]) for index in self.having("target"))

    def with_targets(self, kept: Collection[int]) -> "Dataset":
        """With just these of its targets. The others are left out, since none may be an input to another."""
        others = [index for index in self.having("target") if index not in kept]
        roles: list[Role] = ["ignored" if index in others else role for index, role in enumerate(self.roles)]
        reasons = {**self.reasons, **dict.fromkeys(others, "It is another target.")}
        return replace(self, roles=tuple(roles), reasons=reasons)

    def with_roles(self, changes: Mapping[Any, Role], level_order: Sequence[str] = ()) -> "Dataset":
        """New targets or a new hard column make an input of the old one. Kinds that were guessed follow.

        `level_order` is that of a new hard column.
        """
        asked = {self.table.find(key): role for key, role in changes.items()}
        wanted = list(asked.values())
        roles = list(self.roles)
        singles: tuple[Role, ...] = ("hard", "noise", "group", "time")
        for single in singles:
            if wanted.count(single) > 1:
                raise DataError(f"Only one column can have the role {single}.")
            for index in self.having(single) * wanted.count(single):
                roles[index] = "input" if single == "hard" else plain_role(self.table, index)
        for index in self.having("target") * ("target" in wanted):
            several = len(self.parts) > 1 or index in numbered_targets(self.table)
            roles[index] = "ignored" if several else "input"  # Y1 must not serve to predict Y2
        roles = [asked.get(index, role) for index, role in enumerate(roles)]
        candidates, doubt = ((), "") if "target" in wanted else self._offered(asked)
        if candidates and not doubt:
            roles[candidates[0]], candidates = "target", ()
        kinds = tuple(
            kind_in(self.table, j, new) if new != old and kind == kind_in(self.table, j, old) else kind
            for j, (kind, old, new) in enumerate(zip(self.kinds, self.roles, roles, strict=True))
        )
        changed = replace(
            self,
            roles=tuple(roles),
            kinds=kinds,
            hard_flags=None if "hard" in wanted else self.hard_flags,
            level_order=tuple(level_order) if "hard" in wanted else self.level_order,
            reasons={
                j: why for j, why in self.reasons.items() if roles[j] == self.roles[j] and j not in asked
            },
            candidates=candidates,
            doubt=doubt,
            maybe_group=None if "group" in wanted or self.maybe_group in asked else self.maybe_group,
        )
        _ = changed.hard, changed.noise  # a column that holds neither is refused here, not in training
        return changed

    def _offered(self, asked: Mapping[int, Role]) -> tuple[tuple[int, ...], str]:
        """The candidates and the doubt once these roles are given. Without a doubt, the one is the target."""
        left = tuple(index for index in self.candidates if index not in asked)
        flagged = any(asked.get(j) in ("hard", "noise") for j in (*self.having("target"), *self.candidates))
        if left == self.candidates and not flagged:
            return left, self.doubt or UNCLEAR * bool(left)
        if left and all(self.roles[index] == "ignored" for index in left):  # the rest of several targets
            return left, self.doubt * (len(left) > 1)
        usable = [j for j in self.having("input") if j not in asked and self.kinds[j] != "date"]
        choice = choose_target(self.table, usable)
        if choice.sure and (flagged or choice.columns[0] in left):
            return choice.columns, ""
        return tuple(dict.fromkeys(left + choice.columns)), UNCLEAR

    def with_kinds(self, changes: Mapping[Any, Kind]) -> "Dataset":
        kinds = list(self.kinds)
        for key, kind in changes.items():
            index = self.table.find(key)
            if kind != kinds[index]:
                COLUMN_KINDS[kind].check(self.table.columns[index])
            kinds[index] = kind
        return replace(self, kinds=tuple(kinds))

    def with_hard_flags(self, flags: Array | None) -> "Dataset":
        if flags is not None and len(flags) != len(self):
            raise DataError(f"There are {len(flags):,} hard flags for {len(self):,} rows.")
        if flags is None:
            return replace(self, hard_flags=None)
        soft = np.zeros(len(self), np.int8) if self.fidelity is None else self.fidelity
        highest = soft[soft != HARD].max(initial=0)
        return self.with_fidelity(np.where(flags, HARD, soft.clip(max=highest)))

    def with_fidelity(self, levels: Array) -> "Dataset":
        soft = np.where(levels == HARD, 0, levels).astype(np.int8)
        return replace(self, hard_flags=levels == HARD, soft_levels=soft if soft.any() else None)

    @cached_property
    def obstacle(self) -> str:
        """Why the data cannot be trained on as it stands, or nothing."""
        try:
            _ = self.target
        except DataError as error:
            return str(error)
        return ""

    @cached_property
    def target(self) -> Target:
        if self.candidates:
            options = " or ".join(f"{self.table.names[j]!r} (column {j + 1})" for j in self.candidates[:10])
            text = f"{self.doubt} The target could be {options}. Choose one, or several."
            raise DataError(text.lstrip(), Option("target"))
        if "target" not in self.roles:
            raise DataError("No column is the target. Choose one.", Option("target"))
        if self.maybe_group is not None:
            name = self.table.names[self.maybe_group]
            raise DataError(
                f"Rows with the same {name!r} may belong together. Choose whether the model is for new "
                f"{group_nouns(self.table.columns[self.maybe_group])[1]}, or for more rows of these.",
                Option("group", name),
                Option("group", "none"),
            )
        if len(self.parts) > 1:
            first, *_ = (part.target for part in self.parts)  # any of them may raise
            return first
        if not self.inputs:
            unused = listed([repr(self.table.names[j]) for j in self.having("ignored")])
            text = "No column is an input. A table needs at least one beside the target."
            raise DataError(
                Message(f"{text} Left out so far: {unused}.", Option("input")) if unused else text
            )
        index = self.roles.index("target")
        for used in (index, *self.inputs):
            COLUMN_KINDS[self.kinds[used]].check(self.table.columns[used])
        column = self.table.columns[index]
        if column.missing == len(column):
            raise DataError(f"The target {column.name!r} has no values.")
        if self.kinds[index] == "numeric":
            if np.nanmin(column.numbers) == np.nanmax(column.numbers):
                raise DataError(f"The target {column.name!r} is constant, so there is nothing to learn.")
            return Target(column.name)
        if self.kinds[index] != "categorical":
            raise DataError(f"The target {column.name!r} must be numeric or categorical.", Option("target"))
        classes = column.categories[0]
        if len(classes) == 1:
            raise DataError(f"The target {column.name!r} has only one class, {classes[0]!r}. It needs two.")
        return Target(column.name, classes)

    @cached_property
    def outcomes(self) -> Array:
        if "target" not in self.roles:
            return np.full(len(self), np.nan)
        return self.values(self.roles.index("target"))

    def values(self, index: int) -> Array:
        """A column's numbers, category codes or days since 1970, with NaN for a missing value."""
        return COLUMN_KINDS[self.kinds[index]].numbers(self.table.columns[index])

    @cached_property
    def fidelity(self) -> Array | None:
        """Per row, its level: from 0 among the soft samples, and `HARD` for the others."""
        if self.hard_flags is not None:
            return np.where(self.hard_flags, HARD, 0 if self.soft_levels is None else self.soft_levels)
        for column in (self.table.columns[index] for index in self.having("hard")):
            return read_levels(column, self.level_order).of(column)
        return None

    @cached_property
    def hard(self) -> Array | None:
        return None if self.fidelity is None else self.fidelity == HARD

    @cached_property
    def levels(self) -> Array | None:
        return several_levels(self.fidelity)

    @cached_property
    def noise(self) -> Array | None:
        level = np.nan if self.noise_level is None else self.noise_level
        for column in (self.table.columns[index] for index in self.having("noise")):
            if len(column.words) or (column.numbers < 0).any() or np.isinf(column.numbers).any():
                raise DataError(
                    f"Column {column.name!r} cannot state the noise. That takes standard deviations of 0 or "
                    "more, and empty cells where one is unknown."
                )
            return np.where(np.isnan(column.numbers), level, column.numbers)
        return None if self.noise_level is None else np.full(len(self), level)

    @cached_property
    def relations(self) -> TableRelations:
        return relations_of(self)

    def schema(self, rows: Array) -> Schema:
        target, table = self.target, self.table
        inputs = [COLUMN_KINDS[self.kinds[j]].describe(table.columns[j], rows) for j in self.inputs]
        return Schema(
            tuple(inputs), (target,), table.names, table.named, markers=table.markers, rules=table.rules
        )

    def samples(self, schema: Schema, rows: Array) -> Samples:
        y = self.outcomes[rows]
        x = np.empty((len(y), len(schema.inputs)), order="F")
        for j, item in enumerate(schema.inputs):
            column = self.table.columns[self.table.find(item.name)]
            x[:, j] = COLUMN_KINDS[item.kind].values(column, item, rows)
        hard, levels, noise = (None if a is None else a[rows] for a in (self.hard, self.levels, self.noise))
        y = y.astype(np.int64) if schema.target.classes else y
        return TableSamples(schema, x, y, hard, *self.relations.of(rows), levels=levels, noise=noise)

    @property
    def features(self) -> Settings:
        return Settings()

    def with_features(self, features: Settings) -> "Dataset":
        return self

    def input_groups(self, schema: Schema) -> list[Array]:
        return list(np.arange(schema.width)[:, None])

    def outliers(self, progress: Progress = silent) -> list[Outlier]:
        if self not in _OUTLIERS and not self.obstacle:
            rows = np.flatnonzero(~np.isnan(self.outcomes))
            _OUTLIERS[self] = renumbered(find_outliers(self.samples(self.schema(rows), rows), progress), rows)
        return _OUTLIERS.get(self, [])

    @property
    def summary(self) -> str:
        hard = "" if self.hard is None else f" ({self.hard.sum():,} hard)"
        size = f"{counted(len(self), 'row')}{hard}, {counted(len(self.inputs), 'input')}."
        if self.obstacle:
            return size
        targets = [part.target.description for part in self.parts]
        return f"{size} Target{'s' * (len(targets) > 1)}: {listed(targets)}."

    @property
    def notes(self) -> list[str]:
        names, roles = self.table.names, self.roles
        reasons = [f"Column {names[j]!r} {_TOLD[roles[j]]}. {why}" for j, why in self.reasons.items()]
        if "hard" in roles and self.fidelity is not None and (self.level_order or self.levels is not None):
            column = self.table.columns[roles.index("hard")]
            reasons.append(f"Column {column.name!r} is no input. {describe_levels(column, self.fidelity)}")
        if self.noise_level is not None:
            reasons.append(f"The hard samples' noise is a standard deviation of {self.noise_level:g}.")
        if self.noise is not None and len(self.parts) > 1:
            reasons.append("The stated noise holds for every target, each in its own units.")
        more = [f"And so for {len(reasons) - 20} more."] * (len(reasons) > 20)
        return [*self.table.notes, *reasons[:20], *more]

    def warnings(self, progress: Progress = silent) -> list[str]:
        if self.obstacle:
            return []
        return merged(
            {p.target.name: table_warnings(p, progress) + outlier_warnings(p, progress) for p in self.parts}
        )

    def shown(self, rows: Array) -> dict[str, Column]:
        columns = zip(self.table.columns, self.roles, strict=True)
        return {column.name: column.take(rows) for column, role in columns if role != "target"}

    def has_rows_of(self, other: Source) -> bool:
        return isinstance(other, Dataset) and self.table is other.table

    @property
    def files(self) -> list[str]:
        request = self.origin.request if self.origin else Request()
        paths = (*request.paths, request.test, request.hard_file, *request.level_files, *self.hard_files)
        return [str(path) for path in paths if path]
