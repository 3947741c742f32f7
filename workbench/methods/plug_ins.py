"""Methods from other packages, and stand-ins that keep the stored runs of one that cannot be had."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from typing import Any, ClassVar, NoReturn, Self

from workbench.errors import SettingError
from workbench.methods.contract import Method
from workbench.params import Param, Settings, Value


@cache
def entry_points() -> dict[str, list[metadata.EntryPoint]]:
    points = metadata.entry_points(group="ensemble_workbench.methods")
    return {key: list(points.select(name=key)) for key in sorted(points.names)}


@cache
def load_plug_in(key: str) -> Method[Any]:
    point, *others = entry_points()[key]
    if others:
        return stand_in(key, f"Both {point.value} and {others[0].value} are named {key!r}. Uninstall one.")
    try:
        method = point.load()
        if not (isinstance(method, Method) and method.key == key and re.fullmatch("[a-z0-9_-]+", key)):
            raise TypeError("it must be a Method whose key is the entry point's name, in lower case")
        method.settings()
    except (Exception, SystemExit) as error:
        return stand_in(key, f"The plug-in {key!r} ({point.value}) cannot be loaded: {error}")
    return method


def stand_in(key: str, reason: str) -> Method[Any]:
    return Method(
        key, key, "", "", StoredSettings, _refuse, score=Stored, saved_detail=Stored, unavailable=reason
    )


def _refuse(*_: object) -> NoReturn:
    raise SettingError("A stand-in cannot train.")


@dataclass(frozen=True, kw_only=True)
class StoredSettings(Settings):
    """As a project file has them. Nothing declares them, so they cannot be edited."""

    content: Mapping[str, Any] = field(default_factory=lambda: {"preset": "default", "values": {}})

    @classmethod
    def params(cls) -> dict[str, Param]:
        return {}

    def values(self) -> dict[str, Value]:
        return dict(self.content["values"])

    def departures(self) -> tuple[str, dict[str, Value]]:
        return self.content["preset"], dict(self.content.get("changes", self.values()))


class Stored:
    """A method's own score or detail, as a project file has it."""

    note: ClassVar[str] = "Choose a method that can train."
    title: str = ""
    left_out: list[float] | None = None

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = dict(values)
        self.error: float | None = values.get("error")
        self.brief, self.sentence = str(values.get("brief", "")), str(values.get("sentence", ""))
        self.rows: list[tuple[str, float, str]] = []

    @classmethod
    def unpack(cls, values: Mapping[str, Any]) -> Self:
        return cls(values)

    def pack(self) -> dict[str, Any]:
        return self._values

    @classmethod
    def of(cls, *_: object) -> NoReturn:
        _refuse()

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        return cls(values)

    as_json = pack
