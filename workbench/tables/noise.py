"""The noise of the hard samples, as a column or one number states it: a standard deviation, 0 if exact."""

from dataclasses import replace

import numpy as np

from workbench.errors import DataError, Option
from workbench.tables.column import plain_number
from workbench.tables.dataset import Dataset
from workbench.tables.kinds import name_words
from workbench.tables.request import NONE


def with_noise_level(data: Dataset, text: str) -> Dataset:
    """With one number for every hard sample that no column speaks for. Without a text, it is inferred."""
    level = plain_number(text.strip()) if text.strip() else None
    if level is not None and not 0 <= level < np.inf:
        raise DataError(f"The noise is a standard deviation of 0 or more, such as 0.05, not {text!r}.")
    return replace(data, noise_level=level)


def with_noise(data: Dataset, text: str) -> Dataset:
    """`text` is a column or a number; NONE for neither; or empty, to take a column that is called noise."""
    if not text or text.casefold() == NONE:
        index = None if text or "noise" in data.roles else _called_noise(data)
        if index is None:
            return data
        data = data.with_roles({index: "noise"})
        return replace(data, reasons={**data.reasons, index: "It states the hard samples' noise."})
    names = [name.casefold() for name in data.table.names]
    # A whole number is a column's only if that column says nothing of the soft samples, as an input would.
    numbered = text.isdecimal() and 0 < int(text) <= len(names) and _may_be_noise(data, int(text) - 1)
    if text.casefold() in names or numbered or np.isnan(plain_number(text)):
        if data.roles[index := data.table.find(text)] == "hard":
            raise DataError(
                f"Column {data.table.names[index]!r} cannot be both hard and noise.", Option("noise")
            )
        return data.with_roles({index: "noise"})
    return with_noise_level(data, text)


def noise_option(data: Dataset) -> str:
    """The text for which `with_noise` gives this again."""
    level = "" if data.noise_level is None else repr(float(data.noise_level))
    declined = NONE * (_called_noise(data) is not None)
    return next((data.table.names[index] for index in data.having("noise")), level or declined)


def _called_noise(data: Dataset) -> int | None:
    called = (index for index, column in enumerate(data.table.columns) if name_words(column) == "noise")
    return next((index for index in called if _may_be_noise(data, index)), None)


def _may_be_noise(data: Dataset, index: int) -> bool:
    column = data.table.columns[index]
    if data.hard is None or data.roles[index] == "hard" or len(column.words):
        return False
    soft, hard = column.numbers[~data.hard], column.numbers[data.hard]
    return bool(len(np.unique(soft[~np.isnan(soft)])) <= 1 and (hard >= 0).any() and not (hard < 0).any())
