"""Which rows of a table came from which file of hard samples, so that reopening a file replaces its rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path, PureWindowsPath

from workbench.arrays import Array
from workbench.tables.dataset import Dataset


@dataclass(frozen=True, eq=False)
class _Joined(Dataset):
    hard_files: Mapping[str, Array] = field(default_factory=dict)


def hard_files(data: Dataset) -> Mapping[str, Array]:
    """A bool per row for each file, by its real path."""
    return data.hard_files if isinstance(data, _Joined) else {}


def with_hard_files(data: Dataset, files: Mapping[str, Array]) -> Dataset:
    if not files and not hard_files(data):
        return data
    if any(rows.shape != (len(data),) or rows.dtype != bool for rows in files.values()):
        raise ValueError("the rows of a hard file are not in its table")
    return _Joined(**{each.name: getattr(data, each.name) for each in fields(Dataset)}, hard_files=files)


def is_same_file(earlier: str | Path, path: Path) -> bool:
    """Also where the file has been moved, as when it comes with a project from another machine."""
    if Path(earlier).exists():
        return path.exists() and path.samefile(earlier)
    return PureWindowsPath(earlier).name == path.name  # which knows both kinds of slash
