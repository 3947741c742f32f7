"""A card for each job, the other examples, and the recent files."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QBoxLayout, QGridLayout, QPushButton, QSizePolicy

from workbench.data.examples import EXAMPLES
from workbench.data.opening import Request
from workbench.evaluation.fitting import Recipe
from workbench.gui import preferences
from workbench.gui.icons import icon
from workbench.gui.opening import Opener
from workbench.gui.state import State
from workbench.gui.welcome import pictures
from workbench.gui.widgets import (
    Card,
    Part,
    Text,
    View,
    button,
    column,
    no_mnemonic,
    panel,
    primary,
    row,
    scrolled,
)
from workbench.methods.registry import METHODS

_WIDEST, _ACROSS = 1500, 4
_KINDS = "CSV, Excel, OpenDocument, SPSS, Stata, SAS, MATLAB, Parquet, ARFF and more; a model; a project."
_Action = Callable[[], object]


class JobCard(Card):
    """A click anywhere on it opens its example."""

    def __init__(
        self, title: str, text: str, draw: pictures.Drawing, example: _Action, other: QPushButton
    ) -> None:
        self.example = button("Try an example", example)
        self.example.setAccessibleName(f"{title}: try an example")
        words = column(Text(title, "heading"), Text(text, "faint"), None, row(self.example, None, other))
        words.setContentsMargins(6, 6, 2, 4)
        words.insertSpacing(2, 4)
        super().__init__(column(pictures.Picture(draw), (words, 1), margin=8))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setMinimumWidth(self.example.sizeHint().width() + other.sizeHint().width() + 36)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.rect().contains(event.position().toPoint()):
            self.example.click()


class Welcome(View):
    def __init__(self, state: State, opener: Opener, show_papers: _Action) -> None:
        super().__init__(state.data_changed)
        self._opener = opener
        neil = METHODS["neil"]
        self.cards = [
            JobCard(
                "Predict a column",
                "Learn a class or a number from the other columns, and see how far to trust it.",
                pictures.classes,
                partial(opener.open, ["iris"]),
                _link("Your table…", opener.ask_files),
            ),
            JobCard(
                "Watch a paper's method",
                "See a published ensemble evolve, generation by generation.",
                pictures.members,
                partial(
                    opener.request, Request(("mexican-hat",)), Recipe(neil, neil.settings.preset("paper"))
                ),
                _link("All papers", show_papers),
            ),
            JobCard(
                "Join simulation and measurement",
                "Correct many simulated points with a few measured ones.",
                pictures.fidelities,
                partial(opener.open, ["four-hard-points"]),
                _link("Your tables…", opener.ask_samples),
            ),
            JobCard(
                "Recognise ears",
                "Tell people apart from a few pictures of each.",
                pictures.ears,
                partial(opener.open, ["synthetic-ears"]),
                _link("Your pictures…", opener.ask_folder),
            ),
        ]
        self.open = primary(button("Open a file…", opener.ask_files, _KINDS))
        self.open.setIcon(icon("folder-open", "paper"))
        hint = Text("Pick a job, or drop a table, a folder of pictures, a model or a project here.", "faint")
        top = row((_close(Text("What would you like to do?", "title"), hint), 1), self.open)
        cards = row(*((card, 1) for card in self.cards))
        cards.setSpacing(14)
        examples = [
            _link(each.title, partial(opener.open, [each.key]), f"{each.description}\n{each.credit}")
            for each in EXAMPLES.values()
        ]
        self._recent_title, self._recent_grid = _heading("Recent files"), QGridLayout()
        self.recent: list[QPushButton] = []
        others = _fill(QGridLayout(), examples, _ACROSS)
        lists = row(
            (_close(_heading("All examples"), others, None), 3),
            (_close(self._recent_title, self._recent_grid, None), 1),
        )
        whole = column(top, cards, lists)
        whole.setSpacing(20)
        page = panel(whole)
        page.setMaximumWidth(_WIDEST)
        middle = column(None, row(None, (page, 1000), None), None, None)
        middle.setContentsMargins(36, 14, 36, 8)
        self.setLayout(column(scrolled(middle)))

    def refresh(self) -> None:
        for old in self.recent:
            old.hide()
            old.deleteLater()
        elide, middle = self.fontMetrics().elidedText, Qt.TextElideMode.ElideMiddle
        self.recent = [
            _link(elide(path.name, middle, 220), partial(self._opener.open, [path]), str(path))
            for path in preferences.recent()[:5]
        ]
        _fill(self._recent_grid, self.recent, 1)
        self._recent_title.setVisible(bool(self.recent))


def _heading(text: str) -> Text:
    heading = Text(text, "bold")
    heading.setIndent(7)  # as the links below it
    return heading


def _close(*parts: Part) -> QBoxLayout:
    layout = column(*parts)
    layout.setSpacing(4)
    return layout


def _link(text: str, action: _Action, help: str = "") -> QPushButton:
    link = button(no_mnemonic(text), action, help)
    link.setFlat(True)
    return link


def _fill(grid: QGridLayout, links: list[QPushButton], across: int) -> QGridLayout:
    grid.setSpacing(0)
    for at, link in enumerate(links):
        grid.addWidget(link, *divmod(at, across))
    return grid
