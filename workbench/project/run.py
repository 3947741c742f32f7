"""One training run: what made it, its curves, and the model that it kept."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Literal, TypeAlias

import numpy as np

from workbench.arrays import Array
from workbench.engine.problem import OutOfFold
from workbench.errors import explain
from workbench.evaluation.fitting import Fit, Recipe
from workbench.evaluation.monitor import Monitor, Record
from workbench.evaluation.scores import describe_scores, error, score
from workbench.evaluation.splits import Holdout, Split, hold_out, other_rows, unscored
from workbench.methods.contract import Generation, OwnScore
from workbench.methods.registry import data_warnings
from workbench.model.model import Model
from workbench.progress import Cancelled
from workbench.project.control import Control
from workbench.project.replay import Replay
from workbench.source import Samples, Source
from workbench.tables.features.outliers import describe_outliers, renumbered

Status: TypeAlias = Literal["running", "finished", "stopped", "failed"]


@dataclass(eq=False)
class Run:
    """While `train` works on it in one thread, others may read it. `status` is the last field to change."""

    data: Source
    recipe: Recipe
    holdout: Holdout = field(default_factory=Holdout)
    number: int = 1
    stop_after: int = 0  # a generation at which to stop, so as to repeat a run that was stopped there
    status: Status = "running"
    message: str = ""  # why it failed
    left_out: str = ""  # the rows that are in neither part of `split` because of an outlier, in words
    split: Split = field(default_factory=lambda: Split(np.empty(0, np.int64), np.empty(0, np.int64)))
    records: list[Record] = field(default_factory=list)
    total: int = 0  # generations that the method means to run
    kept: int = 0  # the generation that `model` is from
    model: Model | None = None  # the best so far, judged without the held-out rows
    detail: Any = None  # of the kept generation, for its method's own view
    scores: dict[str, float] = field(default_factory=dict)  # of `model`, on all held-out rows
    own_score: OwnScore | None = None  # in place of `scores`, for a method that has one
    seconds: float = 0.0
    replay: Replay = field(default_factory=Replay)  # not saved
    trained: bool = False  # the generations are over, and only scoring remains

    @property
    def label(self) -> str:
        return f"{self.number}. {self.recipe.label}"

    @property
    def stopped_at(self) -> int:
        """The `stop_after` that repeats this run."""
        return len(self.records) if self.status == "stopped" else 0

    @property
    def best(self) -> Generation | None:
        """The kept generation, with its detail. A run that was opened from a file has none."""
        frame = self.replay.at(self.kept)
        return frame[1] if frame else None

    @property
    def error(self) -> float | None:
        return self.own_score.error if self.own_score else next(iter(self.scores.values()), None)

    @property
    def outcome(self) -> str:
        """The score or the state, in a word or two."""
        state = "" if self.status == "finished" else self.status
        figure = "no score" * (self.status == "finished")
        if self.scores:
            figure = describe_scores(dict(islice(self.scores.items(), 1)))
        elif self.own_score:
            figure = self.own_score.brief or figure
        return ", ".join(filter(None, (figure, state)))

    @property
    def summary(self) -> str:
        return f"{self._result} {self.left_out}".strip()

    @property
    def _result(self) -> str:
        if self.status == "failed":
            return self.message
        if self.model is None:
            return "No generation has ended, so there is no model."
        kept = f"Kept generation {self.kept} of {len(self.records)}."
        if self.own_score:
            return f"{kept} {self.own_score.sentence}"
        if self.scores:
            scores = f"On {len(self.split.test):,} held-out rows: {describe_scores(self.scores)}."
            return f"{kept} {scores}{self._futility}"
        method = self.recipe.method
        if self.stopped_at and (remark := method.stopped.get(self.records[self.kept - 1]["phase"])):
            return f"{kept} {remark}"
        if len(self.split.test) or method.score:
            return f"{kept} It has not been scored."
        return f"{kept} All {len(self.split.train):,} rows were used for training, so there is no score."

    @property
    def _futility(self) -> str:
        classes = self.model.schema.target.classes if self.model else ()
        if not classes:
            return " That is no better than always guessing the mean." * (self.scores.get("r2", 1) <= 0)
        taught, held = self.data.outcomes[self.split.train], self.data.outcomes[self.split.test]
        if np.isnan(taught.sum() + held.sum()):  # pictures that have gone since
            return ""
        usual = int(np.bincount(taught.astype(int)).argmax())
        futile = self.scores["error"] >= np.mean(held != usual) > 0
        return f" That is no better than always guessing {classes[usual]!r}." * bool(futile)


def run_warnings(run: Run) -> list[str]:
    """All that bears on how far a run's result can be trusted. Whatever reports on the run carries them."""
    return list(dict.fromkeys(data_warnings(run.data) + run.recipe.method.warnings(run.data)))


