"""What a user can say about how to read a table, and what the reader says back."""

import re
from dataclasses import dataclass, field
from typing import ClassVar

from workbench.errors import SettingError
from workbench.params import Settings, Value, param

SEPARATORS = ("tab", "semicolon", "bar", "comma", "spaces", "tabs", "aligned", "wide-comma", "none", "colon")
SEPARATOR_NAMES = {",": "comma", ";": "semicolon", "|": "bar", ":": "colon", " ": "spaces", "space": "spaces"}
SEPARATOR_NAMES |= {"\t": "tab", "\\t": "tab"}
MAX_SKIPPED = 10_000
SHOWN_LINES = 200  # at either end of a file


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Settings):
    keeps_typed: ClassVar[bool] = False  # whether each column also gets its cells as they were typed

    sheet: str = param("", "Sheet", "A workbook's sheet, by name or by number from 1.")
    encoding: str = param("", "Encoding", "How the text is stored, such as utf-8, cp1252 or gbk.")
    separator: str = param(
        "auto",
        "Separator",
        "What stands between cells: comma, semicolon, tab, bar, colon, spaces (any run of blanks), "
        "tabs (any run of tabs), aligned (two or more blanks), wide-comma (，) or none.",
        choices=("auto", *SEPARATORS),
    )
    decimal: str = param(
        "auto", "Decimal mark", "The mark in 1.5 or 1,5.", choices=("auto", "point", "comma")
    )
    date_order: str = param(
        "auto",
        "Order of dates",
        "Whether 01/02/03 has its day (dmy), its month (mdy) or its year (ymd) first.",
        choices=("auto", "dmy", "mdy", "ymd"),
    )
    header: str = param(
        "auto", "Header", "Whether the first row names the columns.", choices=("auto", "yes", "no")
    )
    skip: int = param(
        -1, "Lines to skip", "How many lines stand above the table. -1 guesses.", low=-1, high=MAX_SKIPPED
    )
    names: str = param(
        "", "Names in line", "The line of the columns' names, such as 3; or lines to join, such as 2-3."
    )
    rows: str = param("", "Data in lines", "The first and last line of data, such as 5-120, 5- or -120.")
    missing: str = param(
        "", "Also missing", "Cells that mean a missing value, with commas between: -200, unknown."
    )
    usual_missing: bool = param(
        True,
        "Usual missing-value markers",
        "Take ?, N/A, NaN and null for missing values, and also NA, None and - among numbers.",
    )
    zero_dash: bool = param(
        False, "A dash is zero", "Read a lone - among numbers as 0, as is done anyway in accounting format."
    )
    merge_labels: bool = param(
        True,
        "Merge labels",
        "Merge labels that differ only in spacing, a final full stop or, where the data shows no difference "
        "between them, letter case.",
    )
    rules: str = param(
        "current",
        "Rules",
        "0.1 reads as that release did: 5% is 5, and the last row of a header gives the names. "
        "Its models and projects do so by themselves.",
        choices=("current", "0.1"),
        advanced=True,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        names, (first, _) = self.name_lines, self.row_lines
        if names and 0 < first <= names[-1]:
            raise SettingError(f"The data cannot start in line {first}, with the names in line {names[-1]}.")
        if max(first, names.stop - 1) > MAX_SKIPPED:
            raise SettingError(f"The table must start in the first {MAX_SKIPPED:,} lines.")
        if names and self.header == "no":
            raise SettingError("A table without a header has no line of names.")

    @property
    def current(self) -> bool:
        return self.rules == "current"

    @property
    def name_lines(self) -> range:
        """Empty where they are to be guessed."""
        first, last = _lines("names", self.names, r"(\d+)(?:-(\d+))?", "3 or 2-3")
        return range(first, (last or first) + 1) if first else range(0)

    @property
    def row_lines(self) -> tuple[int, int]:
        """The first and the last, each 0 where it is to be guessed."""
        return _lines("rows", self.rows, r"(\d+)?-(\d+)?", "5-120, 5- or -120")

    @property
    def lines_above(self) -> int:
        """How many lines are known to stand above the table."""
        if self.names:
            return self.name_lines[0] - 1
        return max(self.skip, self.row_lines[0] - 1 if self.header == "no" else 0, 0)

    @property
    def markers(self) -> frozenset[str]:
        return frozenset(text.strip() for text in re.split("[,;]", self.missing)) - {""}


class PassingOptions(ReadOptions):
    """For rows that are to be written out again."""

    keeps_typed = True


def _lines(name: str, text: str, pattern: str, examples: str) -> tuple[int, int]:
    if not text:
        return 0, 0
    if parts := re.fullmatch(pattern, text.replace(" ", "").replace("–", "-")):
        given = [int(part[:12]) for part in parts.groups() if part]
        if given and 0 not in given and given == sorted(given):
            return int(parts[1] or 0), int(parts[2] or 0)
    raise SettingError(f"{name} must be line numbers from 1, such as {examples}, not {text!r}.")


@dataclass
class Findings:
    """Filled in as reading goes, so that a preview has something to show even where it fails."""

    used: dict[str, Value] = field(default_factory=dict)  # by option, whether given or guessed
    width: int = 0  # the file's columns, with any empty ones that were left out
    sheets: tuple[str, ...] = ()
    lines: tuple[str, ...] = ()  # how the file begins
    tail: tuple[str, ...] = ()  # how it ends, if that is not in `lines`
    length: int = 0  # the number of its last line

    @property
    def numbered_lines(self) -> list[tuple[int, str]]:
        return [*enumerate(self.lines, 1), *enumerate(self.tail, self.length - len(self.tail) + 1)]

    def note_end(self, last: list[str], length: int) -> None:
        count = min(length - len(self.lines), SHOWN_LINES, len(last))
        self.tail, self.length = tuple(line[:300] for line in last[len(last) - count :]), length
