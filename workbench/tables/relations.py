"""Which rows of a table belong together, and their order in time: by a column, or by the cells alone."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from workbench.arrays import Array
from workbench.source import Relations
from workbench.tables.column import Column
from workbench.tables.copies import find_copies, joined
from workbench.tables.dates import holds_dates
from workbench.tables.dependence import explained_by_groups, ranks, unordered
from workbench.tables.kinds import mostly_numbers, name_words, names_classes, numbered, whole
from workbench.tables.repeats import constant_within, filled_down, find_subjects
from workbench.tables.roles import Guess, Role, plain_role
from workbench.tables.table import Table
from workbench.tables.times import matters_beside, time_columns, times_of

if TYPE_CHECKING:
    from workbench.tables.dataset import Dataset

_UNIT = (
    "patient|subject|subj|participant|respondent|volunteer|person|individual|user|customer|client|student|pupil"
    "|employee|player|athlete|driver|speaker|writer|rater|donor|child|animal|specimen|household|proband|患者|病人"
)
_CLUSTER = "batch|lot|litter|herd|flock|hospital|clinic|school|session|recording|experiment|wafer|cluster"
_THING = (
    "machine|engine|unit|device|sensor|battery|cell|vehicle|sample|case|run|trial|plot|family|order|serial"
)
_LIVING = "mouse|rat|dog|cat|pig|cow|calf|horse|mare|sheep|bird|fish|tree|plant|seed|worker"
_NUMBER = "id|ids|no|nr|num|number|code|key|name|编号"
_ID = re.compile(r"(.* )?(id|uuid|guid)|id .*|[ps]id|usubjid|mrn|.*(编号|学号)")
_NUMBERED_UNIT = re.compile(rf"(.* )?({_UNIT}|{_CLUSTER}|{_THING}|{_LIVING}) ?({_NUMBER})|(id|no) ?({_UNIT})")
_ORDINARY = re.compile(
    r"(.* )?(city|town|country|county|state|province|region|district|area|zone|zip|zipcode|postcode|postal"
    r"|location|nation|continent|department|dept|brand|make|model|manufacturer|colou?r|status|grade|level|group"
    r"|treatment|condition|occupation|job|industry|sector|language|currency|channel|method|material|position)"
    rf" ?({_NUMBER})?"
)
_OCCASION = re.compile(
    r"(.* )?(time|date|(year|month|week|day|hour|minute|cycle)s?|age|visit|wave|period|occasion|trial|session"
    r"|rep|repeat|replicate|dose|conc|t)( .*)?|timepoint|timestamp"
)
_CALENDAR = re.compile(r".*(time|year|yr|month|mnth|week|day|hour|hr|minute|quarter|season|date).*")
_MOST_COLUMNS = 100  # that are compared with one another
_SAMPLED_ROWS = 20_000
_FEWEST = 5  # groups


@dataclass(frozen=True, eq=False)
class TableRelations(Relations):
    copies: Array | None = None  # per row, the first that it copies in every column used, or else itself
    repeating: Sequence[int] = ()  # where there is no group: the inputs that repeat as a subject's would


def relations_of(data: Dataset) -> TableRelations:
    inputs, y = {index: data.values(index) for index in data.inputs}, data.outcomes
    copies = None if data.parts_copies else find_copies(list(inputs.values()), y)
    relations = TableRelations(groups=copies, copies=copies)
    for column in (data.table.columns[index] for index in data.having("time")):
        relations = TableRelations("time", times=times_of(column), when=column.text, copies=copies)
    for column in (data.table.columns[index] for index in data.having("group")):
        groups = joined(filled_down(column).codes, copies)
        relations = replace(relations, kind="group", groups=groups, nouns=group_nouns(column))
    if relations.kind != "random" or data.parts_copies or data.hard is not None:
        return relations
    declined = any(suspects(data.table)[:2])  # a group was on offer
    if not declined and (found := find_subjects({j: inputs[j] for j in data.inputs[:_MOST_COLUMNS]}, y)):
        return replace(relations, groups=joined(found[1], copies), repeating=found[0])
    return relations


class Suspects(NamedTuple):
    """Columns by index, the likeliest first."""

    groups: tuple[int, ...]
    maybe_groups: tuple[int, ...]  # which could as well be ordinary inputs
    times: tuple[int, ...]


_SUSPECTS: WeakKeyDictionary[Table, Suspects] = WeakKeyDictionary()


def suspects(table: Table) -> Suspects:
    """From the table alone, whatever roles its columns have."""
    if table not in _SUSPECTS:
        columns, times = dict(enumerate(map(filled_down, table.columns))), time_columns(table)
        codes = {j: each for j, each in columns.items() if j not in times and _repeats(each)}
        sure = [j for j in codes if _is_repeated_id(table, j, codes[j])]
        sure.sort(key=lambda j: (not re.search(_UNIT, name_words(columns[j])), columns[j].distinct))
        maybe = [j for j in codes if j not in sure and j < _MOST_COLUMNS and _may_group(table, j, codes[j])]
        maybe.sort(key=lambda j: -columns[j].distinct)
        _SUSPECTS[table] = Suspects(tuple(sure), tuple(maybe), tuple(times))
    return _SUSPECTS[table]


def with_relations(table: Table, guess: Guess) -> tuple[Guess, int | None]:
    """With the group and the time among the roles, and a column to ask about if the group is unclear."""
    roles, reasons, columns = list(guess.roles), dict(guess.reasons), table.columns
    free = [j for j, role in enumerate(roles) if role in ("input", "ignored")]
    if roles.count("input") == 1:  # without which there would be nothing to learn from
        free = [j for j in free if roles[j] == "ignored" or j in suspects(table).times]
    group, maybe = (next((j for j in found if j in free), None) for found in suspects(table)[:2])
    if group is not None:
        roles[group] = "group"
        reasons[group] = "It is an ID that repeats, so its rows stay together, and it is no input."
        if filled_down(columns[group]) is not columns[group]:
            reasons[group] += " A blank cell belongs to the ID above it."
    if (time := guess_time(table, roles, guess.candidates)) is not None:
        roles[time], reasons[time] = "time", "The latest rows are held out."
    return replace(guess, roles=tuple(roles), reasons=reasons), maybe if group is None else None


def guess_time(table: Table, roles: Sequence[Role], candidates: Sequence[int]) -> int | None:
    """The time that goes with these roles, and with any of the `candidates` for the target."""
    columns = table.columns
    time = next((j for j in suspects(table).times if roles[j] in ("input", "ignored", "time")), None)
    if time is None or "hard" in roles or columns[time].declared_role:
        return None
    if "group" not in roles:
        return time
    targets = [each for j, each in enumerate(columns) if roles[j] == "target" or j in candidates]
    groups = filled_down(columns[roles.index("group")]).codes
    return time if matters_beside(groups, columns[time], targets) else None


def group_nouns(column: Column) -> tuple[str, str]:
    """What one of its groups is called, and several: patient and patients for PatientID."""
    word = re.sub(rf"^id | ({_NUMBER})$|(?<=\w{{4}})id$", "", name_words(column))
    word = {"subj": "subject", "usubj": "subject", "pat": "patient", "pt": "patient"}.get(word, word)
    if column.nameless or _ID.fullmatch(word) or re.fullmatch(r"\wid", word):
        return "ID", "IDs"
    if not re.fullmatch(r"([a-z]+ )?[a-z]{2,}[^s\W\d]", word) or word == "who":
        return f"value of {column.name!r}", f"values of {column.name!r}"
    irregular = {"person": "people", "child": "children", "mouse": "mice"}
    return word, irregular.get(word) or re.sub(
        r"(?<=[^aeiou])y$", "ie", re.sub("(ch|sh|x)$", r"\1e", word)
    ) + "s"


def _repeats(column: Column) -> bool:
    """Whether it holds codes or names, of which some occur again, and is not called a category."""
    if (mostly_numbers(column) and not whole(column)) or names_classes(column):
        return False
    if _ORDINARY.fullmatch(name_words(column)):
        return False
    return 3 <= column.distinct < len(column) - column.missing and not holds_dates(column)


def _is_repeated_id(table: Table, index: int, column: Column) -> bool:
    name, rows = name_words(column), len(column) - column.missing
    if column.nameless or not name:  # only long numbers in front show it
        is_id = index == 0 and plain_role(table, index) == "ignored"
        long = not len(column.words) and np.nanmin(column.numbers) >= 10_000
        return bool(index == 0 and long and column.distinct > 20 and (is_id or _even(column)))
    merged = column is not table.columns[index]
    if merged and re.fullmatch(f"{_UNIT}|{_CLUSTER}|{_LIVING}|{_ID.pattern}", name):
        return True
    if _NUMBERED_UNIT.fullmatch(name) and not _OCCASION.fullmatch(name):
        return bool(re.search(_UNIT, name)) or column.distinct >= (_FEWEST if name.endswith("id") else 20)
    if re.fullmatch(_UNIT, name):  # a subject may be Maths
        return column.distinct > 20 or (column.distinct >= _FEWEST and _coded(column))
    return bool(_ID.fullmatch(name)) and (name == "id" or column.distinct > min(20, rows / 2))


def _coded(column: Column) -> bool:
    return all(re.search(r"\d|^\w\w?$", column.labels[code]) for code in column.words[:50])


def _even(column: Column) -> bool:
    """Whether its values are about equally common, as those of an amount seldom are."""
    sizes = np.bincount(column.categories[1] + 1)[1:]
    return bool(sizes.std() < 0.6 * sizes.mean())


def _may_group(table: Table, index: int, column: Column) -> bool:
    """By its name; or it fixes other columns; or it is measured on each occasion; or its rows are alike."""
    name = name_words(column)
    if 2 * column.distinct > len(column) - column.missing or _CALENDAR.fullmatch(name) or column.nameless:
        return False
    named = re.fullmatch(rf"{_UNIT}|{_CLUSTER}|{_LIVING}", name) or _NUMBERED_UNIT.fullmatch(name)
    # Years at school and a driver's age are no codes, and nor are kinds of plant.
    listed = _coded(column) and (len(column.words) or not 1 < np.nanmin(column.numbers) < 100)
    if named and column.distinct >= 8 and (listed or (re.fullmatch(_CLUSTER, name) and len(column.words))):
        return True
    others = [each for j, each in enumerate(table.columns[:_MOST_COLUMNS]) if j != index]
    if not _OCCASION.fullmatch(name) and _has_attributes(column, others):
        return True
    serial = len(column.words) or column.padded or named or _serial(column)
    if _OCCASION.fullmatch(name) or not serial or column.distinct < _FEWEST:
        return False
    codes = column.categories[1]
    rows = np.flatnonzero((codes >= 0) & (codes <= column.distinct * _SAMPLED_ROWS / len(column)))
    occasions = (each for each in others if _OCCASION.fullmatch(name_words(each)))
    crossed = (_crossed(codes[rows], each.cells[rows]) for each in occasions)
    if (named or _coded(column)) and _even(column) and any(crossed):
        return True
    measured = [each for each in others if not len(each.words) and each.distinct > column.distinct]
    if column.distinct < 2 * _FEWEST or len(measured) < 3:
        return False
    alike = np.median([explained_by_groups(codes[rows], ranks(each.numbers[rows])) for each in measured])
    return bool(alike > 0.8) and (len(column.words) > 0 or unordered(column, measured))


def _has_attributes(column: Column, others: Sequence[Column]) -> bool:
    """Whether each of many codes keeps its value in other columns, as a patient does a diagnosis."""
    if column.distinct < (2 if _even(column) else 4) * _FEWEST:
        return False
    if len(column.words):
        code = not mostly_numbers(column) and all(
            re.fullmatch(r"[^\W\d].*\d.*|[-\w]{8,}\d[-\w]*", column.labels[j]) for j in column.words[:50]
        )
    else:
        numbers = column.numbers[~np.isnan(column.numbers)]
        long = 1000 <= numbers.min() > numbers.max() / 10 and np.mean(numbers % 10 == 0) < 0.5
        years = 1500 < numbers.min() < numbers.max() < 2100
        code = column.padded or bool(long and not years and (numbers.min() >= 100_000 or _even(column)))
    if not code and (column.distinct < 20 or not (len(column.words) or (numbered(column) and _even(column)))):
        return False
    constant = constant_within(column.codes, [each.cells for each in others])
    # A column with a value for each code may be just another name for it.
    fixed = sum(each.distinct < column.distinct for each, same in zip(others, constant, strict=True) if same)
    return not all(constant) and fixed >= (1 if code else 2)


def _serial(column: Column) -> bool:
    """Whether its numbers could have been handed out one by one."""
    return numbered(column) or bool(re.fullmatch(_THING, name_words(column))) or column.distinct > 50


def _crossed(groups: Array, occasions: Array) -> bool:
    """Whether each group is seen once on each of its occasions, and they share those."""
    levels, places = np.unique(occasions, return_inverse=True)
    once = len(np.unique(groups.astype(np.int64) * len(levels) + places)) >= 0.98 * len(groups)
    return once and 3 * len(levels) <= len(groups)
