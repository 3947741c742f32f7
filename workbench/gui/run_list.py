"""The runs with their scores. One is selected; those that are ticked are overlaid on its curves."""

import math
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QPointF, QRect, QRectF, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction, QFontMetrics, QPainter, QPen
from PySide6.QtWidgets import (
    QFrame,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QToolButton,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from workbench.gui.copying import make_copyable
from workbench.gui.icons import icon
from workbench.gui.score_on import way_taken
from workbench.gui.state import State
from workbench.gui.theme import current_theme, font_for
from workbench.gui.widgets import Text, column, row, tip
from workbench.project.figures import figures
from workbench.project.multi_target import AnyRun
from workbench.project.run import Run

NUMBER, NAME, SCORE, MARK = range(4)
_APART = "not overlaid: other data or target"
_MEASURES = ("Found", "RMSE", "Error")
_WRAPPED = Qt.TextFlag.TextWordWrap
_NOTE_LINES = 3


def run_colour(run: AnyRun) -> int:
    return run.number - 1


def short_label(run: AnyRun, among: Sequence[AnyRun] = ()) -> str:
    """Its name, or its method with whatever tells it from the others of that method."""
    alike = [each.recipe for each in among if each.recipe.method is run.recipe.method]
    notes = [note for note in run.recipe.notes if any(note not in each.notes for each in alike)]
    notes += [f"seed {run.recipe.seed}"] * any(each.seed != run.recipe.seed for each in alike)
    return f"{run.number}. {run.parts[0].name or ', '.join([run.recipe.method.key, *notes])}"


class _Row(QTreeWidgetItem):
    def __init__(self, run: AnyRun) -> None:
        super().__init__()
        self.run = run
        self.note = ""  # what tells it from the others, in small print below
        self.score = ("", math.inf)
        self.setFlags(self.flags() | Qt.ItemFlag.ItemIsEditable)
        self.setTextAlignment(SCORE, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)

    def __lt__(self, other: Any) -> bool:
        by = self.treeWidget().sortColumn()
        return self._key(by) < other._key(by)  # type: ignore[no-any-return]

    def _key(self, by: int) -> Any:
        keys = {NAME: self.text(NAME).casefold(), SCORE: self.score, MARK: self.toolTip(MARK)}
        return keys.get(by, 0), self.run.number


class _Cell(QStyledItemDelegate):
    """Keeps to a row's first line. The tick box has the run's colour."""

    def __init__(self, table: "_Table") -> None:
        super().__init__(table)
        self._table = table

    def sizeHint(self, option: Any, index: Any) -> QSize:
        return QSize(super().sizeHint(option, index).width(), self._table.height_of(index))

    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        option = self._first_line(option)
        option.state &= ~(QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_MouseOver)
        option.state &= ~QStyle.StateFlag.State_HasFocus
        super().paint(painter, option, index)
        if index.column() == NUMBER:
            self.initStyleOption(option, index)
            part = QStyle.SubElement.SE_ItemViewItemCheckIndicator
            box = QRectF(self._table.style().subElementRect(part, option, self._table))
            item, theme = self._table.row_at(index), current_theme()
            painter.save()
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour(run_colour(item.run)))
            painter.drawRoundedRect(box, 3.5, 3.5)
            if item.checkState(NUMBER) == Qt.CheckState.Checked:
                painter.setPen(QPen(theme.colour("paper"), 2))
                painter.drawPolyline([box.center() + QPointF(*at) for at in ((-3.5, 0), (-1, 3), (4, -3))])
            painter.restore()

    def editorEvent(self, event: Any, model: Any, option: Any, index: Any) -> bool:
        return super().editorEvent(event, model, self._first_line(option), index)

    def updateEditorGeometry(self, editor: QWidget, option: Any, index: Any) -> None:
        box = option.rect
        editor.setGeometry(box.x(), box.y(), self._table.viewport().width() - box.x(), self._table.line)

    def _first_line(self, option: Any) -> Any:
        option = type(option)(option)
        option.rect = QRect(option.rect.topLeft(), QSize(option.rect.width(), self._table.line))
        return option


