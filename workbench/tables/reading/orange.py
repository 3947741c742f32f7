"""Orange's headers, which declare each column's type and role."""

import re
from collections.abc import Sequence
from typing import TypeAlias

from workbench.model.schema import Kind
from workbench.tables.reading.cells import tidy
from workbench.tables.reading.dialect import Row
from workbench.tables.reading.layout import Layout
from workbench.tables.reading.options import ReadOptions

Declared: TypeAlias = tuple[Kind | None, str | None]  # a kind and a role

_NUMERIC = {"c", "continuous", "n", "numeric"}
_DISCRETE = {"d", "discrete", "categorical"}
_OTHER = {"s", "string", "text", "t", "time"}
_ROLES = dict.fromkeys(("class", "c"), "target")
_ROLES |= dict.fromkeys(("meta", "m", "ignore", "i", "weight", "w"), "ignored")
_FLAGGED = re.compile(r"([cmi][CDST]?|[CDST][cmi]?)#(.+)")


def find_layout(head: Sequence[Row], options: ReadOptions) -> tuple[Layout, list[Declared]] | None:
    """Three rows (names, types, roles), or one of names with flags, as in "cD#species"."""
    start = max(options.skip, 0)
    if options.header == "no" or options.names or len(head) < start + 2:
        return None
    line, names = head[start][0], list(map(tidy, head[start][1]))
    width = len(names)
    flagged = [_FLAGGED.fullmatch(name) for name in names]
    if any(match and len(match[1]) == 2 for match in flagged) or (width > 1 and all(flagged)):
        names = [match[2] if match else name for match, name in zip(flagged, names, strict=True)]
        flags = [match[1] if match else "" for match in flagged]
        declared = [_declare(f.strip("cmi").lower(), f.strip("CDST")) for f in flags]
        return Layout(width, names, line, line + 1, width), declared
    if len(head) < start + 4 or not width:
        return None
    types, roles = (
        (list(map(tidy, cells)) + [""] * width)[:width] for _, cells in head[start + 1 : start + 3]
    )
    known = sum(text in _NUMERIC | _DISCRETE | _OTHER for text in types)
    listing = sum(" " in text or not text for text in types)  # a type may be the list of its values
    flagging = all(
        word in _ROLES or "=" in word for text in roles for word in re.findall(r"(?:\\ |\S)+", text)
    )
    if known + listing < width or not flagging or all(len(text) == 1 for text in roles):
        return None
    if not known and "class" not in roles:
        return None
    return Layout(width, names, line, head[start + 3][0], width), list(map(_declare, types, roles))


def _declare(type_: str, flags: str) -> Declared:
    role = next((_ROLES[word] for word in flags.split() if word in _ROLES), None)
    if type_ in ("t", "time"):
        return None, role
    if type_ in _OTHER:
        return None, role or "ignored"
    return "numeric" if type_ in _NUMERIC else "categorical" if type_ else None, role
