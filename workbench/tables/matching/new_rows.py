"""Read rows in the light of the model, which knows names and labels that a short file does not reveal."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from workbench.errors import DataError, Option
from workbench.model.schema import Input, Schema
from workbench.progress import Progress, silent
from workbench.tables.column import Column, normalised, plain_number
from workbench.tables.dates import ORDERS, dates_as, new_dates, spell_date
from workbench.tables.matching.columns import Matching, match_columns, name_key, placements
from workbench.tables.matching.values import as_input, misfits
from workbench.tables.reading.cells import FRACTIONS, Style, is_limit, readings, shifted, tidy
from workbench.tables.reading.columns import settle, with_limits
from workbench.tables.reading.options import Findings, PassingOptions, ReadOptions
from workbench.tables.reading.reader import Pasted, read_tables
from workbench.tables.table import Table, generated_name
from workbench.text import as_cell


def read_new_rows(
    sources: Sequence[Path | Pasted],
    schema: Schema,
    options: ReadOptions | None = None,
    progress: Progress = silent,
) -> Matching:
    """The reader's own guess at the header stands, unless the model's names or labels speak against it."""
    options = options or ReadOptions()
    markers = ",".join(filter(None, (schema.markers, options.missing)))
    # The model's categories decide which labels are one; the output keeps them as typed.
    rules = schema.rules if options.current else options.rules
    options = PassingOptions().changed(
        options.values() | {"missing": markers, "merge_labels": False, "rules": rules}
    )

    def read(changed: ReadOptions, found: Findings) -> Matching:
        table = read_tables(sources, changed, progress, found)[0]
        matching = match_columns(table if table.named else _with_empty_columns(table, found.width), schema)
        if changed.decimal == "auto" and (changed.current or not found.sheets):
            _check_thousands(matching)
        return _in_models_terms(matching)

    found = Findings()
    first: Matching | DataError
    try:
        first = read(options, found)
    except DataError as error:
        first = error
    if options.separator == "auto" and len(schema.inputs) == 1 and not found.sheets:
        if name_key(schema.inputs[0].name) in (name_key(line.strip('"')) for line in found.lines):
            return read_new_rows(sources, schema, replace(options, separator="none"), progress)
        _check_lone_commas(found.lines, schema)
    guessing = options.header == "auto" and not options.names and not options.row_lines[0]
    if guessing and not (isinstance(first, Matching) and _is_named(first)):
        line = _header_line(found.lines, schema, options.skip)
        if line is not None:
            return read(replace(options, names=str(line + 1)), Findings())
        for skip in _doubtful_lines(found, options.skip):
            with suppress(DataError):
                other = read(replace(options, header="no", skip=skip), Findings())
                if _begins_with_data(other.table, schema):
                    return other
    if isinstance(first, DataError):
        raise first
    return first


def typed_row(texts: Sequence[str], schema: Schema) -> Matching:
    """One text for each input. A number may have a decimal point or comma, where that is unambiguous."""
    options, columns = ReadOptions(missing=schema.markers, merge_labels=False), []
    for item, text in zip(schema.inputs, map(tidy, texts), strict=True):
        number = plain_number(text)
        if math.isnan(number) and item.kind == "numeric":
            numbers, unit = readings(text.lstrip("<>=≤≥ ") if is_limit(text) else text)
            if len(set(numbers.values())) > 1:
                raise DataError(
                    f"{item.name}: the comma of {text!r} could mark decimals or thousands. "
                    "Use a point, or leave it out."
                )
            style = Style(next(iter(numbers), "."), item.unit if unit else "")
            number = style.limit(text) if is_limit(text) else style.number(text)
        markers = frozenset({""} | (options.markers & {text}))
        columns.append(Column(item.name, np.zeros(1, np.int32), (text,), np.array([number]), markers))
    table = replace(settle(Table("The typed row", tuple(columns)), options), notes=())
    for item, column in zip(schema.inputs, table.columns, strict=True):
        if item.kind == "date":
            _check_typed_date(column, item)
    return Matching(table, schema, tuple(range(len(columns))), (None,) * len(schema.targets))


def _check_typed_date(column: Column, item: Input) -> None:
    """A typed row has no options for reading, so the remedy is always to type it another way."""
    dates, text = new_dates(column, item.form), column.text(0)
    if dates.rivals:
        ways = " or ".join(spell_date(dates_as(column, order).days[0]) for order in dates.rivals)
        raise DataError(f"{item.name}: {text!r} could be more than one date. Type it as {ways}.")
    if dates.unread.any():
        what = "a time of day" if item.form == "time" else "a date"
        order = f" with the {ORDERS[item.form]}" if item.form in ORDERS else ""
        like = spell_date(item.high, item.form)
        raise DataError(f"{item.name}: {text[:40]!r} is not {what}{order}. Type it like {like}.")


def _in_models_terms(matching: Matching) -> Matching:
    """What only the model can settle: that <0.5 is a number, and which scale percentages were on."""
    columns, notes = list(matching.table.columns), list(matching.table.notes)
    for at, item in matching.pairs:
        if item.kind == "numeric":
            column, limits = with_limits(columns[at])
            columns[at], notes = _rescaled(column, item), notes + limits
            if column.unit == FRACTIONS and columns[at].unit == "%":
                notes = [note for note in notes if not note.startswith("Numbers are read like")]
    return replace(matching, table=replace(matching.table, columns=tuple(columns), notes=tuple(notes)))


def _rescaled(column: Column, item: Input) -> Column:
    """68% is 0.68, unless the model learnt from numbers such as 68."""
    if column.unit != FRACTIONS or item.unit not in ("", "%") or column.missing == len(column):
        return column
    largest = np.nanmax(np.abs(column.numbers), initial=0)
    reach = max(item.high, -item.low)
    if not item.unit and (reach <= 2 or 100 * largest > 2 * reach):
        return replace(column, unit="")
    numbers = column.cells if column.values is None else column.values
    points = np.array([shifted(number, 2) for number in numbers.tolist()])
    column = replace(column, cells=points) if column.values is None else replace(column, values=points)
    return replace(column, unit="%")


def _check_lone_commas(lines: Sequence[str], schema: Schema) -> None:
    """For a model of one input, `1,5` may be that input, or the input and the target."""
    (item,), rows = schema.inputs, [line.strip() for line in lines if line.strip()]
    alike = not schema.named and item.low % 1 == item.high % 1 == 0  # as the training file was
    paired = any("," in row for row in rows) and all(re.fullmatch(r"-?\d+(,\d+)?", row) for row in rows)
    if paired and item.kind == "numeric" and not alike:
        raise DataError(
            f"The comma of {next(row for row in rows if ',' in row)!r} could mark decimals or stand between "
            "two columns. Give the file a header, or choose the separator.",
            Option("separator", "none"),
            Option("separator", "comma"),
        )


def _check_thousands(matching: Matching) -> None:
    """A short file may have no decimal comma to show that its 1.234 is over a thousand."""
    for item, at in zip(matching.schema.inputs, matching.inputs, strict=True):
        if at is None or (column := matching.table.columns[at]).values is None or item.kind != "numeric":
            continue
        pointed = [(text, x) for text, x in zip(column.labels, column.values, strict=True) if "." in text]
        if pointed and all(
            re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text) and 10 * x < item.low <= 1000 * x <= 2 * item.high
            for text, x in pointed
        ):
            raise DataError(
                f"{matching.table.name}: in {matching.source(at)}, the point of {pointed[0][0]!r} may mark "
                f"thousands, since {item.name!r} was at least {as_cell(item.low)} in training. "
                "Choose the decimal mark.",
                Option("decimal", "comma"),
                Option("decimal", "point"),
            )


def _is_named(matching: Matching) -> bool:
    return matching.basis == "name" and 2 * matching.inputs.count(None) < len(matching.inputs)


def _with_empty_columns(table: Table, width: int) -> Table:
    """The reader leaves them out, which would shift the columns after them."""
    if len(table.columns) >= width:
        return table
    kept = dict(zip(table.names, table.columns, strict=True))
    empty = Column("", np.zeros(len(table), np.int32), ("",), np.array([np.nan]))
    columns = (kept.get(name) or replace(empty, name=name) for name in map(generated_name, range(width)))
    notes = (note for note in table.notes if not note.startswith("Empty columns"))
    return replace(table, columns=tuple(columns), notes=tuple(notes))


def _header_line(lines: Sequence[str], schema: Schema, skip: int) -> int | None:
    """The first line that holds the names of all inputs or, being cut short, little else."""
    names = {name_key(item.name) for item in schema.inputs}
    for number, line in enumerate(lines):
        cells = re.split(r"[,;|\t]", line.replace('"', ""))
        held = names.intersection(map(name_key, cells if len(cells) > 1 else [line, *line.split()]))
        if (held == names or len(held) > max(20, 0.8 * len(cells))) and skip in (-1, number):
            return number
    return None


def _doubtful_lines(found: Findings, skip: int) -> Iterator[int]:
    """Where the rows might start, if a line that was taken for a title or a header is a row."""
    top = int(found.used.get("skip", max(skip, 0)))
    if skip < 0 < top:
        yield 0
    if found.used.get("header") != "no":
        yield top


def _begins_with_data(table: Table, schema: Schema) -> bool:
    row = table.take(np.arange(1))
    cells = [column.text(0) for column in row.columns]
    items = (*schema.inputs, *map(as_input, schema.targets))
    labels = {normalised(label) for item in items for label in item.categories}
    if any(normalised(cell) in labels for cell in cells if math.isnan(plain_number(cell))):
        return True
    if cells == list(map(str, range(len(cells)))):  # the header that pandas gives to nameless columns
        return False
    return any(
        all(at is not None and cells[at] and not misfits(row, at, item) for at, item in pairs)
        for pairs in (zip(option.inputs, schema.inputs, strict=True) for option in placements(table, schema))
    )
