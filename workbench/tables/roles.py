"""Guesses at what each column is for, from its name and its content."""

import re
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal, TypeAlias, cast

import numpy as np

from workbench.model.schema import Kind
from workbench.progress import Progress, silent
from workbench.tables.dates import holds_dates
from workbench.tables.dependence import rises, unordered
from workbench.tables.kinds import (
    DATE,
    guess_kind,
    mostly_numbers,
    name_words,
    names_classes,
    names_codes,
    numbered,
    unread_numbers,
    whole,
)
from workbench.tables.levels import surely_marks
from workbench.tables.limits import MAX_CATEGORIES
from workbench.tables.table import Column, Table
from workbench.tables.targets import (
    Choice,
    choose_target,
    is_called_amount,
    is_called_target,
    numbered_targets,
)
from workbench.text import listed

Role: TypeAlias = Literal["input", "target", "hard", "noise", "group", "time", "ignored"]
ROLES: tuple[Role, ...] = ("input", "target", "hard", "noise", "group", "time", "ignored")

_THING = "case|sample|specimen|subject|patient|participant|student|customer|user|order|record|row|serial|item"
_ID_NAME = re.compile(rf"(.* )?(id|uuid|guid)|id .*|({_THING})id|unnamed 0|row ?names|.*(编号|序号|学号)")
_SERIAL_NAME = re.compile(rf"({_THING}|account|phone)( (code )?(no|nr|num|number|code|key))?|no|nr|idx|obs|")
_COUNTER_NAME = re.compile(r"(.* )?(no|nr|number|code|key|index)|\w+id")
_COUNT_NAME = re.compile(r"(.* )?counts?|(n|num|(number|no|count) of|anzahl) .+")
_AXIS_NAME = re.compile(r".*(time|year|month|week|day|hour|step|cycle|age|dose|size|count).*")
_NOTE_NAME = re.compile(
    r"(.* )?(notes?|comments?|remarks?|description|free text)|bemerkung(en)?|kommentar|备注"
)
_SPLIT_WORDS = {"train", "training", "test", "testing", "val", "valid", "validation"}


@dataclass(frozen=True)
class Guess:
    roles: tuple[Role, ...]
    reasons: dict[int, str]  # by column, where the role or the kind is not the obvious one
    candidates: tuple[int, ...]  # where the target is in doubt: the columns to offer, likeliest first
    doubt: str  # why it is


def guess_roles(table: Table, progress: Progress = silent) -> Guess:
    reasons: dict[int, str] = {}
    roles: list[Role] = []
    usable: list[int] = []  # as the target
    for index, column in enumerate(table.columns):
        progress()
        role, reason = _own_role(table, column, leading=not usable)
        if column.declared_role and not _is_empty(column):
            role, reason = cast(Role, column.declared_role), "The file says so."
        roles.append(role)
        usable += [index] * (role == "input" and not _is_date(table, column))
        if reason:
            reasons[index] = reason
    targets = [index for index, role in enumerate(roles) if role == "target"] or numbered_targets(table)
    if targets := [index for index in targets if not _is_empty(table.columns[index])]:
        roles = ["ignored" if index in targets else role for index, role in enumerate(roles)]
        reasons |= dict.fromkeys(targets, "It is one of several targets.")
        several = len(targets) > 1
        choice = Choice(tuple(targets), not several, "The table has several targets." * several)
    else:
        choice = _despite_empty_columns(table, usable, choose_target(table, usable))
    if choice.sure:
        roles[choice.columns[0]], reasons[choice.columns[0]] = "target", choice.reason
    if "input" not in roles:  # 1, 2, 3 … beside nothing but the target is the axis of a curve
        for index, column in enumerate(table.columns):
            if roles[index] == "ignored" and _counts(column) and not _ID_NAME.fullmatch(name_words(column)):
                roles[index], reasons[index] = "input", ""
    reasons = {index: reason for index, reason in reasons.items() if reason}
    return Guess(tuple(roles), reasons, *(((), "") if choice.sure else (choice.columns, choice.reason)))


