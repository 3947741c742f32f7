"""The present row's prediction, where the row comes from, and what is odd about it."""

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.evaluation.exploring.rows import as_table
from workbench.evaluation.multi_target import AnyPredicted, predict_all
from workbench.evaluation.prediction import PredictedTable
from workbench.gui.explore.present import Present, figure
from workbench.gui.theme import Colour, Look, current_theme, font_for
from workbench.gui.widgets import Card, column, row, tip

_MOST_TARGETS = 4


class Line(QWidget):
    """A line of text that is cut short where it lacks room, and so never lays the window out again."""

    def __init__(self, look: Look = "plain", colour: Colour = "ink", text: str = "") -> None:
        super().__init__()
        self.text, self.colour = "", colour
        self.setFont(font_for(look))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.say(text)

    def say(self, text: str, help: str = "") -> None:
        self.text = " ".join(text.split())
        self.setAccessibleName(text)
        self.setToolTip(tip(help or text))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(40, QFontMetrics(self.font()).height())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setPen(current_theme().colour(self.colour))
            text = self.fontMetrics().elidedText(self.text, Qt.TextElideMode.ElideRight, self.width())
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)


class Header(Card):
    def __init__(self, present: Present) -> None:
        super().__init__()
        self.present, parts = present, present.space.model.parts
        at = parts.index(present.part)
        self._places = list(range(len(parts)))[max(0, at + 1 - _MOST_TARGETS) :][:_MOST_TARGETS]
        self.answers = [Line("figure", "accent" if place == at else "ink") for place in self._places]
        self.details = [Line("small", "faint") for _ in self._places]
        self.origin, self.warning = Line("small", "faint"), Line("small", "warning")
        figures = row()
        for place, answer, detail in zip(self._places, self.answers, self.details, strict=True):
            lines = column(Line("bold", text=parts[place].schema.target.name), answer, detail)
            lines.setSpacing(0)
            figures.addLayout(lines, 2)
        if len(self._places) < 3:
            figures.addLayout(column(None, self.origin, self.warning, None), 3)
            layout = column(figures)
        else:
            layout = column(figures, row((self.origin, 1), (self.warning, 2)))
        layout.setContentsMargins(12, 6, 10, 6)
        layout.setSpacing(1)
        self.setLayout(layout)
        present.changed.connect(self.refresh)
        self.refresh()

    def predict(self) -> AnyPredicted:
        present, model = self.present, self.present.model
        return predict_all(model, as_table(model.schema, present.row[None], "row"))

    def refresh(self) -> None:
        present, predicted = self.present, self.predict()
        for place, answer, detail in zip(self._places, self.answers, self.details, strict=True):
            value, about, help = _worded(predicted.parts[place], present.space.spreads[place])
            actual = present.actual[place] if present.actual else ""
            answer.say(value)
            detail.say(" · ".join(filter(None, [about, actual and f"actual: {actual}"])), help)
        self.origin.say(f"For {present.origin}" + ", as you have changed it" * present.edited)
        flags = predicted.results[-1].text(0)
        if not flags and present.space.distance(present.row[None])[0] > 1:
            flags = "unfamiliar combination"
        notes = "\n".join(predicted.notes[:8]).replace(" (row 1)", "").replace(" in row 1", "")
        flags = flags.replace("unfamiliar combination", "this combination is unlike the training data")
        self.warning.say(f"⚠ {flags}" * bool(flags), notes)


def _worded(predicted: PredictedTable, spread: float) -> tuple[str, str, str]:
    """The answer, its interval or probability, and what more there is to say."""
    model, found = predicted.model, predicted.prediction
    target, value = model.schema.target, found.value[0]
    if found.probabilities is not None:
        share, votes = found.probabilities[0, value], model.ensemble.rule == "vote"
        text = f"{share:.0%} of the votes" if votes else f"probability {np.clip(share, 0.001, 0.999):.1%}"
        if threshold := model.threshold:
            text += (
                f" · threshold for {target.labels[threshold.positive]}: {100 * threshold.probability:.3g}%"
            )
        return target.labels[value], text, " ".join(model.notes)
    if found.low is None or found.high is None or model.interval is None:
        return figure(value, spread), "no interval", model.no_interval
    scale = min(spread, 30 * (found.high[0] - found.low[0]))
    bounds = f"{figure(found.low[0], scale)} to {figure(found.high[0], scale)}"
    return figure(value, scale), f"{model.interval.level:.0%} interval: {bounds}", ""
