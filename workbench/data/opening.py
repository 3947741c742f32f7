"""From what a user names, to data that can be trained on."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from workbench.data.examples import EXAMPLES, find_example
from workbench.errors import DataError
from workbench.pictures.folder import load_images, with_test
from workbench.pictures.reading import is_picture
from workbench.progress import Progress, silent
from workbench.source import Source
from workbench.tables import uci
from workbench.tables.dataset import Dataset
from workbench.tables.hard_samples import join_file
from workbench.tables.levels import names_fidelity, parsed, spelt
from workbench.tables.noise import noise_option, with_noise
from workbench.tables.reading.options import Findings, ReadOptions
from workbench.tables.reading.reader import Pasted, read_tables
from workbench.tables.relations import guess_time, suspects
from workbench.tables.request import NONE, Origin, Request
from workbench.tables.roles import Role, kind_in

__all__ = ["Request", "open_data", "open_samples", "reopen", "request_for"]

V = TypeVar("V")


def open_data(request: Request, progress: Progress = silent, found: Findings | None = None) -> Source:
    """`found` is filled in with what was guessed, even where reading fails."""
    request, found = _located(request), Findings() if found is None else found
    data = _load(request, progress, found)
    if isinstance(data, Dataset):
        return _arranged(data, request, found, progress)
    related = {request.group, request.time} - {"", NONE}
    marked = request.hard or request.hard_file or request.level_files or request.noise
    if request.target or request.roles or request.kinds or marked or related:
        raise DataError(f"{data.name} holds pictures, so it has no columns to choose.")
    return data


def open_samples(paths: Sequence[Path], progress: Progress = silent, found: Findings | None = None) -> Source:
    """For one who has said that there are hard and soft samples: marked by a column, or in a file each.

    Fewer rows mean more fidelity. While the target is in doubt, only the largest table is opened.
    """
    opened = [(open_data(Request((str(path),)), progress, found), path) for path in paths]
    (data, rough), *better = sorted(opened, key=lambda each: -len(each[0]))
    if not isinstance(data, Dataset):
        return data
    request, files = Request((str(rough),)), [path for _, path in better]
    if files and not data.candidates:
        return open_data(replace(request, level_files=files[:-1], hard_file=files[-1]), progress)
    if data.hard is None and (marks := list(filter(names_fidelity, data.table.columns))):
        return open_data(replace(request, hard=marks[0].name), progress)
    return data


def reopen(data: Dataset, request: Request, progress: Progress = silent) -> Dataset:
    """Read again, as `request_for(data)` with changes says. Choices lapse where their column is no more."""
    request, found = _located(request), Findings()
    fresh = _load(request, progress, found)
    assert isinstance(fresh, Dataset)
    names = set(fresh.table.names)

    def kept(choices: Mapping[str, V]) -> dict[str, V]:
        return {name: choice for name, choice in choices.items() if name in names}

    group, time = (name * (name in {*names, NONE}) for name in (request.group, request.time))
    request = replace(request, roles=kept(request.roles), kinds=kept(request.kinds), group=group, time=time)
    request = request if parsed(request.hard, data.table)[0] in names else replace(request, hard="")
    if request.noise in data.table.names and request.noise not in names and not request.hard_file:
        request = replace(request, noise="")
    fresh = _arranged(fresh, request, found, progress)
    marked = data.hard_flags is not None and request.hard_file is None and "hard" not in fresh.roles
    same = data.fidelity if marked and len(fresh) == len(data) else None
    return fresh if same is None else fresh.with_fidelity(same)


def request_for(data: Dataset) -> Request | None:
    """What would open a table again with its present roles and kinds, though without edits to its rows."""
    if data.origin is None:
        return None
    own = list(zip(data.table.columns, data.roles, data.kinds, data.origin.guessed, strict=False))
    found, names = suspects(data.table), data.table.names
    apart = ["group", "time", "noise"] + ["hard"] * bool(data.level_order)
    no_group = NONE * bool((found.groups or found.maybe_groups) and data.maybe_group is None)
    return replace(
        data.origin.request,
        group=next((names[index] for index in data.having("group")), no_group),
        time=next((names[index] for index in data.having("time")), NONE * bool(found.times)),
        target="",
        noise=noise_option(data),
        hard=next((spelt(names[j], data.level_order) for j in data.having("hard") if data.level_order), ""),
        roles={column.name: role for column, role, _, guessed in own if role not in (guessed, *apart)},
        kinds={
            column.name: kind
            for index, (column, role, kind, _) in enumerate(own)
            if kind != kind_in(data.table, index, role)
        },
    )


def _located(request: Request) -> Request:
    """With absolute paths, which hold wherever the program is started next."""

    def locate(name: str | Path) -> str:
        path = Path(os.path.expanduser(name))  # noqa: PTH111  # Path's own fails on a name such as ~data.csv
        if str(name) and not _is_shadow(path) and path.exists():
            return str(path.absolute())
        return str(name)

    return replace(
        request,
        paths=tuple(map(locate, request.paths)),
        test=locate(request.test) if request.test else None,
        hard_file=locate(request.hard_file) if request.hard_file else None,
        level_files=tuple(map(locate, request.level_files)),
    )


def _is_shadow(path: Path) -> bool:
    """A folder that merely has an example's name, such as `iris` for one's results, does not hide it."""
    return bool(find_example(str(path))) and path.is_dir() and not any(map(is_picture, path.rglob("*")))


def _load(request: Request, progress: Progress, found: Findings) -> Source:
    if not request.paths and not request.pasted:
        raise DataError("There is nothing to open.")
    name = str(request.paths[0]) if request.paths else ""
    path = Path(name)
    located = path.is_absolute() and path.exists()
    if request.pasted or (located and not path.is_dir()):
        return _read(request, progress, found)
    if located:
        if len(request.paths) > 1:
            raise DataError("An image folder cannot be stacked with other files.")
        images = load_images(path, progress)
        return with_test(images, Path(request.test), progress) if request.test else images
    if name.lower().startswith(uci.PREFIX):
        _check_alone(request, "A UCI set")
        table = uci.read_uci(name[len(uci.PREFIX) :], request.options, progress, found)
        return Dataset.of(table, progress=progress)
    if example := find_example(name):
        _check_alone(request, "An example")
        if request.options != ReadOptions():
            raise DataError(f"{example.title} is an example, so the options for reading a file do not apply.")
        return example.load(progress)
    examples = "" if path.suffix or path.name != name else f" The examples are {', '.join(EXAMPLES)}."
    raise DataError(f"There is no file or folder {name!r}.{examples}")


def _check_alone(request: Request, what: str) -> None:
    if len(request.paths) > 1 or request.test:
        raise DataError(f"{what} cannot be stacked with other files, or given a test file.")


def _read(request: Request, progress: Progress, found: Findings) -> Dataset:
    sources: list[Path | Pasted] = [Pasted(request.pasted)] if request.pasted else []
    sources += map(Path, request.paths)
    training = len(sources)
    sources += [Path(request.test)] if request.test else []
    table, sizes = read_tables(sources, request.options, progress, found)
    if training > 1:
        table = replace(table, name=f"{table.name} and {training - 1} more")
    test = np.arange(len(table)) >= sum(sizes[:training]) if request.test else None
    return Dataset.of(table, test, progress)


def _arranged(data: Dataset, request: Request, found: Findings, progress: Progress) -> Dataset:
    origin = Origin(request, found, data.roles)
    roles: dict[int, Role] = {}
    targets = [request.target] if isinstance(request.target, str) else request.target
    hard, level_order = parsed(request.hard, data.table)
    singles: list[tuple[str, Role]] = [(hard, "hard")]
    singles += [(target, "target") for target in targets]
    singles.append((request.noise * (request.noise in data.table.names), "noise"))
    related: list[tuple[str, Role]] = [(request.group, "group"), (request.time, "time")]
    for key, role in related:
        if key.casefold() == NONE:
            data = data.without(role)
        else:
            singles.append((key, role))
    for key, role in [*request.roles.items(), *(item for item in singles if item[0])]:
        index = data.table.find(key)
        if roles.setdefault(index, role) != role:
            raise DataError(f"Column {data.table.names[index]!r} cannot be both {roles[index]} and {role}.")
    # A group is left out of the inputs already, and a time is among them. Asking for that changes nothing.
    met = [(j, "ignored") for j in data.having("group")] * (not request.group)
    met += [(j, "input") for j in data.having("time")] * (not request.time)
    data = data.with_roles({j: role for j, role in roles.items() if (j, role) not in met}, level_order)
    data = data.with_kinds(request.kinds)
    if not request.time and "time" not in roles.values() and "group" in (*data.roles, *origin.guessed):
        time = guess_time(data.table, data.roles, data.candidates)  # for the group and target as chosen
        if time is None:
            data = data.without("time")
        elif "time" not in data.roles and roles.get(time) != "ignored":
            data = data.with_roles({time: "time"})
    files = [(Path(name), False) for name in request.level_files]
    files += [(Path(request.hard_file), True)] if request.hard_file else []
    for path, is_hard in files:
        if data.candidates:
            raise DataError(data.obstacle)
        if str(path.resolve()) in data.hard_files:
            raise DataError(f"{path.name} is given for two levels of fidelity.")
        data = join_file(data, path, request, progress, is_hard)
    # Last, since the column may come with the hard file. One that was given another role keeps it.
    noisy = with_noise(data, request.noise)
    if clash := [j for j in noisy.having("noise") if roles.get(j, "noise") != "noise"]:
        if request.noise:
            raise DataError(
                f"Column {data.table.names[clash[0]]!r} cannot be both {roles[clash[0]]} and noise."
            )
        noisy = data
    return noisy.opened_by(origin)
