"""What to open and how, and what a dataset remembers of that."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from workbench.model.schema import Kind
from workbench.tables.reading.options import Findings, ReadOptions
from workbench.tables.roles import Role

NONE = "none"


@dataclass(frozen=True)
class Request:
    """Columns are given by name, or by number from 1."""

    paths: Sequence[str | Path] = ()  # files to stack; or one image folder, example's name or uci:NAME
    options: ReadOptions = field(default_factory=ReadOptions)
    target: str | Sequence[str] = ""  # or several
    hard: str = ""  # the column that marks hard samples, perhaps with "=" and its labels by rising fidelity
    test: str | Path | None = None  # a file of the rows to hold out
    roles: Mapping[str, Role] = field(default_factory=dict)
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    hard_file: str | Path | None = None  # a file of hard samples, beside the soft ones in `paths`
    pasted: str = ""  # the table itself, instead of `paths`
    group: str = ""  # the column whose rows stay together; NONE for no column; empty to guess
    time: str = ""  # likewise, the column that orders the rows
    level_files: Sequence[str | Path] = ()  # by rising fidelity, between `paths` and the hard samples
    noise: str = ""  # the hard samples': a column, or one number; NONE to infer it; empty to guess a column

    def as_json(self) -> dict[str, Any]:
        files = {"test": self.test, "hard_file": self.hard_file}
        texts = {key: None if path is None else str(path) for key, path in files.items()}
        lists = {"paths": self.paths, "level_files": self.level_files}
        return asdict(self) | texts | {key: list(map(str, paths)) for key, paths in lists.items()}

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> "Request":
        options = ReadOptions().changed(values["options"])
        lists = {key: tuple(values.get(key, ())) for key in ("paths", "level_files")}
        return cls(**{**values, **lists, "options": options})


@dataclass(frozen=True)
class Origin:
    request: Request  # with absolute paths
    found: Findings
    guessed: tuple[Role, ...]  # the roles before any was chosen

    def as_json(self) -> dict[str, Any]:
        return {"request": self.request.as_json(), "found": asdict(self.found), "guessed": list(self.guessed)}

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> "Origin":
        found: dict[str, Any] = {
            k: tuple(v) if isinstance(v, list) else v
            for k, v in values["found"].items()
            if k != "marks"  # which release 0.1 also stored
        }
        request = Request.from_json(values["request"])
        if found["used"] and "rules" not in values["request"]["options"]:  # a file that release 0.1 read
            request = replace(request, options=replace(request.options, rules="0.1"))
        return cls(request, Findings(**found), tuple(values["guessed"]))
