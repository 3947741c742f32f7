"""The papers' data: bundled, or from the user's data folder. What is missing is named, never replaced."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeAlias

from workbench.data.examples import EXAMPLES
from workbench.data.opening import Request, open_data
from workbench.errors import DataError
from workbench.pictures.folder import load_images
from workbench.pictures.settings import PictureSettings
from workbench.progress import Progress
from workbench.source import Source

Supply: TypeAlias = Callable[[Path | None, Progress], Source]

_PEOPLE, _PICTURES, _TRAINING = 17, 6, 3


class Missing(Exception):
    """Says what the data folder would have to hold."""


def bundled(key: str) -> Supply:
    return lambda folder, progress: EXAMPLES[key].load(progress)


def australian(folder: Path | None, progress: Progress) -> Source:
    path = _find(folder, "australian.dat")
    if path is None:
        raise Missing("It is not bundled. Give a data folder with australian.dat, from the UCI repository.")
    data = open_data(Request(paths=(str(path),), target="15"), progress)
    if len(data) != 690 or len(data.target.classes) != 2:
        raise DataError(f"{path} is not the Australian set, which has 690 rows of 2 classes.")
    return data


def ears(folder: Path | None, progress: Progress) -> Source:
    """The paper's sizes, as nearly as the photographs allow: the people who have the most of them."""
    if folder is None:
        raise Missing(
            "Real ears are not bundled. Give a data folder of ear photographs, or with one named ears."
        )
    path = _find(folder, "ears") or folder
    try:
        images = load_images(path, progress)
    except DataError as error:
        raise Missing(str(error)) from error
    if images.synthetic:
        raise Missing("Those ears are synthetic, and the paper's claim is about real ones.")
    people = [rows[:_PICTURES] for rows in images.people.values() if len(rows) > _TRAINING]
    if len(people) < _PEOPLE:
        raise Missing(
            f"The protocol needs {_PEOPLE} people with over {_TRAINING} pictures each, "
            f"and {path} has {len(people)}."
        )
    kept = {row for rows in sorted(people, key=len, reverse=True)[:_PEOPLE] for row in rows}
    images = images.excluding(set(range(len(images))) - kept)
    return images.with_first(_TRAINING).with_features(PictureSettings.preset("paper"))


def _find(folder: Path | None, name: str) -> Path | None:
    """In the folder, or one level down."""
    return next(iter([*folder.glob(name), *sorted(folder.glob(f"*/{name}"))]), None) if folder else None
