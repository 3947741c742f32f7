"""Parquet files, through Arrow."""

from collections import Counter
from dataclasses import replace
from typing import Any, BinaryIO

import numpy as np

from workbench.errors import DataError
from workbench.model.schema import Kind
from workbench.progress import Progress
from workbench.tables.limits import MAX_TEXT_BYTES, check_bytes, check_size, check_texts
from workbench.tables.reading.options import Findings, ReadOptions
from workbench.tables.reading.typed import date_column, number_column, text_column, typed_table
from workbench.tables.table import Column, Table, generated_name
from workbench.text import listed


def read_parquet(
    name: str, file: BinaryIO, options: ReadOptions, found: Findings, progress: Progress
) -> Table:
    import pyarrow as pa
    from pyarrow import parquet

    columns: list[Column] = []
    others, texts = [], 0
    try:
        source = parquet.ParquetFile(file)
        about, names = source.metadata, source.schema_arrow.names
        check_size(about.num_rows, about.num_columns)
        check_bytes(
            sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)), MAX_TEXT_BYTES
        )
        if repeated := [own for own, count in Counter(names).items() if count > 1]:
            raise DataError(f"Several of its columns share a name: {listed(repeated)}.")
        categorical = {field.name for field in source.schema_arrow if pa.types.is_dictionary(field.type)}
        # So that a text is held once, however many rows have it.
        source = parquet.ParquetFile(file, metadata=about, read_dictionary=range(about.num_columns))
        for done, own in enumerate(names):
            progress(f"Reading {name}", done / len(names))
            part = source.read([own], use_threads=False).flatten()
            for inner, cells in zip(part.column_names, part.columns, strict=True):
                column = _column(inner or generated_name(len(columns)), cells.combine_chunks())
                if column is None:
                    others.append(repr(inner))
                    continue
                check_texts(texts := texts + len(column.labels))
                role = "ignored" if inner.startswith("__index_level_") else None  # pandas' row numbers
                kind: Kind | None = "categorical" if inner in categorical else None
                columns.append(replace(column, declared_kind=kind, declared_role=role))
    except pa.ArrowException as error:
        raise ValueError(error) from error
    notes = [f"Columns of lists or bytes, left out: {listed(others)}."] * bool(others)
    return typed_table(name, columns, options, found, notes)


def _column(name: str, cells: Any) -> Column | None:
    """None where the cells are neither numbers, texts nor dates."""
    import pyarrow as pa
    from pyarrow import compute, types

    kind = cells.type
    if types.is_dictionary(kind):
        distinct = _column(name, pa.concat_arrays([cells.dictionary, pa.nulls(1, kind.value_type)]))
        places = np.nan_to_num(cells.indices.to_numpy(zero_copy_only=False), nan=-1)
        return None if distinct is None else distinct.take(places.astype(np.intp))
    if types.is_timestamp(kind) or types.is_date(kind):
        local = compute.local_timestamp(cells) if getattr(kind, "tz", None) else cells
        return date_column(name, local.to_numpy(zero_copy_only=False))
    if types.is_duration(kind):
        return number_column(name, cells.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s"))
    if types.is_decimal(kind):
        cells = cells.cast(pa.string()).cast(pa.float64())  # the direct cast does not round correctly
    if types.is_integer(kind) or types.is_floating(cells.type) or types.is_null(kind):
        numbers = (cells.cast(pa.float64()) if types.is_null(kind) else cells).to_numpy(zero_copy_only=False)
        if not (types.is_integer(kind) and np.any(np.abs(numbers) >= 2**53)):
            return number_column(name, numbers)
    try:
        texts = cells.cast(pa.large_string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None
    return text_column(name, (compute.ascii_upper(texts) if types.is_boolean(kind) else texts).to_pylist())
