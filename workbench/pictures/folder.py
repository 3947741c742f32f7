"""Image sets from folders, and to and from the JSON values that a project keeps."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any, TypeAlias

from workbench.arrays import Array
from workbench.errors import DataError
from workbench.pictures.grouping import guess_grouping
from workbench.pictures.image_set import SYNTHETIC_EARS, ImageSet, Picture, Skipped
from workbench.pictures.reading import FORMAT_NAMES, Box, is_picture, read_picture
from workbench.pictures.settings import PictureSettings
from workbench.pictures.subject import PEOPLE
from workbench.progress import Progress, silent

Cuts: TypeAlias = dict[tuple[Path, Box], Array]

MAX_PICTURES = 10_000


def load_images(path: Path, progress: Progress = silent) -> ImageSet:
    """Every picture in and under a folder, in path order, with a guess at who is who; or one picture."""
    return load_many([path], progress)


def load_many(paths: Sequence[Path], progress: Progress = silent) -> ImageSet:
    """As `load_images`, for several pictures or folders. Their names start where their paths part."""
    paths = [path.resolve() for path in paths]
    folder = Path(os.path.commonpath([path if path.is_dir() else path.parent for path in paths]))
    found, skipped = [], []
    for file, reason in _files(paths, progress):
        name = file.relative_to(folder).as_posix()
        if reason:
            skipped.append(Skipped(name, reason))
        else:
            found.append(Picture(name, None))
        if max(len(found), len(skipped)) > MAX_PICTURES:
            raise DataError(
                f"{folder} holds more than {MAX_PICTURES:,} files, the limit for an image folder."
            )
    read, unreadable = _read(folder, sorted(found, key=lambda picture: picture.path.split("/")), progress, {})
    pictures = tuple(picture for picture in read if picture.cut is not None)
    skipped = sorted(skipped + unreadable)
    if not pictures:
        example = "".join(f" {name}: {reason}." for name, reason in (unreadable or skipped)[:1])
        raise DataError(f"No picture could be read from {folder}.{example}")
    images = ImageSet(folder, pictures, tuple(skipped))
    return images.regrouped(guess_grouping([picture.path for picture in pictures])).with_test_folder()


def with_test(images: ImageSet, folder: Path, progress: Progress = silent) -> ImageSet:
    """With the pictures in `folder` as the held-out ones."""
    if not folder.is_dir():
        raise DataError(f"The test pictures must be in a folder, and {folder} is not one.")
    if images.folder.is_relative_to(folder := folder.resolve()):
        raise DataError(f"The test folder {folder} holds the training pictures too.")
    try:
        way = f"{Path(os.path.relpath(folder, images.folder)).as_posix()}/"
    except ValueError:  # it is on another drive
        way = f"{folder.as_posix()}/"
    test = load_images(folder, progress)
    own = [picture for picture in images.pictures if not picture.path.startswith((way, "../"))]
    if not own:
        raise DataError(f"All of the pictures are in the test folder {folder}, so none is left to train on.")
    pictures = *own, *(replace(picture, path=way + picture.path) for picture in test.pictures)
    skipped = {*images.skipped, *(Skipped(way + path, reason) for path, reason in test.skipped)}
    both = replace(images, pictures=pictures, skipped=tuple(sorted(skipped)), test_folder=way)
    named = both.regrouped(images.grouping).pictures[len(own) :]  # the others keep the user's corrections
    return replace(both, pictures=(*own, *named)).with_test_folder()


def load_pair(*paths: Path) -> ImageSet:
    """Just these pictures, in this order."""
    pictures = []
    for path in paths:
        try:
            pictures.append(Picture(str(path), read_picture(path.expanduser())))
        except DataError as error:
            raise DataError(f"{path} cannot be read: {error}.") from error
    return ImageSet(Path(), tuple(pictures))


def synthetic_ears(progress: Progress = silent) -> ImageSet:
    """The bundled example, split as in the paper."""
    return load_images(SYNTHETIC_EARS, progress).with_first(3)


def images_from_json(
    values: Mapping[str, Any],
    progress: Progress = silent,
    beside: Path | None = None,
    cuts: Cuts | None = None,
) -> ImageSet:
    """Read the listed pictures again. One that has gone keeps its row and corrections, and takes no part.

    A folder that has gone is looked for in `beside`, in case it moved there with its project.
    Calls that share `cuts` read and hold each picture once.
    """
    folder = Path(values["folder"] or SYNTHETIC_EARS)
    if beside and not folder.is_dir():
        folder = _moved(folder, beside)
    listed = [Picture(**(item | {"cut": None, "crop": tuple(item["crop"])})) for item in values["pictures"]]
    pictures, unreadable = _read(folder, listed, progress, {} if cuts is None else cuts)
    skipped = sorted([Skipped(*item) for item in values["skipped"]] + unreadable)
    features = PictureSettings().changed(values["features"])
    # Before version 3, all pictures were of people. The settings added since follow the preset.
    features = features if "subject" in values else replace(features, align=features.hog, colour=features.hog)
    later = values.get("subject", PEOPLE), bool(values.get("divided")), str(values.get("test_folder", ""))
    return ImageSet(
        folder, tuple(pictures), tuple(skipped), values["grouping"], values["first"], features, *later
    )


def _moved(folder: Path, beside: Path) -> Path:
    """The folder under `beside` whose path ends as the old one did, which may be from another system."""
    parts = PureWindowsPath(folder).parts[1:]  # which splits at either slash
    places = [beside.joinpath(*parts[start:]) for start in reversed(range(len(parts)))]
    if parts[-1:] == (beside.name,):  # the project was saved among its pictures
        places.append(beside)
    return next(filter(Path.is_dir, places), folder)


def _files(paths: Sequence[Path], progress: Progress) -> Iterator[tuple[Path, str]]:
    """Each file, with the reason to skip it if there is one. Follows links, but enters no folder twice."""
    seen: set[Path] = set()
    failures: list[OSError] = []
    for path in paths:
        if not path.is_dir():
            yield path, _obstacle(path)
            continue
        for parent, children, names in os.walk(path, onerror=failures.append, followlinks=True):
            progress("Looking for pictures")
            if (real := Path(parent).resolve()) in seen:
                children.clear()
                continue
            seen.add(real)
            children[:] = sorted(child for child in children if not child.startswith("."))
            for file in (Path(parent, name) for name in names):
                yield file, "hidden" if file.name.startswith(".") else _obstacle(file)
    for error in failures:
        yield Path(error.filename), f"a folder that cannot be read ({error.strerror})"


def _obstacle(file: Path) -> str:
    if is_picture(file) and file.is_file():
        return ""
    return f"not a picture file ({FORMAT_NAMES})" if file.exists() else "not found"


def _read(
    folder: Path, listed: Sequence[Picture], progress: Progress, cuts: Cuts
) -> tuple[list[Picture], list[Skipped]]:
    pictures, unreadable = [], []
    for done, picture in enumerate(listed):
        progress(f"Reading picture {done + 1} of {len(listed)}", done / len(listed))
        key = folder / picture.path, picture.crop
        try:
            if key not in cuts:
                cuts[key] = read_picture(*key)
        except DataError as error:
            unreadable.append(Skipped(picture.path, str(error)))
        pictures.append(replace(picture, cut=cuts.get(key)))
    return pictures, unreadable
