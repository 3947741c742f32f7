"""All of a user's work: the data with its undo history, the settings, the runs and the comparisons."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from workbench.errors import DataError
from workbench.evaluation.comparison.record import Comparison
from workbench.evaluation.fitting import Recipe, task_obstacle
from workbench.evaluation.splits import Holdout, is_multi_fidelity
from workbench.methods.contract import Method
from workbench.methods.registry import FOR_HARD_SAMPLES, METHODS, PRESELECTED, QUICK
from workbench.model.model import Model
from workbench.model.multi_target import AnyModel
from workbench.params import Settings
from workbench.project.more import longer
from workbench.project.multi_target import AnyRun, MultiTargetRun, StopAfter, again, planned
from workbench.project.run import Run
from workbench.source import Source
from workbench.tables.dataset import Dataset

UNDO_STEPS = 100
REPLAYED_RUNS = 8


def obstacle(method: Method[Any], data: Source) -> str:
    """Why `method` cannot train on `data` as it stands; empty if it can."""
    try:
        reasons = [task_obstacle(method, part.target.task, part.hard) for part in data.parts]
    except DataError as error:
        return str(error)
    for part in data.parts if method.needs_marks and not any(reasons) else ():
        if not is_multi_fidelity(part):
            return f"{method.name} needs both hard and soft samples with a value of {part.target.name!r}."
    return max(reasons).replace("this target", "one of the targets" if len(reasons) > 1 else "this target")


def suggest_method(data: Source | None = None) -> Method[Any]:
    """A method that uses the data's hard flags, if it has any, and otherwise the best for its kind."""
    if data is not None and data.kind == "pictures":
        return QUICK
    suited = data is not None and not obstacle(FOR_HARD_SAMPLES, data)
    return FOR_HARD_SAMPLES if suited else METHODS[PRESELECTED]


def unnamed_method(data: Source, preset: str, settings: Collection[str]) -> Method[Any]:
    """The suggested method, or the quick one if this preset or these settings are its alone."""
    method, asked = suggest_method(data), set(settings)
    only_quick = asked <= set(QUICK.settings.params()) and not asked <= set(method.settings.params())
    return QUICK if method.key == PRESELECTED and (preset == "paper" or only_quick) else method


def default_recipe(data: Source | None = None) -> Recipe:
    method = suggest_method(data)
    return Recipe(method, method.settings())


def with_preset(data: Source, preset: str) -> Source:
    """A preset covers the data's features too. This is the same object if nothing changes."""
    if data.features == data.features.preset(preset):
        return data
    return data.with_features(data.features.preset(preset))


def with_typed(data: Source, settings: Settings, texts: Mapping[str, str]) -> tuple[Source, Settings]:
    """Give each typed value to the data's features if it is one of theirs, and otherwise to `settings`."""
    own = {name: text for name, text in texts.items() if name in data.features.params()}
    rest = {name: text for name, text in texts.items() if name not in own}
    return data.with_features(data.features.parsed(own)), settings.parsed(rest)


