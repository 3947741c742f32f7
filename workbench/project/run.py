"""One training run: what made it, its curves, its score, and its models."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypeAlias

import numpy as np

from workbench.arrays import Array
from workbench.engine.problem import OutOfFold
from workbench.errors import WorkbenchError, explain
from workbench.evaluation.assessment import Assessment
from workbench.evaluation.decisions import Decision, Sweep
from workbench.evaluation.diversity import diversity
from workbench.evaluation.fitting import Fit, Recipe
from workbench.evaluation.inspection.members import scored_rows
from workbench.evaluation.monitor import CURVE_ROWS, Monitor, Record
from workbench.evaluation.scores import error
from workbench.evaluation.splits import Holdout, Split, hold_out, other_rows, unscored, usable_rows
from workbench.methods.contract import Generation, Method, OwnScore
from workbench.model.model import Model
from workbench.progress import Cancelled, Progress
from workbench.project import deciding, result
from workbench.project.control import Control
from workbench.project.replay import Replay
from workbench.source import Samples, Source
from workbench.tables.features.outliers import describe_outliers, renumbered
from workbench.text import rounded

Status: TypeAlias = Literal["running", "finished", "stopped", "failed"]
REFIT_STOPPED = "The refit was stopped."
_REFITTING = "Refitting on all rows"


@dataclass(eq=False)
class Run:
    """While `train` works on it in one thread, others may read it. `status` is the last field to change."""

    data: Source
    recipe: Recipe
    holdout: Holdout = field(default_factory=Holdout)
    number: int = 1
    stop_after: int = 0  # a generation at which to stop, so as to repeat a run that was stopped there
    name: str = ""  # the user's own
    status: Status = "running"
    message: str = ""  # why it failed, or why its refit did
    left_out: str = ""  # the rows that are in neither part of `split` because of an outlier, in words
    split: Split = field(default_factory=lambda: Split(np.empty(0, np.int64), np.empty(0, np.int64)))
    records: list[Record] = field(default_factory=list)
    early_records: list[Record] = field(default_factory=list)  # at generations from 0 to under 1
    total: int = 0  # generations that the method means to run
    kept: int = 0  # the generation that `scored_model` is from
    scored_model: Model | None = None  # the best so far, judged without the held-out rows
    refitted_model: Model | None = None  # of the same recipe, on all rows
    detail: Any = None  # of the kept generation, for its method's own view
    # For Train more: the last `detail` of the scored fit and of the refit, by `Fit.fingerprint`.
    checkpoints: Mapping[str, Any] = field(default_factory=dict)
    scores: dict[str, float] = field(default_factory=dict)  # of `scored_model`, on all held-out rows
    assessment: Assessment | None = None  # `scores`, with their range and baseline
    own_score: OwnScore | None = None  # in place of `scores`, for a method that has one
    decision: Decision | None = None  # how the models' threshold was asked for
    out_of_fold: Sweep | None = None  # of two classes, to choose a threshold on; see `deciding.sweep_of`
    seconds: float = 0.0
    replay: Replay = field(default_factory=Replay)  # not saved
    trained: bool = False  # the generations are over, and only scoring remains
    refit_began: bool = False  # from then on, only `refitted_model`, `message` and `status` change

    @property
    def parts(self) -> tuple["Run"]:
        """A run for each target, as a `MultiTargetRun` has."""
        return (self,)

    @property
    def method(self) -> Method[Any]:
        """The recipe's, as it is for this target."""
        return self.recipe.method.on(self.data.target.task)

    @property
    def model(self) -> Model | None:
        """The one to predict with and export. Whatever looks at held-out rows needs `scored_model`."""
        return self.refitted_model or self.scored_model

    @property
    def refit_due(self) -> bool:
        """Test rows that the user gave are never trained on."""
        return self.holdout.refit and bool(self.scores) and self.data.test is None

    @property
    def refitting(self) -> bool:
        return self.status == "running" and self.refit_began

    @property
    def in_training(self) -> bool:
        """Whether the curves or the score are still to come."""
        return self.status == "running" and not self.refit_began

    @property
    def repeated_holdout(self) -> Holdout:
        """The settings that repeat this run. If it went without its refit, so do they."""
        missed = self.refit_due and self.refitted_model is None
        return replace(self.holdout, refit=False) if missed else self.holdout

    @property
    def label(self) -> str:
        seed = f", seed {self.recipe.seed}" * bool(self.recipe.seed)
        return f"{self.number}. {self.name or self.recipe.label + seed}"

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

    def shares_axes(self, other: "Run") -> bool:
        """Whether both predict the very same values, so that their curves can be overlaid."""
        return self.data is other.data or (
            not (self.data.obstacle or other.data.obstacle)
            and self.data.target == other.data.target
            and np.array_equal(self.data.outcomes, other.data.outcomes, equal_nan=True)
        )

    @property
    def outcome(self) -> str:
        return result.outcome(self)

    @property
    def summary(self) -> str:
        return result.summary(self)


def train(run: Run, control: Control, watch: Callable[[Run], None] = lambda run: None) -> None:
    """Fill `run` in, calling `watch` after each generation and as a refit begins.

    A failure is recorded, then raised.
    """
    for _ in turns(run, control, watch):
        if run.in_training:
            with suppress(Cancelled):
                control.wait_turn()


