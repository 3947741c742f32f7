"""What a table's rows are like, to tell them from titles, headers and notes."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from workbench.errors import DataError, Option
from workbench.tables.column import plain_number
from workbench.tables.reading.cells import sort_of, tidy
from workbench.tables.reading.dialect import Row
from workbench.tables.reading.names import wordiness

DECORATION = re.compile(r"```\w*|[-=+:|_ ]*[-=_]{3}[-=+:|_ ]*")
_COMMENT = re.compile(r"#(?![\w/]+[!?]$|N/A$)|%|//")
_UNIT = re.compile(
    r"[(\[].*[)\]]|\S{0,3}|\S{1,6}[/^·*%°²³]\S{0,6}"
    r"|(in )?(units?|years|days|hours|minutes|seconds|percent|count)|mmHg"
    r"|deg ?[CF]|kcal|mmol|mbar|ohms?|inch(es)?",
    re.IGNORECASE,
)
_TYPE = re.compile(r"(float|int)\d*|integer|real|double|num(eric|ber)|str(ing)?|text|bool(ean)?|date|factor")
_HEADING = re.compile(r"class|label|target|species|type|name|id|y", re.IGNORECASE)


def filled(cells: Sequence[str]) -> list[str]:
    return [cell for cell in map(tidy, cells) if cell]


def is_remark(cells: Sequence[str], width: int) -> bool:
    """A comment, a code fence or a ruled line. A whole row that starts with # is data."""
    texts = filled(cells)
    if all(DECORATION.fullmatch(text) for text in texts):
        return True
    return bool(_COMMENT.match(texts[0])) and (len(cells) != width or len(texts) == 1 < width)


def excerpt(cells: Sequence[str]) -> str:
    text = " | ".join(filled(cells))
    return repr(text if len(text) <= 70 else text[:69] + "…")


def ragged(row: Row, width: int) -> DataError:
    line, cells = row
    return DataError(
        f"Line {line} has {len(cells)} {'cell' if len(cells) == 1 else 'cells'}, but the table has {width} "
        f"columns. It reads {excerpt(cells)}. "
        "Mend that line, or choose the separator or the lines of the data.",
        Option("separator"),
        Option("rows"),
    )


def is_foreign(cells: list[str], others: list[list[str]]) -> bool:
    """Whether a third of a row's words occur nowhere else, in columns whose labels all recur."""
    seen = [Counter(column) for column in zip(*others, strict=True)]
    lone = sum(
        sort_of(cell) == "word" and not counts[cell] and min(counts.values()) >= 3
        for cell, counts in zip(cells, seen, strict=False)
    )
    return len(others) >= 15 and 3 * lone >= len(cells) == len(set(cells))


def _are_years(numbers: list[float]) -> bool:
    return all(1900 <= x <= 2100 and x.is_integer() for x in numbers)


def _is_regular(numbers: list[float]) -> bool:
    """In equal steps, or equal ratios."""
    steps = {round(b - a, 9) for a, b in pairwise(numbers)}
    return len(steps) == 1 or (0 not in numbers and len({round(b / a, 9) for a, b in pairwise(numbers)}) == 1)


