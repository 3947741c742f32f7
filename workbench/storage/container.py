"""The zip that model and project files share: one JSON document, and the raw bytes of its arrays.

Reading builds only dicts, lists, text, numbers and plain arrays, so a file cannot run code.
"""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from workbench.arrays import Array
from workbench.atomic import PathLike, replacing
from workbench.errors import FileError, WorkbenchError
from workbench.version import __version__

T = TypeVar("T")

MAX_JSON_BYTES = 200_000_000
_ARRAY_KINDS = "biufU"
_ZIP_START = b"PK\x03\x04"
_FIRST_NAME_AT = 30  # in every zip, the name of the first entry starts at this byte
# What reading a zip raises, and what building objects from the wrong JSON does.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
_NONSENSE = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError)


@dataclass(frozen=True)
class Format:
    noun: str
    suffix: str
    version: int
    max_bytes: int  # unpacked

    @property
    def entry(self) -> str:
        return f"workbench-{self.noun}.json"


MODEL = Format("model", ".ewm", 4, 500_000_000)
PROJECT = Format("project", ".ewp", 4, 4_000_000_000)


def format_of(path: PathLike) -> Format | None:
    """`MODEL`, `PROJECT` or neither: by the first bytes, which even a cut-off file has, or by suffix."""
    path = Path(path)
    try:
        if not path.is_file():  # reading from a pipe would take bytes away from its real reader
            return None
        with path.open("rb") as stream:
            head = stream.read(2 * _FIRST_NAME_AT)
    except OSError:
        return None
    for form in (MODEL, PROJECT):
        if head.startswith(_ZIP_START) and head.startswith(form.entry.encode(), _FIRST_NAME_AT):
            return form
    return {MODEL.suffix: MODEL, PROJECT.suffix: PROJECT}.get(path.suffix.lower())


def write(path: PathLike, form: Format, content: Any, last_check: Callable[[], object] | None = None) -> str:
    """Save JSON values with arrays anywhere among them, and give the file's `stamp_of`.

    An array that occurs twice is stored once. `last_check` is as for `replacing`.
    """
    arrays: dict[int, tuple[str, Array]] = {}

    def refer(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, np.ndarray) or value.dtype.kind not in _ARRAY_KINDS:
            raise TypeError(f"{value!r} is neither a JSON value nor a plain array.")
        name, _ = arrays.setdefault(id(value), (f"arrays/{len(arrays)}", value))
        return {"$array": name, "dtype": value.dtype.str, "shape": value.shape}

    document = {"version": form.version, "written_by": __version__, "content": content}
    text = json.dumps(document, default=refer, separators=(",", ":")).encode()
    if excess := _excess(form, len(text), len(text) + sum(array.nbytes for _, array in arrays.values())):
        raise FileError(f"{path} cannot be written. {excess}")
    with replacing(path, last_check) as stream, zipfile.ZipFile(stream, "w") as archive:
        # A bare ZipInfo has a fixed date, so equal content gives an equal file.
        archive.writestr(zipfile.ZipInfo(form.entry), text, zipfile.ZIP_DEFLATED, 1)
        for name, array in arrays.values():
            # Trained weights hardly shrink, and trying is most of the time that a save takes.
            method = zipfile.ZIP_STORED if array.dtype == np.float32 else zipfile.ZIP_DEFLATED
            archive.writestr(zipfile.ZipInfo(name), array.tobytes(), method, 1)
    return _stamp(archive)


def stamp_of(path: PathLike) -> str:
    """Changes with a file's content, and not with its date. Empty if it is no archive."""
    try:
        with zipfile.ZipFile(path) as archive:
            return _stamp(archive)
    except (*_DAMAGE, *_NONSENSE):
        return ""


def _stamp(archive: zipfile.ZipFile) -> str:
    entries = [(info.filename, info.file_size, info.CRC) for info in archive.infolist()]
    return hashlib.sha256(repr(entries).encode()).hexdigest()


def read(path: PathLike, form: Format, build: Callable[[Any], T]) -> T:
    """What `build` makes of the content. It raises ValueError for content that is inconsistent."""
    try:
        stream = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise FileError(f"{path} cannot be opened. {error.strerror}.") from error
    try:
        with stream, zipfile.ZipFile(stream) as archive:
            return build(_content(archive, form))
    except (WorkbenchError, *_DAMAGE, *_NONSENSE) as error:
        raise FileError(f"{path} cannot be opened. {_reason(error, path, form)}") from error


def _content(archive: zipfile.ZipFile, form: Format) -> Any:
    if form.entry not in archive.namelist():
        raise zipfile.BadZipFile("its description is missing")
    unpacked = sum(info.file_size for info in archive.infolist())
    if excess := _excess(form, archive.getinfo(form.entry).file_size, unpacked):
        raise FileError(excess)
    document = json.loads(_unpack(archive, form.entry))
    if document["version"] > form.version:
        raise FileError(
            f"It is from a newer release: it has format {document['version']}, and release {__version__} "
            f"reads up to format {form.version}. Update Ensemble Workbench."
        )
    arrays: dict[str, Array] = {}

    def resolve(value: Any) -> Any:
        if isinstance(value, list):
            return [resolve(item) if isinstance(item, list | dict) else item for item in value]
        if not isinstance(value, dict):
            return value
        if value.keys() != {"$array", "dtype", "shape"}:
            return {key: resolve(item) for key, item in value.items()}
        name, dtype = value["$array"], np.dtype(value["dtype"])
        if dtype.kind not in _ARRAY_KINDS:
            raise ValueError(f"an array has the type {dtype}")
        if name not in arrays:
            arrays[name] = np.frombuffer(bytearray(_unpack(archive, name)), dtype).reshape(value["shape"])
        return arrays[name]

    return resolve(document["content"])


def _unpack(archive: zipfile.ZipFile, name: str) -> bytes:
    """No more than the entry's declared size is ever inflated; only these two methods promise that."""
    info = archive.getinfo(name)
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile(f"{name} is packed by an unknown method")
    with archive.open(info) as entry:
        return entry.read(info.file_size)


def _excess(form: Format, json_bytes: int, all_bytes: int) -> str:
    for part, size, limit in (("text", json_bytes, MAX_JSON_BYTES), ("data", all_bytes, form.max_bytes)):
        if size > limit:
            return (
                f"It is too large: it has {size / 1e6:,.0f} MB of {part}, "
                f"and the limit for a {form.noun} is {limit / 1e6:,.0f} MB."
            )
    return ""


def _reason(error: Exception, path: PathLike, form: Format) -> str:
    if isinstance(error, FileError):
        return str(error)
    found = format_of(path)
    if found and found is not form:
        return f"It is a {found.noun}, not a {form.noun}."
    if isinstance(error, zipfile.BadZipFile) and not zipfile.is_zipfile(path):
        if not Path(path).stat().st_size:
            return "It is empty."
        if found:
            return f"It is damaged or cut short, or is not an Ensemble Workbench {form.noun}."
    if isinstance(error, zipfile.BadZipFile) and not found:
        hint = f" An export is for other programs; the workbench opens the {MODEL.suffix} file of a model."
        return f"It is not an Ensemble Workbench {form.noun}." + hint * (form is MODEL)
    detail = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
    return f"It is damaged: {detail[:200] or 'it ends too soon'}."
