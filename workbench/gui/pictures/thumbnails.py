"""Thumbnails in lines, each line of one person."""

from collections.abc import Iterable
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QItemSelection, QItemSelectionModel, QRect, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from workbench.gui.pictures.painting import paint_image, to_image
from workbench.gui.widgets import style_table, tip
from workbench.pictures.grouping import natural_key
from workbench.pictures.image_set import ImageSet

NOBODY = "(no label)"
_CELL_WIDTH, _CELL_HEIGHT, _NAMES_WIDTH = 62, 86, 104


def standing(images: ImageSet, row: int) -> str:
    """In a word, how a picture is used; empty if it simply takes part."""
    picture = images.pictures[row]
    if picture.cut is None:
        return "missing"
    if not picture.takes_part:
        return "excluded" if picture.excluded else "unnamed"
    return "held out" if images.test is not None and images.test[row] else ""


class Lines(QAbstractTableModel):
    """A person with more pictures than fit across takes several lines."""

    def __init__(self) -> None:
        super().__init__()
        self.images: ImageSet | None = None
        self.lines: list[tuple[str, list[int]]] = []
        self.across = 1

    def arrange(self, images: ImageSet, rows: Iterable[int], across: int) -> None:
        groups: dict[str, list[int]] = {}
        for row in sorted(rows, key=lambda row: natural_key(images.pictures[row].path)):
            groups.setdefault(images.pictures[row].person, []).append(row)
        self.beginResetModel()
        self.images, self.across = images, across
        self.lines = [
            (person or NOBODY, groups[person][start : start + across])
            for person in sorted(groups, key=natural_key)
            for start in range(0, len(groups[person]), across)
        ]
        self.endResetModel()

    def row_at(self, index: Any) -> int | None:
        rows = self.lines[index.row()][1] if index.isValid() else []
        return rows[index.column()] if 0 <= index.column() < len(rows) else None

    def rowCount(self, parent: Any = None) -> int:
        return len(self.lines)

    def columnCount(self, parent: Any = None) -> int:
        return self.across

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Vertical:
            return None
        name = self.lines[section][0]
        texts: dict[int, str] = {Qt.ItemDataRole.DisplayRole: name, Qt.ItemDataRole.ToolTipRole: tip(name)}
        return texts.get(role)

    def data(self, index: Any, role: int = 0) -> Any:
        row, described = self.row_at(index), (Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleTextRole)
        if row is None or self.images is None or role not in described:
            return None
        text = f"{self.images.pictures[row].path} {standing(self.images, row)}".strip()
        return tip(text) if role == Qt.ItemDataRole.ToolTipRole else text


class _Painter(QStyledItemDelegate):
    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Any) -> None:
        lines = index.model()
        assert isinstance(lines, Lines)
        row, images = lines.row_at(index), lines.images
        painter.save()
        if option.state & QStyle.StateFlag.State_HasFocus:
            painter.setPen(option.palette.text().color())
            painter.drawRect(option.rect.adjusted(0, 0, -1, -1))
        if row is not None and images is not None:
            if option.state & QStyle.StateFlag.State_Selected:
                painter.fillRect(option.rect.adjusted(1, 1, -1, -1), option.palette.highlight())
            picture, room = images.pictures[row], option.rect.adjusted(4, 4, -4, -4)
            if picture.cut is not None:
                painter.setOpacity(0.3 if picture.excluded else 1)
                paint_image(painter, to_image(picture.pixels), room)
                painter.setOpacity(1)
            if word := standing(images, row):
                _paint_tag(painter, word, room)
        painter.restore()


def _paint_tag(painter: QPainter, word: str, room: QRect) -> None:
    font = painter.font()
    font.setPixelSize(11)
    strip = room.adjusted(0, room.height() - 14, 0, 0)
    painter.fillRect(strip, QColor(0, 0, 0, 170))
    painter.setFont(font)
    painter.setPen(QColor("white"))
    painter.drawText(strip, Qt.AlignmentFlag.AlignCenter, word)


class Thumbnails(QTableView):
    """Clicking a person's name selects that line."""

    picked = Signal(list)  # the selected rows of the image set, when the user has changed them

    def __init__(self) -> None:
        super().__init__()
        self.lines = Lines()
        self._rows: list[int] = []
        self._chosen: list[int] = []
        self._quiet = False
        self.setModel(self.lines)
        self.setItemDelegate(_Painter(self))
        style_table(self, "Pictures by label")
        self.setShowGrid(False)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.horizontalHeader().hide()
        self.horizontalHeader().setDefaultSectionSize(_CELL_WIDTH)
        names = self.verticalHeader()
        names.setDefaultSectionSize(_CELL_HEIGHT)
        names.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        names.setFixedWidth(_NAMES_WIDTH)
        names.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.selectionModel().selectionChanged.connect(self._report)

    def show_rows(self, images: ImageSet, rows: Iterable[int]) -> None:
        self._rows, place, current = list(rows), self.verticalScrollBar().value(), self.currentIndex()
        cell = current.row(), current.column()
        self.lines.arrange(images, self._rows, self._across())
        self.selectionModel().setCurrentIndex(
            self.lines.index(*cell), QItemSelectionModel.SelectionFlag.NoUpdate
        )
        self.updateGeometries()
        self.verticalScrollBar().setValue(place)
        self.choose(self._chosen)

    def choose(self, rows: Iterable[int]) -> None:
        """Select these rows of the image set, without reporting it."""
        self._chosen = sorted(rows)
        if self._selected() == self._chosen:
            return
        wanted, selection = set(self._chosen), QItemSelection()
        for line, (_, members) in enumerate(self.lines.lines):
            for column, row in enumerate(members):
                if row in wanted:
                    selection.select(self.lines.index(line, column), self.lines.index(line, column))
        self._quiet = True
        self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
        self._quiet = False

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.lines.images is not None and self._across() != self.lines.across:
            self.show_rows(self.lines.images, self._rows)

    def _across(self) -> int:
        return max(1, self.viewport().width() // _CELL_WIDTH)

    def _selected(self) -> list[int]:
        return sorted(
            {
                row
                for part in self.selectionModel().selection()  # type: ignore[attr-defined]
                for _, rows in self.lines.lines[part.top() : part.bottom() + 1]
                for row in rows[part.left() : part.right() + 1]
            }
        )

    def _report(self) -> None:
        if not self._quiet:
            self._chosen = self._selected()
            self.picked.emit(self._chosen)