def plain_role(table: Table, index: int) -> Role:
    """That of a column which is not the target, the group or the time."""
    return _own_role(table, table.columns[index], leading=index == 0)[0]


def kind_in(table: Table, index: int, role: Role) -> Kind:
    """As `guess_kind`, but the other columns may show that a target's whole numbers are codes, or a count."""
    column = table.columns[index]
    if role not in ("target", "hard") and _is_date(table, column):
        return "date"
    kind = guess_kind(column, role)
    if role != "target" or column.declared_kind or len(column.words) or column.distinct <= 2:
        return kind
    others = [each for each in table.columns[:200] if each is not column and not len(each.words)]
    if kind == "categorical":
        return "numeric" if table.named and _is_count(column, others) else kind
    if is_called_amount(column) or not numbered(column) or len(column) - column.missing < 3 * column.distinct:
        return kind
    measured = [each for each in others if each.distinct > column.distinct and not _counts(each)]
    return "categorical" if measured and unordered(column, measured) else kind


def _is_count(column: Column, others: list[Column]) -> bool:
    """By its name; or it starts at 0, tails off and follows an input. A plural, as `defects`, needs less."""
    if names_codes(column) or column.padded or np.nanmin(column.numbers) < 0:
        return False
    values, sizes = np.unique(column.numbers[~np.isnan(column.numbers)], return_counts=True)
    plural = re.search(r"[^siu]s( per .*)?$", name_words(column))
    shaped = len(values) >= 4 if plural else len(values) >= 6 and values[0] == 0
    shaped = shaped and 3 * sizes[-1] < sizes.max() and values[-1] < 2 * len(values)
    outward = np.diff(sizes) * np.where(np.arange(len(sizes) - 1) < sizes.argmax(), -1, 1)
    one_peak = np.all(outward <= 2 * np.sqrt(sizes[1:] + sizes[:-1]))  # but for chance
    if _COUNT_NAME.fullmatch(name_words(column)) or (shaped and plural and one_peak and values[0] == 0):
        return True
    return bool(shaped) and rises(column, [each for each in others if not _counts(each)])


def _is_date(table: Table, column: Column) -> bool:
    """Release 0.1 left dates out. An order number may well look like one."""
    named_id = not len(column.words) and _ID_NAME.fullmatch(name_words(column))
    return table.rules == "current" and not named_id and holds_dates(column)


def _is_empty(column: Column) -> bool:
    """Separators that strayed past the end of the rows are no values either."""
    strays = not column.name.strip(",;| ") and not any(label.strip(",;| ") for label in column.labels or "0")
    return column.missing == len(column) or strays


def _despite_empty_columns(table: Table, usable: list[int], choice: Choice) -> Choice:
    """Where an empty column may have been meant as the target, no other takes its place unasked."""
    if not choice.columns:
        return choice
    chosen = table.columns[choice.columns[0]]
    named = is_called_target(chosen) or name_words(chosen) == "y"
    after = takewhile(
        lambda each: not _NOTE_NAME.fullmatch(name_words(each)), table.columns[usable[-1] + 1 :]
    )
    last = [each for each in after if name_words(each) and not _ID_NAME.fullmatch(name_words(each))]
    for column in filter(_is_empty, table.columns):
        if column.declared_role == "target" or (not named and (column in last or is_called_target(column))):
            return Choice(choice.columns, False, f"Column {column.name!r} has no values to predict.")
    return choice


