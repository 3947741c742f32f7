"""Weka's ARFF files, and KEEL's, which add ranges and name the inputs and outputs."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice
from typing import TextIO

import numpy as np

from workbench.errors import DataError
from workbench.progress import Progress
from workbench.tables.limits import MAX_LINE_CHARACTERS, check_size, check_texts
from workbench.tables.reading.options import Findings, ReadOptions
from workbench.tables.reading.typed import date_column, number_column, text_column, typed_table
from workbench.tables.table import Column, Table

START = re.compile(r"(\s*%.*\n)*+\s*@relation\s", re.IGNORECASE)

_BLOCK_CELLS = 100_000
_MISSING = frozenset({"?", "<null>", ""})
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_UP_TO_COMMENT = re.compile(rf"(?:(?<![^\s,{{])(?:{_QUOTED})|[^%])*+")
_CELL = re.compile(rf" *+((?:{_QUOTED}) *+|[^,\t]*+)(?:\s*,\s*|\t\s*)")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")
_DECLARATION = re.compile(r"@([a-z]+)\s*(.*)", re.IGNORECASE)
_ATTRIBUTE = re.compile(
    rf"({_QUOTED}|[^{{]+?)(?:\s*\{{(.*)\}}|(?:\s+|(?<=['\"]))"
    r"(numeric|real|integer|string|relational|date)((?<=date)\s.*|\s*[\[(].*)?)",
    re.IGNORECASE,
)
_WEIGHT = re.compile(r"[\s,]+\{[\d.eE+\- ]+\}$")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
# Java's SimpleDateFormat, by the run of letters or else by its letter.
_DATE_FIELDS = {"yy": "%y", "y": "%Y", "MMM": "%b", "MMMM": "%B", "M": "%m", "d": "%d", "D": "%j", "H": "%H"}
_DATE_FIELDS |= {"h": "%I", "m": "%M", "s": "%S", "S": "%f", "a": "%p", "EEEE": "%A", "E": "%a"}
_DATE_FIELDS |= {"Z": "%z", "X": "%z", "z": "%Z"}


class _Fault(Exception):
    """What is wrong with a line, to follow its number."""


@dataclass(frozen=True)
class _Attribute:
    name: str
    type: str  # numeric, nominal, string or date
    labels: tuple[str, ...] = ()
    date_format: str = ""

    def column(self, cells: Sequence[str]) -> Column:
        markers = _MISSING.intersection(cells)
        if self.type == "numeric":
            try:
                numbers = np.array(["nan" if x in markers else x for x in cells] if markers else cells, float)
            except ValueError:
                raise _Fault("has a word where a number belongs") from None
            column = replace(number_column(self.name, numbers), declared_kind="numeric")
        elif "y" in self.date_format:  # a time of day or a month's name stays as typed
            column = _dates(self.name, cells, self.date_format)
        else:
            if self.labels and not set(cells).issubset((*markers, *self.labels)):
                raise _Fault(f"has a label that its attribute {self.name!r} does not declare")
            column = text_column(self.name, cells)
            column = replace(column, declared_kind="categorical" if self.labels else None)
        return replace(column, markers=column.markers | markers)


def read_arff(name: str, stream: TextIO, options: ReadOptions, progress: Progress) -> Table:
    start = stream.tell()
    width = len(_read_header(_lines(stream))[0])
    _count_rows(stream, width, progress)
    stream.seek(start)
    lines = _lines(stream)
    attributes, roles = _read_header(lines)
    if not options.current:  # a model saved by 0.1 knows dates as they are typed, and 20240131 as a number
        attributes = [replace(item, date_format="") for item in attributes]
    blocks, weighted = [], False
    while block := list(islice(lines, max(100, _BLOCK_CELLS // width))):
        progress(f"Reading {name}")
        weighted = weighted or any(text[-1] == "}" and _WEIGHT.search(text) for _, text in block)
        blocks.append(_read_block(block, attributes))
    columns = []
    for parts in zip(*blocks, strict=True):
        progress()
        column = Column.stack(parts)
        check_texts(len(column.labels))
        columns.append(replace(column, declared_role=roles.get(column.name)))
    notes = ["The rows' weights are not used."] * weighted
    # ARFF has a missing-value marker of its own, so a text such as N/A is meant.
    return typed_table(name, columns, replace(options, usual_missing=False), Findings(), notes)


def _lines(stream: TextIO) -> Iterator[tuple[int, str]]:
    """Each line's number and text, without comments and empty lines."""
    for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE_CHARACTERS + 1), ""), 1):
        if len(line) > MAX_LINE_CHARACTERS:
            raise DataError(f"Line {number} passes the limit of {MAX_LINE_CHARACTERS:,} characters.")
        if "%" in line and (kept := _UP_TO_COMMENT.match(line)):
            line = kept[0]
        if line := line.strip().strip("\x1a"):
            yield number, line


def _count_rows(stream: TextIO, width: int, progress: Progress) -> None:
    """Refuse a file that is too long, without the time and memory that parsing it would take."""
    rows = 0
    while text := stream.read(4_000_000):
        progress("Counting rows")
        rows += text.count("\n") - text.count("\n\n") - text.count("\n%")
        check_size(rows, width)


