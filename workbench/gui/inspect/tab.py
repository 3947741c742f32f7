"""Is the selected run good, and why?"""

from functools import partial

from PySide6.QtWidgets import QTabWidget, QWidget

from workbench.evaluation.inspection.inspection import Inspection
from workbench.gui.icons import icon
from workbench.gui.inspect.decisions import DecisionsPage
from workbench.gui.inspect.pages import ErrorsPage, InputsPage, MembersPage
from workbench.gui.jobs import Latest
from workbench.gui.kinds import OF_PEOPLE, PANELS, build
from workbench.gui.report.saving import save_run_report
from workbench.gui.result_card import ResultCard
from workbench.gui.run_view import declared_view
from workbench.gui.state import State
from workbench.gui.widgets import Lazy, Placeholder, View, button, column, set_tab_visible, stacked
from workbench.project.inspecting import inspect_run, inspection_obstacle
from workbench.project.run import Run


class InspectTab(View):
    def __init__(self, state: State) -> None:
        super().__init__(state.model_changed)
        self.state = state
        self.found: Inspection | None = None
        self._inspected: Run | None = None
        self._job = Latest(state.jobs)
        self._declared: dict[str, QWidget | None] = {}
        self.card, self.placeholder = ResultCard(state), Placeholder(picture="magnifying-glass")
        self.report = button(
            "Save report…", lambda: save_run_report(self, state), "Save this run as one HTML file."
        )
        self.errors, self.members, self.inputs = ErrorsPage(state), MembersPage(), InputsPage(state)
        self.decisions = DecisionsPage(state)
        self.pages = {
            (kind, title): Lazy(partial(build, name, state))
            for kind, panels in PANELS.items()
            for title, name in panels.inspect.items()
        }
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.addTab(self.errors, "Errors")
        self.tabs.addTab(self.decisions, "Decisions")
        for (_, title), own in self.pages.items():
            self.tabs.addTab(own, title)
        self.tabs.addTab(self.members, "Members")
        self.tabs.addTab(self.inputs, "Inputs and rows")
        self._pages = stacked(self.placeholder, self.tabs)
        self.report.setFlat(True)
        self.report.setIcon(icon("file-text", "accent"))
        self.card.corner.addWidget(self.report)
        self.setLayout(column(self.card, (self._pages, 1), margin=8))
        state.runs_changed.connect(self._enable)

    @property
    def run(self) -> Run | None:
        return self.state.project.selected

    def refresh(self) -> None:
        run = self.run
        self._enable()
        self.card.setVisible(run is not None and run.scored_model is not None and not run.in_training)
        if self.found is not None and run is not None and self.found.model is run.scored_model:
            return
        self._job.cancel()
        if run is not self._inspected:  # a new threshold must not take the page from under the hand
            self._take(None)
        if run is None:
            opened = self.state.project.opened_model is not None
            self.placeholder.setText(
                "A model file holds no rows. To score it, open a table with its target in the Predict tab."
                if opened
                else "Train an ensemble (F5), and see here how good it is, and why."
            )
        elif not run.in_training and run.scored_model is not None and (view := self._score_view(run)):
            self._pages.setCurrentWidget(view)
        elif run.own_score:
            self.placeholder.setText(run.summary)
        elif reason := inspection_obstacle(run):
            self.placeholder.setText(reason)
        else:
            self.placeholder.setText("Scoring the held-out rows…")
            self._job.start("", partial(inspect_run, run), self._take, self.placeholder.setText)

    def _score_view(self, run: Run) -> QWidget | None:
        if (name := run.method.score_view) not in self._declared:
            self._declared[name] = view = declared_view(name, QWidget, self.state)
            if view is not None:
                self._pages.addWidget(view)
        return self._declared[name]

    def _take(self, found: Inspection | None) -> None:
        self.found, self._inspected = found, self.run if found else None
        for page in (self.errors, self.decisions, self.members, self.inputs):
            page.inspect(found)
        if found is not None:
            set_tab_visible(self.tabs, self.tabs.indexOf(self.decisions), len(found.labels) == 2)
            for (kind, title), own in self.pages.items():
                suits = kind == found.data.kind and (title != OF_PEOPLE or found.model.open_set is not None)
                set_tab_visible(self.tabs, self.tabs.indexOf(own), suits)
        self._pages.setCurrentWidget(self.placeholder if found is None else self.tabs)

    def _enable(self) -> None:
        run = self.run
        ready = run is not None and self.state.project.model is not None
        self.report.setEnabled(ready)
