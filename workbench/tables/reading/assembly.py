"""From rows of cells to a table. A line is left out only if it is no row, and then it is noted."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from workbench.errors import DataError, Option
from workbench.progress import Progress
from workbench.tables.kinds import mostly_numbers
from workbench.tables.limits import check_size, check_texts
from workbench.tables.reading import orange
from workbench.tables.reading.body import excerpt, filled, is_remark, ragged
from workbench.tables.reading.cells import BLANKS, guess_styles, is_limit, sort_of, tidy
from workbench.tables.reading.columns import GrowingColumn
from workbench.tables.reading.dialect import Row
from workbench.tables.reading.layout import find_layout
from workbench.tables.reading.names import Spans, unique_names
from workbench.tables.reading.options import Findings, ReadOptions
from workbench.tables.reading.summaries import summary_rows
from workbench.tables.table import Column, Table
from workbench.text import listed

_TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt|average|mean|合计|总计|平均)\s*:?", re.IGNORECASE)
_ROW_COUNT = re.compile(r"[(\[]?\d+ (rows?|records?)\b[\w ]*[)\].]?")  # as databases and pandas end a listing


class Assembly:
    """Made from a file's first rows. Those, and all later ones, are then given to `add`."""

    def __init__(
        self,
        head: Sequence[Row],
        options: ReadOptions,
        found: Findings,
        separator: str = "",
        merged: Mapping[int, Spans] | None = None,
    ) -> None:
        """Text has a `separator`, and a workbook its `merged` cells by line."""
        layout, self._declared = orange.find_layout(head, options) or (find_layout(head, options, merged), [])
        self.layout = layout = replace(layout, first=max(layout.first, options.row_lines[0]))
        self.rows, self._options, self._found = 0, options, found
        self._named = range(layout.top, layout.top + layout.name_rows) if layout.header else range(0)
        heading = layout.heading if options.current and layout.heading else [layout.header or []]
        # Files were joined end to end, or the table has sections. One word is more likely a label.
        self._heading = {tuple(filled(cells)) for cells in heading if len(cells) > 1}
        self.openings = {cells[0] for cells in heading if len(cells) > 1}  # the first cells of such rows
        self._header = layout.header or [""] * layout.width
        self._own_names = {name for name in self._header if sort_of(name) == "word" and layout.width > 1}
        self._first_line = self.last_line = 0
        self._chosen = options.row_lines
        found.used |= {"header": "yes" if layout.header else "no", "skip": layout.top - 1}
        found.used["names"] = "-".join(map(str, sorted({*self._named[:1], *self._named[-1:]})))
        found.used["rows"] = f"{layout.first}-"
        found.width = layout.width
        self._skipped: list[str] = []
        self._blank = self._blank_run = 0
        self._names, self._notes = unique_names(self._header)
        sample = [cells for line, cells in head if line >= layout.first and len(cells) >= layout.needed]
        sample = sample[:: max(1, len(sample) * layout.width // 10_000)][:2000] or [[]]
        cells = [[row[j] for row in sample if j < len(row)] for j in range(layout.width)]
        styles = guess_styles(self._names, cells, options, separator)
        self.mark = "," if 2 * sum(style.mark == "," for style in styles) > len(styles) else "."
        found.used["decimal"] = "comma" if self.mark == "," else "point"
        self.columns = [GrowingColumn(style, options) for style in styles]

    def add(self, rows: Sequence[Row], last: bool, progress: Progress) -> None:
        end = self._end(rows) if last and not self._options.row_lines[1] else len(rows)
        width = self.layout.width
        kept: list[list[str]] = []
        for index, (line, cells) in enumerate(rows):
            if not "".join(cells).strip(BLANKS):
                self._blank_run += bool(kept or self.rows)
            elif line < self.layout.first or index >= end or self._is_no_row(rows, index):
                if line not in self._named and not (self._declared and line < self.layout.top + 3):
                    self._skipped.append(f"line {line} ({excerpt(cells)})")
            elif len(cells) < self.layout.needed or (len(cells) > width and filled(cells[width:])):
                raise ragged((line, cells), width)
            else:
                kept.append(cells if len(cells) == width else (cells + [""] * width)[:width])
                self._first_line, self.last_line = self._first_line or line, line
                self._blank, self._blank_run = self._blank + self._blank_run, 0
        for column, texts in zip(self.columns, zip(*kept, strict=True), strict=bool(kept)):
            progress()
            column.add_texts(texts)
        self.count(len(kept))

    def leave_out(self, first: int, last: int) -> None:
        """Note the lines below the last that the user chose."""
        if first <= last:
            self._skipped.insert(0, f"lines {first} to {last}" if first < last else f"line {last}")

    def count(self, rows: int, blank: int = 0) -> None:
        """Call after adding `rows` cells to each column."""
        self._blank += blank
        self.rows += rows
        check_size(self.rows, self.layout.width)
        check_texts(sum(column.texts for column in self.columns))

    def _is_heading(self, cells: list[str]) -> bool:
        return bool(cells) and tidy(cells[0]) in self.openings and tuple(filled(cells)) in self._heading

    def _is_no_row(self, rows: Sequence[Row], index: int) -> bool:
        line, cells = rows[index]
        if line in self._chosen:
            return False
        if self._is_heading(cells):
            return True
        reordered = tidy(cells[0]) in self._own_names and {*filled(cells)} == self._own_names
        if reordered and self._options.current:
            raise DataError(
                f"Line {line} starts a table whose columns are in another order: {excerpt(cells)}. "
                "Give each table a file of its own, or choose the lines of one.",
                Option("rows"),
            )
        if cells.count("") >= len(cells) - 1 and self._is_section_title(rows, index):
            return True
        start = cells[0].lstrip()[:2]
        suspect = start[:1] in "#%/`=_:+" or start == "--"  # the cheap test spares most rows the full one
        return suspect and is_remark(cells, self.layout.width)

    def _is_section_title(self, rows: Sequence[Row], index: int) -> bool:
        """One cell of words: above the header again, below a blank line, or among numbers."""
        cells, body = rows[index][1], self.layout.body
        if body is None or body.width < 2 or not self._options.current or body.known(body.own(cells)):
            return False
        following = next((cells for _, cells in rows[index + 1 : index + 4] if filled(cells)), [])
        if self._is_heading(following):
            return sort_of(filled(cells)[0]) == "word"
        apart = index > 0 and not filled(rows[index - 1][1])
        misplaced = len(cells) >= body.needed > 2 and any(j < len(cells) and cells[j] for j in body.measured)
        return (apart or misplaced) and body.is_note(cells, apart)

    def _end(self, rows: Sequence[Row]) -> int:
        """Where the rows stop, and totals or footnotes start."""
        tail = [(index, *row) for index, row in enumerate(rows) if row[0] >= self.layout.first][-1000:]
        tail = [row for row in tail if "".join(row[2]).strip(BLANKS)][-60:]
        end = len(rows)
        while len(tail) > 1:
            apart = any(b[1] > a[1] + 1 for a, b in pairwise(tail[-5:]))  # below a blank line
            index, _, cells = tail.pop()
            if not self._is_footer(cells, [row[2] for row in tail], apart):
                break
            end = index
        return end

    def _is_footer(self, cells: list[str], above: list[list[str]], apart: bool) -> bool:
        if is_remark(cells, self.layout.width):
            return True
        place, text = next((j, tidy(cell)) for j, cell in enumerate(cells) if tidy(cell))
        others = [tidy(row[place]) for row in above if place < len(row) and len(row) >= self.layout.needed]
        if _ROW_COUNT.fullmatch(" ".join(filled(cells))):
            return True
        if self.layout.width == 1 or sort_of(text) != "word" or text in others:
            return False
        body, whole = self.layout.body, len(cells) >= self.layout.needed
        if self._options.current and whole and body and body.is_note(cells, apart):
            return True
        measured = 2 * sum(sort_of(other) in ("number", "date") for other in others) > len(others)
        if _TOTAL.fullmatch(text):
            sparse = len(filled(cells)) < min(len(filled(row)) for row in above[:10])
            return measured or sparse or text.lower() not in ("average", "mean", "sum")
        words = " ".join(filled(cells))
        worded = (apart or ":" in text) and (" " in text or ":" in text)
        prose = len(filled(cells)) == 1 or (worded and len(filled(cells)) < self.layout.needed)
        return prose and (measured or apart or ":" in words) and (apart or " " in words)

    def finish(self, name: str, progress: Progress) -> Table:
        if not self.rows:
            raise DataError(
                "There are no rows of data" + (" below the header." if self.layout.header else ".")
            )
        self._found.used["rows"] = f"{self._first_line}-{self.last_line}"
        notes, columns, empty, dressed = self._notes, [], [], []
        for index, column in enumerate(self._finished(progress)):
            growing, column = self.columns[index], replace(column, nameless=not self._header[index])
            # In a few rows without a header, an empty column is more likely missing values than a margin.
            if column.labels == ("",) and column.nameless and (self.layout.header or self.rows >= 5):
                empty.append(index + 1)
                continue
            if self._declared:
                kind, role = self._declared[index]
                column = replace(column, declared_kind=kind, declared_role=role)
            if not len(column.words):
                column = _with_points(column, growing.style.mark)
            words = (column.labels[code] for code in column.words)
            if growing.dressed and (mostly_numbers(column) or all(map(is_limit, words))):
                column = replace(column, unit=growing.style.unit)
                number = growing.style.number(growing.dressed)
                dressed.append(f"{growing.dressed!r} as {number:.15g} in {column.name!r}")
            columns.append(column)
        if self.layout.name_rows > 1:
            notes.append(f"The names are joined from lines {self._found.used['names']}.")
        for items, text in (
            (self._skipped, "Skipped"),
            (empty, "Empty columns, left out"),
            ([self._blank] if self._blank else [], "Number of empty rows left out"),
            (dressed, "Numbers are read like"),
        ):
            if items:
                notes.append(f"{text}: {listed(items, 20)}.")
        return Table(name, tuple(columns), self.layout.header is not None, tuple(notes))

    def _finished(self, progress: Progress) -> list[Column]:
        """Without the rows that sum up others, unless the user chose one as the first or the last."""
        columns = []
        for growing, name in zip(self.columns, self._names, strict=True):
            progress()
            columns.append(growing.finish(name))
        found = summary_rows(columns) if self._options.current else {}
        ends = [row for row, line in zip((0, self.rows - 1), self._chosen, strict=True) if line]
        if not (rows := [row for row in found if row not in ends]):
            return columns
        self._notes.append(
            f"Skipped, as they sum up other rows: {listed([repr(found[i]) for i in rows], 20)}."
        )
        return [column.take(np.delete(np.arange(self.rows), rows)) for column in columns]


def _with_points(column: Column, mark: str) -> Column:
    """Classes such as 0,5 get the labels that they have in a file with decimal points."""
    labels = tuple(
        x.replace(",", ".") if "." not in x and x not in column.markers else x for x in column.labels
    )
    return replace(column, labels=labels) if mark == "," and len(set(labels)) == len(labels) else column
