"""Counts, lists and numbers as people read them."""

import math
import re
from collections.abc import Sequence

_LONG = re.compile(r"-?\d+\.\d{10,}(e[-+]?\d+)?")
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[object], most: int = 8) -> str:
    """The first few of `items`."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + more


def rounded(value: float, digits: int = 3, zeros: bool = False) -> str:
    """To so many significant digits, but with all whole ones: 0.667, 2,404 or 1.2×10⁻⁹.

    `zeros` keeps trailing zeros, so that figures in a column line up.
    """
    if not math.isfinite(value) or not value:
        return "0" if not value else "–" if math.isnan(value) else "∞" if value > 0 else "-∞"
    exponent = int(f"{value:.{digits - 1}e}".partition("e")[2])
    if not -6 < exponent < 12:
        return in_powers(value, digits)
    text = f"{value:,.{max(0, digits - 1 - exponent)}f}"
    return text.rstrip("0").removesuffix(".") if "." in text and not zeros else text


def in_powers(value: float, digits: int = 3) -> str:
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    short = mantissa.rstrip("0").removesuffix(".")
    return f"{short}×10{str(int(exponent)).translate(_RAISED)}"


def as_typed(value: float) -> str:
    """A number that someone may have typed stays whole. One that was computed, such as 2/3, is rounded."""
    if float(f"{value:.11g}") == float(f"{value:.14g}") or abs(value) >= 1e11:
        return f"{value:.15g}"
    return rounded(value, 4).replace(",", "") if abs(value) >= 1e-5 else f"{value:.4g}"


def as_cell(value: float) -> str:
    """A value of the user's data. It may be a year or a code, so it has no separators."""
    return rounded(value, 6).replace(",", "")


def without_long_tail(cell: str) -> str:
    """A cell's text, rounded if it is a number with ten or more decimals."""
    return as_cell(float(cell)) if _LONG.fullmatch(cell) else cell