class _Table(QTreeWidget):
    def __init__(self) -> None:
        super().__init__()
        self.line = self.fontMetrics().height() + 9
        self.setItemDelegate(_Cell(self))

    def row_at(self, index: Any) -> _Row:
        item = self.itemFromIndex(index)
        assert isinstance(item, _Row)
        return item

    def height_of(self, index: Any) -> int:
        if not (note := self.row_at(index).note):
            return self.line
        metrics = QFontMetrics(font_for("small"))
        needed = metrics.boundingRect(self._note_box(QRect(0, 0, 1, 999)), _WRAPPED, note).height()
        return self.line + min(needed, _NOTE_LINES * metrics.lineSpacing()) + 1

    def drawRow(self, painter: QPainter, option: Any, index: Any) -> None:
        item, theme = self.row_at(index), current_theme()
        painter.save()
        if item is self.currentItem():
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.colour("accent" if self.hasFocus() else "tint"))
            painter.setBrush(theme.colour("tint"))
            painter.drawRoundedRect(QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5)
        painter.setFont(font_for("small"))
        painter.setPen(theme.colour("faint"))
        painter.drawText(self._note_box(option.rect), _WRAPPED, item.note)
        painter.restore()
        for at in range(self.columnCount()):
            cell = type(option)(option)
            cell.rect = self.visualRect(index.siblingAtColumn(at))
            self.itemDelegate().paint(painter, cell, index.siblingAtColumn(at))

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self.scheduleDelayedItemsLayout()  # the notes wrap anew

    def _note_box(self, whole: QRect) -> QRect:
        top = self.line - 4
        return QRect(24, whole.top() + top, self.viewport().width() - 28, whole.height() - top - 4)


