"""Write a model in the format that a file's name asks for."""

import os
from collections.abc import Iterable
from pathlib import Path

from workbench.atomic import PathLike, check_writable
from workbench.errors import FileError
from workbench.export.onnx.model import export_onnx
from workbench.export.python import export_python
from workbench.model.model import Model
from workbench.storage.container import MODEL, format_of
from workbench.storage.model_file import save_model

FORMATS = {MODEL.suffix: "Workbench model", ".onnx": "ONNX model", ".py": "Python module"}
_WRITERS = {MODEL.suffix: save_model, ".onnx": export_onnx, ".py": export_python}
_MODULE_MARK = b"exported by Ensemble Workbench"  # in the first line of a Python export


def export_model(model: Model, path: PathLike) -> str:
    """Gives a note for the user, which is nearly always empty."""
    if Path(path).suffix.lower() not in FORMATS:
        choices = ", ".join(f"{suffix} ({name})" for suffix, name in FORMATS.items())
        raise FileError(f"{path} cannot be written. The name must end in one of {choices}.")
    return write_model(model, path)


def write_model(model: Model, path: PathLike) -> str:
    """As `export_model`, but any other name gets a model file."""
    check_destination(path)
    return _WRITERS[_suffix(path)](model, path) or ""


def check_destination(path: PathLike, inputs: Iterable[PathLike | None] = ()) -> None:
    """A model replaces only an earlier model in the same format, or an empty file."""
    check_writable(path, inputs)
    earlier = Path(os.path.realpath(path))
    if earlier.is_file() and earlier.stat().st_size and _model_suffix(earlier) != _suffix(path):
        kind = "a Python export" if _suffix(path) == ".py" else f"a model ({_suffix(path)})"
        raise FileError(f"{path} exists and is not {kind}, so it is not replaced. Choose another name.")


def _suffix(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()
    return suffix if suffix in FORMATS else MODEL.suffix


def _model_suffix(path: Path) -> str:
    """That of the format in which `path` holds a model; empty if it holds none."""
    if form := format_of(path):
        return form.suffix if form is MODEL else ""
    if path.suffix.lower() == ".py":
        with path.open("rb") as stream:
            return ".py" if _MODULE_MARK in stream.readline(200) else ""
    return ".onnx" if path.suffix.lower() == ".onnx" else ""
