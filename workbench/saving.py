"""Write a model in the format that a file's name asks for."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from workbench.atomic import PathLike, check_writable, ending
from workbench.errors import FileError
from workbench.export.c.model import export_c
from workbench.export.excel.model import Plan, export_excel, is_excel_export
from workbench.export.lowering import lower
from workbench.export.onnx.model import export_onnx
from workbench.export.python.model import export_python
from workbench.export.results import is_source_export
from workbench.model.multi_target import AnyModel
from workbench.progress import Progress, silent
from workbench.storage.container import MODEL, format_of
from workbench.storage.model_file import save_model, whole_content


@dataclass(frozen=True)
class Format:
    name: str
    audience: str
    write: Callable[[AnyModel, PathLike, Progress], str | None]  # may give a note for the user
    recognises: Callable[[Path], bool]  # whether a file holds a model in this format, and so may be replaced
    size: Callable[[AnyModel], float]  # about how many bytes; raises `FileError` if the model does not fit
    pictures: bool = True


def _array_bytes(content: Any, zero: float = 1) -> float:
    """A number that is 0 counts for that share of its bytes."""
    if isinstance(content, dict | list | tuple):
        return sum(
            _array_bytes(each, zero) for each in (content.values() if isinstance(content, dict) else content)
        )
    if not isinstance(content, np.ndarray):
        return 0
    return float(zero * content.nbytes + (1 - zero) * content.itemsize * np.count_nonzero(content))


def _lowered_size(
    fixed: int, per_operation: int, per_byte: float, zero: float = 1
) -> Callable[[AnyModel], float]:
    def size(model: AnyModel) -> float:
        program = lower(model)
        constants = [[v.operands for v in program.values], [dict(s.args) for s in program.pixel_steps]]
        return fixed + per_operation * len(program.values) + per_byte * _array_bytes(constants, zero)

    return size


FORMATS = {
    MODEL.suffix: Format(
        "Workbench model",
        "For anyone who has this program: to open, question and export it again.",
        lambda model, path, _: save_model(model, path),
        lambda path: format_of(path) is MODEL,
        lambda model: 6_000 + _array_bytes(whole_content(model)),
    ),
    ".xlsx": Format(
        "Excel workbook",
        "For a colleague with Excel or LibreOffice: type the inputs, and read the prediction. No macros.",
        export_excel,
        is_excel_export,
        lambda model: Plan(model).size,
        pictures=False,
    ),
    ".py": Format(
        "Python module",
        "For a script or a notebook. It needs only NumPy.",
        lambda model, path, _: export_python(model, path),
        is_source_export,
        _lowered_size(7_000, 70, 1.36),
    ),
    ".c": Format(
        "C source",
        "For a controller, or a program in C or C++. One file that needs only math.h.",
        lambda model, path, _: export_c(model, path),
        is_source_export,
        _lowered_size(2_000, 50, 3.6, zero=0.45),
        pictures=False,
    ),
    ".onnx": Format(
        "ONNX model",
        "For a server or an app in C#, Java or JavaScript, with ONNX Runtime.",
        lambda model, path, _: export_onnx(model, path),
        lambda path: path.suffix.lower() == ".onnx" and not format_of(path),
        _lowered_size(2_000, 180, 1),
    ),
}
EXPORT_SUFFIXES = " or ".join(suffix for suffix in FORMATS if suffix != MODEL.suffix)


def export_model(model: AnyModel, path: PathLike, progress: Progress = silent) -> str:
    """Gives a note for the user, which is often empty."""
    if not ending(path):
        raise _unknown(path)
    return write_model(model, path, progress)


def write_model(model: AnyModel, path: PathLike, progress: Progress = silent) -> str:
    """As `export_model`, but a name without an ending gets a model file."""
    check_destination(path)
    check_kind(_suffix(path), model.schema.kind)
    return f"{FORMATS[_suffix(path)].write(model, path, progress) or ''} {disclosure(model)}".strip()


def disclosure(model: AnyModel) -> str:
    """What every format holds of the user's data."""
    return max(part.holds for part in model.parts)


def estimated_size(model: AnyModel, suffix: str) -> float:
    """In bytes. Raises `FileError` where the format cannot hold the model."""
    check_kind(suffix, model.schema.kind)
    return FORMATS[suffix].size(model)


def check_kind(suffix: str, kind: str) -> None:
    if kind != "table" and suffix in FORMATS and not FORMATS[suffix].pictures:
        raise FileError(f"Only a model of a table fits {suffix}. For pictures, use ONNX or Python.")


def check_destination(path: PathLike, inputs: Iterable[PathLike | None] = ()) -> None:
    """A model replaces only an earlier model in the same format, or an empty file."""
    check_writable(path, inputs)
    earlier, suffix = Path(os.path.realpath(path)), _suffix(path)
    if earlier.is_file() and earlier.stat().st_size and not FORMATS[suffix].recognises(earlier):
        raise FileError(
            f"{path} exists and is not a model saved as {suffix}, so it is not replaced. Choose another name."
        )


def _suffix(path: PathLike) -> str:
    if (suffix := ending(path) or MODEL.suffix) not in FORMATS:
        raise _unknown(path)
    return suffix


def _unknown(path: PathLike) -> FileError:
    choices = ", ".join(f"{suffix} ({form.name})" for suffix, form in FORMATS.items())
    return FileError(f"{path} cannot be written. The name must end in one of {choices}.")
