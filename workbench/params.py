"""Settings declared once. Constructors, validation, forms, commands, files and docs all read these fields."""

import dataclasses
import math
import numbers
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self, TypeAlias, TypeVar

import numpy as np

from workbench.errors import SettingError

Value: TypeAlias = bool | int | float | str
V = TypeVar("V", bool, int, float, str)

PRESETS = ("default", "paper")
_SWITCH_WORDS = {"true": True, "yes": True, "on": True, "1": True}
_SWITCH_WORDS |= {"false": False, "no": False, "off": False, "0": False}


@dataclass(frozen=True)
class Param:
    """One setting. Its type is that of its default."""

    default: Value
    paper: Value
    label: str
    help: str
    low: float
    high: float
    choices: tuple[str, ...]
    advanced: bool
    auto: bool  # whether 0 leaves the choice to the program

    @property
    def allowed(self) -> str:
        if isinstance(self.default, bool):
            return "true or false"
        if isinstance(self.default, str):
            return f"one of {', '.join(self.choices)}" if self.choices else "text"
        if isinstance(self.default, int):
            return f"a whole number from {self.low:.0f} to {self.high:.0f}"
        return f"a number from {self.low:g} to {self.high:g}"

    def check(self, name: str, value: Any) -> Value:
        """`value` as a plain Python value of this setting's type."""
        if isinstance(self.default, bool):
            valid = isinstance(value, bool | np.bool_)
        elif isinstance(self.default, str):
            valid = isinstance(value, str) and (not self.choices or value in self.choices)
        else:
            kind = numbers.Integral if isinstance(self.default, int) else numbers.Real
            valid = isinstance(value, kind) and not isinstance(value, bool)
            valid = valid and self.low <= value <= self.high
        if not valid:
            raise SettingError(f"{name} must be {self.allowed}, not {value!r}.")
        return type(self.default)(value)

    def parse(self, name: str, text: str) -> Value:
        text = text.strip()
        try:
            is_switch = isinstance(self.default, bool)
            value = _SWITCH_WORDS[text.lower()] if is_switch else type(self.default)(text)
        except (KeyError, ValueError):
            value = text
        return self.check(name, value)


def param(
    default: V,
    label: str,
    help: str,
    *,
    low: float = 0,
    high: float = math.inf,
    choices: tuple[str, ...] = (),
    paper: V | None = None,
    advanced: bool = False,
    auto: bool = False,
) -> V:
    """Declare a field of a `Settings` class. `paper` is its value in the paper preset, where that differs."""
    paper = default if paper is None else paper
    spec = Param(default, paper, label, help, low, high, choices, advanced, auto)
    return dataclasses.field(default=default, metadata={"param": spec})


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Base of frozen dataclasses whose fields are all made by `param`. An instance is always valid."""

    def __post_init__(self) -> None:
        for name, spec in self.params().items():
            object.__setattr__(self, name, spec.check(name, getattr(self, name)))

    @classmethod
    def params(cls) -> dict[str, Param]:
        return {field.name: field.metadata["param"] for field in dataclasses.fields(cls)}

    @classmethod
    def preset(cls, name: str) -> Self:
        if name not in PRESETS:
            raise SettingError(f"There is no preset {name!r}. The presets are {' and '.join(PRESETS)}.")
        return cls(**{field: getattr(spec, name) for field, spec in cls.params().items()})

    def values(self) -> dict[str, Value]:
        return {name: getattr(self, name) for name in self.params()}

    def changed(self, changes: Mapping[str, Any]) -> Self:
        self._check_names(changes)
        return dataclasses.replace(self, **changes)

    def parsed(self, texts: Mapping[str, str]) -> Self:
        """As `changed`, for values that a user typed."""
        self._check_names(texts)
        return self.changed({name: self.params()[name].parse(name, text) for name, text in texts.items()})

    def departures(self) -> tuple[str, dict[str, Value]]:
        """The nearest preset, and the values that differ from it."""
        differences = {
            preset: {n: v for n, v in self.values().items() if v != getattr(self.params()[n], preset)}
            for preset in PRESETS
        }
        return min(differences.items(), key=lambda item: len(item[1]))

    def _check_names(self, changes: Mapping[str, Any]) -> None:
        known = self.params()
        for name in changes:
            if name not in known:
                raise SettingError(f"There is no setting {name!r}. The settings are {', '.join(known)}.")
