"""What may be typed under an input's name, and the formula that makes a number of the raw matrix of it.

That gives #N/A for a missing value, and a text for a cell that cannot be read.
"""

import datetime
import math
from typing import Any

from workbench.export.excel.primitives import letters
from workbench.export.spellings import USUAL_MARKERS, category_codes
from workbench.model.schema import Input
from workbench.tables.column import plain_number
from workbench.text import as_cell

_DAYS_TO_1970 = 25569
# In a date's cell, 2024 or 202401 would be a count of days: only those of 1908 to 2199 are taken.
_FIRST_DAY, _LAST_DAY = 3000, 109574


class Lists:
    """The columns of the sheet Lists. Users' text is only ever referred to, never part of a formula."""

    def __init__(self) -> None:
        self.columns: list[list[Any]] = []

    def add(self, title: str, cells: list[Any]) -> str:
        if cells not in (known := [column[1:] for column in self.columns]):
            self.columns.append([title, *cells])
            known.append(cells)
        column = letters(known.index(cells) + 1)
        return f"Lists!${column}$2:${column}${len(cells) + 1}"


def reading(item: Input, markers: tuple[str, ...], lists: Lists) -> str:
    """The formula, in which `~` stands for the typed cell."""
    text = 'TRIM(~&"")'
    if item.kind == "categorical":
        codes = {key: code for key, code in category_codes(item, markers).items() if key}
        # Where decimals have a comma, a number that is made a text has one too.
        codes |= {
            key.replace(".", ","): code
            for key, code in codes.items()
            if math.isfinite(plain_number(key)) and key.replace(".", ",") not in codes
        }
        keys = lists.add(f"{item.name}, as typed", list(codes))
        # MATCH alone would ignore the case, and take * and ? for wildcards.
        found = str(len(codes) + 1)
        typed = '~&""'
        if codes.keys() & {
            "true",
            "false",
        }:  # as a text, a pasted TRUE is 1 in LibreOffice, and WAHR in German
            typed = f'IF(ISLOGICAL(~),IF(~,"true","false"),{typed})'
        for form in (f"LOWER({text})", text, typed):
            found = f"IFERROR(MATCH(1,1*EXACT({keys},{form}),0),{found})"
        formula = f"INDEX({lists.add('index', [*codes.values(), -1])},{found})"
        return f'IF(ISERROR(~),IF(ISNA(~),NA(),"?"),IF({text}="",NA(),{formula}))'
    words = [word.lower() for word in (*USUAL_MARKERS, "NA", *markers) if word]
    missing = f'({text}="")+SUM(1*EXACT({lists.add("missing values", words)},LOWER({text})))'
    if item.kind == "numeric":
        number = f'IF(ISNUMBER(~),1*~,VALUE({text}&"E0"))'  # the exponent keeps 1/2 from becoming a date
        if numbers := list(filter(math.isfinite, map(plain_number, markers))):
            missing += f"+IFERROR(SUM(1*({lists.add('missing values', numbers)}={number})),0)"
    elif item.form == "time":
        day = f"IF(ISNUMBER(~),~,TIMEVALUE({text}))"
        number = f"IF(({day}>=1)*({day}<{_FIRST_DAY}),NA(),MOD({day},1))"
    else:
        # Only a text that starts with its year means the same day in every country.
        day = f'IF(ISNUMBER(~),~,IF(MID({text},5,1)="-",VALUE(SUBSTITUTE({text},"T"," ")),0))'
        number = f"IF(({day}>={_FIRST_DAY})*({day}<={_LAST_DAY}),{day}-{_DAYS_TO_1970},NA())"
    return f'IF(ISERROR(~),IF(ISNA(~),NA(),"?"),IF({missing}>0,NA(),IFERROR({number},"?")))'


def cell_format(item: Input) -> str:
    """As text, a category such as 01, 1-2 or =A stays as it is typed or chosen."""
    if item.kind != "date":
        return "@" if item.kind == "categorical" else "General"
    whole = item.low % 1 == item.high % 1 == 0
    return "hh:mm:ss" if item.form == "time" else "yyyy-mm-dd" + " hh:mm" * (not whole)


def validation(item: Input, lists: Lists) -> dict[str, Any]:
    """A drop-down list, or a hint. Anything may still be typed, since an unseen category has a prediction."""
    if item.categories:
        source = f"={lists.add(item.name, list(item.categories))}"
        warning = "The model has not seen this category, and will treat it as none of the known ones."
        return {"validate": "list", "source": source, "error_type": "warning", "error_message": warning}
    return {"validate": "any", "input_message": _hint(item)[:255]}


def _hint(item: Input) -> str:
    if item.kind != "date":
        return f"From {as_cell(item.low)} to {as_cell(item.high)} {item.unit}".strip() + " in training."
    if item.form == "time":
        return "A time of day, such as 18:30."
    first, last = (datetime.date(1970, 1, 1) + datetime.timedelta(days) for days in (item.low, item.high))
    return f"A date, from {first} to {last} in training."
