"""The largest tables that the workbench takes."""

from workbench.errors import DataError

MAX_ROWS = 5_000_000
MAX_COLUMNS = 10_000
MAX_CELLS = 100_000_000
MAX_CATEGORIES = 1_000  # of one input, or classes of the target
MAX_TEXTS = 10_000_000  # different texts in a table, each of which costs far more than a number
MAX_EMPTY_CELLS = 1_000_000  # in the empty rows and columns between a sheet's table and a far cell
MAX_LINE_CHARACTERS = 2_000_000
MAX_TEXT_BYTES = 2_500_000_000
MAX_LOADED_BYTES = 400_000_000  # of a workbook, unpacked: its reader holds it whole


def check_size(rows: int, columns: int) -> None:
    for count, limit, unit in (
        (columns, MAX_COLUMNS, "columns"),
        (rows, MAX_ROWS, "rows"),
        (rows * columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise DataError(f"The table passes the limit of {limit:,} {unit}. Open a part of it.")


def check_texts(count: int) -> None:
    if count > MAX_TEXTS:
        raise DataError(f"The table passes the limit of {MAX_TEXTS:,} different texts. Remove free text.")


def check_bytes(size: int, limit: int) -> None:
    if size > limit:
        raise DataError(
            f"Its {size / 1e6:,.0f} MB pass the limit of {limit / 1e6:,.0f} MB for its kind of file."
        )
