"""Cutting text into cells, and guessing at what to cut it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

from workbench.errors import DataError
from workbench.tables.reading.cells import sort_of, tidy
from workbench.tables.reading.options import SEPARATORS

Row: TypeAlias = tuple[int, list[str]]  # its line number from 1, and its cells

DELIMITERS = {"comma": ",", "semicolon": ";", "bar": "|", "colon": ":", "tab": "\t"}
_QUOTED = r'"(?:[^"]|"")*"(?!\S)|'
# These separators are patterns of a cell. Their text is rewritten with tabs, and then read like any other.
_CELLS = {
    "spaces": re.compile(_QUOTED + r"\S+"),
    "tabs": re.compile(r"[^\t]+"),
    "aligned": re.compile(_QUOTED + r"\S+(?: \S+)*"),
    "none": re.compile(r"[^\t]+"),
}
_UNSPLIT = re.compile(r"""[\t|]|[;,](?! [^\W\d])|^"|^[^"]*"$|[\d"] "|  |^[-+.\d]+ [-+.\d]+( |$)""")

csv.field_size_limit(2**30)


@dataclass(frozen=True)
class Quirks:
    """What some programs do to a file's lines, and is undone before they are cut."""

    single_quotes: bool = False  # stand where double ones should
    padding: bool = False  # commas, with which a spreadsheet has filled lines that it cut at the wrong mark

    @classmethod
    def of(cls, text: str, separator: str) -> "Quirks":
        lines = [line for line in text[:50_000].split("\n") if line.strip()][:300]
        quoted = sum(bool(_single_quoted(separator).search(line)) for line in lines if "'" in line)
        padded = sum(line.endswith(",") for line in lines) if separator in ("semicolon", "tab") else 0
        opened = re.search(rf'(?m)(^|[{_between(separator)}]) *"', text[:50_000])
        return cls(quoted > 0 and not opened, 4 * padded > len(lines))

    def undone(self, text: str, separator: str) -> str:
        if self.single_quotes:
            text = _single_quoted(separator).sub(_double_quoted, text)
        return re.sub(r"(?m)(?<!,),++$", "", text) if self.padding else text


def _between(separator: str) -> str:
    return DELIMITERS.get(separator, {"wide-comma": "，", "tabs": "\t", "none": "\t"}.get(separator, " \t"))


def _single_quoted(separator: str) -> re.Pattern[str]:
    """A whole cell in single quotes. An apostrophe within it may be doubled, escaped or bare."""
    between = _between(separator)
    return re.compile(rf"(?m)(?:^|(?<=[{between}])) ?'((?:''|\\'|'(?=\w)|[^'\n])*+)'(?= *(?:[{between}]|$))")


def _double_quoted(cell: re.Match[str]) -> str:
    return '"' + re.sub(r"['\\]'", "'", cell[1]).replace('"', '""') + '"'


def delimit(text: str, separator: str) -> tuple[str, str]:
    """`text` with one character between cells, and that character."""
    if separator in DELIMITERS:
        return text, DELIMITERS[separator]
    if separator == "wide-comma":
        return text.replace("，", ","), ","
    cut = str.split if separator == "spaces" and '"' not in text else _CELLS[separator].findall
    return "\n".join(["\t".join(cut(line)) for line in text.split("\n")]), "\t"


def split_rows(text: str, separator: str, line: int = 1, check: bool = True) -> list[Row]:
    """`line` is the number of the first line."""
    text, delimiter = delimit(text, separator)
    lines = io.StringIO(text).readlines()
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows, start = [], 0
    for cells in reader:
        if check and (reader.line_num > start + 1 or (cells and cells[-1].endswith("\n"))):
            try:  # a stray quote would swallow the rows below it
                list(csv.reader(lines[start : reader.line_num], reader.dialect, strict=True))
            except csv.Error:
                raise DataError(f'Line {line + start} opens a quote (") that is not closed.') from None
        rows.append((line + start, cells))
        start = reader.line_num
    return rows


def usual_width(rows: Iterable[Row]) -> int:
    """The number of cells that most rows have. A wide row counts for more, since titles are narrow."""
    counts = Counter(len(cells) for _, cells in rows if "".join(cells).strip())
    return max(reversed(counts), key=lambda width: (counts[width] - 0.9) * min(width, 4), default=0)


def guess_separator(text: str) -> str:
    """The one that gives rows of one width, with cells that look whole. Earlier ones win a tie."""
    lines = [line for line in text.split("\n") if line.strip() and not line.startswith(("#", "%", "```"))]
    sample = "\n".join(lines[: max(6, min(300, 100_000 * len(lines) // len(text)))]) or text
    return max(SEPARATORS[:-1], key=lambda separator: _score(sample, separator))


def _score(text: str, separator: str) -> float:
    rows = split_rows(Quirks.of(text, separator).undone(text, separator), separator, check=False)
    width = usual_width(rows)
    if not rows or (width < 2) != (separator == "none"):
        return 0
    fitting = [cells[:20] + cells[20:][-20:] for _, cells in rows if len(cells) == width]
    scores = [_wholeness(cell[:200]) for cells in fitting[:2] + fitting[2:][-40:] for cell in cells]
    score = sum(scores) / max(len(scores), 1) * len(fitting) / len(rows)
    if separator == "none":
        return score * 0.4
    if separator == "spaces" and 1 not in scores and len(fitting) < len(rows):
        return 0  # prose, or one column of names
    return score if separator in DELIMITERS else score * 0.98


@lru_cache(maxsize=4096)
def _wholeness(cell: str) -> float:
    cell = tidy(cell)
    if sort_of(cell) != "word":
        return 1
    return 0.2 if _UNSPLIT.search(cell) else 0.9
