"""A question suggests a comparison that is ready to start. Its methods, data and splits can be changed."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QGridLayout, QRadioButton, QWidget

from workbench.data.examples import EXAMPLES
from workbench.data.opening import Request, open_data
from workbench.errors import DataError, WorkbenchError
from workbench.evaluation.comparison.contenders import Contender
from workbench.evaluation.comparison.design import HOLD_OUT, K_FOLD, SEEDS, Design
from workbench.evaluation.comparison.order import Order, unsuited
from workbench.evaluation.comparison.peers import PEERS, Peer
from workbench.evaluation.comparison.running import Workers
from workbench.evaluation.papers.catalogue import PAPERS
from workbench.gui.compare.picks import Entry, Picks
from workbench.gui.compare.sweep_form import SweepForm
from workbench.gui.dialogs import ask_folder, ask_open
from workbench.gui.forms import SettingsForm
from workbench.gui.jobs import Latest
from workbench.gui.state import State
from workbench.gui.widgets import Card, Disclosure, Text, View, column, panel, row, scrolled
from workbench.methods.contract import Method
from workbench.methods.registry import BASELINES, METHODS, method_for, method_keys
from workbench.progress import Progress
from workbench.source import Source

_OPEN, _PRESENT = "the open data", "the present settings"
_MOST_NOTES = 3
_PICTURE_FOLDS = 3  # a person often has no more pictures, and each fit is slow
SIMPLER, BEST, RUNS, SWEEP = QUESTIONS = (
    "Is my method better than simpler models?",
    "Which method suits my data best?",
    "Which of my runs has the best settings?",
    "What is the best value for one setting?",
)


class Setup(View):
    def __init__(self, state: State, start: QWidget) -> None:
        super().__init__(state.data_changed, state.recipe_changed, state.runs_changed)
        self.state = state
        self._added: list[Source] = []
        self._preview = Latest(state.jobs)
        self.questions = {text: QRadioButton(text) for text in QUESTIONS}
        self.questions[SIMPLER].setChecked(True)
        asked = QGridLayout()
        for at, question in enumerate(self.questions.values()):
            asked.addWidget(question, *divmod(at, 2))
            question.clicked.connect(self._ask)
        commands = {
            "Tables from files…": lambda: self.add(ask_open(self, "Add tables to the comparison")),
            "A folder of pictures…": self._add_folder,
            "Keep the open data here, to open more": self._keep,
        }
        self.data: Picks[Source | str] = Picks("Data", commands)
        self.methods: Picks[Contender] = Picks("Methods")
        self.sweep = SweepForm("", lambda: Contender.of(state.project.recipe))
        self._swept = Text(look="bold")
        self._sweeping = Card(column(self._swept, self.sweep, None, margin=12))
        self.design, self.workers = SettingsForm(Design()), SettingsForm(Workers())
        self._suggested_folds = Design().folds
        self.workers.editors["scheduler"].setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 20))
        forms = row((column(self.design, None, margin=12), 1), (column(self.workers, None, margin=12), 1))
        self.folded = Disclosure("How it is scored, and where it runs", panel(forms))
        self.summary, self.problem = Text(), Text(look="problem")
        for part in (self.data, self.methods, self.design, self.sweep):
            part.changed.connect(self._look_ahead)

        cards = row((self.methods, 1), (self._sweeping, 1), (self.data, 1))
        body = column(Text("What do you want to know?", "heading"), asked, cards, self.folded, None, margin=6)
        body.setSpacing(10)
        foot = Card(row((column(self.summary, self.problem), 1), start, margin=12))
        self.setLayout(column((scrolled(body), 1), foot))

    def order(self) -> Order:
        """What is chosen now. It raises `SettingError` for a sweep that cannot be read."""
        data, design = list(dict.fromkeys(entry.value for entry in self.data.chosen)), self.design.settings
        if self.questions[SWEEP].isChecked():
            swept, contenders = self.sweep.plan()
            return Order(data, contenders, design, swept)
        return Order(data, [entry.value for entry in self.methods.chosen], design)

    def add(self, paths: list[Path]) -> None:
        for path in paths:
            self.state.jobs.start(f"Reading {path.name}", partial(_read, path), self._list)

    def refresh(self) -> None:
        project, data = self.state.project, self.state.data
        own = [] if data is None else [Entry(_OPEN, data.name, "As it stands in the Data tab.", data)]
        added = [Entry(each, each.name, each.summary, each) for each in self._added]
        examples = [Entry(key, each.title, each.description, key) for key, each in EXAMPLES.items()]
        first = examples[0].key if data is None else _OPEN
        self.data.fill({"": own + added, "Examples": examples}, [first])

        folds = _PICTURE_FOLDS if data is not None and data.kind == "pictures" else Design().folds
        if self.design.settings.folds == self._suggested_folds != folds:
            self.design.show_settings(self.design.settings.changed({"folds": folds}))
            self._suggested_folds = folds
        self.questions[RUNS].setEnabled(len(project.runs) > 1)
        self.questions[RUNS].setToolTip("Train at least two runs first." * (len(project.runs) < 2))
        if self.questions[RUNS].isChecked() and len(project.runs) < 2:
            self.questions[SIMPLER].setChecked(True)
        self.methods.setVisible(not self.questions[SWEEP].isChecked())
        self._sweeping.setVisible(self.questions[SWEEP].isChecked())
        self.sweep.follow_method()
        self._swept.setText(f"{project.recipe.method.name}, as it is set on the left")
        present = Contender.of(project.recipe)
        again = "That run's settings, trained again on each fold."
        earlier = [Entry(run, run.label, again, Contender.of(run.recipe, run.data)) for run in project.runs]
        usable = [m for m in map(method_for, method_keys()) if not (m.unavailable or m.key in BASELINES)]
        groups = {
            "": [Entry(_PRESENT, present.label, "Your method, as it is set on the left.", present)],
            "Methods": _entries({each.key: each for each in usable}),
            "Methods as published": _entries({f"{key}:paper": METHODS[key] for key in PAPERS}),
            "Earlier runs": earlier,
            "Models from scikit-learn": _entries(PEERS),
            "The papers' baselines": _entries(BASELINES),
        }
        self.methods.fill(groups, self._suggested(usable))
        self._look_ahead()

    def _suggested(self, usable: list[Method[Any]]) -> list[object]:
        data = self.state.data
        marked = data is not None and data.hard is not None
        if self.questions[RUNS].isChecked():
            return list(self.state.project.runs)
        if self.questions[BEST].isChecked():
            return [each.key for each in usable if marked or not each.needs_marks]
        if marked:
            return [_PRESENT, "hard-only", "soft-only", "pooled"]
        pictures = data is not None and data.kind == "pictures"
        return [_PRESENT, "linear", *(["svm"] if pictures else ["forest", "gradient-boosting"])]

    def _ask(self) -> None:
        self.methods.edited = False
        self.invalidate()

    def _add_folder(self) -> None:
        if folder := ask_folder(self, "Add a folder of pictures to the comparison"):
            self.add([folder])

    def _keep(self) -> None:
        if self.state.data is not None and self.state.data not in self._added:
            self._list(self.state.data)

    def _list(self, data: Source) -> None:
        self._added.append(data)
        if not self.data.edited:  # an example stood there only for want of the user's own
            self.data.keys = [_OPEN]
        self.data.toggle(data)
        self.invalidate()

    def _look_ahead(self) -> None:
        """Grey what does not suit the data, and say before the start what the comparison will be."""
        self._show_scheme()
        offered = {key: entry.value for key, entry in self.methods.entries.items()}
        try:
            order = self.order()
        except WorkbenchError as error:
            self._preview.cancel()
            self._refuse(str(error))
        else:
            self._preview.start("", partial(_preview, order, offered), self._show_preview, self._refuse)

    def _refuse(self, problem: str) -> None:
        self._show_preview(({}, "", problem))

    def _show_preview(self, preview: tuple[dict[object, str], str, str]) -> None:
        reasons, summary, problem = preview
        self.methods.grey(reasons)
        self.summary.say(summary)
        self.problem.say(problem)

    def _show_scheme(self) -> None:
        scheme = self.design.settings.values()["scheme"]
        self.design.editors["folds"].setEnabled(scheme == K_FOLD)
        self.design.editors["holdout"].setEnabled(scheme in (HOLD_OUT, SEEDS))
        self.design.advanced.setVisible(scheme == SEEDS)


def _entries(offered: Mapping[str, Method[Any] | Peer]) -> list[Entry[Contender]]:
    entries = []
    for text, each in offered.items():
        contender = Contender.parse(text)
        name = each.name + ", as published" * text.endswith(":paper")
        # With the key, as the results call it.
        name += f" ({contender.key})" * (contender.key not in name.lower().replace(" ", "-"))
        entries.append(Entry(text, name, each.summary, contender))
    return entries


def _read(path: Path, progress: Progress) -> Source:
    data = open_data(Request(paths=(str(path),)), progress)
    try:
        _ = data.target
    except DataError as error:
        advice = "Open it, settle that in the Data tab, and choose Add, Keep the open data here."
        raise DataError(f"{data.name}: {error} {advice}") from error
    return data


def _preview(
    order: Order, offered: dict[object, Contender], progress: Progress
) -> tuple[dict[object, str], str, str]:
    """Why entries are greyed, what will be done, and what prevents it."""
    if not order.data:
        return {}, "Add the data to compare the methods on.", ""
    sources = order.sources(progress)
    reasons = {key: unsuited(contender, sources) for key, contender in offered.items()}
    try:
        comparison = order.plan(sources)
    except WorkbenchError as error:
        return reasons, "", str(error)
    notes = comparison.notes
    if len(notes) > _MOST_NOTES:
        notes = [*notes[:_MOST_NOTES], f"And {len(notes) - _MOST_NOTES} more notes, shown with the results."]
    plan = f"{comparison.title}, by {comparison.scheme}: {comparison.total:,} fits."
    return reasons, " ".join([plan, *notes]), ""
