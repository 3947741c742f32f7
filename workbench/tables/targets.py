"""Which column is to be predicted: the last, unless names or content say otherwise or leave it in doubt."""

import re
from dataclasses import dataclass, replace

import numpy as np

from workbench.tables.dependence import explained, explained_by_one, separation
from workbench.tables.kinds import DATE, like_classes, name_words, whole
from workbench.tables.table import Column, Table

_SURE_NAME = re.compile(
    r"(target|outcome|diagnosis|survived|目标)( (class|label|value|variable))?|class ?label"
)
_LIKELY_NAME = re.compile(
    r"(class|label)( (id|code|no|number|index))?|labels|response|klasse|classe|clase|类别|标签"
)
_CLASS_NAME = re.compile(r"species|variety|cultivar|category|type|result|status|group|churn|attrition")
_NUMBERED = re.compile(r"(y|target|output|response|label) ?\d+")
# The rest are looked for among a name's words: what happened, what is often predicted, and what seldom is.
_EVENT = re.compile(
    r"target|label|outcome|output|response|result|answer|verdict|decision|diagnosis|churn(ed)?|attrition"
    r"|default(ed)?|fraud|spam|surviv(ed|al)|died|death|fail(ed|ure)?|pass(ed)?|success|approved|accepted"
    r"|admit(ted)?|purchased?|bought|clicked|converted|defect(ive)?|disease|ergebnis|résultat|resultado|结果"
)
_AMOUNT = re.compile(
    r"\b(price|cost|sales|revenue|profit|charges|salary|earnings|wages?|tip|yield|strength|quality|score|rating|risk"
    r"|demand|efficiency|consumption|economy|mpg|loss|total|preis|prix|precio|价格)\b"
)
_CIRCUMSTANCE = re.compile(
    r"(.* )?(site|region|city|country|county|district|location|origin|station|lat|latitude|lon|longitude"
    r"|sex|gender|year|month|day|weekday|hour|season|batch|lot|block|plot|replicate|rep|run|trial|fold"
    r"|subject|operator|machine|treatment|dose|diet|ethnicity)|day of .*"
)
_UNIT = re.compile(r"[(\[].*[)\]]")
_COMPARED_COLUMNS = 60
_FEW_COLUMNS = 5
UNCLEAR = "The table does not show which column to predict."


@dataclass(frozen=True)
class Choice:
    """The target or, if it is not `sure`, the columns to offer, likeliest first."""

    columns: tuple[int, ...]
    sure: bool
    reason: str = ""  # for the doubt, or for a target that is not the last column


def _sure(index: int, reason: str = "") -> Choice:
    return Choice((index,), True, reason)


def _doubt(*columns: int, reason: str = UNCLEAR) -> Choice:
    return Choice(tuple(dict.fromkeys(columns)), False, reason)


def is_called_target(column: Column) -> bool:
    return bool(_SURE_NAME.fullmatch(name_words(column)) or _LIKELY_NAME.fullmatch(name_words(column)))


def is_called_amount(column: Column) -> bool:
    return bool(_AMOUNT.search(name_words(column)))


def numbered_targets(table: Table) -> list[int]:
    """Columns such as Y1 and Y2 that end a table. Neither may serve to predict the other."""
    found = [j for j, column in enumerate(table.columns) if _NUMBERED.fullmatch(name_words(column))]
    return found if len(found) > 1 and 0 < found[0] == len(table.columns) - len(found) else []


def choose_target(table: Table, usable: list[int]) -> Choice:
    if len(usable) < 2:
        return Choice(tuple(usable), bool(usable))
    columns, first, last = table.columns, usable[0], usable[-1]
    called = [index for index in usable if is_called_target(columns[index])]
    called = [index for index in called if _SURE_NAME.fullmatch(name_words(columns[index]))] or called
    if not called and not any(column.name.lower() == "x" for column in columns):
        called = [index for index in usable if columns[index].name in ("y", "Y")]
    if last in called:
        return _sure(last)
    if called:
        # A class in the midst of the inputs may be a ticket's or a car's.
        sure = called[0] == first or _SURE_NAME.fullmatch(name_words(columns[called[0]]))
        rival = not sure or (_CLASS_NAME.fullmatch(name_words(columns[last])) and like_classes(columns[last]))
        if rival or len(called) > 1:
            return _doubt(*called[::-1], *[last] * bool(rival))
        return _sure(called[0], "Its name says so.")
    if table.named and _only_unnamed_labels(table, usable):
        return _sure(first, "It holds labels, and is the one column that the header does not name.")
    if len(usable) > 2 and _like_remarks(columns[last], columns[usable[-2]]):
        return _doubt(usable[-2], last)
    if _ends_in_a_name(table, usable):
        return _doubt(first, last)  # a name may follow the target, or stand at the far end from it
    choice = _first_or_last(table, usable)
    if choice.columns == (last,) and (rivals := (_rivals if table.named else _likelier)(table, usable)):
        return _doubt(*rivals, last)
    return choice


