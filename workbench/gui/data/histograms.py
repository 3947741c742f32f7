"""A small histogram of each column: in the sidebar, and above the table's rows."""

from collections.abc import Callable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QRect, QRectF, QSize, QStringListModel, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QHeaderView, QListView, QSizePolicy, QStyledItemDelegate, QWidget

from workbench.arrays import Array
from workbench.gui.state import State
from workbench.gui.theme import Colour, current_theme, font_for
from workbench.gui.widgets import Text, View, column, named
from workbench.model.schema import Kind
from workbench.tables.column import Column
from workbench.tables.column_kinds import COLUMN_KINDS
from workbench.tables.dataset import Dataset

_BINS, _MOST_ROWS = 16, 20_000
_WIDTH, _HEIGHT = 64, 18
_COLOURS: dict[str, Colour] = {"input": 0, "target": 1}
_COUNTED: WeakKeyDictionary[Column, dict[str, Array]] = WeakKeyDictionary()


def bars(whole: Column, kind: Kind) -> Array:
    """Counts of numbers in even bins, or of the commonest categories. A long column is sampled."""
    known = _COUNTED.setdefault(whole, {})
    if kind not in known:
        sample = whole
        if len(whole) > _MOST_ROWS:
            sample = whole.take(np.random.default_rng(0).integers(len(whole), size=_MOST_ROWS))
        known[kind] = _count(sample, kind)
    return known[kind]


def _count(sample: Column, kind: Kind) -> Array:
    values = COLUMN_KINDS[kind].numbers(sample)
    values = values[np.isfinite(values)]
    distinct, counts = np.unique(values, return_counts=True)
    if kind == "categorical" or len(distinct) < 3:
        return counts if len(counts) <= _BINS else np.sort(counts)[::-1][:_BINS]
    span = distinct[-1] / 2 - distinct[0] / 2  # halved, so as not to overflow
    whole = span < _BINS / 2 and not (distinct % 1).any()
    places = values - distinct[0] if whole else (values / 2 - distinct[0] / 2) / span * (_BINS - 1e-6)
    return np.bincount(places.astype(int))


def paint_histogram(painter: QPainter, box: QRectF, data: Dataset, index: int) -> None:
    counts = bars(data.table.columns[index], data.kinds[index])
    colour = current_theme().colour(_COLOURS.get(data.roles[index], "faint"), 0.8)
    pitch = box.width() / max(1, len(counts))
    for at in np.flatnonzero(counts):
        height = max(1, round(box.height() * counts[at] / counts.max()))
        left, right = (round(box.left() + pitch * edge) for edge in (at, at + 1))
        painter.fillRect(QRectF(left, box.bottom() - height, max(1, right - left - 1), height), colour)


class HistogramHeader(QHeaderView):
    """A column's name, its role and its histogram."""

    def __init__(self, parent: QWidget, data: Callable[[], Dataset | None]) -> None:
        super().__init__(Qt.Orientation.Horizontal, parent)
        self._data = data
        self.setSectionsClickable(True)
        self.setMinimumSectionSize(_WIDTH + 12)

    def sectionSizeFromContents(self, index: int) -> QSize:
        return QSize(self._name_width(index) + 16, 2 * self.fontMetrics().height() + _HEIGHT + 14)

    def paintSection(self, painter: QPainter, box: QRect, index: int) -> None:
        if (data := self._data()) is None:
            return
        theme, line, inner = current_theme(), self.fontMetrics().height(), box.adjusted(6, 4, -6, -5)
        down = self.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        role = data.roles[index] + (" ↓" if down else " ↑") * (self.sortIndicatorSection() == index)
        painter.fillRect(box.adjusted(0, box.height() - 1, 0, 0), theme.edge)
        painter.fillRect(box.adjusted(box.width() - 1, 0, 0, -1), theme.line)
        painter.setPen(theme.colour("faint" if data.roles[index] == "ignored" else "ink"))
        painter.setFont(font_for("bold"))
        name = " ".join(data.table.names[index].split())
        painter.drawText(
            inner, painter.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, inner.width())
        )
        painter.setPen(theme.colour("faint"))
        painter.setFont(font_for("small"))
        painter.drawText(inner.adjusted(0, line, 0, 0), role)
        paint_histogram(painter, QRectF(inner.adjusted(0, inner.height() - _HEIGHT, 0, 0)), data, index)

    def _name_width(self, index: int) -> int:
        data = self._data()
        return round(1.08 * self.fontMetrics().horizontalAdvance(data.table.names[index])) if data else 0


class _Entry(QStyledItemDelegate):
    data: Dataset | None = None
    order: Sequence[int] = ()  # of its columns

    def sizeHint(self, option: Any, index: Any) -> QSize:
        return QSize(0, max(_HEIGHT, option.fontMetrics.height()) + 5)

    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        if (data := self.data) is None:
            return
        box, at = option.rect.adjusted(0, 3, -2, -3), self.order[index.row()]
        painter.setPen(current_theme().colour("ink" if data.roles[at] in _COLOURS else "faint"))
        name = option.fontMetrics.elidedText(
            index.data(), Qt.TextElideMode.ElideRight, box.width() - _WIDTH - 6
        )
        painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, name)
        paint_histogram(painter, QRectF(box.adjusted(box.width() - _WIDTH, 0, 0, 0)), data, at)


class ColumnSummary(View):
    """The columns at a glance, whichever tab is shown."""

    def __init__(self, state: State) -> None:
        super().__init__(state.data_changed)
        self.state = state
        self.names, self._entry, self._title = QStringListModel(self), _Entry(self), Text("Columns", "bold")
        self.list = named(
            QListView(), "Columns at a glance", "The target is orange; unused columns are grey."
        )
        self.list.setUniformItemSizes(True)
        self.list.setModel(self.names)
        self.list.setItemDelegate(self._entry)
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.list.setMinimumHeight(70)
        self.setLayout(column(self._title, (self.list, 1)))

    def refresh(self) -> None:
        self._entry.data = data = self.state.table
        roles = data.roles if data else ()
        self._entry.order = sorted(range(len(roles)), key=lambda at: roles[at] != "target")
        names = [" ".join(data.table.names[at].split()) for at in self._entry.order] if data else []
        if names != self.names.stringList():
            self.names.setStringList(names)
        for widget in (self._title, self.list):
            widget.setVisible(data is not None)
        self.list.viewport().update()
