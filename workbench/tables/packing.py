"""A `Dataset` as JSON values and arrays, and back."""

from collections.abc import Mapping
from typing import Any

from workbench.arrays import Array
from workbench.tables.dataset import Dataset
from workbench.tables.request import Origin
from workbench.tables.table import Table


def pack(data: Dataset) -> tuple[dict[str, Any], dict[str, Array]]:
    table, arrays = data.table.pack()
    masks = {"marks": data.hard_flags, "test": data.test, "soft_levels": data.soft_levels}
    arrays |= {key: mask for key, mask in masks.items() if mask is not None}
    return {
        "table": table,
        "roles": list(data.roles),
        "kinds": list(data.kinds),
        "reasons": [list(item) for item in data.reasons.items()],
        "candidates": list(data.candidates),
        "doubt": data.doubt,
        "maybe_group": data.maybe_group,
        "parts_copies": data.parts_copies,
        "level_order": list(data.level_order),
        "noise_level": data.noise_level,
        "origin": data.origin and data.origin.as_json(),
        "edited": data.edited,
    }, arrays


def unpack(values: Mapping[str, Any], arrays: Mapping[str, Array], table: Table | None = None) -> Dataset:
    """`table` is its own, if that has been unpacked already."""
    data = Dataset(
        Table.unpack(values["table"], arrays) if table is None else table,
        tuple(values["roles"]),
        tuple(values["kinds"]),
        arrays.get("marks"),
        arrays.get("test"),
        dict(values["reasons"]),
        tuple(values["candidates"]),
        str(values.get("doubt", "")),
        Origin.from_json(values["origin"]) if values["origin"] else None,
        maybe_group=values.get("maybe_group"),
        parts_copies=bool(values.get("parts_copies")),
        level_order=tuple(map(str, values.get("level_order", ()))),
        noise_level=None if values.get("noise_level") is None else float(values["noise_level"]),
        soft_levels=arrays.get("soft_levels"),
    )
    return data if values["edited"] or data.origin is None else data.opened_by(data.origin)