def _rivals(table: Table, usable: list[int]) -> list[int]:
    """Columns with a claim against the last: people who name their columns often put the target elsewhere."""
    *others, last = usable
    columns, first, end = table.columns, usable[0], table.columns[last]
    words = {index: name_words(columns[index]).split() or [""] for index in usable}
    by_custom = all(columns[index].declared_kind for index in usable)  # Weka's, as without a header
    if by_custom or any(map(_EVENT.fullmatch, words[last])) or words[last] == ["y"]:
        return []
    stems = [re.sub(r"[\d ]", "", "".join(words[index])) for index in usable]
    if all(len(stem) <= 1 for stem in stems[:-1]) or (len(others) > 1 and len(set(stems[:-1])) == 1):
        return []  # names such as a, b or x1, x2 are those of inputs
    events = [index for index in others if _EVENT.fullmatch(words[index][-1])]
    if is_called_amount(end) or (like_classes(end) and _CLASS_NAME.fullmatch(name_words(end))):
        return [first] if first in events or (words[last] == ["group"] and len(others) == 1) else []
    amounts = [index for index in others if is_called_amount(columns[index])]
    half = _COMPARED_COLUMNS // 2
    compared = usable if len(usable) <= _COMPARED_COLUMNS else usable[:half] + usable[-half:]
    shares = dict(zip(compared, explained([columns[index] for index in compared]), strict=True))
    best = max(compared[:-1], key=shares.__getitem__)
    rivals = [*events, *amounts, first, best]
    if events or stems[-4:] == [stems[-1]] * 4:
        return rivals
    alone = like_classes(end) and not any(like_classes(columns[index]) for index in others)
    alone = alone and len(others) > 1 and (bool(len(end.words)) or end.distinct == 2)
    if _CIRCUMSTANCE.fullmatch(name_words(replace(end, name=_UNIT.sub("", end.name)))):
        return [] if alone and shares[last] > 0.4 and not amounts else rivals
    if len(others) == 1 or (alone and shares[last] > 0.05):
        return []
    if shares[best] < max(0.1, 4 * np.sqrt(2 * len(compared)) / len(table)):
        return []  # as much as chance gives: the others are unrelated, like the settings of an experiment
    # A column that is worked out from others tends to be better explained than they are.
    by_one = explained_by_one(end, [columns[index] for index in compared[:-1]])
    own = max(shares[last], by_one)
    if len(usable) <= _FEW_COLUMNS:
        plain = own > shares[first] - (0.05 if first in amounts else 0.4)
    elif by_one > 0.95:
        plain = False  # one column's logarithm or square, added at the end
    elif amounts:
        plain = first not in amounts and own > shares[best] + 0.01
    else:
        plain = own > shares[best] - (0.08 if own > max(0.7, shares[first] - 0.02) else 0.01)
    return [] if plain else rivals


def _likelier(table: Table, usable: list[int]) -> list[int]:
    """Where a table without names has many columns of codes: those far better explained than the last."""
    columns = [table.columns[index] for index in usable[-_COMPARED_COLUMNS:]]
    coded = [j for j, column in enumerate(columns) if not len(column.words) and like_classes(column)]
    if len(coded) < 5 or coded[-1] != len(columns) - 1:
        return []
    shares = explained(columns)
    better = [j for j in coded if shares[j] > max(0.2, 1.5 * shares[-1])]
    better.sort(key=lambda j: -shares[j])
    return [usable[j - len(columns)] for j in better] if shares[-1] < 0.25 and len(better) >= 3 else []


def _spaces(column: Column) -> float:
    """How many a label has, on average."""
    return float(np.mean([column.labels[code].count(" ") for code in column.words[:200]] or [0]))


def _like_remarks(last: Column, before: Column) -> bool:
    """Mostly empty or wordy, so that the target may be the column before it."""
    if len(last) > last.missing > len(last) / 2 > before.missing:
        return True
    called = _CLASS_NAME.fullmatch(name_words(last))
    return not called and _spaces(last) >= 2 and (like_classes(before) or last.missing > len(last) / 10)


def _ends_in_a_name(table: Table, usable: list[int]) -> bool:
    first, last, end = table.columns[usable[0]], table.columns[usable[-1]], table.columns[-1]
    if table.named or len(usable) < 3 or len(first.words) or len(last.words) or not len(end.words):
        return False
    return not whole(first) and _spaces(end) < 2.5 and not DATE.fullmatch(end.labels[end.words[0]])


def _only_unnamed_labels(table: Table, usable: list[int]) -> bool:
    first, last = table.columns[usable[0]], table.columns[usable[-1]]
    alone = sum(column.nameless for column in table.columns) == 1
    return alone and first.nameless and bool(len(first.words)) and not len(last.words)


def _first_or_last(table: Table, usable: list[int]) -> Choice:
    """Classes in the first column are a rival only where the other inputs tell them apart."""
    first, *middle, last = (table.columns[index] for index in usable)
    called = _CLASS_NAME.fullmatch(name_words(first))
    if len(middle) < 2 or (len(last.words) and not called) or not like_classes(first) or first.distinct < 2:
        return _sure(usable[-1])
    numeric = not any(len(column.words) for column in middle)
    if like_classes(last):
        rival = called or (not table.named and numeric and len(first.words))
        rival = rival and not _CLASS_NAME.fullmatch(name_words(last))
    else:
        rival = called or numeric
    kappa = separation(first, middle[:200]) if rival else 0
    expected = called or not table.named
    if kappa < (0.4 if expected else 0.8):
        return _sure(usable[-1])
    alone = numeric and not any(like_classes(column) and column.distinct > 1 for column in (*middle, last))
    if kappa >= 0.8 and alone and expected and len(middle) >= (3 if called else 6):
        return _sure(usable[0], "It alone holds classes, and the other columns tell them apart.")
    return _doubt(usable[0], usable[-1])