def turns(run: Run, control: Control, watch: Callable[[Run], None]) -> Iterator[None]:
    """The work of `train`, which gives way between generations and before a refit."""
    try:
        with suppress(Cancelled):
            yield from _train(run, control, watch)
        if run.scored_model is not None:
            run.scored_model = replace(run.scored_model, card=result.model_card(run))
            if run.decision:
                deciding.decide(run, control)
        if run.refit_due and not control.stopped:
            run.refit_began = True
            watch(run)
            yield
            _refit(run, control)
    except Exception as failure:
        run.scored_model, run.message, run.status = None, explain(failure), "failed"
        raise
    run.status = "stopped" if control.stopped and not run.refit_began else "finished"


def _train(run: Run, control: Control, watch: Callable[[Run], None]) -> Iterator[None]:
    control("Preparing the data")
    method = run.method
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
    if run.early_records and fit.fingerprint() not in run.checkpoints:
        run.early_records = []  # those of a run that this one cannot go on from after all
    monitor.record_early(run.early_records)
    digest = fit.samples.digest()
    control("Training")
    began = time.monotonic()
    with suppress(Cancelled):
        for number, generation in enumerate(_resumed(run, fit), 1):
            record = monitor.record(generation)
            run.replay.add(number, generation, generation is fit.best)
            run.total, run.seconds = generation.total, time.monotonic() - began - control.idle_seconds
            run.records.append(record)
            if generation is fit.best:
                model = replace(fit.model(), digest=digest)
                run.kept, run.detail, run.scored_model = number, generation.detail, model
            watch(run)
            if number == run.stop_after:
                control.stop()
            if number < generation.total:
                yield
                control()
    run.trained = True
    if run.scored_model is None:
        return
    predicted, run.out_of_fold = None, deciding.handed_out(fit)
    with suppress(Cancelled):  # a stopped run makes no more fits: they would be trained further than it was
        if scored.any():
            _score(run, run.scored_model, fit.samples.y, held, scored, control)
        elif method.score:
            control("Scoring")
            run.own_score = method.score.of(fit.trained(), control)
        predicted = _out_of_fold(fit, run.own_score, control)
    run.scored_model = replace(
        fit.finished(predicted, control.after_stop("Finishing the model")), digest=digest
    )


def _resumed(run: Run, fit: Fit) -> Iterator[Generation]:
    """The fit's generations, going on from the run's checkpoint and leaving new ones."""
    key = run.recipe.method.effort and fit.fingerprint()
    fit.problem = replace(fit.problem, earlier=run.checkpoints.get(key))
    for generation in fit:
        if key:
            run.checkpoints = {**run.checkpoints, key: generation.detail}
        yield generation


def _out_of_fold(fit: Fit, own_score: OwnScore | None, progress: Progress) -> OutOfFold | None:
    if own_score and own_score.left_out and fit.samples.hard is not None:
        return fit.left_out(np.flatnonzero(fit.samples.hard), np.array(own_score.left_out)[:, None])
    return None if fit.problem.classes else fit.out_of_fold(progress)


def _score(run: Run, model: Model, taught: Array, held: Samples, scored: Array, control: Control) -> None:
    # A stopped run is scored too, unless the program is closing.
    progress = control.after_stop("Scoring the held-out rows")
    prediction = model.prediction(held.x, progress)
    run.assessment = result.assessed(run, prediction.take(scored), held.y[scored], taught)
    run.scores = run.assessment.scores
    if not scored.all():
        run.left_out += f" On all held-out rows, the RMSE would be {rounded(error(prediction, held.y), 4)}."
    # The curve is in float32, on a sample of a large table; its kept point must be the model's own score.
    kept, count = run.records[run.kept - 1], int(scored.sum())
    kept["holdout_error"] = run.error
    rows = np.flatnonzero(scored)[scored_rows(model, count)]
    if "diversity" in kept and count > min(len(rows), CURVE_ROWS):  # an inspection has other rows
        kept["diversity"] = float(diversity(model.ensemble, model.outputs(held.x[rows], progress)).mean())


def _refit(run: Run, control: Control) -> None:
    """The model that a run with nothing held out would give. Should that fail, the scored one stays."""

    def checkpoint(text: str = "", fraction: float | None = None) -> None:
        control()

    try:
        control(_REFITTING)
        rows = usable_rows(run.data)
        fit = Fit(run.data.samples(run.data.schema(rows), rows), run.recipe, checkpoint)
        for number, generation in enumerate(_resumed(run, fit), 1):
            control(_REFITTING, number / generation.total)
        card = result.model_card(run, refitted_on=len(fit.samples.y))
        model = fit.finished(_out_of_fold(fit, None, checkpoint), checkpoint)
        threshold = run.scored_model.threshold if run.scored_model else None
        run.refitted_model = replace(model, digest=fit.samples.digest(), card=card, threshold=threshold)
    except Cancelled:
        run.message = REFIT_STOPPED
    except (WorkbenchError, MemoryError) as failure:
        run.message = f"The refit failed: {explain(failure)}"
