"""A response curve for each input, the most important first. Drag one, and all follow."""

import html
import math
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from workbench.errors import WorkbenchError
from workbench.evaluation.exploring.curves import Curve, Response, curves, respond
from workbench.evaluation.exploring.goals import looked_for
from workbench.evaluation.exploring.rows import parsed
from workbench.gui.explore.curve_view import CurveView, Strip
from workbench.gui.explore.header import Line
from workbench.gui.explore.present import Present, input_name, input_text
from workbench.gui.forms import Choice
from workbench.gui.theme import current_theme
from workbench.gui.widgets import Card, Text, View, button, column, named, row, scrolled
from workbench.tables.column_kinds import COLUMN_KINDS
from workbench.text import listed

_AT_FIRST = 36  # inputs
_MOST_STRIPS = 4
_MOST_CLASSES = 8
_CARD_LINES = 11  # a card's least width, in lines of text


class InputCard(Card):
    refused = Signal(str)  # why what was typed cannot be taken; empty once something can

    def __init__(self, present: Present, j: int) -> None:
        super().__init__()
        self.present, self.j, self.view = present, j, CurveView(present, j)
        item = present.space.inputs[j]
        self.editor: Choice | QLineEdit
        if item.kind == "categorical":
            self.editor = Choice(4)
            self.editor.addItems([*item.categories, "?"])
            self.editor.activated.connect(self._chosen)
        else:
            self.editor = QLineEdit(alignment=Qt.AlignmentFlag.AlignRight)
            self.editor.editingFinished.connect(self._typed)
        span = COLUMN_KINDS[item.kind].span(item)
        named(self.editor, item.name, f"{item.name}: {span} in training. ? stands for an unknown value.")
        texts = item.categories[:50] or [input_text(item, end) for end in (item.low, item.high)]
        wanted = max(map(self.fontMetrics().horizontalAdvance, texts)) + (44 if item.categories else 24)
        width = min(max(wanted, 66), 140 if item.kind == "date" else 110)
        self.editor.setFixedSize(width, self.fontMetrics().height() + 10)  # or the plots would not line up
        layout = column(row((Line("bold", text=input_name(item)), 1), self.editor), (self.view, 1))
        layout.setContentsMargins(8, 5, 6, 3)
        layout.setSpacing(2)
        self.setLayout(layout)

    def show_value(self) -> None:
        item, value = self.view.item, self.present.row[self.j]
        if isinstance(self.editor, Choice):
            self.editor.setCurrentIndex(int(value) if value >= 0 else len(item.categories))
        elif self.editor.text() != (text := input_text(item, value)):
            self.editor.setText(text)
            self.editor.setCursorPosition(0)

    def _chosen(self, at: int) -> None:
        self.present.enter({self.j: at if at < len(self.view.item.categories) else math.nan})

    def _typed(self) -> None:
        assert isinstance(self.editor, QLineEdit)
        if not self.editor.isModified():
            return
        self.editor.setModified(False)
        try:
            self.present.enter({self.j: parsed(self.present.space.model.schema, self.j, self.editor.text())})
            self.refused.emit("")
        except WorkbenchError as error:
            self.refused.emit(str(error)[:])  # without options: this page has none
        self.show_value()


