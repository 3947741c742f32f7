"""The names that SPSS, Stata and SAS give to a variable's codes."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from workbench.tables.column import Column, plain_number, spell
from workbench.tables.limits import MAX_CATEGORIES
from workbench.tables.reading.cells import tidy

_LABELLED_SHARE = 0.75  # of a categorical variable's codes; a scale has names only at its ends and middle
_NO_ANSWER = re.compile(
    r"\b(refus\w+|declined|missing|unknown|skipped|inapplicable|(do not|don.?t) know|dk|n/?a"
    r"|no (answer|response|data)|not (applicable|answered|asked|available|ascertained|stated|known))\b",
    re.IGNORECASE,
)
_NO_ANSWER_CODE = re.compile(r"-?(9+[6-9]|77+|88+)|-[6-9]")


def with_value_labels(
    column: Column, value_labels: Mapping[float | str, str], usual_missing: bool
) -> tuple[Column, list[str]]:
    """The column shown by its labels, and those of its codes that were read as missing.

    Each label keeps its code as its number, so that the column can be taken as categories or as a scale,
    whichever codes happen to occur in this file.
    """
    given = {tidy(c) if isinstance(c, str) else spell(c): tidy(text) for c, text in value_labels.items()}
    given = {code: text for code, text in given.items() if code and text}
    no_answer = {code for code, text in given.items() if usual_missing and _is_no_answer(code, text)}
    if column.values is None and column.distinct > MAX_CATEGORIES:
        lost = np.isin(column.cells, list(map(plain_number, no_answer)))
        codes = map(spell, np.unique(column.cells[lost]))
        cells = np.where(lost, np.nan, column.cells)
        return replace(column, cells=cells), [f"{code} ({given[code]})" for code in codes]
    column = column.labelled()
    assert column.values is not None
    answers = set(column.labels) - no_answer - {""}
    named = len(answers & given.keys()) >= _LABELLED_SHARE * len(answers)
    categorical = bool(len(column.words)) or (named and len(given) > len(no_answer) + 1)
    dropped = [] if categorical else [code for code in column.labels if code in no_answer]
    names = _distinct_names(given, column.labels) | dict.fromkeys(dropped, "")
    numbers = dict.fromkeys(no_answer, math.nan)
    if not any(math.isnan(plain_number(text)) for code, text in given.items() if code not in no_answer):
        numbers |= {code: plain_number(text) for code, text in given.items()}  # doses of 5, 10 as codes 1, 2
    shown = Column.from_texts(column.name, (names.get(code, code) for code in column.labels))
    values = np.empty(len(shown.labels))
    values[shown.cells] = [numbers.get(*pair) for pair in zip(column.labels, column.values, strict=True)]
    shown = replace(shown, cells=shown.cells[column.cells], values=values, markers=column.markers)
    if categorical:
        return replace(shown, declared_kind="categorical"), []
    return shown, [f"{code} ({given[code]})" for code in dropped]


def _is_no_answer(code: str, label: str) -> bool:
    """Surveys often leave 99 = "refused" undeclared as missing. An age of 99 = "99 or over" is an answer."""
    return bool(_NO_ANSWER.search(label) or (_NO_ANSWER_CODE.fullmatch(code) and not re.search(r"\d", label)))


def _distinct_names(given: dict[str, str], codes: tuple[str, ...]) -> dict[str, str]:
    """Codes that share a label stay apart."""
    uses = Counter([*given.values(), *(code for code in codes if code not in given)])
    return {code: text if uses[text] == 1 else f"{text} ({code})" for code, text in given.items()}
