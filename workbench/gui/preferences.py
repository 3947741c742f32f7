"""What the window remembers between launches."""

import json
from pathlib import Path
from typing import Any

from platformdirs import user_config_path
from PySide6.QtCore import QSettings

_RECENT_FILES = 8


def _store() -> QSettings:
    return QSettings(str(user_config_path("ensemble-workbench") / "window.ini"), QSettings.Format.IniFormat)


def folder() -> str:
    return str(_store().value("folder", str(Path.cwd())))


def set_folder(path: Path) -> None:
    _store().setValue("folder", str(path))


def theme() -> str:
    """`light`, `dark`, or empty to follow the system."""
    return str(_store().value("theme", ""))


def set_theme(name: str) -> None:
    _store().setValue("theme", name)


def recent() -> list[Path]:
    paths = map(Path, str(_store().value("recent", "")).splitlines())
    return [path for path in paths if path.exists()]


def add_recent(path: Path) -> None:
    paths = list(dict.fromkeys([path.resolve(), *recent()]))[:_RECENT_FILES]
    _store().setValue("recent", "\n".join(map(str, paths)))


def figure() -> dict[str, Any]:
    """How the last plot was saved, so that the next can match it."""
    return dict(json.loads(str(_store().value("figure", "{}"))))


def set_figure(choices: dict[str, Any]) -> None:
    _store().setValue("figure", json.dumps(choices))
