"""A view box that the user can zoom, and bring back to the ranges that the program gave it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Signal

_FACTORS = {"+": 0.8, "=": 0.8, "-": 1.25}
_Span = tuple[float, float] | None  # None follows the data


class ZoomBox(pg.ViewBox):  # type: ignore[misc]  # pyqtgraph has no types
    zoomed = Signal(bool)

    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self._home: list[_Span] = [None, None]
        self._last = self._spans()
        self._by_hand = self._away = False
        self.sigStateChanged.connect(self._note)

    def childrenBounds(self, *args: Any, **options: Any) -> list[list[float] | None]:
        """Values that differ only by rounding would get an axis too fine for any tick."""
        bounds: list[list[float] | None] = super().childrenBounds(*args, **options)
        for span in filter(None, bounds):
            if 0 < span[1] - span[0] < 1e-12 * (size := abs(span[1])):
                span[:] = span[0] - size / 10, span[1] + size / 10
        return bounds

    def wheelEvent(self, event: Any, axis: int | None = None) -> None:
        with self._handled():
            super().wheelEvent(event, axis)

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        with self._handled():
            super().mouseDragEvent(event, axis)

    def zoom_by_key(self, key: str) -> bool:
        """Whether the key is one of +, − and 0."""
        if key == "0":
            self.reset()
        elif key in _FACTORS:
            with self._handled():
                self.scaleBy((_FACTORS[key],) * 2)
        return key == "0" or key in _FACTORS

    def reset(self) -> None:
        with self._handled():
            for axis, span in zip("xy", self._home, strict=True):
                if span is None:
                    self.enableAutoRange(axis)
                else:
                    self.setRange(**{f"{axis}Range": span}, padding=0)
        self._home = self._spans()
        self._note()

    @contextmanager
    def _handled(self) -> Iterator[None]:
        self._by_hand = True
        try:
            yield
            self._note()
        finally:
            self._by_hand = False

    def _spans(self) -> list[_Span]:
        spans = zip(self.state["autoRange"], self.state["targetRange"], strict=True)
        return [None if automatic else (low, high) for automatic, (low, high) in spans]

    def _note(self) -> None:
        spans = self._spans()
        for axis, span in enumerate(spans):
            if not self._by_hand and span != self._last[axis]:
                self._home[axis] = span
        self._last = spans
        if self._away != (spans != self._home):
            self._away = not self._away
            self.zoomed.emit(self._away)
