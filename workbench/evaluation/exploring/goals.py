"""What is asked of an optimum: a goal for some targets, and limits for some inputs."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np

from workbench.arrays import Array
from workbench.errors import SettingError
from workbench.evaluation.exploring.rows import parsed, spelled
from workbench.evaluation.exploring.space import Space
from workbench.model.model import Model
from workbench.model.multi_target import AnyModel, qualified
from workbench.model.schema import Target
from workbench.tables.column import normalised, plain_number
from workbench.text import listed

Sense: TypeAlias = Literal["max", "min", "aim"]
Limits: TypeAlias = Mapping[int, tuple[float, float]]  # by input; infinite at an end that is not given


@dataclass(frozen=True)
class Goal:
    part: Model
    sense: Sense
    value: float = 0.0  # to aim at
    column: int = 0  # the class whose probability is meant

    @property
    def name(self) -> str:
        return output_name(self.part.schema.target, self.column)


def output_name(target: Target, column: int) -> str:
    return f"probability of {target.labels[column]}" if target.classes else target.name


def looked_for(model: Model) -> int:
    """Of two classes, the one that a threshold is about, or else the second."""
    return model.threshold.positive if model.threshold else int(len(model.schema.target.classes) == 2)


def find_name(names: Sequence[str], name: str, noun: str) -> int:
    """As typed or, where that is unambiguous, in any letter case."""
    alike = [at for at, own in enumerate(names) if normalised(own) == normalised(name)]
    if name not in names and len(alike) != 1:
        raise SettingError(f"The model has no {noun} {name[:60]!r}. It has: {listed(names, 20)}.")
    return names.index(name) if name in names else alike[0]


def assignment(names: Sequence[str], text: str) -> tuple[str, str | None]:
    """NAME=VALUE, where either may itself hold an equals sign."""
    if text in names:
        return text, None
    name = max((own for own in names if text.startswith(f"{own}=")), key=len, default=text.partition("=")[0])
    return name, text[len(name) + 1 :] if "=" in text else None


def goal_of(model: AnyModel, sense: Sense, text: str) -> Goal:
    """From TARGET or TARGET=VALUE. A class is named by TARGET=LABEL, or by its column, p(LABEL)."""
    columns = {
        qualified(f"p({label})", part.schema.target.name, model.schema): (part, at)
        for part in model.parts
        for at, label in enumerate(part.schema.target.labels)
    }
    names = [target.name for target in model.schema.targets]
    name, value = assignment([*names, *columns], text)
    part, column = columns[name] if name in columns else (model.parts[find_name(names, name, "target")], 0)
    if (labels := part.schema.target.labels) and name not in columns:
        if value is None:
            raise SettingError(f"{name} has classes, so name one, as in {name}={labels[looked_for(part)]}.")
        return Goal(part, "min" if sense == "min" else "max", column=find_name(labels, value, "class"))
    if sense != "aim":
        if value is not None:
            raise SettingError(f"{name} is to be as high or as low as it can, so it takes no value.")
        return Goal(part, sense, column=column)
    return aimed(part, column, value or "")


def aimed(part: Model, column: int, text: str) -> Goal:
    goal = Goal(part, "aim", plain_number(text.strip()), column)
    if math.isnan(goal.value) or (part.schema.target.classes and not 0 <= goal.value <= 1):
        kind = "a number from 0 to 1" if part.schema.target.classes else "a number"
        raise SettingError(f"The value to aim at for {goal.name} must be {kind}, not {text[:40]!r}.")
    return goal


def limits_of(space: Space, given: Iterable[tuple[str, Any]]) -> Limits:
    """From inputs' names, each with what `limit_of` takes."""
    limits: dict[int, tuple[float, float]] = {}
    for name, value in given:
        j = find_name([item.name for item in space.inputs], name, "input")
        if j in limits:
            raise SettingError(f"The input {name!r} is fixed twice. Give it once.")
        limits[j] = limit_of(space, j, value)
    return limits


def limit_of(space: Space, j: int, given: Any) -> tuple[float, float]:
    """From a value; or from a range, as a pair or as LOW..HIGH, of which one end may be left out."""
    item, schema = space.inputs[j], space.model.schema
    if isinstance(given, str) and ".." in given and not space.labelled[j]:
        given = given.split("..", 1)
    if not isinstance(given, tuple | list):
        return (parsed(schema, j, "" if given is None else str(given)),) * 2
    if space.labelled[j] or len(given) != 2:
        raise SettingError(
            f"{item.name} takes one value" + " or two ends of a range." * (not space.labelled[j])
        )
    low, high = (parsed(schema, j, "" if end is None else str(end)) for end in given)
    if low > high:
        raise SettingError(f"{item.name}: the range from {given[0]} to {given[1]} is empty.")
    return -math.inf if math.isnan(low) else low, math.inf if math.isnan(high) else high


def bounds(space: Space, limits: Limits) -> tuple[Array, Array]:
    """A range is cut to that of the training rows. One of dates, or wholly beyond it, stays."""
    low, high = space.low.copy(), space.high.copy()
    for j in np.flatnonzero(~space.labelled).tolist():  # the targets may have been known for different rows
        own = [part.schema.inputs[j] for part in space.model.parts]
        if (ends := (max(item.low for item in own), min(item.high for item in own)))[0] <= ends[1]:
            low[j], high[j] = ends
    for j, (least, most) in limits.items():
        if space.whole[j] and least < most:
            if np.ceil(least) > np.floor(most):
                item = space.inputs[j]
                raise SettingError(
                    f"{item.name} is a whole number, and none lies from "
                    f"{spelled(item, least)} to {spelled(item, most)}."
                )
            least, most = np.ceil(least), np.floor(most)
        kept = space.inputs[j].kind == "date" or least > high[j] or most < low[j]
        cut = np.clip([low[j], high[j]], least, most)
        low[j], high[j] = np.where(kept & np.isfinite([least, most]), [least, most], cut)
    return low, high
