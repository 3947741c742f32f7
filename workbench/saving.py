"""Write a model in the format that a file's name asks for."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from workbench.atomic import PathLike, check_writable
from workbench.errors import FileError
from workbench.export.onnx.model import export_onnx
from workbench.export.python.model import export_python, is_python_export
from workbench.model.multi_target import AnyModel
from workbench.storage.container import MODEL, format_of
from workbench.storage.model_file import save_model


@dataclass(frozen=True)
class Format:
    name: str
    write: Callable[[AnyModel, PathLike], str | None]  # may give a note for the user
    recognises: Callable[[Path], bool]  # whether a file holds a model in this format, and so may be replaced


FORMATS = {
    MODEL.suffix: Format("Workbench model", save_model, lambda path: format_of(path) is MODEL),
    ".onnx": Format(
        "ONNX model", export_onnx, lambda path: path.suffix.lower() == ".onnx" and not format_of(path)
    ),
    ".py": Format("Python module", export_python, is_python_export),
}
EXPORT_SUFFIXES = " or ".join(suffix for suffix in FORMATS if suffix != MODEL.suffix)


def export_model(model: AnyModel, path: PathLike) -> str:
    """Gives a note for the user, which is nearly always empty."""
    if Path(path).suffix.lower() not in FORMATS:
        choices = ", ".join(f"{suffix} ({form.name})" for suffix, form in FORMATS.items())
        raise FileError(f"{path} cannot be written. The name must end in one of {choices}.")
    return write_model(model, path)


def write_model(model: AnyModel, path: PathLike) -> str:
    """As `export_model`, but any other name gets a model file."""
    check_destination(path)
    return FORMATS[_suffix(path)].write(model, path) or ""


def check_destination(path: PathLike, inputs: Iterable[PathLike | None] = ()) -> None:
    """A model replaces only an earlier model in the same format, or an empty file."""
    check_writable(path, inputs)
    earlier, suffix = Path(os.path.realpath(path)), _suffix(path)
    if earlier.is_file() and earlier.stat().st_size and not FORMATS[suffix].recognises(earlier):
        raise FileError(
            f"{path} exists and is not a model saved as {suffix}, so it is not replaced. Choose another name."
        )


def _suffix(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()
    return suffix if suffix in FORMATS else MODEL.suffix