class WhatIfPage(View):
    def __init__(self, present: Present) -> None:
        super().__init__(present.changed)
        self.present, space = present, present.space
        self.cards: dict[int, InputCard] = {}
        self.listed: list[InputCard] = []
        self.parts = space.model.parts if len(space.model.parts) <= _MOST_STRIPS else (present.part,)
        self._ranges: dict[int, tuple[float, float]] = {}
        self._most, self._shape = _AT_FIRST, (0, 0)
        self._legend, self.problem = Text(look="small"), Text(look="problem")
        self._legend.setTextFormat(Qt.TextFormat.RichText)
        self.search = named(
            QLineEdit(placeholderText="Find an input", clearButtonEnabled=True), "Find an input"
        )
        self.search.setFixedWidth(140)
        self.search.textChanged.connect(lambda: self._list())
        tied = listed([item.name for item, own in zip(space.inputs, space.tied, strict=True) if own])
        self.ties = named(
            QCheckBox("Move tied inputs together"),
            "Move tied inputs together",
            f"In the training data these always kept a sum, as the parts of a mixture do: {tied}. "
            "When you drag one, the others make up for it.",
        )
        self.ties.setChecked(present.keep_ties)
        self.ties.toggled.connect(self._keep_ties)
        self.more = button("", self._show_more)
        self._grid = QGridLayout()
        self._grid.setSpacing(6)
        self._area = scrolled(column((self._grid, 1), self.more))
        self._area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._area.verticalScrollBar().valueChanged.connect(self.invalidate)
        caption = "Each curve is the prediction as that input changes. Drag a line or type a value."
        top = row((self._legend, 1), self.ties, self.search)
        self.setLayout(column(top, self.problem, (self._area, 1), Line("small", "faint", caption)))
        self.search.setVisible(len(space.inputs) > 12)
        self.ties.setVisible(bool(tied))
        self.problem.hide()
        present.restarted.connect(self._restart)
        self._list()

    def refresh(self) -> None:
        """Only the curves in view are worked out."""
        present, space = self.present, self.present.space
        seen = QRect(0, self._area.verticalScrollBar().value(), self.width(), self._area.height())
        if not (cards := [card for card in self.listed if card.geometry().intersects(seen)]):
            return
        found = curves(space, present.row, [c.j for c in cards], self.parts, present.level, present.keep_ties)
        strips = [self._strip(at, found) for at in range(len(self.parts))]
        for card, curve in zip(cards, found, strict=True):
            card.view.show_curve(curve, strips)
        for card in self.listed:
            card.show_value()
        self._show_legend(strips, found[0].responses)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.layout() is not None:
            self.invalidate()  # for the legend's colours

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _strip(self, at: int, found: list[Curve]) -> Strip:
        part, space = self.parts[at], self.present.space
        here = respond(part, space.own(self.present.row[None], part)).value[0]
        responses = [curve.responses[at] for curve in found]
        colour = at if len(self.parts) > 1 else 0
        if (classes := len(part.schema.target.classes)) == 2:  # a rare class needs an axis of its own size
            shown, least = looked_for(part), part.threshold.probability if part.threshold else 0.01
            peak = max((each.value if each.high is None else each.high)[:, shown].max() for each in responses)
            most = self._ranges.get(at, (0, least * 1.2))[1]
            self._ranges[at] = 0, min(1, most if peak <= most else 1.3 * peak)
            return Strip(part, *self._ranges[at], {shown: colour}, here)
        if classes:
            peaks = np.max([each.value.max(axis=0) for each in responses], axis=0)
            drawn = sorted(np.argsort(-peaks, kind="stable")[:_MOST_CLASSES].tolist())
            return Strip(part, 0, 1, {column: place for place, column in enumerate(drawn)}, here)
        values = np.concatenate(
            [side for each in responses for side in vars(each).values() if side is not None]
        )
        low, high = float(values.min()), float(values.max())
        # The axis only ever grows, or the curves would jump about under a drag.
        least, most = self._ranges.get(at, (math.inf, -math.inf))
        margin = 0.08 * (high - low) or 0.01 * abs(high) or 1
        self._ranges[at] = (low - margin if low < least else least, high + margin if high > most else most)
        return Strip(part, *self._ranges[at], {0: colour}, here)

    def _show_legend(self, strips: list[Strip], responses: list[Response]) -> None:
        theme, entries = current_theme(), []
        for strip in strips:
            labels = strip.part.schema.target.labels
            names = {
                colour: labels[c] if len(strip.columns) > 1 else strip.title
                for c, colour in strip.columns.items()
            }
            entries += [("━", theme.colour(colour).name(), name) for colour, name in names.items()]
        for strip, found in zip(strips, responses, strict=True):
            entries += [("■", theme.edge, self.present.band_name(strip.part))] * (found.low is not None)
            entries += [("┅", theme.faint, "threshold")] * bool(strip.part.threshold)
        entries.append(("▨", theme.faint, "unlike the training data"))
        text = "&nbsp;&nbsp; ".join(
            f'<span style="color:{colour}">{glyph}</span>&nbsp;'
            + html.escape(name[:30]).replace(" ", "&nbsp;")
            for glyph, colour, name in dict.fromkeys(entries)
        )
        if text != self._legend.text():
            self._legend.setText(text)

    def _list(self) -> None:
        text, inputs = self.search.text().strip().casefold(), self.present.space.inputs
        wanted = [j for j in self.present.order if text in inputs[j].name.casefold()]
        for card in self.listed:
            card.hide()
        for j in set(wanted[: self._most]) - set(self.cards):
            self.cards[j] = InputCard(self.present, j)
            self.cards[j].refused.connect(self.problem.say)
        self.listed, self._shape = [self.cards[j] for j in wanted[: self._most]], (0, 0)
        self.more.setText(f"Show more of the other {len(wanted) - self._most:,} inputs")
        self.more.setVisible(len(wanted) > self._most)
        self.problem.say("" if wanted else "No input has that in its name.")
        self._arrange()
        fields = [field for card in self.listed for field in (card.editor, card.view)]
        for before, after in pairwise([self.search, self._area, *fields, self.more]):
            QWidget.setTabOrder(before, after)

    def _arrange(self) -> None:
        """In as few columns as let all the cards be seen, or else in as many as fit."""
        count, line = len(self.listed), self.fontMetrics().height()
        height = line * (4 + (5 if len(self.parts) == 1 else 4) * len(self.parts))
        fitting = max(1, int(self.width() / (line * _CARD_LINES)))
        lines = max(1, min((self.height() - 3 * line) // height, round(count**0.5 - 0.3)))
        across = max(1, min(fitting, math.ceil(count / lines)))
        if (across, height) != self._shape:
            self._shape = across, height
            for at in range(max(self._grid.columnCount(), across)):
                self._grid.setColumnStretch(at, int(at < across))
            for at, card in enumerate(self.listed):
                self._grid.addWidget(card, *divmod(at, across))
                card.view.titled = at % across == 0
                card.setMinimumHeight(height)
                card.show()
        self._place_cards()
        self.invalidate()

    def _place_cards(self) -> None:
        """Now, so that it is known which are in view."""
        sheet = self._area.widget()
        assert sheet is not None
        layout, own = sheet.layout(), self.layout()
        assert layout is not None and own is not None  # noqa: PT018
        own.activate()
        layout.activate()
        sheet.resize(self._area.viewport().size().expandedTo(layout.minimumSize()))
        layout.setGeometry(sheet.rect())

    def _show_more(self) -> None:
        self._most *= 2
        self._list()

    def _keep_ties(self, keep: bool) -> None:
        self.present.keep_ties = keep
        self.present.changed.emit()

    def _restart(self) -> None:
        self._ranges.clear()
        self.problem.say("")
