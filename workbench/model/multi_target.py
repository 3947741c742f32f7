"""A model of several targets is a model of each, over the same input columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from workbench.arrays import Array
from workbench.errors import DataError, reworded
from workbench.model.model import Model
from workbench.model.schema import Input, Schema
from workbench.model.uncertainty import DEFAULT_LEVEL


@dataclass(frozen=True)
class MultiTargetModel:
    """Each part is the model that its target would have had alone. Results come in the order of `parts`."""

    parts: tuple[Model, ...]

    def __post_init__(self) -> None:
        columns = {tuple((item.name, item.kind) for item in part.schema.inputs) for part in self.parts}
        if len(columns) != 1 or any(part.schema.picture for part in self.parts):
            raise DataError("The targets' models do not take the same columns.")
        if len({target.name for target in self.schema.targets}) < len(self.parts):
            raise DataError("Two targets have the same name.")

    @cached_property
    def schema(self) -> Schema:
        """The parts learnt from different rows, so an input has the categories and the range of them all."""
        schemas = [part.schema for part in self.parts]
        inputs = map(_united, zip(*(schema.inputs for schema in schemas), strict=True))
        return replace(schemas[0], inputs=tuple(inputs), targets=tuple(schema.target for schema in schemas))

    @property
    def origin(self) -> Mapping[str, Any]:
        return {part.schema.target.name: part.origin for part in self.parts}

    @property
    def card(self) -> Mapping[str, Any]:
        return {part.schema.target.name: part.card for part in self.parts}

    @property
    def classes_(self) -> list[Array]:
        return [part.classes_ for part in self.parts]

    def predict(self, rows: Any) -> Array:
        """Labels or values [n, targets]; as objects, unless all are values or all are labels of one type."""
        return side_by_side([part.predict(rows) for part in self.parts])

    def predict_proba(self, rows: Any) -> list[Array | None]:
        """For each target its probabilities [n, classes], or None if it has no classes."""
        return [part.predict_proba(rows) if part.schema.target.classes else None for part in self.parts]

    def predict_interval(self, rows: Any, level: float = DEFAULT_LEVEL) -> Array:
        """[n, targets, 2], with NaN for a target that has classes."""
        parts = self.at_level(level).parts
        found = {part: part.predict_interval(rows, level) for part in parts if not part.schema.target.classes}
        none = np.full_like(next(iter(found.values())), np.nan)
        return np.stack([found.get(part, none) for part in parts], axis=1)

    def at_level(self, level: float) -> "MultiTargetModel":
        """Only where no target has an interval is that an error."""
        ready = [part for part in self.parts if part.interval] or self.parts
        return MultiTargetModel(tuple(part.at_level(level) if part in ready else part for part in self.parts))


AnyModel: TypeAlias = Model | MultiTargetModel


def combined(parts: Sequence[Model]) -> AnyModel:
    return parts[0] if len(parts) == 1 else MultiTargetModel(tuple(parts))


def side_by_side(columns: Sequence[Array]) -> Array:
    """A label does not turn into a float, nor a value into a text, for standing beside one."""
    alike = len({column.dtype.kind for column in columns}) == 1
    return np.stack([column if alike else column.astype(object) for column in columns], axis=1)


def recoded(raw: Array, whole: Schema, part: Schema) -> Array:
    """A raw matrix of `whole` as one of `part`, to which some categories may be unseen. Exports trace it."""
    if all(ours.categories == own.categories for ours, own in zip(whole.inputs, part.inputs, strict=True)):
        return raw
    columns = []
    for j, (ours, own) in enumerate(zip(whole.inputs, part.inputs, strict=True)):
        column = raw[:, j : j + 1]
        if ours.categories != own.categories:
            places = {label: place for place, label in enumerate(own.categories, 1)}
            table = np.array([[places.get(label, 0)] for label in ours.categories], np.float64)
            column = np.where(np.isfinite(column), (column == np.arange(len(table))) @ table - 1, column)
        columns.append(column)
    return np.hstack(columns)


def qualified(name: str, target: str, schema: Schema) -> str:
    """A result's name among those of several targets: `low(Y1)`, and `p(Y1=yes)` for `p(yes)`."""
    if len(schema.targets) == 1:
        return name
    return name.replace("(", f"({target}=", 1) if "(" in name else f"{name}({target})"


def gathered(facts: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """From each target's facts: those of a lone target, or else each fact by target."""
    if len(facts) == 1:
        return dict(*facts.values())
    keys = dict.fromkeys(key for own in facts.values() for key in own)
    return {key: {name: own[key] for name, own in facts.items() if key in own} for key in keys}


def merged(texts: Mapping[str, Sequence[str]]) -> list[str]:
    """From the texts about each target: once what holds for all, and the rest after their target's name."""
    shared = set.intersection(*map(set, texts.values()))
    named = (
        text if text in shared else reworded(text, f"{name}: {text}")
        for name, own in texts.items()
        for text in own
    )
    return list(dict.fromkeys(named))


def _united(items: Sequence[Input]) -> Input:
    categories = tuple(dict.fromkeys(label for item in items for label in item.categories))
    low, high = min(item.low for item in items), max(item.high for item in items)
    return replace(items[0], categories=categories, low=low, high=high)