def train(run: Run, control: Control, watch: Callable[[Run], None] = lambda run: None) -> None:
    """Fill `run` in, calling `watch` after each generation. A failure is recorded, then raised."""
    try:
        with suppress(Cancelled):
            _train(run, control, watch)
    except Exception as failure:
        run.model, run.message, run.status = None, explain(failure), "failed"
        raise
    run.status = "stopped" if control.stopped else "finished"


def _train(run: Run, control: Control, watch: Callable[[Run], None]) -> None:
    control("Preparing the data")
    method = run.recipe.method
    run.split = hold_out(run.data, run.holdout if method.holds_out else Holdout(holdout=0))
    training, held = run.split.samples(run.data)
    fit = Fit(training, run.recipe, control)
    untrained = renumbered(fit.outliers, run.split.train)
    untested = unscored(run.data, run.split.test, control) if run.recipe.screens else []
    scored = ~np.isin(run.split.test, [found.row for found in untested])
    if outliers := sorted(untrained + untested, key=lambda found: found.row):
        run.left_out = f"Left out as an outlier: {describe_outliers(outliers, training.schema)}."
        run.split = Split(other_rows(run.split.train, untrained), run.split.test[scored])
    monitor = Monitor(fit, held.take(scored))
    digest = fit.samples.digest()
    control("Training")
    began = time.monotonic()
    with suppress(Cancelled):
        for number, generation in enumerate(fit, 1):
            record = monitor.record(generation)
            run.replay.add(number, generation, generation is fit.best)
            run.total, run.seconds = generation.total, time.monotonic() - began - control.idle_seconds
            run.records.append(record)
            if generation is fit.best:
                model = replace(fit.model(), digest=digest)
                run.kept, run.detail, run.model = number, generation.detail, model
            watch(run)
            if number == run.stop_after:
                control.stop()
            if number < generation.total:
                control.wait_turn()
    run.trained = True
    if run.model is None:
        return
    predicted = None
    with suppress(Cancelled):  # a stopped run makes no more fits: they would be trained further than it was
        if scored.any():
            _score(run, run.model, held, scored, control)
        elif method.score:
            control("Scoring")
            run.own_score = method.score.of(fit.trained(), control)
        predicted = _out_of_fold(fit, run.own_score, control)
    run.model = replace(fit.finished(predicted, control.after_stop("Finishing the model")), digest=digest)


def _out_of_fold(fit: Fit, own_score: OwnScore | None, control: Control) -> OutOfFold | None:
    if own_score and own_score.left_out and fit.samples.hard is not None:
        return fit.left_out(np.flatnonzero(fit.samples.hard), np.array(own_score.left_out)[:, None])
    return None if fit.problem.classes else fit.out_of_fold(control)


def _score(run: Run, model: Model, held: Samples, scored: Array, control: Control) -> None:
    # A stopped run is scored too, unless the program is closing.
    prediction = model.prediction(held.x, control.after_stop("Scoring the held-out rows"))
    run.scores = score(prediction.take(scored), held.y[scored])
    if not scored.all():
        run.left_out += f" On all held-out rows, the RMSE would be {error(prediction, held.y):.4g}."
    # The curve is in float32, on a sample of a large table; its kept point must be the model's own score.
    run.records[run.kept - 1]["holdout_error"] = run.error
