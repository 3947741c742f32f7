"""ONNX and Excel only look texts up, so `read_column` is asked beforehand what each likely spelling means."""

from itertools import chain

from workbench.model.arithmetic import read_column
from workbench.model.schema import Input
from workbench.tables.column import normalised

USUAL_MARKERS = ("", "?", "N/A", "NaN", "null")


def category_codes(item: Input, markers: tuple[str, ...]) -> dict[str, float]:
    """For each text the index of its category, −1 for none of them, or NaN for a missing value."""
    labels = item.categories + markers + USUAL_MARKERS + ("0", "1")
    texts = list(dict.fromkeys(chain(labels, *map(_spellings, labels))))
    return dict(zip(texts, read_column(item.name, texts, item.categories, markers).tolist(), strict=True))


def _spellings(label: str) -> tuple[str, ...]:
    cases = label.lower(), label.upper(), label.title()
    return *cases, normalised(label), f" {label}", f"{label}.", f"{label}.0"