class Body:
    """What the rows well inside the table are like, to judge those at its ends."""

    def __init__(self, rows: list[list[str]], width: int, needed: int) -> None:
        self.rows, self.width, self.needed = rows[:200], width, needed
        self.foreign: list[str] | None = None  # a header, though some of its names are labels too
        self.fill = median(len(filled(cells)) for cells in self.rows)
        self.columns = [list(cells) for cells in zip(*self.rows, strict=True)]
        self.sorts = []
        for cells in self.columns:
            sorts = Counter(sort for sort in map(sort_of, cells[:40]) if sort != "missing")
            self.sorts.append(max(sorts, key=lambda sort: (sorts[sort], sort != "word"), default="missing"))
        self.measured = [j for j, sort in enumerate(self.sorts) if sort in ("number", "date")]
        self.labels = {j: Counter(self.columns[j]) for j, sort in enumerate(self.sorts) if sort == "word"}

    def fits(self, cells: list[str]) -> bool:
        return len(cells) >= self.needed and not any(cells[self.width :])

    def uncommented(self, cells: list[str]) -> list[str]:
        """Without the # that NumPy and gnuplot put before a header."""
        if cells[0] in ("#", "%") and len(cells) == self.width + 1:
            return cells[1:]
        return [re.sub(r"^#+ *(?=\w)(?!of\b)", "", cells[0]), *cells[1:]]

    def known(self, cells: list[str]) -> int:
        """How many of the labels in a row occur in other rows of their columns."""
        own = any(cells is row for row in self.rows)
        return sum(
            j < len(cells) and bool(cells[j]) and seen[cells[j]] > own for j, seen in self.labels.items()
        )

    def own(self, cells: Sequence[str]) -> list[str]:
        """The tidied cells; as the very row, if it is one of `rows`, so that it does not vouch for itself."""
        texts = list(map(tidy, cells))
        return next((row for row in self.rows if row == texts), texts)

    def is_header(self, cells: list[str]) -> bool:
        names = filled(cells)
        if len(names) < max(min(2, self.fill), self.fill / 2):
            return False
        if cells == self.foreign:
            return True
        if not self.measured:
            return self.known(cells) < len(self.labels) / 3 and len(set(names)) > len(names) / 2
        sorts = [sort_of(cells[j]) for j in self.measured if j < len(cells)]
        words, values = sorts.count("word"), sorts.count("number") + sorts.count("date")
        if words and not values:
            # A name may be one of its column's labels, as `hard` is. A row's own markers would be alike.
            different = {cells[j] for j in self.measured if j < len(cells) and sort_of(cells[j]) == "word"}
            return words >= 3 or len(different) >= 2 or self.known(cells) <= len(self.labels) / 2
        if self.known(cells):
            return False
        headed = any(j < len(cells) and _HEADING.fullmatch(cells[j]) for j in self.labels)
        return words > values or self._is_scale(cells, bool(words) or headed)

    def _is_scale(self, cells: list[str], worded: bool) -> bool:
        """Whether the row's numbers name their columns: years, wavelengths, or 0, 1, 2 …"""
        places = [j for j in self.measured if j < len(cells) and re.fullmatch(r"\d+(\.\d+)?", cells[j])]
        numbers = [float(cells[j]) for j in places]
        steps = [b - a for a, b in pairwise(numbers)]
        if len(places) < (1 if worded else 3) or (steps and min(steps) <= 0 <= max(steps)):
            return False
        odd = 0
        for j, number in zip(places, numbers, strict=True):
            below = [x for cell in self.columns[j] if (x := plain_number(cell.replace(",", "."))) == x] or [0]
            fractions = cells[j].isdigit() and not any(cell.isdigit() for cell in self.columns[j])
            odd += (fractions and bool(steps)) or abs(number - median(below)) > 3 * (max(below) - min(below))
        counting = set(steps) == {1} and numbers[0] in ((0, 1) if worded else (0,))
        if counting and (worded or len(places) >= 8):
            return worded or odd > 0 or numbers[-1] > max(below)
        enough = worded or len(self.rows) >= (4 if counting else 5)
        return enough and (odd == len(places) or (counting and 2 * odd >= len(places)))

    def is_series(self, cells: list[str]) -> bool:
        """Whether a top row names columns by years or doses, though such numbers could be their values."""
        numbers = self._numbers(cells) if self.fits(cells) and not self.known(cells) else []
        others = [self._numbers(row) for row in self.rows if row != cells]
        if len(numbers) < 2 or len(others) < 3 or sorted({*numbers}) not in (numbers, numbers[::-1]):
            return False
        if _are_years(numbers):
            alike = sum(_are_years(row) for row in others)
            return not alike or (
                len(numbers) > 2 and _is_regular(numbers) and not any(map(_is_regular, others))
            )
        worded = [seen for j, seen in self.labels.items() if sort_of(cells[j]) == "word"]
        if len(numbers) < 3 or not worded or any(map(_is_regular, others)):
            return False
        if _is_regular(numbers) and len({x for row in others for x in row}) > 20:
            return True
        rounded = all(float(f"{x:.2g}") == x for x in numbers) and len(others) >= 8
        return rounded and any(min(seen.values()) > 1 for seen in worded)

    def _numbers(self, cells: list[str]) -> list[float]:
        return [x for j in self.measured if (x := plain_number(cells[j].replace(",", "."))) == x]

    def is_full_data(self, cells: list[str]) -> bool:
        if not self.fits(cells) or len(filled(cells)) < 0.75 * self.fill or is_remark(cells, self.width):
            return False
        worded = not self.known(cells) and any(sort_of(cells[j]) == "word" for j in self.measured)
        return not worded and not self.is_header(self.uncommented(cells)) and not self.is_units(cells)

    def is_units(self, cells: list[str]) -> bool:
        """Or the columns' types."""
        if not self.fits(cells) or self.known(cells):
            return False
        if self.measured and all(map(_TYPE.fullmatch, filled(cells))):
            return True
        if not all(map(_UNIT.fullmatch, cells)):
            return False
        sorts = {sort_of(cells[j]) for j in self.measured}
        marked = any(not cell.isalnum() for cell in cells) or not self.labels
        return sorts <= {"word", "missing"} and ("word" in sorts or set(filled(cells)) == {"-"}) and marked

    def is_subheading(self, cells: list[str]) -> bool:
        """Whether a row below the names is more of the header: units, formats or a survey's questions."""
        if self.is_units(cells):
            return True
        if not self.fits(cells) or self.known(cells) or not self.is_header(cells):
            return False
        if self.measured:
            return not any(sort_of(cells[j]) in ("number", "date") for j in self.measured)
        recurring = sum(3 * len(seen) <= len(self.rows) for seen in self.labels.values())
        return 2 * recurring > len(self.labels) and (wordiness(cells) >= 3 or cells[0][:1] == "{")

    def is_note(self, cells: list[str], apart: bool) -> bool:
        """Whether a few words, with no value of any column, are no row. `apart`: below a blank line."""
        cells = self.own(cells)
        places = [j for j, cell in enumerate(cells[: self.width]) if cell]
        if not self.measured or self.known(cells) or len(places) >= self.fill or any(cells[self.width :]):
            return False
        if not places or any(sort_of(cells[j]) != "word" for j in places):
            return False
        if any(j in self.measured for j in places):
            return True
        # "Item 12" below "Item 11" is a row that has only its name.
        start = cells[places[0]].split()[0].rstrip("0123456789")
        others = (row[places[0]] for row in self.rows if row is not cells)
        alike = any(start and label.startswith(start) for label in others)
        return not alike and (apart or " " in cells[places[0]]) and (apart or len(places) == 1)

    def is_title(self, cells: list[str], adjoining: bool) -> bool:
        """Whether a line above the first whole row is no damaged row. `adjoining`: no blank line follows."""
        if is_remark(cells, self.width):
            return True
        if self.known(cells):
            return False
        sorts = [sort_of(cell) for cell in cells]
        if len(filled(cells)) == 1:
            return "word" in sorts
        values = sorts.count("number") + sorts.count("date")
        if not values or cells[0].endswith(":"):
            return True
        whole = adjoining and self.fits(cells) and len(filled(cells)) >= self.fill
        return sorts[0] == "word" and 0 in self.measured and values < 3 and not whole

    def is_misfit_header(self, cells: list[str]) -> bool:
        """A row of names, though not one for each column."""
        names = filled(cells)
        plain = not is_remark(cells, self.width) and not self.known(cells) and names[-1][-1] not in ".:"
        words = all(sort_of(name) in ("word", "missing") and name.count(" ") < 3 for name in names)
        return plain and words and len(names) >= 2 and abs(len(cells) - self.needed) == 1

    def lacks_first_name(self, cells: list[str]) -> bool:
        """As R writes a table: the first column labels the rows, and has no name."""
        first = self.columns[0]
        numbered = all(map(str.isdigit, first)) and len(set(first)) == len(first)
        only_text = list(self.labels) == [0]
        named = 0 in self.labels and len(set(first)) == len(first)
        return len(cells) == self.needed - 1 and (numbered or only_text or named)

    def names(self, row: Row, commented: bool) -> list[str]:
        """`commented`: whether a # before the first name is no part of it."""
        cells = self.uncommented(row[1]) if commented or len(row[1]) > self.width else row[1]
        if not self.fits(cells):
            if not self.lacks_first_name(cells):
                raise ragged(row, self.width)
            cells = ["", *cells]
        return self.padded(cells)

    def padded(self, cells: list[str]) -> list[str]:
        return [" ".join(cell.split()) for cell in (cells + [""] * self.width)[: self.width]]
