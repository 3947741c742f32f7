"""The columns' names, from a header of one row or of several."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import TypeAlias

from workbench.tables.reading.cells import sort_of
from workbench.tables.table import generated_name
from workbench.text import listed

Spans: TypeAlias = Sequence[range]  # the columns of each cell in a row that is merged over several


def repeats(names: Sequence[str]) -> int:
    given = [name for name in names if name]
    return len(given) - len(set(given))


def is_sentence(cells: Sequence[str]) -> bool:
    """Prose whose commas happen to cut it into as many cells as the table has."""
    names = [cell for cell in cells if cell]
    return wordiness(names) >= (1.5 if names[-1][-1] in ".:!" else 4) or bool({"of", "the", "for"} & {*names})


def wordiness(cells: Sequence[str]) -> float:
    return len(" ".join(cells).split()) / sum(map(bool, cells))


def names_rather(upper: Sequence[str], lower: Sequence[str]) -> bool:
    """Whether a row holds the names, and the next their formats or questions. If not, it is a title."""
    if any(name and not over for over, name in zip(upper[1:], lower[1:], strict=False)) or repeats(upper):
        return False
    if is_sentence(upper) or any(sort_of(cell) in ("number", "date") or cell[-1:] == ":" for cell in upper):
        return False
    plain = not repeats(lower) and all(cell[0].isalpha() for cell in lower if cell)
    if len(upper) <= 2:  # as in "Operator,Kim"
        return not plain or wordiness(lower) >= 3
    if plain and wordiness(upper) == wordiness(lower):  # "Project,Alpha,Spring" is a title to "mass,age,kind"
        return not ("".join(lower).islower() and all(cell[:1].isupper() for cell in upper))
    return not plain or wordiness(upper) < wordiness(lower)


def is_group_row(upper: Sequence[str], names: Sequence[str], spans: Spans) -> bool:
    """Whether a row says which of the columns below it belong together."""
    if any(cell.endswith(":") for cell in upper):
        return False
    if repeats(joined(upper, names, spans)) < repeats(names):
        return True
    pairs = zip(_spread(upper, names, spans), names, strict=True)
    groups = (group for group, name in pairs if name not in ("", group))
    sizes = [len(list(run)) for group, run in groupby(groups) if group]
    completes = any(over and name in ("", over) for over, name in zip(upper, names, strict=True))
    return len(sizes) > 1 and (min(sizes) > 1 or completes or bool(spans)) and not is_sentence(upper)


def joined(upper: Sequence[str], names: Sequence[str], spans: Spans) -> list[str]:
    """Each name after that of its group: "Inlet T"."""
    pairs = zip(_spread(upper, names, spans), names, strict=True)
    return [name if group == name else f"{group} {name}".strip() for group, name in pairs]


def _spread(upper: Sequence[str], names: Sequence[str], spans: Spans) -> list[str]:
    """The group of each column. Text has no merged cells, so there the names must show where a group ends."""
    groups = list(upper)
    if not spans and not any(a and a == b for a, b in pairwise(upper)):
        starts = [j for j, cell in enumerate(upper) if cell]
        spans = [range(a, b) for a, b in zip(starts, [*starts[1:], len(upper)], strict=True) if names[a]]
        counts = Counter(filter(None, names))
        ends = [max((j + 1 for j in span if counts[names[j]] > 1), default=0) for span in spans]
        if len(spans) > 1:
            spans[-1] = spans[-1][: max(*map(len, spans[:-1]), ends[-1] - spans[-1].start)]
        spans = [range(span.start, end or span.stop) for span, end in zip(spans, ends, strict=True)]
    for span in spans:
        for j in span:
            if j < len(groups) and names[j]:
                groups[j] = upper[span.start]
    return groups


def unique_names(header: list[str]) -> tuple[list[str], list[str]]:
    """The names, and a note of any that had to change."""
    names: dict[str, None] = {}
    given, renamed = set(header), []
    copies: dict[str, int] = {}
    for index, own in enumerate(header):
        name = stem = own or generated_name(index)
        while name in names or (name != own and name in given):
            copies[stem] = copies.get(stem, 1) + 1
            name = f"{stem} ({copies[stem]})"
        names[name] = None
        if own and name != own:
            renamed.append(repr(name))
    return list(names), [f"Repeated column names are numbered: {listed(renamed)}."] if renamed else []
