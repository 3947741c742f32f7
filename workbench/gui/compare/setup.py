"""Choose the data, the methods and the splits of a comparison."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QGridLayout

from workbench.data.examples import EXAMPLES
from workbench.data.opening import Request, open_data
from workbench.errors import DataError, WorkbenchError
from workbench.evaluation.comparison.contenders import Contender
from workbench.evaluation.comparison.design import HOLD_OUT, K_FOLD, SEEDS, Design
from workbench.evaluation.comparison.order import Order, unsuited
from workbench.evaluation.comparison.peers import PEERS, Peer
from workbench.evaluation.comparison.running import Workers
from workbench.evaluation.papers.catalogue import PAPERS
from workbench.gui.compare.sweep_form import SweepForm
from workbench.gui.compare.ticks import Entry, TickList
from workbench.gui.dialogs import ask_folder, ask_open
from workbench.gui.forms import SettingsForm
from workbench.gui.jobs import Latest
from workbench.gui.state import State
from workbench.gui.widgets import Text, View, button, column, row
from workbench.methods.contract import Method
from workbench.methods.registry import BASELINES, METHODS, method_for, method_keys
from workbench.progress import Progress
from workbench.source import Source

_OPEN, _PRESENT = "the open data", "the present settings"
_MOST_NOTES = 3


class Setup(View):
    def __init__(self, state: State) -> None:
        super().__init__(state.data_changed, state.recipe_changed, state.runs_changed)
        self.state = state
        self._added: list[Source] = []
        self._preview = Latest(state.jobs)
        self.data: TickList[Source | str] = TickList("Data sets", [_OPEN])
        self.methods: TickList[Contender] = TickList("Methods", [_PRESENT])
        self.baselines: TickList[Contender] = TickList("Baselines", ["network", "linear", "forest"])
        self.design, self.workers = SettingsForm(Design()), SettingsForm(Workers())
        self.workers.editors["scheduler"].setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 20))
        self.sweep = SweepForm("Sweep one setting instead", lambda: Contender.of(state.project.recipe))
        self._swept = Text(look="faint")
        self.summary, self.problem = Text(), Text(look="problem")
        for ticks in (self.data, self.methods, self.baselines):
            ticks.ticked.connect(self._look_ahead)
        self.design.changed.connect(self._look_ahead)
        self.sweep.changed.connect(self._look_ahead)

        files = button(
            "Tables…", lambda: self.add(ask_open(self, "Add tables to the comparison")), "Add tables."
        )
        folder = button("Pictures…", self._add_folder, "Add a folder of pictures.")
        self.keep = button("Keep", self._keep, "Keep the open data in this list, so that you can open more.")
        grid = QGridLayout()
        parts = (
            (column((self.data, 1), row(files, folder, self.keep)), (Text("Splits", "bold"), self.design)),
            (column(self.methods), (self.sweep, self._swept)),
            (column(self.baselines), (Text("Where it runs", "bold"), self.workers)),
        )
        for at, (upper, lower) in enumerate(parts):
            grid.addLayout(upper, 0, at)
            grid.addLayout(column(*lower, None), 1, at)
            grid.setColumnStretch(at, 1)
        grid.setRowStretch(0, 1)
        grid.setSpacing(10)
        self.setLayout(column((grid, 1), self.summary, self.problem))

    def order(self) -> Order:
        """What is ticked now. It raises `SettingError` for a sweep that cannot be read."""
        data, design = list(dict.fromkeys(entry.value for entry in self.data.chosen)), self.design.settings
        if self.sweep.on.isChecked():
            swept, contenders = self.sweep.plan()
            return Order(data, contenders, design, swept)
        return Order(data, [entry.value for entry in self.methods.chosen + self.baselines.chosen], design)

    def add(self, paths: list[Path]) -> None:
        for path in paths:
            self.state.jobs.start(f"Reading {path.name}", partial(_read, path), self._list)

    def refresh(self) -> None:
        project, data = self.state.project, self.state.data
        own = [] if data is None else [Entry(_OPEN, data.name, "As it stands in the Data tab.", data)]
        added = [Entry(each, each.name, each.summary, each) for each in self._added]
        examples = [Entry(key, each.title, each.description, key) for key, each in EXAMPLES.items()]
        self.keep.setEnabled(data is not None)
        self.data.fill({"Open data": own, "Added": added, "Examples": examples})

        self.sweep.follow_method()
        self._swept.setText(f"Of {project.recipe.method.key}, as it is set on the left.")
        present = Contender.of(project.recipe)
        again = "That run's settings, trained again on each fold."
        earlier = [Entry(run, run.label, again, Contender.of(run.recipe, run.data)) for run in project.runs]
        usable = [m for m in map(method_for, method_keys()) if not (m.unavailable or m.key in BASELINES)]
        self.methods.fill(
            {
                "Your settings": [Entry(_PRESENT, present.label, "As set on the left.", present)],
                "Methods": _entries({each.key: each for each in usable}),
                "As published": _entries({f"{key}:paper": METHODS[key] for key in PAPERS}),
                "Earlier runs": earlier,
            }
        )
        self.baselines.fill(
            {"From scikit-learn": _entries(PEERS), "The papers' baselines": _entries(BASELINES)}
        )
        self._look_ahead()

    def _add_folder(self) -> None:
        if folder := ask_folder(self, "Add a folder of pictures to the comparison"):
            self.add([folder])

    def _keep(self) -> None:
        if self.state.data is not None and self.state.data not in self._added:
            self._list(self.state.data)

    def _list(self, data: Source) -> None:
        self._added.append(data)
        self.data.keys.add(data)
        self.invalidate()

    def _look_ahead(self) -> None:
        """Grey what does not suit the data, and say before the start what the comparison will be."""
        self._show_scheme()
        lists = self.methods, self.baselines
        for ticks in lists:
            ticks.setEnabled(not self.sweep.on.isChecked())
        offered = {entry.key: entry.value for ticks in lists for entry in ticks.entries.values()}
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
        self.baselines.grey(reasons)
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
        entries.append(
            Entry(text, each.name, f"{each.summary} In the results: {contender.label}.", contender)
        )
    return entries


def _read(path: Path, progress: Progress) -> Source:
    data = open_data(Request(paths=(str(path),)), progress)
    try:
        _ = data.target
    except DataError as error:
        advice = "Open it, settle that in the Data tab, and press Keep here."
        raise DataError(f"{data.name}: {error} {advice}") from error
    return data


def _preview(
    order: Order, offered: dict[object, Contender], progress: Progress
) -> tuple[dict[object, str], str, str]:
    """Why entries are greyed, what will be done, and what prevents it."""
    if not order.data:
        return {}, "Tick one or more data sets, and the methods to compare on them.", ""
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