def _read_header(lines: Iterator[tuple[int, str]]) -> tuple[list[_Attribute], dict[str, str]]:
    """The attributes, and the roles that KEEL's @inputs and @outputs give them."""
    attributes: dict[str, _Attribute] = {}
    listed: dict[str, list[str]] = {"input": [], "output": []}
    for number, text in lines:
        if text[0] == "#":  # some of KEEL's own files switch a line off so
            continue
        parts = _DECLARATION.fullmatch(text)
        keyword = parts[1].lower().removesuffix("s") if parts else ""
        try:
            if not parts or keyword not in ("relation", "attribute", "data", *listed):
                raise _Fault("is not a declaration, yet stands above @data")
            if keyword == "data":
                break
            if keyword in listed:
                listed[keyword] += map(_unquoted, _split(parts[2]))
            elif keyword == "attribute":
                attribute = _attribute(parts[2])
                if attributes.setdefault(attribute.name, attribute) is not attribute:
                    raise _Fault("repeats an attribute's name")
                check_size(0, len(attributes))
        except _Fault as fault:
            raise DataError(f"Line {number} {fault}: {text[:80]!r}.") from None
    if not attributes:
        raise DataError("It declares no attributes.")
    complete = (
        listed["input"] and listed["output"] and attributes.keys() >= {*listed["input"], *listed["output"]}
    )
    roles = dict.fromkeys(attributes.keys() - listed["input"] if complete else (), "ignored")
    return list(attributes.values()), roles | dict.fromkeys(listed["output"], "target")


def _attribute(text: str) -> _Attribute:
    if not (parts := _ATTRIBUTE.fullmatch(text)):
        raise _Fault("declares no type that ARFF has, or holds a % outside quotes")
    name, kind = _unquoted(parts[1]), (parts[3] or "").lower()
    if kind == "relational":
        raise _Fault("declares a table inside each row, which cannot be used")
    if kind == "date":
        return _Attribute(
            name, kind, date_format=_unquoted((parts[4] or "").strip()) or "yyyy-MM-dd'T'HH:mm:ss"
        )
    if kind:
        return _Attribute(name, kind if kind == "string" else "numeric")
    labels = [*_split(parts[2].strip()), *_WORD.findall(parts[2])]
    return _Attribute(name, "nominal", tuple(map(_unquoted, labels)))


def _read_block(block: list[tuple[int, str]], attributes: list[_Attribute]) -> list[Column]:
    try:
        rows = [_row(text, attributes) for _, text in block]
        return [item.column(cells) for item, cells in zip(attributes, zip(*rows, strict=True), strict=True)]
    except _Fault as fault:
        if len(block) > 1:  # find the line by halving
            for half in (block[: len(block) // 2], block[len(block) // 2 :]):
                _read_block(half, attributes)
        raise DataError(f"Line {block[0][0]} {fault}: {block[0][1][:80]!r}.") from None


def _row(text: str, attributes: list[_Attribute]) -> list[str]:
    if text[-1] == "}":
        text = _WEIGHT.sub("", text)
        if text[:1] == "{" and text[-1] == "}":
            return _sparse_row(text[1:-1].strip(), attributes)
    cells = _split(text)
    if len(cells) != len(attributes):
        cells = _WORD.findall(text)  # Weka also takes spaces between values, and commas after the last
    if len(cells) != len(attributes):
        raise _Fault(f"does not have one value for each of the {len(attributes):,} attributes")
    return list(map(_unquoted, cells)) if "'" in text or '"' in text else cells


def _sparse_row(text: str, attributes: list[_Attribute]) -> list[str]:
    """What it leaves out is 0, which for a nominal attribute is the first label."""
    cells = [item.labels[0] if item.labels else "0" * (item.type == "numeric") for item in attributes]
    words = _WORD.findall(text)
    try:
        for index, value in zip(words[::2], words[1::2], strict=True):
            cells[int(index) if index.isdecimal() else len(cells)] = _unquoted(value)
    except (ValueError, IndexError):
        raise _Fault("is not a list of attribute numbers, each with a value") from None
    return cells


def _split(text: str) -> list[str]:
    """At commas and tabs outside quotes."""
    if "'" in text or '"' in text or "\t" in text:
        return [cell.rstrip() for cell in _CELL.findall(text + ",")]
    return [cell.strip() for cell in text.split(",")] if " " in text else text.split(",")


def _unquoted(text: str) -> str:
    if len(text) < 2 or text[0] != text[-1] or text[0] not in "'\"":
        return text
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text[1:-1])


def _dates(name: str, cells: Sequence[str], java_format: str) -> Column:
    def field(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0].strip("'").replace("%", "%%") or "'"
        if not (code := _DATE_FIELDS.get(match[0]) or _DATE_FIELDS.get(match[1])):
            raise _Fault(f"has a date in the format {java_format!r}, whose {match[0]!r} is not supported")
        return code

    def moment(text: str) -> datetime:
        with suppress(ValueError):
            return datetime.strptime(text, pattern).replace(tzinfo=None)
        if java_format.startswith("yyyy-MM-dd"):
            with suppress(ValueError):  # with or without its time
                return datetime.fromisoformat(text).replace(tzinfo=None)
        raise _Fault(f"has a date that is not in the format {java_format!r}")

    pattern = re.sub(r"'[^']*'|%|([A-Za-z])\1*", field, java_format)
    moments = {text: moment(text) for text in set(cells) - _MISSING}
    return date_column(name, np.array([moments.get(text) for text in cells], "datetime64[ms]"))
