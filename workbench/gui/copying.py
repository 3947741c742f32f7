"""The one way in which a table's selection gets to the clipboard: as text that a spreadsheet takes."""

import io
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Protocol, runtime_checkable

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QApplication

from workbench.arrays import Array
from workbench.errors import DataError
from workbench.export.columns import write_csv
from workbench.gui.jobs import Jobs
from workbench.progress import Progress, silent
from workbench.tables.column import Column

_AT_ONCE, _MOST_CELLS = 50_000, 20_000_000
Mode = QAbstractItemView.SelectionMode


@runtime_checkable
class HasColumns(Protocol):
    """A table's model that gives its values whole, and sooner than a cell at a time."""

    def columns_at(self, lines: Array, places: Iterable[int]) -> list[Column]: ...


def make_copyable(view: QAbstractItemView) -> None:
    """By the usual keys, and from the context menu."""
    keys = QKeySequence(QKeySequence.StandardKey.Copy).toString(QKeySequence.SequenceFormat.NativeText)
    copier = _Copier(view)
    action = QAction(f"Copy\t{keys}", view)
    action.triggered.connect(copier.copy)
    view.addAction(action)
    view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
    view.installEventFilter(copier)


def selected_lines(view: QAbstractItemView) -> Array:
    """From the selection's ranges, since a list of its cells takes minutes in a large table."""
    spans = view.selectionModel().selection().toList()
    return _covered((span.top(), span.bottom()) for span in spans)


class _Copier(QObject):
    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        pressed = event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent)
        if pressed and event.matches(QKeySequence.StandardKey.Copy):  # type: ignore[attr-defined]
            self.copy()
            return True
        return False

    def copy(self) -> None:
        view = self.parent()
        assert isinstance(view, QAbstractItemView)
        model, lines = view.model(), selected_lines(view)
        places = _covered((span.left(), span.right()) for span in view.selectionModel().selection().toList())
        if view.selectionMode() in (Mode.SingleSelection, Mode.NoSelection):  # there is no selecting it all
            lines, places = np.arange(model.rowCount()), np.arange(model.columnCount())
        if not (cells := len(lines) * len(places)):
            return
        if isinstance(model, HasColumns):
            columns = model.columns_at(lines, places.tolist())
        else:
            columns = [_shown(view, lines, place) for place in places.tolist()]
        work = partial(_as_text, columns, cells > 1 and len(lines) == model.rowCount())
        if cells > _AT_ONCE and (jobs := view.window().findChild(Jobs)):
            jobs.start("Copying", work, QApplication.clipboard().setText)
        else:
            QApplication.clipboard().setText(work(silent))


def _covered(spans: Iterable[tuple[int, int]]) -> Array:
    return np.unique(np.concatenate([np.arange(0), *(np.arange(first, last + 1) for first, last in spans)]))


def _shown(view: QAbstractItemView, lines: Array, place: int) -> Column:
    model, role = view.model(), Qt.ItemDataRole
    cells = (model.index(line, place) for line in lines.tolist())
    texts = (cell.data(role.AccessibleTextRole) or cell.data() for cell in cells)
    name = str(model.headerData(place, Qt.Orientation.Horizontal) or "").strip()
    return Column.from_texts(name, ["" if text is None else str(text).strip() for text in texts])


def _as_text(columns: Sequence[Column], headed: bool, progress: Progress) -> str:
    if len(columns) * len(columns[0]) > _MOST_CELLS:
        raise DataError(f"At most {_MOST_CELLS:,} cells can be copied. Select fewer rows.")
    write_csv(columns, text := io.StringIO(), progress, "\t", headed)
    return text.getvalue().removesuffix("\n")
