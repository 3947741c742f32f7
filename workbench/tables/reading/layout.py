"""Where the table is among a file's first rows, and which of them name its columns."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from workbench.errors import DataError
from workbench.tables.limits import check_size
from workbench.tables.reading.body import DECORATION, Body, filled, is_foreign, is_remark
from workbench.tables.reading.cells import BLANKS, sort_of, tidy
from workbench.tables.reading.dialect import Row, usual_width
from workbench.tables.reading.names import Spans, is_group_row, is_sentence, joined, names_rather, repeats
from workbench.tables.reading.options import ReadOptions


@dataclass(frozen=True)
class Layout:
    width: int
    header: list[str] | None  # a name, or nothing, for each column
    top: int  # the first line of the names, or else of the rows
    first: int  # data starts at this line or below
    needed: int  # how many cells a row must have; the columns after those are empty
    name_rows: int = 1  # how many lines the names are joined from
    heading: tuple[list[str], ...] = ()  # the rows of the header, which may come again further down
    body: Body | None = None


def find_layout(rows: Sequence[Row], options: ReadOptions, merged: Mapping[int, Spans] | None) -> Layout:
    """`merged` has a workbook's merged cells by line, and is None for text."""
    given, first = options.name_lines, options.row_lines[0]
    above = options.lines_above
    rows = [(line, cells) for line, cells in rows if line > above and "".join(cells).strip(BLANKS)]
    start = first or (given.stop if given and rows and rows[-1][0] >= given.stop else 0)
    lower = [row for row in rows if row[0] >= start]
    width = usual_width([row for row in lower if not is_remark(row[1], -1)] or lower)
    check_size(0, width)
    most = max(12, 50_000 // max(width, 1))
    upper = [row for row in rows if row[0] < start]
    upper = upper[:most] + upper[most:][-most:]
    rows = [(line, list(map(tidy, cells))) for line, cells in upper + lower[:most]]
    body = _body(rows[len(upper) :], rows[: len(upper)] if given else [], width, options)
    finder = _Header(rows, body, options, merged)
    return finder.given() if given else finder.guessed()


def _body(rows: list[Row], named: list[Row], width: int, options: ReadOptions) -> Body:
    whole = [cells for _, cells in rows if len(cells) == width and not is_remark(cells, width)]
    if not whole:
        chosen = options.skip > 0 or options.rows or options.names
        raise DataError("No rows are in the lines that are left." if chosen else "There is no table in it.")
    fitting = whole + [cells for _, cells in named if len(cells) == width]
    needed = max(max(j for j, cell in enumerate(cells) if cell) for cells in fitting) + 1
    inside = [cells for cells in whole[min((len(whole) + 1) // 3, 30) :] if cells != whole[0]]
    lone = len(rows) == 1 < width and options.header != "no" and not (named or options.row_lines[0])
    if lone and {*map(sort_of, filled(whole[0]))} == {"word"}:
        raise DataError("There are no rows of data below the header.")
    body = Body(inside if 2 * len(inside) >= min(len(whole), 4) else whole[len(whole) // 2 :], width, needed)
    if not body.measured and is_foreign(whole[0], whole[1:]):
        body.foreign = whole[0]
    return body


class _Header:
    """Finds the rows of the header, and makes the layout that follows from them."""

    def __init__(
        self, rows: list[Row], body: Body, options: ReadOptions, merged: Mapping[int, Spans] | None
    ) -> None:
        self.rows, self.body, self.options, self.merged = rows, body, options, merged
        self.lines = dict(rows)

    def given(self) -> Layout:
        lines = [line for line in self.options.name_lines if line in self.lines]
        if not lines:
            raise DataError(f"There are no names in line {self.options.names}.")
        names = self._names(lines[-1])
        for line in reversed(lines[:-1]):
            names = joined(self.body.padded(self.lines[line]), names, self._spans(line))
        return self._layout(names, lines[0], lines[-1], lines[-1])

    def guessed(self) -> Layout:
        options, body, first = self.options, self.body, self.options.row_lines[0]
        if options.skip >= 0:
            line, cells = self.rows[0]
            header = options.header == "yes" or (options.header == "auto" and body.is_header(cells))
            if options.current and options.header == "auto" and self._is_grouped(line + 1):
                line, header = line + 1, True
        else:
            line, header = self._top()
        if options.current and options.header == "auto":
            header = header or body.is_series(self.lines[line])
        if not header or 0 < first <= line:
            return Layout(body.width, None, first or line, first or line, body.needed, body=body)
        end = line
        if options.current and options.skip < 0 and body.measured:
            line = self._first_of_header(line)
        names, top = self._names(line), line
        while options.current and repeats(names) and self._heads(top - 1, names):
            top -= 1
            names = joined(body.padded(self.lines[top]), names, self._spans(top))
        upper = self.lines.get(line - 1, [])
        if top == line and body.fits(upper) and len(filled(upper)) > 1 and not is_sentence(upper):
            # In a header of two rows, a name that spans both stands in the upper one.
            names = [name or over for name, over in zip(names, self._names(line - 1), strict=True)]
        return self._layout(names, top, line, end)

    def _layout(self, names: list[str], top: int, bottom: int, end: int) -> Layout:
        """The names are in lines `top` to `bottom`, and the header goes on at least to `end`."""
        options, body = self.options, self.body
        below = [row for row in self.rows[:-1] if row[0] > end]
        if options.current and (options.header == "auto" or options.skip < 0 or options.names):
            below = list(takewhile(lambda row: body.is_subheading(row[1]), below))
        else:
            below = [row for row in below[:1] if options.header == "auto" and body.is_units(row[1])]
        end = below[-1][0] if below else end
        first = options.row_lines[0] or end + 1
        heading = tuple(cells for line, cells in self.rows if top <= line <= min(end, first - 1))
        return Layout(body.width, names, top, first, body.needed, bottom - top + 1, heading, body)

    def _names(self, line: int) -> list[str]:
        """A # is a comment's below other comments, or as NumPy writes it. In "# parts" it is the name's."""
        body = self.body
        bare, typed = (body.names((line, self.lines[line]), commented) for commented in (True, False))
        scientific = all(re.search(r"\d{6}e[-+]\d", cell) for cell in body.rows[0])
        commented = scientific or self.lines.get(line - 1, [""])[0].startswith("#")
        commented = commented and self.merged is None and repeats(bare) == repeats(typed)
        return bare if commented or not self.options.current else typed

    def _spans(self, line: int) -> Spans:
        return (self.merged or {}).get(line, ())

    def _heads(self, line: int, names: list[str]) -> bool:
        """Whether `line` is a row of groups for `names`."""
        cells, body = self.lines.get(line), self.body
        if cells is None or is_remark(cells, body.width) or any(cells[body.width :]):
            return False
        placed = len(cells) >= body.needed or "" in cells  # words with only blanks between have no columns
        return placed and is_group_row(body.padded(cells), names, self._spans(line))

    def _is_grouped(self, line: int) -> bool:
        """Whether `line` holds names, below their groups."""
        cells, body = self.lines.get(line), self.body
        if cells is None or not body.fits(cells) or not body.is_header(cells):
            return False
        upper, names = body.padded(self.lines.get(line - 1, [])), body.padded(cells)
        lacking = repeats(upper) or any(name and not over for over, name in zip(upper, names, strict=True))
        return bool(lacking) and self._heads(line - 1, names)

    def _first_of_header(self, last: int) -> int:
        """The line of the names, in a header that goes on to line `last`."""
        body, top = self.body, last
        while (cells := self.lines.get(top - 1)) and body.fits(cells) and not body.is_full_data(cells):
            top -= 1
        for line in range(max(top, last - 10), last):
            cells, below = self.lines[line], [self.lines[lower] for lower in range(line + 1, last + 1)]
            rather = (names_rather(cells, lower) for lower in below)
            if cells[0][:1] != "#" and body.is_header(cells) and all(rather):
                return line
        return last

    def _top(self) -> tuple[int, bool]:
        """The last line that may hold the names or else the first row, and which of the two it is."""
        rows = [row for row in self.rows if not all(DECORATION.fullmatch(text) for text in filled(row[1]))]
        if first := self.options.row_lines[0]:  # a header right above the rows is theirs
            upper = [row for row in rows if row[0] < first]
            near = list(takewhile(lambda row: not self.body.is_full_data(row[1]), reversed(upper)))
            if near and (found := self._top_among(near[::-1], len(near)))[1]:
                return found
        data = (
            i for i, (line, cells) in enumerate(rows) if 0 < first <= line or self.body.is_full_data(cells)
        )
        return self._top_among(rows, next(data, len(rows)))

    def _top_among(self, rows: list[Row], stop: int) -> tuple[int, bool]:
        """`stop` is the index of the first row that is plainly data."""
        body, wanted = self.body, self.options.header
        above = [(line, body.uncommented(cells)) for line, cells in rows[:stop]]
        lines = {line for line, _ in rows} | {self.options.row_lines[0]}
        headers = [row for row in above if body.fits(row[1]) and body.is_header(row[1])]
        headers = [row for row in headers if row[0] + 1 in lines or not is_sentence(row[1])]
        grouped = [row for row in headers[-4:] if self.options.current and self._is_grouped(row[0])]
        for line, cells in reversed(grouped):
            rest = (cells for below, cells in above if below > line)
            named = line == grouped[0][0] or (body.measured and not body.is_units(cells))
            if named and (not body.measured or all(map(body.is_subheading, rest))):
                return line, wanted != "no"
        if len(headers) > 1 and headers[-1][0] == headers[-2][0] + 1 and body.is_units(headers[-1][1]):
            upper, lower = headers[-2][1], headers[-1][1]
            completes = any(name and not over for over, name in zip(upper, lower, strict=False))
            headers = headers if completes or is_sentence(upper) else headers[:-1]
        if headers:
            most = max(len(filled(cells)) for _, cells in headers)
            headers = [row for row in headers if len(filled(row[1])) >= most - (most > 2)]
            # Among only words, a later row of new words is data, unless a blank line sets it apart.
            apart = [row for before, row in pairwise(headers) if row[0] > before[0] + 1]
            return (headers[-1] if body.measured else (apart or headers)[0])[0], wanted != "no"
        if above and wanted != "no" and body.is_misfit_header(rows[stop - 1][1]):
            adjacent = stop == len(rows) or rows[stop][0] == above[-1][0] + 1
            if adjacent or body.lacks_first_name(above[-1][1]):
                return above[-1][0], True
        damaged = (row for row in rows[:stop] if not body.is_title(row[1], row[0] + 1 in lines))
        return next(damaged, rows[min(stop, len(rows) - 1)])[0], wanted == "yes"
