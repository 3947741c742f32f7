"""Guesses at what a column holds: measurements, classes or dates."""

import re

import numpy as np

from workbench.model.schema import Kind
from workbench.tables.column import WITH_UNIT, Column
from workbench.tables.limits import MAX_CATEGORIES

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = (
    rf"\d{{4}}[-/.年] ?\d\d?([-/.月] ?\d\d?日?)|\d{{4}}[-/](0[1-9]|1[0-2])|\d\d?[-/.]\d\d?[-/.](\d\d){{1,2}}"
    rf"|\d\d?(st|nd|rd|th)?[-. /]*{_MONTH}[-, /]*\d{{2,4}}|{_MONTH}[- ](\d\d?(st|nd|rd|th)?[-, ]+)?\d{{2,4}}"
    rf"|\d\d?-{_MONTH}"
)
_TIME = r"\d\d?(:\d\d(:\d\d([.,]\d+)?)?|\.\d\d\.\d\d) ?([ap]\.?m\.?)? ?(z|utc|gmt|[+-]\d\d(:?\d\d)?)?"
DATE = re.compile(
    rf"((mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?({_DAY})([t, ]+{_TIME})?|{_TIME}", re.IGNORECASE
)
_CLASS_NAME = re.compile(
    r"((.* )?(class|category|species|type|cluster)|label|variety|cultivar|genre|diagnosis|klasse|classe|clase"
    r"|类别|标签)( (id|code|no|number|index|label))?"
)
_CODE_NAME = re.compile(
    r"(.* )?(code|id|zip|zipcode|postcode|plz)|region|site|country|county|district|department|store|brand"
)
_MEASUREMENT = re.compile(r"[-+$€£]?\d[\d.,]*( ?[^\W\d]{1,3}\.?| ?(±|\+/-|[x×] ?10\^).+| \([\d.,]+\))")
_TALLY = re.compile(r"\b(of|per|in|by|n|num|count|total|mean|avg)\b")  # as in "lines of code"


def guess_kind(column: Column, role: str) -> Kind:
    if column.declared_kind == "categorical" or role in ("hard", "group"):
        return "categorical"
    if len(column.words):
        return "numeric" if mostly_numbers(column) else "categorical"
    if column.padded and column.declared_kind is None and column.distinct <= 20:
        return "categorical"
    if role == "target":
        return "categorical" if like_classes(column) else "numeric"
    coded = column.declared_kind is None and names_codes(column) and whole(column)
    repeated = coded and 2 < column.distinct <= min(MAX_CATEGORIES, (len(column) - column.missing) / 4)
    return "categorical" if repeated else "numeric"


def name_words(column: Column) -> str:
    """The name in lower case with a space between words: "patient id" for "PatientID"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.name))).lower()


def names_classes(column: Column) -> bool:
    return bool(_CLASS_NAME.fullmatch(name_words(column))) and not _TALLY.search(name_words(column))


def mostly_numbers(column: Column) -> bool:
    """Whether the words in a column are slips among measurements, rather than categories."""
    words = int(column.counts[column.words].sum())
    numbers = len(column) - column.missing - words
    different = int(column.filled.sum()) - len(column.words)
    if not words or not numbers:
        return not words
    assert column.values is not None
    measured = different > 12 or (different > 2 and bool(np.any(column.values % 1 > 0)))
    slips = numbers >= 4 * words and all(WITH_UNIT.fullmatch(column.labels[code]) for code in column.words)
    measured = measured or (slips and different > 2)
    return measured and (numbers >= 4 * words or (len(column.words) == 1 and different > 2))


def unread_numbers(column: Column) -> str:
    """Why a column of measurements, each with some text, is not numeric; or nothing."""
    words = [column.labels[code] for code in column.words[:200]]
    if column.declared_kind or len(words) < 2 or mostly_numbers(column) or DATE.fullmatch(words[0]):
        return ""
    if not all(map(_MEASUREMENT.fullmatch, words)) or (len(words) <= 12 and "." not in "".join(words)):
        return ""
    return (
        f"It holds numbers with text that cannot be read, such as {words[0]!r}. "
        "To use them as amounts, write plain numbers in one unit, with a minus for the negative ones."
    )


def names_codes(column: Column) -> bool:
    name = name_words(column)
    return names_classes(column) or bool(_CODE_NAME.fullmatch(name) and not _TALLY.search(name))


def whole(column: Column) -> bool:
    numbers = column.cells if column.values is None else column.values[column.filled]
    # The first few settle it for most columns, which spares a pass over a million rows.
    return not any(np.any(np.abs(part - np.rint(part)) > 0) for part in (numbers[:100], numbers))


def numbered(column: Column) -> bool:
    """Whether its values are whole numbers in a row, with few left out, and not too many for classes."""
    if len(column.words) or not whole(column) or not 2 < column.distinct <= MAX_CATEGORIES:
        return False
    return bool(np.nanmax(column.numbers) - np.nanmin(column.numbers) < 1.1 * column.distinct)


def like_classes(column: Column) -> bool:
    if column.declared_kind:
        return column.declared_kind == "categorical"
    if len(column.words):
        return not mostly_numbers(column)
    rows = len(column) - column.missing
    if names_codes(column) and whole(column):
        # Some tools call any target a label, so that name alone does not make classes of amounts.
        amounts = name_words(column) == "label" and column.distinct > max(100, min(MAX_CATEGORIES, rows / 2))
        return not amounts and (column.distinct < rows or name_words(column) != "label")
    if column.values is None and len(np.unique(column.cells[:1000])) > 101:
        return False
    if column.distinct <= 2:
        return whole(column) or rows > 4
    if not whole(column) or column.distinct > 100:
        return False
    if column.distinct <= 12 or column.distinct > rows / 2:
        return column.distinct <= rows / 2
    # Many classes are numbered in a row and are of like size; a count, such as an age, tails off.
    codes = column.categories[1]
    sizes = np.bincount(codes[codes >= 0])
    counted = np.nanmin(column.numbers) in (0, 1) and np.nanmax(column.numbers) <= column.distinct
    return bool(counted and sizes.min() >= 0.7 * sizes.max())
