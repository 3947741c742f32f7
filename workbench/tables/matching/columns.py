"""Which of a file's columns holds each of a model's inputs. Where that is in doubt, nothing is predicted."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from workbench.errors import DataError, Message, Option, reworded
from workbench.model.schema import Input, Schema
from workbench.tables.column import normalised
from workbench.tables.matching.values import as_input, misfits
from workbench.tables.table import Table, generated_name
from workbench.text import counted, listed

_JUDGED_ROWS = 200
_REMEDY = "Give the file a header, or choose the columns."


@dataclass(frozen=True, eq=False)
class Matching:
    table: Table
    schema: Schema
    inputs: tuple[int | None, ...]  # for each of the model's inputs, the index of its column
    targets: tuple[int | None, ...]  # and for each of its targets
    basis: Literal["name", "position", "choice"] = "name"
    doubt: str = ""  # why `inputs` is only a proposal

    @property
    def target(self) -> int | None:
        (only,) = self.targets
        return only

    @property
    def obstacle(self) -> str:
        """Why nothing can be predicted yet; empty if it can."""
        if self.doubt:
            return Message(f"{self.table.name}: {self.doubt}", Option("inputs"))
        if absent := [
            repr(i.name) for i, at in zip(self.schema.inputs, self.inputs, strict=True) if at is None
        ]:
            return Message(
                f"{self.table.name} lacks {counted(len(absent), 'input')} of the model: "
                f"{listed(absent, 20)}. Its columns are {listed(self.table.names, 20)}. "
                "Add what is missing or, if only the names differ, choose the columns.",
                Option("inputs"),
            )
        for index, uses in Counter([*self.inputs, *self.targets]).items():
            if index is not None and uses > 1:
                return f"{self.source(index).capitalize()} of {self.table.name} is chosen more than once."
        return ""

    @property
    def pairs(self) -> list[tuple[int, Input]]:
        """Each column that is used, with the input or the target that it holds."""
        items = (*self.schema.inputs, *map(as_input, self.schema.targets))
        places = (*self.inputs, *self.targets)
        return [(at, item) for at, item in zip(places, items, strict=True) if at is not None]

    @property
    def description(self) -> str:
        """How the columns were matched, naming each that does not go by the model's own name."""
        own = self.table.names if self.table.named else None
        pairs = [f"{self.source(at)} → {i.name}" for at, i in self.pairs if not own or own[at] != i.name]
        used = {*self.inputs, *self.targets}
        unused = [self.source(at) for at in range(len(self.table.columns)) if at not in used]
        text = "Columns are as chosen" if self.basis == "choice" else f"Columns are matched by {self.basis}"
        text += f": {listed(pairs, 12)}." if pairs else "."
        return f"{text} Not used: {listed(unused)}." if unused else text

    @property
    def titled(self) -> Table:
        """The table as it is given back, with the columns that the model took for numbers declared so.

        A headerless one takes the model's names: its own x1, x2 … may mean other columns there.
        """
        numeric = {at for at, item in self.pairs if item.kind == "numeric"}
        columns = [
            replace(column, declared_kind="numeric") if at in numeric else column
            for at, column in enumerate(self.table.columns)
        ]
        if self.table.named:
            return replace(self.table, columns=tuple(columns))
        names = {at: item.name for at, item in self.pairs}
        columns = [replace(c, name=names.get(at, f"(column {at + 1})")) for at, c in enumerate(columns)]
        notes = (
            reworded(note, re.sub(r"\bx(\d+)\b(?=[,.']| and )", r"column \1", note))
            for note in self.table.notes
        )
        return replace(self.table, columns=tuple(columns), notes=tuple(notes))

    def source(self, index: int) -> str:
        return f"column {self.table.names[index]!r}" if self.table.named else f"column {index + 1}"

    def chosen(self, inputs: Sequence[int | None], *targets: int | None) -> "Matching":
        if len(inputs) != len(self.inputs):
            names = listed([item.name for item in self.schema.inputs], 20)
            raise DataError(
                f"The model takes {counted(len(self.inputs), 'input')} ({names}), not {len(inputs)}."
            )
        if len(targets) != len(self.targets):
            names = listed([target.name for target in self.schema.targets], 20)
            raise DataError(
                f"The model has {counted(len(self.targets), 'target')} ({names}), not {len(targets)}."
            )
        return replace(self, inputs=tuple(inputs), targets=targets, basis="choice", doubt="")

    def like(self, earlier: "Matching") -> "Matching":
        """With the columns that a user chose in `earlier`, if they are the same for the same inputs."""
        mine, theirs = (
            (each.table.names, [t.name for t in each.schema.targets], [i.name for i in each.schema.inputs])
            for each in (self, earlier)
        )
        same = earlier.basis == "choice" and mine == theirs
        return self.chosen(earlier.inputs, *earlier.targets) if same else self


def match_columns(table: Table, schema: Schema) -> Matching:
    """By name where there are names to go by, and otherwise by position in the training file."""
    if table.named:
        named = _by_name(table, schema)
        if schema.named or any(at is not None for at in named.inputs):
            return named
    return _by_position(table, schema)


def find_columns(table: Table, text: str) -> list[int]:
    """Names, numbers from 1 and ranges such as 2-10, with commas between."""
    found: list[int] = []
    for key in map(str.strip, text.split(",")):
        span = None if key in table.names else re.fullmatch(r"(\d+)-(\d+)", key)
        found += range(table.find(span[1]), table.find(span[2]) + 1) if span else [table.find(key)]
    return found


