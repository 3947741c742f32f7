"""The arithmetic of prediction, apart from the steps.

The Python export copies the source of `read_column`, so that may use only `np` and its own arguments.
Exports trace the other functions.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from workbench.arrays import Array


def read_column(
    name: str, values: Any, categories: Sequence[str] | None, markers: Sequence[str] = ()
) -> Array:
    """Numbers, or indices into `categories` with −1 for an unseen one. Missing values become NaN."""

    def meaning(cell: Any) -> float | str:
        """The same for 2 and "2.0", and for "Yes" and "yes.", as in the table that was trained on."""
        try:
            return float(cell)
        except (TypeError, ValueError):
            return " ".join(str(cell).casefold().split()).removesuffix(".")

    marked = set(map(meaning, markers))
    if str(getattr(values, "dtype", "")) == "category":  # or beside a missing value, 2 would become 2.0
        values = values.astype(object)
    cells = np.asarray(values, dtype=None if hasattr(values, "dtype") else object).reshape(-1)
    if categories is None and cells.dtype.kind in "fiub":
        missing = np.isin(cells, [marker for marker in marked if isinstance(marker, float)])
        return np.where(missing, np.nan, cells.astype(np.float64))
    exact = {label: code for code, label in enumerate(categories or ())}
    alike: dict[float | str, int] = {}
    for label, code in exact.items():
        alike[meaning(label)] = -1 if meaning(label) in alike else code
    if alike.keys() == {"false", "true"}:  # which spreadsheets and pandas also write as numbers
        alike |= {0: alike["false"], 1: alike["true"]}
    # Among labels, NA may be North America.
    marked |= {"", "?", "n/a", "null", *["na"] * (categories is None)} - alike.keys()
    column = np.full(len(cells), np.nan)
    for row, cell in enumerate(cells.tolist()):
        text, value = str(cell).strip(), meaning(cell)
        if not isinstance(cell, str) and text in ("None", "nan", "<NA>", "NaT"):
            continue
        if text in exact:
            column[row] = exact[text]
        elif value in marked or value != value:
            continue
        elif categories is not None:
            column[row] = alike.get(meaning(text), alike.get(value, -1))
        elif isinstance(value, float):
            column[row] = value
        else:
            raise ValueError(f"Column {name!r}, row {row + 1}: {text!r} is not a number.")
    return column


def activate(z: Array, name: str) -> Array:
    """Apply an activation or link in place. Softmax runs over axis 1."""
    if name == "relu":
        np.maximum(z, 0, out=z)
    elif name == "tanh":
        np.tanh(z, out=z)
    elif name == "sigmoid":
        np.clip(z, -60, 60, out=z)
        np.reciprocal(1 + np.exp(-z), out=z)
    elif name == "softmax":
        z -= z.max(axis=1, keepdims=True)
        np.exp(z, out=z)
        z /= z.sum(axis=1, keepdims=True)
    elif name != "identity":
        raise ValueError(f"Unknown activation {name!r}.")
    return z


def forward(x: Array, weights: Sequence[Array], biases: Sequence[Array], activation: str, link: str) -> Array:
    """Rows [n, d] through stacked layers [members, out, in], giving [members, outputs, n]."""
    members, width, inputs = weights[0].shape
    if link == "match":
        each = x.T.reshape(1, inputs, x.shape[1] // inputs, len(x))
        return activate((each * weights[0].reshape(members, inputs, 1, 1)).sum(axis=1), "softmax")
    z: Array = (weights[0].reshape(members * width, -1) @ x.T).reshape(members, width, len(x))
    z += biases[0][:, :, None]
    for weight, bias in zip(weights[1:], biases[1:], strict=True):
        z = weight @ activate(z, activation)
        z += bias[:, :, None]
    return activate(z, link)
