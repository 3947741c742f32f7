"""The versions of the data in a project file."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from workbench.pictures.folder import images_from_json
from workbench.pictures.image_set import ImageSet
from workbench.progress import Progress
from workbench.source import Source
from workbench.tables.column_kinds import COLUMN_KINDS
from workbench.tables.dataset import ROLES, Dataset
from workbench.tables.levels import HARD
from workbench.tables.packing import pack, unpack


def source_content(data: Source, tables: list[Any]) -> dict[str, Any]:
    """What several versions have in common goes into `tables`."""
    if isinstance(data, ImageSet):
        return data.stored(tables)
    assert isinstance(data, Dataset)
    values, arrays = pack(data)
    if values["table"] not in tables:
        tables.append(values["table"])
    values["table"] = tables.index(values["table"])
    return {"dataset": values, "arrays": arrays, "hard_files": list(data.hard_files.items())}


def sources_from(content: dict[str, Any], path: Path | None, progress: Progress) -> list[Source]:
    cuts: dict[Any, Any] = {}  # so that versions of one image set share their pixels
    sources: list[Source] = []
    for item in content["sources"]:
        progress("Opening the project")
        if "images" in item:
            sources.append(images_from_json(item["images"], progress, path and path.parent, cuts))
        else:
            table = content["tables"][item["dataset"]["table"]]
            earlier = zip(sources, content["sources"], strict=False)
            twins = (old.table for old, was in earlier if isinstance(old, Dataset) and _same_table(was, item))
            data = unpack(item["dataset"] | {"table": table}, item["arrays"], next(twins, None))
            sources.append(_checked(replace(data, hard_files=dict(item.get("hard_files", ())))))
    return sources


def _same_table(one: dict[str, Any], other: dict[str, Any]) -> bool:
    """Whether two stored versions of the data had one table, which they then share again."""
    first, second = one["arrays"], other["arrays"]
    return (
        one["dataset"]["table"] == other["dataset"]["table"]
        and first.keys() == second.keys()
        and all(np.array_equal(first[key], second[key], equal_nan=True) for key in first)
    )


def _checked(data: Dataset) -> Dataset:
    """Parts that do not fit together are refused here, not in the middle of drawing a window."""
    columns = data.table.columns
    masks = [mask for mask in (data.hard_flags, data.test, *data.hard_files.values()) if mask is not None]
    if any(mask.dtype != bool for mask in masks):
        raise ValueError("the flags of its rows are not true or false")
    if (levels := data.soft_levels) is not None:
        masks.append(levels)
        if levels.dtype.kind != "i" or not np.all((levels >= 0) & (levels < HARD)):
            raise ValueError("its levels of fidelity are out of range")
    if any(array.shape != (len(data),) for array in (*(column.cells for column in columns), *masks)):
        raise ValueError("the columns of its table differ in length")
    for column, role, kind in zip(columns, data.roles, data.kinds, strict=True):
        _ = column.numbers  # fails on a cell that has no label
        texts = all(isinstance(text, str) for text in (column.name, *column.labels))
        if not (texts and role in ROLES and kind in COLUMN_KINDS):
            raise ValueError(f"the column {column.name!r} is inconsistent")
    return data
