"""A run as a command line and as a Python script, either of which gives its model again."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from workbench.atomic import PathLike
from workbench.data.opening import open_data, request_for
from workbench.errors import DataError, SettingError, WorkbenchError
from workbench.evaluation.comparison.journal import data_stamp
from workbench.evaluation.splits import usable_rows
from workbench.pictures.folder import load_images, with_test
from workbench.pictures.image_set import ImageSet
from workbench.progress import Progress, silent
from workbench.project.deciding import class_name
from workbench.project.multi_target import AnyRun, again
from workbench.source import Source
from workbench.storage.container import MODEL
from workbench.storage.project_file import load_project
from workbench.tables.dataset import Dataset

_PROGRAM = "ensemble-workbench"
_WIDTH = 100


@dataclass(frozen=True)
class Repeat:
    command: str
    script: str


def stored_run(path: PathLike, number: int) -> AnyRun:
    """Run `number` of a project file, if what it needs to be trained again is still there."""
    runs = {run.number: run for run in load_project(path).runs}
    if number not in runs:
        others = f" Its runs are {', '.join(run.label for run in runs.values())}." * bool(runs)
        raise SettingError(f"{path} has no run {number}.{others}")
    run = runs[number]
    if reason := run.recipe.method.unavailable:
        raise SettingError(f"Run {number} cannot be repeated. {reason}")
    split = run.parts[0].split  # a project lists its pictures, without pixels
    if gone := len(np.setdiff1d(np.concatenate([split.train, split.test]), usable_rows(run.data))):
        raise DataError(f"Run {number} cannot be repeated: {gone} of its pictures can no longer be read.")
    return run


def repeat_texts(run: AnyRun, project: Path | None = None, progress: Progress = silent) -> Repeat | None:
    """From the data's own files if they still give this data, and otherwise from `project`.

    `project` is a file that holds the run. Without it there may be no way, which gives None.
    """
    out = f"{run.recipe.method.key}-run-{run.number}{MODEL.suffix}"
    flags, call = _training(run)
    if "".join(flags).isprintable() and (opening := _opening(again(run, run.number).data, progress)):
        arguments, lines = opening[0] + flags, [opening[1], call]
    elif project is not None:
        where = str(project.absolute())
        arguments, lines = [where, "--run", str(run.number)], [_call("run", "repeat", [where, run.number])]
    else:
        return None
    lines = ["import workbench", "", *lines, "print(run.summary)", f"workbench.save(run.model, {out!r})", ""]
    return Repeat(_command(["train", *arguments, "--out", out]), "\n".join(lines))


def _opening(data: Source, progress: Progress) -> tuple[list[str], str] | None:
    """The arguments and the statement that open `data`. They are tried, since the files may have changed."""
    try:
        way = _OPENINGS[data.kind](data, progress)
        if way is None or _stamps(way[0], progress) != _stamps(data, progress):
            return None
    except WorkbenchError:
        return None
    # A terminal acts on control characters, however they are quoted.
    return way[1:] if "".join(way[1]).isprintable() else None


def _stamps(data: Source, progress: Progress) -> list[Any]:
    return [data_stamp(part, progress) for part in data.parts]


def _table(data: Dataset, progress: Progress) -> tuple[Source, list[str], str] | None:
    arguments, request = arguments_for(data), request_for(data)
    if arguments is None or request is None:
        return None
    if any(Path(name).exists() and not Path(name).is_file() for name in request.paths if Path(name).anchor):
        return None  # a pipe gives its rows only once
    roles = {name: role for name, role in request.roles.items() if role != "target"}
    targets = [part.target.name for part in data.parts]
    request = replace(request, target=targets if len(targets) > 1 else targets[0], roles=roles)
    choices = {
        name: getattr(request, name)
        for name in (
            "target",
            "hard",
            "group",
            "time",
            "roles",
            "kinds",
            "test",
            "hard_file",
            "level_files",
            "noise",
        )
    }
    keywords = {name: value for name, value in choices.items() if value} | request.options.departures()[1]
    return open_data(request, progress), arguments, _call("data", "read", list(request.paths), keywords)


def _pictures(images: ImageSet, progress: Progress) -> tuple[Source, list[str], str]:
    name = images.name if images.synthetic else str(images.folder)  # an example's name holds on any machine
    fresh = load_images(images.folder, progress)
    keywords: dict[str, Any] = {"grouping": images.grouping}
    if not images.divided:
        fresh, keywords["first"] = fresh.with_first(images.first), images.first
    elif images.test_folder:
        test = (images.folder / images.test_folder).resolve()
        fresh, keywords["test"] = with_test(fresh, test, progress), str(test)
    if images.subject:
        keywords["pictures_of"] = images.subject
    preset, changes = images.features.departures()
    flags = [text for key, value in keywords.items() for text in (f"--{key.replace('_', '-')}", str(value))]
    return (
        fresh.regrouped(images.grouping).with_subject(images.subject).with_features(images.features),
        [name, *flags, "--features", preset, *_assignments("--features", changes)],
        _call("data", "read_pictures", [name], keywords | {"preset": preset} | changes),
    )


_OPENINGS: dict[str, Callable[..., tuple[Source, list[str], str] | None]] = {
    "table": _table,
    "pictures": _pictures,
}


def _training(run: AnyRun) -> tuple[list[str], str]:
    preset, changes = run.recipe.settings.departures()
    keywords = {"method": run.recipe.method.key, "preset": preset, "seed": run.recipe.seed}
    keywords |= run.repeated_holdout.values()
    refit = keywords.pop("refit")
    if run.stopped_at:
        keywords["stop_after"] = run.stopped_at
    texts = {name: ",".join(map(str, x)) if isinstance(x, list) else str(x) for name, x in keywords.items()}
    flags = [word for name, text in texts.items() for word in (f"--{name.replace('_', '-')}", text)]
    if not refit:
        flags, keywords = [*flags, "--no-refit"], keywords | {"refit": False}
    decisions: dict[str, dict[str, float | None]] = {}
    for part in run.parts:
        if decision := part.decision:
            name = "miss_cost" if decision.miss_cost else "threshold"
            label = class_name(part, decision.positive, in_full=len(run.parts) > 1)
            decisions.setdefault(name, {})[label] = number = decision.miss_cost or decision.probability
            flags.append(f"--{name.replace('_', '-')}={label}={number}")
    keywords |= decisions
    call = _call("run", "train", [], keywords | ({"settings": changes} if changes else {}), "data")
    return flags + _assignments("--set", changes), call


def arguments_for(data: Dataset) -> list[str] | None:
    """DATA and its options for a command line. None where no command gives just this table."""
    request = request_for(data)
    if request is None or request.pasted or data.edited:
        return None
    options = [("target", data.table.names[index]) for index in data.having("target")]
    flags = {"input": "input", "ignored": "ignore", "hard": "hard"}
    options += [(flags[role], name) for name, role in request.roles.items() if role != "target"]
    options += [
        (role, name)
        for role, name in (("hard", request.hard), ("group", request.group), ("time", request.time))
        if name
    ]
    options += [("noise", request.noise)] * bool(request.noise)
    options += [(kind, name) for name, kind in request.kinds.items()]
    options += [("stack", str(path)) for path in request.paths[1:]]
    options += [("level-file", str(path)) for path in request.level_files]
    files = {"test": request.test, "hard-file": request.hard_file}
    options += [(flag, str(path)) for flag, path in files.items() if path]
    arguments = [str(request.paths[0])]
    for name, value in request.options.departures()[1].items():
        if isinstance(value, bool):
            arguments.append(f"--{'' if value else 'no-'}{name.replace('_', '-')}")
        else:
            options.append((name, str(value)))
    for flag, value in options:
        arguments += [f"--{flag}={value}"] if value.startswith("-") else [f"--{flag}", value]
    return arguments


def _assignments(flag: str, values: Mapping[str, Any]) -> list[str]:
    return [word for name, value in values.items() for word in (flag, f"{name}={value}")]


def _call(
    result: str, function: str, values: list[Any], keywords: Mapping[str, Any] | None = None, *variables: str
) -> str:
    """Whatever a user wrote goes through `repr`, so it stays text."""
    items = [*variables, *map(repr, values), *(f"{key}={value!r}" for key, value in (keywords or {}).items())]
    start, inside = f"{result} = workbench.{function}(", ", ".join(items)
    if len(start + inside) > _WIDTH:
        inside = "\n" + "".join(f"    {item},\n" for item in items)
    return f"{start}{inside})"


def _command(arguments: list[str]) -> str:
    if getattr(sys, "frozen", False):
        program = [sys.executable]
    else:
        program = [_PROGRAM] if shutil.which(_PROGRAM) else [sys.executable, "-m", "workbench"]
    if os.name == "nt":
        return " ".join(["&", *map(_powershell_word, program + arguments)])
    return shlex.join(program + arguments)


def _powershell_word(word: str) -> str:
    """PowerShell takes curly quotes for straight ones."""
    if re.fullmatch(r"(--)?\w[\w-]*", word, re.ASCII):
        return word
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