def name_key(name: str) -> str:
    """The same for "Sepal Length", "sepal_length" and "sepal.length"."""
    return re.sub(r"(?<!\d)\.|\.(?!\d)|[\s_]|(?<=[^\W\d])-(?=[^\W\d])|^['#]", "", normalised(name))


def _by_name(table: Table, schema: Schema) -> Matching:
    exact = {name: index for index, name in enumerate(table.names)}
    known = set(schema.layout)
    lacking = Counter(name_key(name) for name in known if name not in exact)
    alike: dict[str, list[int]] = {}
    for name, index in exact.items():
        if name not in known:
            alike.setdefault(name_key(name), []).append(index)

    def find(name: str) -> int | None:
        places = alike.get(name_key(name), [])
        name = schema.name_among(name, exact)
        return exact.get(name, places[0] if len(places) == 1 and lacking[name_key(name)] == 1 else None)

    inputs = tuple(find(item.name) for item in schema.inputs)
    matching = Matching(table, schema, inputs, tuple(find(target.name) for target in schema.targets))
    for column in (table.columns[at] for at in inputs if at is not None):
        twin = f"{column.name} (2)"  # as the reader numbers a repeated name
        if twin in exact and twin not in known and column.texts() != table.columns[exact[twin]].texts():
            doubt = f"Two columns are named {column.name!r}. Remove one, or choose the columns."
            return replace(matching, doubt=doubt)
    return matching


def _by_position(table: Table, schema: Schema) -> Matching:
    """A file may leave out the target, the ignored columns or both. Only its values can tell which."""
    sample = table.take(np.arange(0, len(table), 1 + len(table) // _JUDGED_ROWS))
    options = placements(table, schema)
    faults = {option: sum(misfits(sample, at, item) for at, item in option.pairs) for option in options}
    lacks = "has no header" if not table.named else "has a header, but the training file had none"
    if not faults:
        doubt = (
            f"It {lacks}, and its {counted(len(table.columns), 'column')} cannot be matched by position: "
            f"the model takes {counted(len(schema.inputs), 'input')} from {len(schema.layout)} columns."
        )
        inputs, targets = (None,) * len(schema.inputs), (None,) * len(schema.targets)
        return Matching(table, schema, inputs, targets, "position", f"{doubt} {_REMEDY}")
    best = min(faults, key=faults.__getitem__)
    rivals = [option for option in faults if option.inputs != best.inputs]
    # One odd cell may be a true outlier, so it does not rule a rival out.
    if rivals and (faults[best] or min(faults[rival] for rival in rivals) < 2):
        ways = " or ".join(dict.fromkeys(_spans(option.inputs) for option in (best, *rivals)))
        return replace(best, doubt=f"It {lacks}, and the inputs could be columns {ways}. {_REMEDY}")
    if sign := _sign_of_shift(sample, best):
        return replace(best, doubt=f"It {lacks}, and its columns seem out of place: {sign}. {_REMEDY}")
    return best


def placements(table: Table, schema: Schema) -> Iterator[Matching]:
    """Each way of laying the training file's columns, in their order, over all filled columns of `table`."""
    inputs, targets = [item.name for item in schema.inputs], [target.name for target in schema.targets]
    whole, used = _whole_layout(schema), {*inputs, *targets}
    trimmed = [name for name in whole if name in used]
    filled = [index for index, column in enumerate(table.columns) if column.labels != ("",)] or [0]
    for start in dict.fromkeys((0, filled[0])):  # empty columns at either side may be a margin
        for layout in (whole, trimmed):
            for names in (layout, [name for name in layout if name not in targets]):
                if filled[-1] < start + len(names) <= len(table.columns):
                    place = {name: index for index, name in enumerate(names, start)}
                    yield Matching(
                        table,
                        schema,
                        tuple(map(place.get, inputs)),
                        tuple(map(place.get, targets)),
                        "position",
                    )


def _whole_layout(schema: Schema) -> list[str]:
    """Generated names skip the empty columns of the training file, which a new file will have too."""
    last = re.fullmatch(r"x(\d{1,5})", schema.layout[-1]) if schema.layout and not schema.named else None
    return [generated_name(index) for index in range(int(last[1]))] if last else list(schema.layout)


def _sign_of_shift(sample: Table, option: Matching) -> str:
    """A column that is strange to its own input, and would be at home elsewhere in the training file."""
    schema = option.schema
    inputs = option.pairs[: len(schema.inputs)]
    odd = [(at, item, count) for at, item in inputs if (count := misfits(sample, at, item))]
    used = {item.name for item in schema.inputs} | {target.name for target in schema.targets}
    layout = _whole_layout(schema)
    for at, item, _ in odd[:20]:
        where = f"{option.source(at)} does not suit the input {item.name!r}"
        if len(sample.columns) < len(layout) and layout[at] not in used:
            return f"{where}, and may be {layout[at]!r}, which the model ignores"
        if sum(count for _, _, count in odd) > 1:
            items = (*schema.inputs, *map(as_input, schema.targets))
            others = (i for i in items if i.categories or i.low < i.high)
            if home := next((other for other in others if not misfits(sample, at, other)), None):
                return f"{where}, but would suit {home.name!r}"
    return ""


def _spans(indices: Sequence[int | None]) -> str:
    """As `find_columns` reads them: 1-3,5."""
    numbers = np.array([index + 1 for index in indices if index is not None])
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) != 1) + 1)
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
