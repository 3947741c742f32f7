"""Who is in a picture, read from its path."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

GROUPINGS = {
    "folder": "Folder",
    "inner-folder": "Innermost folder",
    "but-last": "File name without its last part",
    "first": "First part of the file name",
    "first-two": "First two parts of the file name",
    "first-three": "First three parts of the file name",
    "second": "Second part of the file name",
    "last": "Last part of the file name",
    "letters": "File name without its final number",
    "name": "Whole file name",
}
_SLICES = {
    "but-last": slice(-1),
    "first-three": slice(3),
    "first-two": slice(2),
    "first": slice(1),
    "second": slice(1, 2),
    "last": slice(-1, None),
}
_PART = re.compile(r"[^\s_.,()-]+")
_SET = r"([ _-]?(set|data|images))?"
_TEST, _VALIDATION = rf"test(ing)?{_SET}|probes?", rf"val(id(ation)?)?{_SET}"
# Folders that divide a collection, and say nothing of who is in it.
_DIVISION = re.compile(
    rf"train(ing)?{_SET}|{_TEST}|{_VALIDATION}|gallery|(subset|session|part)[ _-]?\d+", re.I
)


def natural_key(text: str) -> tuple[list[str | int], str]:
    """Sorts `2.png` before `10.png`."""
    pieces = re.split(r"(\d+)", text.casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)], text


def people_by(grouping: str, paths: Sequence[str]) -> list[str]:
    """The person of each relative path, or "" where the rule finds none."""
    # macOS stores accents decomposed, and a name must be the same person wherever it was typed.
    files = [PurePosixPath(unicodedata.normalize("NFC", _printable(path))) for path in paths]
    if grouping == "inner-folder":
        return [file.parent.name for file in files]
    if grouping != "folder":
        return [_from_name(grouping, file.stem) for file in files]
    folders = [[part for part in file.parent.parts if not _DIVISION.fullmatch(part)] for file in files]
    while len({parts[0] for parts in folders if parts}) == 1 and any(len(parts) > 1 for parts in folders):
        folders = [parts[1:] for parts in folders]  # a wrapper, such as unpacking an archive leaves
    return [parts[0] if parts else "" for parts in folders]


def guess_grouping(paths: Sequence[str]) -> str:
    """Folders if there are several; else the longest start of the names that pictures have in common."""
    if len(set(people_by("folder", paths)) - {""}) > 1:
        return "folder"
    for grouping in ("but-last", "first-three", "first-two", "first", "letters"):
        people = people_by(grouping, paths)
        if _makes_groups(people) and not _ends_in_view(people):
            return grouping
    return "folder"  # which names nobody, or one person: better than a wild guess


def in_test_folders(paths: Sequence[str]) -> list[bool]:
    """Which lie in a folder named like `test`; failing that, like `val`. None do if all would."""
    for name in (_TEST, _VALIDATION):
        held = [any(re.fullmatch(name, part, re.I) for part in path.split("/")[:-1]) for path in paths]
        if any(held) and not all(held):
            return held
    return [False] * len(paths)


def grouping_for(paths: Sequence[str], known: Collection[str], usual: str = "") -> str:
    """The first likely rule that gives any of `paths` a `known` label; empty if none does."""
    stems = [PurePosixPath(path).stem for path in paths]
    for rule in filter(None, ("folder", usual, guess_grouping(paths), "inner-folder", "but-last", "first")):
        # Files are often just numbered, and so are people: 7.png need not be of 7.
        whole = rule == usual == "name" or "folder" in rule
        pairs = zip(people_by(rule, paths), stems, strict=True)
        if any(label in known and (whole or label != stem) for label, stem in pairs):
            return rule
    return ""


def _printable(path: str) -> str:
    return path.encode(errors="replace").decode()


def _from_name(grouping: str, stem: str) -> str:
    if grouping == "name":
        return stem
    if grouping == "letters":
        return re.sub(r"[\s_.,()-]*\d+\)?$", "", stem)
    parts = list(_PART.finditer(stem))
    # Beside `ann (2).jpg` lies a plain `ann.jpg`, which has no last part to lose.
    chosen = parts if grouping == "but-last" and len(parts) == 1 else parts[_SLICES[grouping]]
    return stem[chosen[0].start() : chosen[-1].end()] if chosen else ""


def _makes_groups(people: Sequence[str]) -> bool:
    sizes = Counter(person for person in people if person)
    return len(sizes) > 1 and 2 * sum(size for size in sizes.values() if size > 1) > len(people)


def _ends_in_view(people: Sequence[str]) -> bool:
    """Whether the names end in a part that recurs from person to person, as `left` does in `007_left`."""
    starts = defaultdict(set)
    for person in set(people):
        if len(parts := _PART.findall(person)) > 1:
            starts[parts[-1]].add(tuple(parts[:-1]))
    everyone = set().union(*starts.values())
    recurring = sum(len(group) for group in starts.values() if len(group) > max(1, len(everyone) / 2))
    return len(starts) > 1 and 2 * recurring > len(set(people))
