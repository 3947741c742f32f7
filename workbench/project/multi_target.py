"""A run of several targets is a run of each, and they take their generations in turn."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from workbench.blas import one_blas_thread
from workbench.errors import SettingError, WorkbenchError, reworded
from workbench.evaluation.fitting import Recipe
from workbench.evaluation.splits import Holdout
from workbench.model.multi_target import AnyModel, combined
from workbench.progress import Cancelled, Progress
from workbench.project.control import Control
from workbench.project.run import REFIT_STOPPED, Run, Status, train, turns
from workbench.source import Source
from workbench.tables.dataset import Dataset
from workbench.text import counted, listed

StopAfter: TypeAlias = int | Sequence[int]  # one generation for all targets, or one for each
_LISTED = 4  # targets in a run's outcome
_WORST_FIRST: tuple[Status, ...] = ("running", "failed", "stopped", "finished")


@dataclass(frozen=True, eq=False)
class MultiTargetRun:
    """Each part is the run that its target would have had alone, with the same settings and seeds."""

    data: Source
    parts: tuple[Run, ...]  # on `data.parts`

    @property
    def recipe(self) -> Recipe:
        return self.parts[0].recipe

    @property
    def holdout(self) -> Holdout:
        return self.parts[0].holdout

    @property
    def repeated_holdout(self) -> Holdout:
        refitted = any(part.refitted_model for part in self.parts)
        missed = any(part.repeated_holdout != self.holdout for part in self.parts)
        return replace(self.holdout, refit=False) if missed and not refitted else self.holdout

    @property
    def number(self) -> int:
        return self.parts[0].number

    @property
    def label(self) -> str:
        return self.parts[0].label

    @property
    def by_target(self) -> dict[str, Run]:
        return {part.data.target.name: part for part in self.parts}

    @property
    def status(self) -> Status:
        return min((part.status for part in self.parts), key=_WORST_FIRST.index)

    @property
    def in_training(self) -> bool:
        return any(part.in_training for part in self.parts)

    @property
    def stopped_at(self) -> StopAfter:
        stops = [part.stopped_at for part in self.parts]
        return stops if len(set(stops)) > 1 else stops[0]

    @property
    def model(self) -> AnyModel | None:
        """Of the targets that have one. `lacking` names the others."""
        models = [model for part in self.parts if (model := part.model)]
        return combined(models) if models else None

    @property
    def scores(self) -> dict[str, dict[str, float]]:
        return {name: part.scores for name, part in self.by_target.items()}

    @property
    def outcome(self) -> str:
        lines = [f"{name}: {part.outcome}" for name, part in self.by_target.items()]
        more = len(lines) - _LISTED
        return "\n".join(lines if more < 2 else [*lines[:_LISTED], f"and {more:,} more"])

    @property
    def summary(self) -> str:
        return "\n".join(f"{name}: {part.summary}" for name, part in self.by_target.items())


AnyRun: TypeAlias = Run | MultiTargetRun


def planned(data: Source, recipe: Recipe, holdout: Holdout, number: int = 1, stop: StopAfter = 0) -> AnyRun:
    """A run of all the data's targets, which has yet to be trained."""
    stops = list(stop) if isinstance(stop, Sequence) else [stop] * len(data.parts)
    if len(stops) != len(data.parts):
        targets = counted(len(data.parts), "target")
        raise SettingError(f"There are {len(stops)} generations to stop after, for {targets}.")
    parts = [Run(part, recipe, holdout, number, at) for part, at in zip(data.parts, stops, strict=True)]
    return assembled(data, parts)


def again(run: AnyRun, number: int) -> AnyRun:
    """A run that has yet to be trained, and will give the same model."""
    data, first = run.data, run.parts[0]
    of_0_1 = first.status != "running" and first.scored_model is not None and not first.scored_model.card
    if of_0_1 and isinstance(data, Dataset) and data.relations.copies is not None:
        run = replace(first, data=replace(data, parts_copies=True))
    parts = [
        Run(part.data, part.recipe, run.repeated_holdout, number, part.stopped_at, decision=part.decision)
        for part in run.parts
    ]
    return assembled(run.data, parts)


def assembled(data: Source, parts: Sequence[Run]) -> AnyRun:
    return MultiTargetRun(data, tuple(parts)) if len(parts) > 1 else parts[0]


def lacking(run: AnyRun) -> str:
    """Names the targets that the run's model is without; empty if there are none."""
    names = [repr(part.data.target.name) for part in run.parts if part.model is None]
    return f"The run ended before {listed(names)} had a model." * bool(names)


def train_all(run: AnyRun, control: Control, watch: Callable[[Run], None] = lambda part: None) -> None:
    """As `train`. No refit begins until every target is scored, and one target's failure stops them all."""
    if isinstance(run, Run):
        train(run, control, watch)
        return
    shares = {part: _Share(control, name) for name, part in run.by_target.items()}
    pending = {part: turns(part, share, watch) for part, share in shares.items()}
    failures: list[Exception] = []
    # Each fit sets these and later puts back what it found, which must not undo them for the others.
    with one_blas_thread(), np.errstate(all="ignore"):
        while pending:
            for part in [part for part in pending if not part.refitting] or list(pending):
                try:
                    with shares[part].turn():
                        next(pending[part])
                except StopIteration:
                    del pending[part]
                except Exception as failure:
                    if isinstance(failure, WorkbenchError):
                        failure.args = (reworded(str(failure), f"{part.data.target.name}: {failure}"),)
                    failures.append(failure)
                    control.stop()
            if run.in_training:
                with suppress(Cancelled):
                    control.wait_turn()
    if control.stopped and any(part.refit_began and not part.refitted_model for part in run.parts):
        for part in run.parts:  # no settings would repeat a model that is refitted in part
            if part.refitted_model:
                part.refitted_model, part.message = None, REFIT_STOPPED
    if failures:
        raise failures[0]


class _Share(Control):
    """One target's. It stops when the whole run does, but its own `stop_after` stops no other."""

    def __init__(self, whole: Control, name: str) -> None:
        super().__init__(lambda text="", fraction=None: whole(text and f"{name}: {text}", fraction))
        self._whole, self._name, self._rested = whole, name, 0.0

    def __call__(self, text: str = "", fraction: float | None = None) -> None:
        try:
            super().__call__(text, fraction)
        except Cancelled:
            self.stop()
            raise

    def after_stop(self, text: str) -> Progress:
        return self._whole.after_stop(f"{self._name}: {text}")

    @contextmanager
    def turn(self) -> Iterator[None]:
        """The time between its turns is not its own."""
        self.idle_seconds += (time.monotonic() - self._rested) * (self._rested > 0)
        yield
        self._rested = time.monotonic()