def _own_role(table: Table, column: Column, leading: bool) -> tuple[Role, str]:
    """`leading`: no input stands before it."""
    name, rows = name_words(column), len(column) - column.missing
    if _is_empty(column):
        return "ignored", "It has no values."
    if is_called_target(column) and column.distinct < max(rows, 20):
        return "input", ""  # were it left out for some fault, another column would be predicted instead
    if table.named and column.nameless and rows < len(column) / 2:
        return "ignored", "It has no name and few values, like remarks beside the table."
    marking = name in ("hard", "is hard") and len(table.columns) > 2
    if marking and surely_marks(column):
        return "hard", "It marks samples as hard or soft."
    if _is_date(table, column):
        return "input", "" if len(column.words) else "Its numbers are taken as dates."
    if _is_id(table, column, leading):
        return "ignored", "It looks like an ID, which says nothing about new rows."
    dated = {"date", "timestamp"} & set(name.split())
    if dated and not len(column.words) and np.nanmin(column.numbers) > 10_000:
        return "ignored", _undated(table)
    if not len(column.words) and not column.declared_kind and guess_kind(column, "input") == "categorical":
        return "input", "Its numbers are taken as codes, not as amounts."
    return ("input", "") if mostly_numbers(column) else _role_of_words(table, column)


def _undated(table: Table) -> str:
    unread = " that cannot be read. Write them like 2024-01-31 or 18:30" * (table.rules == "current")
    return f"It holds dates or times{unread}."


def _role_of_words(table: Table, column: Column) -> tuple[Role, str]:
    rows = len(column) - column.missing
    words = [column.labels[code] for code in column.words[:200]]
    if sum(bool(DATE.fullmatch(word)) for word in words) >= 0.9 * len(words):
        return "ignored", _undated(table)
    if len(words) > 1 and {word.lower() for word in words} <= _SPLIT_WORDS:
        return "ignored", "It divides the rows for training and testing."
    unread = unread_numbers(column)
    prose = np.mean([word.count(" ") for word in words]) >= 3
    if (
        _NOTE_NAME.fullmatch(name_words(column))
        or column.distinct > min(MAX_CATEGORIES, max(20, rows / (4 if prose else 2)))
        or column.distinct == rows >= (3 if prose else 8)
    ):
        return "ignored", unread or f"It is free text or names: {column.distinct:,} values in {rows:,} rows."
    if 2 * column.counts[column.words].sum() < rows and column.declared_kind is None:
        held = listed([*map(repr, words)], 3)
        return "input", f"Its numbers are taken as labels, since it also holds {held}."
    return "input", unread


def _is_id(table: Table, column: Column, leading: bool) -> bool:
    name, rows = name_words(column), len(column) - column.missing
    if not len(column.words) and not whole(column):
        return False
    if _ID_NAME.fullmatch(name):
        return column.distinct > (rows / 2 if names_classes(column) else min(20, rows / 2))
    serial = _SERIAL_NAME.fullmatch(name)
    if len(column.words) or rows < 5 or (not leading and not serial and not _COUNTER_NAME.fullmatch(name)):
        return False
    if serial or column.nameless:
        different = column.distinct >= 0.85 * rows
        long = column.padded or np.nanmedian(column.numbers) >= 10_000
        rising = bool(np.all(np.diff(column.numbers) > 0)) and np.ptp(column.numbers) < 2 * rows
        return bool(
            _counts(column) or rising or (different and long) or (table.named and column.distinct == rows)
        )
    if _COUNTER_NAME.fullmatch(name):
        return _counts(column)
    axis = _AXIS_NAME.fullmatch(name) or (len(table.columns) <= 4 and re.fullmatch(r"\w\d*", name))
    return rows >= 20 and not axis and _counts(column)


def _counts(column: Column) -> bool:
    """Whether the rows are numbered from 0 or 1: in any order, or anew in each of a few stacked files."""
    if len(column.words) or column.missing or column.numbers.min() not in (0, 1) or not whole(column):
        return False
    restarts = np.count_nonzero(np.diff(column.numbers) != 1)
    return bool(
        restarts <= min(10, len(column) / 32) or column.distinct == len(column) == np.ptp(column.numbers) + 1
    )
