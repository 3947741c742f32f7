"""The one window: settings on the left, tabs in the middle, runs on the right."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QSplitter

from workbench.gui.autosave import Autosave
from workbench.gui.commands import Commands
from workbench.gui.icons import icon
from workbench.gui.kinds import PANELS, build
from workbench.gui.menus import add_menus, add_toolbar
from workbench.gui.opening import Opener
from workbench.gui.run_list import RunList
from workbench.gui.sidebar import Sidebar
from workbench.gui.state import State
from workbench.gui.status import Status
from workbench.gui.target_chooser import TargetChooser
from workbench.gui.welcome.page import Welcome
from workbench.gui.widgets import Lazy, column, panel, stacked, tabbed
from workbench.pictures.reading import is_picture
from workbench.project.multi_target import AnyRun
from workbench.storage.container import format_of
from workbench.tables.table import Table

_SIZE, _FRAME = QSize(1440, 860), QSize(16, 48)
_SHARES = (13, 74, 13)  # of the width, in percent
_PAGES = {
    **{kind: panels.data for kind, panels in PANELS.items()},
    "Train": "train.tab:TrainTab",
    "Compare": "compare.tab:CompareTab",
    "Inspect": "inspect.tab:InspectTab",
    "Explore": "explore.tab:ExploreTab",
    "Predict": "predict.tab:PredictTab",
}
TABS = ("Data", "Train", "Compare", "Inspect", "Explore", "Predict")
_OF_A_TARGET = ("Train", "Inspect", "Explore", "Predict")
_ICONS = {"Data": "table", "Train": "chart-line-up", "Compare": "scales", "Inspect": "magnifying-glass"}
_ICONS |= {"Explore": "compass", "Predict": "target"}


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.state = state = State(self)
        self.autosave = Autosave(self, state)
        self.opener = Opener(self, state, self.autosave)
        self.commands = Commands(self, state, self.opener, self.autosave, self._paste)
        self.pages = {name: Lazy(partial(build, place, state)) for name, place in _PAGES.items()}
        self.welcome = Welcome(state, self.opener, self._show_papers)
        self._data_pages = stacked(self.welcome, *(self.pages[kind] for kind in PANELS))
        pages = {"Data": self._data_pages, **self.pages}
        self.tabs = tabbed({name: pages[name] for name in TABS})
        self.tabs.tabBar().setObjectName("main")
        for at, name in enumerate(TABS):
            self.tabs.setTabIcon(at, icon(_ICONS[name], "accent"))
        self.chooser = TargetChooser(state)
        self.tabs.setCornerWidget(self.chooser)
        self.tabs.currentChanged.connect(lambda at: self.chooser.set_wanted(TABS[at] in _OF_A_TARGET))
        self.chooser.set_wanted(False)
        do = self.commands
        self.sidebar, self.runs = Sidebar(state), RunList(state, do.on_run, (do.rename, do.seeds, do.remove))
        self.status = Status(state)
        self.setStatusBar(self.status)
        add_menus(
            self, self.commands, {name: partial(self.show_tab, name) for name in TABS}, self._show_manual
        )
        add_toolbar(self, self.commands)

        self._parts = parts = QSplitter(handleWidth=0)
        for part in (self.sidebar, panel(column(self.autosave.banner, (self.tabs, 1))), self.runs):
            parts.addWidget(part)
        parts.setCollapsible(1, False)
        parts.setStretchFactor(1, 1)
        self.setCentralWidget(parts)
        self.setAcceptDrops(True)
        room = self.screen().availableSize()
        self.resize(_SIZE.boundedTo(room - _FRAME))
        if room.width() < _SIZE.width() or room.height() < _SIZE.height():
            self.setWindowState(Qt.WindowState.WindowMaximized)

        state.data_changed.connect(self._show_data_page)
        state.rows_requested.connect(lambda: self.show_tab("Data"))
        state.row_explored.connect(self._explore)
        state.training_began.connect(lambda: self.show_tab("Train"))
        state.seeds_requested.connect(self._repeat_over_seeds)
        self.opener.opened.connect(self.show_tab)
        self.opener.opened.connect(self._focus_page)
        self.tabs.currentChanged.connect(self._focus_page)
        changes = (state.data_changed, state.recipe_changed, state.runs_changed, state.comparisons_changed)
        for signal in (*changes, self.autosave.saved):
            signal.connect(self._show_title)
        self._show_title()
        for signal in (state.data_changed, state.runs_changed, self.tabs.currentChanged):
            signal.connect(self._show_sides)
        self._show_sides()
        self.welcome.cards[0].example.setFocus()

    def show_tab(self, name: str) -> None:
        self.tabs.setCurrentIndex(TABS.index(name))

    def input_files(self) -> list[str]:
        project = self.state.project
        sources = {project.data, *(run.data for run in project.runs)}
        return [name for data in sources if data is not None for name in data.files]

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        model = self.state.project.model
        pictures = model is not None and bool(model.schema.picture) and all(map(is_picture, paths))
        predicting = model is not None and self.tabs.currentWidget() is self.pages["Predict"]
        if (pictures or predicting) and not format_of(paths[0]):
            self.show_tab("Predict")
            self.pages["Predict"].content.open_paths(paths)
        else:
            self.opener.open(paths)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.autosave.may_lose_work("Save your work before closing?"):
            self.state.jobs.close()
            self.autosave.close()
        else:
            event.ignore()

    def _repeat_over_seeds(self, run: AnyRun) -> None:
        if self.pages["Compare"].content.repeat_over_seeds(run):
            self.show_tab("Compare")

    def _explore(self, table: Table, index: int) -> None:
        self.show_tab("Explore")
        self.pages["Explore"].content.start_from(table, index)

    def _show_manual(self) -> None:
        from workbench.gui.manual import Manual, page_for

        manual = self.findChild(Manual) or Manual(self)
        manual.open(page_for(TABS[self.tabs.currentIndex()], self.state.data))

    def _paste(self) -> None:
        page = self.pages["Predict"]
        if not (self.tabs.currentWidget() is page and page.content.paste()):
            self.opener.paste()

    def _show_papers(self) -> None:
        (papers,) = (each for each in self.menuBar().actions() if each.text() == "&Papers")
        self.menuBar().setActiveAction(papers)

    def _show_sides(self) -> None:
        """Each takes its room only once it has something to show."""
        asked = self.state.data is not None or TABS[self.tabs.currentIndex()] == "Compare"
        for side, wanted in (
            (self.sidebar, asked),
            (self.runs, self.state.project.runs),
        ):
            if side.isHidden() == bool(wanted):
                side.setVisible(bool(wanted))
                self._parts.setSizes([self.width() * share // 100 for share in _SHARES])

    def _focus_page(self) -> None:
        """Qt would hand the focus to the page's first control, whatever that is."""
        if not self.tabs.tabBar().hasFocus():
            self.tabs.currentWidget().setFocus()

    def _show_data_page(self) -> None:
        data = self.state.data
        self._data_pages.setCurrentWidget(self.welcome if data is None else self.pages[data.kind])

    def _show_title(self) -> None:
        project = self.state.project
        name = project.path.name if project.path else "" if project.data is None else project.data.name
        mark = " (unsaved)" * project.modified
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}{mark} – " * bool(name) + "Ensemble Workbench")