class RunList(QFrame):
    def __init__(self, state: State, actions: Sequence[QAction], buttons: Sequence[QAction]) -> None:
        super().__init__()
        self.state = state
        self.table = table = _Table()
        table.setAccessibleName("Runs")
        table.setRootIsDecorated(False)
        table.setHeaderLabels(["#", "Name", "Score", ""])
        table.headerItem().setTextAlignment(
            SCORE, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        )
        header = table.header()
        header.setStretchLastSection(False)
        header.setMinimumSectionSize(8)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(MARK, 20)
        table.setIconSize(QSize(12, 12))
        table.setSortingEnabled(True)
        table.sortByColumn(NUMBER, Qt.SortOrder.AscendingOrder)
        table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        table.setEditTriggers(QTreeWidget.EditTrigger.NoEditTriggers)
        table.addActions(actions)
        make_copyable(table)
        table.currentItemChanged.connect(self._select)
        table.itemChanged.connect(self._changed)
        table.itemDoubleClicked.connect(lambda item, at: None if at == NUMBER else self._rename())
        self.buttons = {action: QToolButton() for action in buttons}
        for action, each in self.buttons.items():
            each.setDefaultAction(action)
        self.hint = Text("Tick a run's colour to overlay its curves.", "small")
        title = Text("Runs", "bold")
        for text in (title, self.hint):
            text.setIndent(5)
        self.setLayout(column(row((title, 1), *self.buttons.values()), (table, 1), self.hint, margin=6))
        self.setMinimumWidth(max(208, self.fontMetrics().horizontalAdvance("0" * 28)))
        self.rows: dict[AnyRun, _Row] = {}
        for signal in (state.runs_changed, state.model_changed, state.data_changed, state.recipe_changed):
            signal.connect(self._refresh)
        state.overlay_changed.connect(self._refresh)
        state.rename_requested.connect(self._rename)
        self._refresh()

    def _refresh(self) -> None:
        project, table = self.state.project, self.table
        parts = [project.shown_part(run) for run in project.runs]
        leading = [next(iter(figures(part)), None) for part in parts]
        measures = {figure.label for figure in leading if figure}
        ways = [way_taken(run) for run in project.runs]
        targets = {
            part.data.target.name for part in parts if not project.changes_since(part).startswith("on ")
        }
        seeded = {run.recipe.method.key for run in project.runs if run.recipe.seed}
        with QSignalBlocker(table):
            for gone in self.rows.keys() - set(project.runs):
                table.takeTopLevelItem(table.indexOfTopLevelItem(self.rows.pop(gone)))
            heading = next(iter(measures)) if len(measures) == 1 else "Score"
            table.headerItem().setText(
                SCORE, next((word for word in _MEASURES if word.lower() in heading.lower().split()), "Score")
            )
            table.headerItem().setToolTip(SCORE, tip(heading))
            for run, part, figure, way in zip(project.runs, parts, leading, ways, strict=True):
                if run not in self.rows:
                    self.rows[run] = _Row(run)
                    table.addTopLevelItem(self.rows[run])
                item, since = self.rows[run], project.changes_since(run)
                elsewhere, ticked = since.startswith("on "), run in self.state.overlaid
                apart = ticked and project.selected is not None and not project.selected.shares_axes(part)
                notes = (
                    *[run.recipe.method.key] * bool(part.name),
                    f"seed {run.recipe.seed}" * (run.recipe.method.key in seeded),
                    figure.label if figure and len(measures) > 1 and "%" not in figure.text else "",
                    part.data.target.name * (len(run.parts) > 1 or (len(targets) > 1 and not elsewhere)),
                    *part.outcome.split(", ")[bool(figure) :],
                    way * (len(set(ways) - {""}) > 1),
                    since * elsewhere,
                    _APART * apart,
                    *run.recipe.notes,  # last, since a long note is cut short
                )
                item.note = " · ".join(filter(None, notes))
                item.score = (figure.label, _loss(part)) if figure else ("~", math.inf)
                texts = str(run.number), part.name or run.recipe.method.key, figure.text if figure else "–"
                for at, text in enumerate(texts):
                    if item.text(at) != text:  # or a name that is being typed would be lost
                        item.setText(at, text)
                about = tip(f"{run.label}: {run.recipe.method.name} on {run.data.name}.\n{run.summary}")
                item.setToolTip(SCORE, about)
                item.setToolTip(NUMBER, about)
                item.setData(NUMBER, Qt.ItemDataRole.AccessibleDescriptionRole, f"{item.note} {since}")
                item.setCheckState(NUMBER, Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
                stale = since * (not elsewhere)
                item.setToolTip(MARK, stale and f"{stale.capitalize()} this run")
                item.setData(
                    MARK,
                    Qt.ItemDataRole.DecorationRole,
                    icon("clock-counter-clockwise", "faint") if stale else None,
                )
            table.sortItems(table.sortColumn(), table.header().sortIndicatorOrder())
            whole = project.selected_whole
            table.setCurrentIndex(table.indexFromItem(self.rows[whole]) if whole else table.rootIndex())
        for at, spare in ((NUMBER, 34), (SCORE, 14)):  # Qt would also keep room for the sorting arrow
            cells = [item.text(at) for item in (table.headerItem(), *self.rows.values())]
            table.setColumnWidth(at, max(map(self.fontMetrics().horizontalAdvance, cells)) + spare)
        table.scheduleDelayedItemsLayout()
        self.hint.setVisible(len(project.runs) > 1 and not self.state.overlaid)

    def _select(self, item: _Row | None) -> None:
        if item is not None:
            self.state.select_run(item.run)

    def _rename(self) -> None:
        if (item := self.table.currentItem()) and self.table.state() != QTreeWidget.State.EditingState:
            self.table.editItem(item, NAME)

    def _changed(self, item: _Row, at: int) -> None:
        if at == NAME:
            self.state.rename_run(item.run, item.text(NAME))
        else:
            self.state.overlay(item.run, item.checkState(NUMBER) == Qt.CheckState.Checked)


def _loss(run: Run) -> float:
    """What the leading figure is sorted by, the best first."""
    rare = run.assessment and run.assessment.rare
    return -rare.found / rare.cases if rare and rare.cases else run.error or 0
