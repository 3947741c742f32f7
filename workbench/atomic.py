"""The one way in which outputs are written: all or nothing, and never over an input."""

import errno
import os
import re
import secrets
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias, cast

from workbench.errors import FileError

PathLike: TypeAlias = str | os.PathLike[str]
_DRAFT = ".workbench-{}.part"
_ABANDONED_SECONDS = 600


@contextmanager
def replacing(path: PathLike, last_check: Callable[[], object] | None = None) -> Iterator[BinaryIO]:
    """A stream whose bytes become `path` when the block ends well. Until then, `path` stays as it was.

    `last_check` may raise to keep the earlier file, which no other such writer replaces meanwhile.
    """
    with _explained(path):
        if _is_stream(Path(path)):
            with Path(path).open("wb") as stream:
                yield stream
            return
        with _draft(path) as (draft, target):
            with _named_last(draft) as stream:
                yield stream
            with suppress(OSError):  # there may be no earlier file, and some disks have no permissions
                shutil.copymode(target, draft)
            with _locked(target.parent) if last_check else nullcontext():
                if last_check:
                    last_check()
                draft.replace(target)


def write_bytes(path: PathLike, data: bytes) -> None:
    with replacing(path) as stream:
        stream.write(data)


def write_text(path: PathLike, text: str) -> None:
    write_bytes(path, text.encode(errors="backslashreplace"))


def ending(path: PathLike) -> str:
    """The suffix in lower case, if it could name a format: that of `rate 0.5` or `no. 2 kiln` does not."""
    suffix = Path(path).suffix.lower()
    return suffix if re.fullmatch(r"\.\d?[a-z][a-z\d+]*", suffix) else ""


def check_writable(path: PathLike, inputs: Iterable[PathLike | None] = ()) -> None:
    """Fail now, rather than after long work, if `path` cannot be written or is one of `inputs`."""
    check_not_input(path, inputs)
    with _explained(path):
        if not _is_stream(Path(path)):
            with _draft(path) as (draft, _):
                draft.touch(exist_ok=False)


def check_not_input(path: PathLike, inputs: Iterable[PathLike | None]) -> None:
    """Refuse an output that is one of `inputs`, by any spelling or link. Names of no file are passed over."""
    for name in filter(None, inputs):
        read = Path(os.path.expanduser(name))  # noqa: PTH111  # Path's own fails on a name such as ~data.csv
        with suppress(OSError):
            if Path(path).is_file() and read.samefile(path):
                raise FileError(
                    f"{path} is one of the inputs, and would be overwritten. Choose another name."
                )


@contextmanager
def _named_last(draft: Path) -> Iterator[BinaryIO]:
    """A stream that becomes `draft` once it is whole. Until then it has no name, so a kill leaves nothing."""
    linkable = _linkable(draft.parent)
    with linkable or cast(BinaryIO, tempfile.TemporaryFile(dir=draft.parent)) as stream:
        yield stream
        stream.flush()
        if linkable:
            os.fsync(descriptor := stream.fileno())
            with suppress(OSError):
                # A descriptor makes Python call linkat, which follows the link in /proc.
                os.link(f"/proc/self/fd/{descriptor}", draft, src_dir_fd=descriptor)
                return
        stream.seek(0)
        with draft.open("xb") as copy:
            shutil.copyfileobj(stream, copy)
            copy.flush()
            os.fsync(copy.fileno())


def _linkable(folder: Path) -> BinaryIO | None:
    """A file that has no name, and can be given one. Only Linux has those, and not on every disk."""
    if sys.platform == "linux":
        with suppress(OSError):
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o666), "w+b")
    return None


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Where the system can lock a folder. A lock file would stay after a kill."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                stack.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def _is_stream(path: Path) -> bool:
    """Renaming over a pipe or a device such as /dev/stdout would destroy it."""
    return path.is_char_device() or path.is_fifo()


@contextmanager
def _draft(path: PathLike) -> Iterator[tuple[Path, Path]]:
    """A free name beside the file that `path` leads to, and that file."""
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise OSError(errno.EISDIR, "It is a folder")
    if not target.parent.is_dir():
        raise OSError(errno.ENOENT, f"There is no folder {target.parent}")
    if target.exists() and not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, "It is read-only")
    _sweep(target.parent)
    draft = target.with_name(_DRAFT.format(secrets.token_hex(4)))
    try:
        yield draft, target
    finally:
        with suppress(OSError):
            draft.unlink()


def _sweep(folder: Path) -> None:
    """Remove the drafts of processes that were killed between naming and renaming one."""
    for draft in folder.glob(_DRAFT.format("?" * 8)):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()


@contextmanager
def _explained(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileError(f"{path} cannot be written. {error.strerror or error}.") from error
