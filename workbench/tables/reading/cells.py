"""What one cell means: a number in any usual spelling, a missing value, or a word."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, TypeAlias

from workbench.errors import DataError, Option
from workbench.tables.column import plain_number
from workbench.tables.kinds import DATE
from workbench.tables.reading.options import ReadOptions

Sort: TypeAlias = Literal["missing", "number", "date", "word"]

USUAL_MARKERS = frozenset(
    "? N/A n/a NaN nan NULL null <NA> \\N #N/A #DIV/0! #VALUE! #REF! #NUM! #NAME? #NULL!".split()  # noqa: SIM905
)
DASHES = frozenset("-–—")
FRACTIONS = "fractions"  # the unit of percentages once they are read: 5% is 0.05
INFINITY = re.compile(
    r"[-+−]?(inf|infinity|∞|1[.,]#inf0*|[\d.]+e\+?(309|3[1-9]\d|[4-9]\d\d|[1-9]\d{3}))", re.IGNORECASE
)
# Among labels these are labels: NA may be North America, and "none" an answer.
_NUMBER_MARKER = re.compile(
    r"n[./]?[ad]\.?|[-+]?nan(\(\w*\))?|-?1[.,]#(ind|[qs]nan)0*|nat|null|none|nil|missing|unknown|#\w+[!?]|#nv"
    r"|[-–—.?*/~]+|" + INFINITY.pattern,
    re.IGNORECASE,
)
_CURRENCY = r"(?:(?:US|[ACR]|NZ|HK)?\$|[€£¥₹₩₽₺₪]|(?:USD|EUR|GBP|CHF|CNY|JPY|INR)(?= |$))"
# As accountants write a loss and a zero: $(5), (5 €), (5)%; $ -, - €
_LOSS = re.compile(rf"({_CURRENCY}? *)\(([^()]+)\)( *(?:{_CURRENCY}|%)?)")
_ZERO = re.compile(rf"({_CURRENCY}) *[-—]|[-—] *({_CURRENCY})")
_CENTS = re.compile(r".*\d[.,]\d\d\D*")
_THOUSANDS = re.compile(r"\d\D\d{3}[.,]\d")
_UNCERTAINTY = re.compile(r"(?<=\d) *(±|\+/-) *\d[\d.,]*(?![\d.,eE]| *%)")
_LIMIT = re.compile(r"([<>]=?|[≤≥＜＞]) *(?=[-.,\d])")
_DRESSED = re.compile(
    rf"(?P<sign>[-+]?)(?P<before>{_CURRENCY}?) *(?P<inner>-?)"
    r"(?P<digits>[.,]?\d(?:[\d.,]|[ '’](?=\d{3}))*)(?P<power>[eEdD][-+]?\d+)?(?P<trailing>-?)"
    rf" ?(?P<after>{_CURRENCY}|%|°?[^\W\d]{{1,4}}(?:/[^\W\d]{{1,3}})?|°)?"
)
_GROUPED = r"[1-9]\d{0,2}(?:[%s '’]\d{3})+"
_BY_MARK = {
    ".": re.compile(rf"(\d*|{_GROUPED % ','}|[1-9]\d?(,\d\d)+,\d{{3}})(\.\d*)?"),
    ",": re.compile(rf"(\d*|{_GROUPED % '.'})(,\d+)?"),
}
_OTHER = {".": ",", ",": "."}
BLANKS = " \t\r\n\f\v\0\x1a\xa0\u2009\u200b\u202f\u3000\ufeff"


class Stored(str):
    """A number that a workbook holds as one. It is spelt with a point, whatever the cells of text use."""

    __slots__ = ()


def tidy(text: str) -> str:
    text = text.strip(BLANKS)
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def is_missing_among_numbers(text: str) -> bool:
    return not text or text in USUAL_MARKERS or bool(_NUMBER_MARKER.fullmatch(text))


def is_limit(text: str) -> bool:
    """Such as <0.5. Among measurements it is a detection limit, and among labels a label."""
    return bool(_LIMIT.match(text))


def readings(text: str) -> tuple[dict[str, float], str]:
    """The number that `text` spells under each decimal mark that suits it, and its unit."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    if "(" in text and (loss := _LOSS.fullmatch(text)):
        text = f"-{loss[1]}{loss[2].strip()}{loss[3]}"
    elif zero := _ZERO.fullmatch(text):
        return {".": 0.0, ",": 0.0}, zero[1] or zero[2]
    parts = _DRESSED.fullmatch(text)
    if not parts or len(sign := parts["sign"] + parts["inner"] + parts["trailing"]) > 1:
        return {}, ""
    found = {}
    for mark, pattern in _BY_MARK.items():
        if pattern.fullmatch(parts["digits"]):
            digits = re.sub(rf"[^\d{mark}]", "", parts["digits"]).replace(",", ".")
            found[mark] = plain_number(sign + digits + (parts["power"] or "").lower().replace("d", "e"))
    return found, parts["before"] + (parts["after"] or "")


def sort_of(text: str) -> Sort:
    """A rough reading, for finding the table in a file."""
    if not math.isnan(plain_number(text)):
        return "number"
    if is_missing_among_numbers(text):
        return "missing"
    if (sign := _LIMIT.match(text)) and sort_of(text[sign.end() :]) == "number":
        return "missing"  # at home among numbers and among labels
    if DATE.fullmatch(text):
        return "date"
    found, unit = readings(text)
    return "number" if found and not (unit.isalpha() and text[-len(unit) - 1].isdigit()) else "word"


@dataclass(frozen=True)
class Style:
    """How a column writes its numbers."""

    mark: str = "."  # the decimal mark, which settles 1,234 and 1.234
    unit: str = ""
    strict: bool = False  # whether a number with the other mark is a word
    stored: bool = False  # whether 1.234 may be a workbook's number, and so has no thousands
    current: bool = True  # whether 5 ± 1 is a number
    zero_dash: bool = False

    def number(self, text: str) -> float:
        """NaN for anything else."""
        plain = plain_number(text)
        if not math.isnan(plain) and (self.mark == "." or self.stored or "." not in text):
            return math.nan if self.percent and plain else plain  # 0.5 beside 50% could be either
        if self.zero_dash and text in DASHES:
            return 0.0
        found, unit = readings(_UNCERTAINTY.sub("", text) if self.current else text)
        if unit not in ("", "%" if self.percent else self.unit):
            return math.nan
        number = found.get(self.mark, math.nan if self.strict else found.get(_OTHER[self.mark], math.nan))
        if self.unit == FRACTIONS and number:
            return shifted(number, -2) if unit else math.nan
        return number

    def limit(self, text: str) -> float:
        """What stands in for a detection limit: half of a lower one, or an upper one itself."""
        if not (sign := _LIMIT.match(text)):
            return math.nan
        number = self.number(text[sign.end() :])
        return number / 2 if sign[1][0] in "<≤＜" and number > 0 else number

    @property
    def percent(self) -> bool:
        return self.unit in ("%", FRACTIONS)


def shifted(number: float, places: int) -> float:
    """With its decimal mark moved. Dividing 7.3 by 100 would not give the float that 0.073 is."""
    return float(Decimal(repr(float(number))).scaleb(places))


def guess_styles(
    names: Sequence[str], columns: Sequence[Sequence[str]], options: ReadOptions, separator: str
) -> list[Style]:
    """A column goes by its own cells where they tell, and else by the other columns'."""
    evidence = [_Evidence.of(cells, options.current) for cells in columns]
    shown = {item.mark for item in evidence} - {""}
    given = {"auto": "", "point": ".", "comma": ","}[options.decimal]
    styles = []
    for name, cells, item in zip(names, columns, evidence, strict=True):
        if item.unclear and not (given or item.mark) and len(shown) != 1 and (separator != "comma" or shown):
            raise DataError(
                f"In column {name!r}, the comma of {item.unclear!r} could mark decimals or thousands. "
                "Choose the decimal mark.",
                Option("decimal", "comma"),
                Option("decimal", "point"),
            )
        mark = given or item.mark or ("," if shown == {","} else ".")
        unit = FRACTIONS if item.unit == "%" and options.current else item.unit
        zero_dash = (options.zero_dash and "+" not in cells) or (item.accounting and options.current)
        stored = not (separator or options.current)
        styles.append(Style(mark, unit, bool(given), stored, options.current, zero_dash))
    return styles


@dataclass(frozen=True)
class _Evidence:
    mark: str = ""  # the decimal mark that most cells prove
    unit: str = ""
    unclear: str = ""  # a cell such as 1,234
    accounting: bool = False  # amounts such as 1,200.50 and (3), and no zero: accountants write a dash

    @classmethod
    def of(cls, cells: Sequence[str], current: bool) -> "_Evidence":
        """A workbook's own numbers prove nothing about how its texts are written."""
        stored = {cell for cell in cells if isinstance(cell, Stored) and current}
        texts = [text for text in dict.fromkeys(map(tidy, cells)) if not is_missing_among_numbers(text)]
        texts = [_UNCERTAINTY.sub("", text) for text in texts] if current else texts
        read = [(text, *readings(text)) for text in texts if not (current and is_limit(text))]
        # 5-Jan is no −5 in the unit Jan.
        numbers = [x for x in read if x[1] and not (current and x[2].isalpha() and DATE.fullmatch(x[0]))]
        if 2 * len(numbers) <= len(read):
            return cls()
        written = [(text, found) for text, found, _ in numbers if text not in stored]
        marks = Counter(next(iter(found)) for _, found in written if len(found) == 1)
        unit, count = Counter(unit for _, _, unit in numbers).most_common(1)[0]
        # A few values such as 9th and 10th, or 2B and 3B, are labels.
        measured = not unit.isalpha() or marks or count > 12 or all(" " in item[0] for item in numbers)
        unclear = (text for text, found in written if "," in text and len(found) == 2)
        amounts = all(map(_CENTS.fullmatch, texts)) and any(map(_THOUSANDS.search, texts))
        zero = any(0 in found.values() for _, found, _ in numbers)
        accounting = (amounts or any(map(_LOSS.fullmatch, texts))) and not zero
        mark = max(marks, key=marks.__getitem__, default="")
        return cls(mark, unit if measured else "", next(unclear, ""), accounting)
