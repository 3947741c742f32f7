"""From Python: identify pictures, compare two, and enrol or remove people."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from workbench.atomic import PathLike
from workbench.evaluation.biometrics import score_folder, scored_columns
from workbench.model.multi_target import AnyModel
from workbench.pictures import enrolment
from workbench.pictures.folder import load_images, load_pair
from workbench.pictures.identification import identify_path


def identify(model: AnyModel, path: PathLike, *, mirror: bool = False) -> dict[str, list[Any]]:
    """The columns that `predict` prints, for a picture or a folder."""
    found = identify_path(model.parts[0], Path(path), mirror=mirror)
    return scored_columns(found, score_folder(found))


def verify(model: AnyModel, first: PathLike, second: PathLike, *, mirror: bool = False) -> enrolment.Verified:
    """The result has `same`, `similarity` and `threshold`."""
    return enrolment.verify(model.parts[0], load_pair(Path(first), Path(second)), mirror)


def enrol(
    model: AnyModel, folder: PathLike | None = None, *, name: str = "", remove: str | Iterable[str] = ()
) -> AnyModel:
    """A new model, without the people in `remove` and with those in `folder`, who are all `name` if given."""
    part = model.parts[0]
    images = None if folder is None else enrolment.newcomers(part, load_images(Path(folder)), name)
    return enrolment.changed(part, images, [remove] if isinstance(remove, str) else list(remove))