@dataclass(eq=False)
class Project:
    data: Source | None = None
    recipe: Recipe = field(default_factory=default_recipe)
    holdout: Holdout = field(default_factory=Holdout)
    runs: list[AnyRun] = field(default_factory=list)
    selected: Run | None = None  # of a run with several targets, the part that is shown
    comparisons: list[Comparison] = field(default_factory=list)
    opened_model: AnyModel | None = None  # from a model file; in use while no run is selected
    # The rest is not saved.
    path: Path | None = None
    opened_part: int = 0  # the part of `opened_model` that is shown
    stamps: dict[str, str] = field(default_factory=dict)  # of its files as last read or written, by real path
    comparing: Comparison | None = None  # the one in progress
    modified: bool = False  # whether there is work that closing would lose
    undone: list[Source] = field(default_factory=list)
    earlier: list[Source] = field(default_factory=list)

    @property
    def selected_whole(self) -> AnyRun | None:
        return next((run for run in self.runs if self.selected in run.parts), None)

    @property
    def whole_model(self) -> AnyModel | None:
        """The model to predict with and export: the selected run's, and never an older one's."""
        if (run := self.selected_whole) is None:
            return self.opened_model
        return None if run.status == "running" else run.model

    @property
    def model(self) -> Model | None:
        """The part of `whole_model` that is shown."""
        if (whole := self.whole_model) is None:
            return None
        return self.selected.model if self.selected else whole.parts[self.opened_part]

    @property
    def targets(self) -> list[str]:
        """The names of the selected run's or the opened model's, if it has several."""
        if isinstance(run := self.selected_whole, MultiTargetRun):
            return list(run.by_target)
        parts = self.opened_model.parts if self.opened_model and run is None else ()
        return [part.schema.target.name for part in parts] if len(parts) > 1 else []

    @property
    def shown(self) -> int:
        """The place among `targets` of the one that is shown."""
        run = self.selected_whole
        return self.opened_part if run is None else run.parts.index(self.selected)

    def show(self, place: int) -> None:
        if run := self.selected_whole:
            self.selected = run.parts[place]
        else:
            self.opened_part = place

    def shown_part(self, run: AnyRun) -> Run:
        """That of the target that is being shown, or else its first."""
        if isinstance(run, Run) or self.selected is None or self.selected.data.obstacle:
            return run.parts[0]
        return run.by_target.get(self.selected.data.target.name, run.parts[0])

    def select(self, run: AnyRun | None) -> None:
        self.selected = None if run is None else self.shown_part(run)

    @property
    def in_progress(self) -> bool:
        """Whether a run or a comparison is still adding to the work."""
        return self.comparing is not None or any(run.status == "running" for run in self.runs)

    @property
    def has_loose_data(self) -> bool:
        """Whether there is data that no run holds, which opening other data would drop."""
        return self.data is not None and not any(run.data is self.data for run in self.runs)

    def open(self, data: Source) -> None:
        """Turn to other data. Runs stay, each with the data that it was trained on."""
        if self.has_loose_data:
            self.path = None  # saving over that file would erase the only copy
        unchosen = self.recipe.method is suggest_method(self.data)
        self.data, self.modified = data, bool(self.runs or self.comparisons)
        self.earlier.clear()
        self.undone.clear()
        self._follow(data, unchosen or suggest_method(data).needs_marks != self.recipe.method.needs_marks)

    def edit(self, data: Source) -> None:
        """Replace the data by a changed copy, which can be undone."""
        before = suggest_method(self.data)
        if self.data is not None:
            self.earlier = [*self.earlier[1 - UNDO_STEPS :], self.data]
        self.data, self.modified = data, True
        self.undone.clear()
        self._follow(data, suggest_method(data) is not before)

    def undo(self) -> None:
        self._shift(self.earlier, self.undone)

    def redo(self) -> None:
        self._shift(self.undone, self.earlier)

    def new_run(self, data: Source, recipe: Recipe, holdout: Holdout, stop_after: StopAfter = 0) -> AnyRun:
        """List and select a run that has yet to be trained."""
        return self._add(planned(data, recipe, holdout, self._next_number, stop_after))

    def repeat(self, run: AnyRun) -> AnyRun:
        """As `new_run`, for one that gives the same model as `run`."""
        return self._add(again(run, self._next_number))

    def train_more(self, run: AnyRun) -> AnyRun:
        """As `new_run`, for one that goes on from `run`. Settings that were the run's follow it."""
        added = self._add(longer(run, self._next_number))
        if self.recipe == run.recipe:
            self.recipe = added.recipe
        return added

    def remove(self, run: AnyRun) -> None:
        self.runs.remove(run)
        self.modified = True
        if self.selected in run.parts:
            self.select(self.runs[-1] if self.runs else None)

    def changes_since(self, run: AnyRun) -> str:
        """What is no longer as it was when `run` was made; empty if nothing."""
        then, now = run.data, self.data
        resplit = isinstance(then, Dataset) and isinstance(now, Dataset) and then.same_but_for_split(now)
        if then is not now and not resplit:
            same = now is not None and then.name == now.name
            return "data changed since" if same else f"on {then.name}"
        return "" if (run.recipe, run.holdout) == (self.recipe, self.holdout) else "settings changed since"

    @property
    def _next_number(self) -> int:
        return max((run.number for run in self.runs), default=0) + 1

    def _add(self, run: AnyRun) -> AnyRun:
        if reason := obstacle(run.recipe.method, run.data):
            raise DataError(reason)
        self.runs.append(run)
        self.select(run)
        self.modified = True
        for old in [part for each in self.runs[:-1] for part in each.parts][: 1 - REPLAYED_RUNS]:
            old.replay.forget()
        return run

    def _shift(self, source: list[Source], other: list[Source]) -> None:
        if source and self.data is not None:
            other.append(self.data)
            self.data, self.modified = source.pop(), True

    def _follow(self, data: Source, due: bool) -> None:
        """Turn to the suggested method when that is due, as when hard flags come or go, or only it suits."""
        suggested = suggest_method(data)
        unsuited = obstacle(self.recipe.method, data) and not obstacle(suggested, data)
        if suggested is not self.recipe.method and (due or unsuited):
            self.recipe = default_recipe(data)
