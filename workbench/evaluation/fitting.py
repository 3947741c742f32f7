"""Drive a method over some samples. The window, the command line and `fit` all come through here."""

import hashlib
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.blas import one_blas_thread
from workbench.engine.problem import OutOfFold, Problem
from workbench.engine.processes import available_cores
from workbench.errors import DataError, SettingError, TrainingError
from workbench.evaluation.exploring.summarising import summarise
from workbench.evaluation.intervals import fit_interval, imputation_variance
from workbench.evaluation.novelty import fit_novelty
from workbench.evaluation.splits import Splitter
from workbench.methods.contract import Generation, Method, Trained
from workbench.model.ensemble import Ensemble
from workbench.model.model import Model
from workbench.model.output_ops import keep_sign, unscale
from workbench.model.schema import Task
from workbench.model.steps import Step, undo_output_steps
from workbench.params import Settings
from workbench.progress import Progress, silent
from workbench.source import Samples
from workbench.tables.features.encoding import centre_and_scale
from workbench.text import as_typed

MAX_SEED = 2**32 - 1
_FOLDS, _ENOUGH_ROWS, _MOST_ROWS = 4, 100, 4000  # of further fits, and the rows that they predict


@dataclass(frozen=True)
class Recipe:
    """With the training rows, this determines the model."""

    method: Method[Any]
    settings: Settings
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.seed <= MAX_SEED:
            raise SettingError(f"The seed must be a whole number from 0 to {MAX_SEED}, not {self.seed}.")

    @cached_property
    def notes(self) -> list[str]:
        """How its settings depart from the default."""
        preset, changes = self.settings.departures()
        shown = {name: as_typed(x) if isinstance(x, float) and x % 1 else x for name, x in changes.items()}
        return [preset] * (preset != "default") + [f"{name}={value}" for name, value in shown.items()]

    @property
    def label(self) -> str:
        return f"{self.method.key} ({', '.join(notes)})" if (notes := self.notes) else self.method.key

    @property
    def effort(self) -> int:
        """The generations of a method that declares an `effort`."""
        return int(self.settings.values()[self.method.effort])

    def with_effort(self, generations: int) -> "Recipe":
        return replace(self, settings=self.settings.changed({self.method.effort: generations}))

    @property
    def screens(self) -> bool:
        """Whether rows with an outlier are left out."""
        return not self.settings.values().get("keep_outliers")

    def as_json(self) -> dict[str, Any]:
        return {"method": self.method.key, "settings": self.settings.values(), "seed": self.seed}


def task_obstacle(method: Method[Any], task: Task, hard: Any) -> str:
    """Why `method` does not suit data with this task and these hard flags; empty if it does."""
    if reason := method.unavailable or _wrong_task(method, task):
        return reason
    if method.needs_marks and (hard is None or not hard.any()):
        return f"{method.name} needs hard samples, and no row is marked hard."
    if method.needs_marks and hard.all():
        return f"{method.name} needs soft samples, and every row is marked hard."
    return ""


def _wrong_task(method: Method[Any], task: Task) -> str:
    return "" if task in method.tasks else f"{method.name} does not do {task}, which this target calls for."


def _output_steps(samples: Samples, trend: tuple[Step, ...]) -> tuple[Step, ...]:
    """The networks learn what the linear path leaves, standardised. A target of one sign keeps it."""
    centre, scale = centre_and_scale(undo_output_steps(trend, samples.y, samples.x))
    sign = float(samples.y.min() >= 0) - float(samples.y.max() <= 0)
    return Step.of(unscale, centre=centre, scale=scale), *trend, *[Step.of(keep_sign, sign=sign)] * bool(sign)


class Fit:
    """Features fitted to the samples. Iterating trains, and `best` is always the generation to keep."""

    def __init__(
        self, samples: Samples, recipe: Recipe, progress: Progress = silent, threads: int | None = None
    ) -> None:
        target = samples.schema.target
        if reason := recipe.method.unavailable or _wrong_task(recipe.method, target.task):
            raise DataError(reason)
        self.recipe, self._method = recipe, recipe.method.on(target.task)
        self.best: Generation | None = None
        self._rng = np.random.default_rng(recipe.seed)
        with one_blas_thread():
            samples, self.outliers = samples.screened(progress) if recipe.screens else (samples, [])
            samples = replace(samples, fused=recipe.method.fuses(recipe.settings))
            self.samples, self.encoded = samples, samples.encode(self._rng, progress)
        self.output_steps = _output_steps(samples, self.encoded.trend) if target.task == "regression" else ()
        y = undo_output_steps(self.output_steps, samples.y, samples.x)
        if (noise := samples.noise) is not None:
            noise = np.abs(undo_output_steps(self.output_steps, samples.y + noise, samples.x) - y)
        origins = self.encoded.origins
        y = y if origins is None else y[origins]
        self.problem = Problem(
            x=self.encoded.x,
            y=y,
            splitter=Splitter.within(samples, y, origins, recipe.method.needs_marks),
            classes=len(target.classes),
            measured=self.encoded.measured,
            flags=self.encoded.flags,
            matchers=self.encoded.matchers,
            hard=samples.hard,
            levels=samples.levels,
            noise=noise,
            threads=threads or available_cores(),
            progress=progress,
        )

    def fingerprint(self) -> str:
        """Of all that the method learns from. Work is taken over only from a fit with the same."""
        digest = hashlib.sha256()
        for array in (self.problem.x, self.problem.y, self.problem.splitter.groups):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()

    def __iter__(self) -> Iterator[Generation]:
        with one_blas_thread(), np.errstate(all="ignore"):
            generations = self._method.train(self.problem, self.recipe.settings, self._rng)
            for number, generation in enumerate(_with_fixed_radius(generations), 1):
                if not (math.isfinite(generation.loss) and _is_finite(generation.ensemble)):
                    raise TrainingError(
                        f"Training diverged in generation {number}: the weights grew without bound. "
                        "Try a smaller learning rate or mutation width."
                    )
                best = self.best
                if best is None or generation.phase != best.phase or generation.loss <= best.loss:
                    self.best = generation
                yield generation

    def model(self) -> Model:
        """The model around the best ensemble so far."""
        if self.best is None:
            raise TrainingError("Training ended before its first generation, so there is no model.")
        model = Model(
            self.samples.schema,
            self.encoded.steps,
            self.best.ensemble,
            self.output_steps,
            self.recipe.as_json(),
        )
        return self.encoded.finish(model) if self.encoded.finish else model

    def out_of_fold(self, progress: Progress = silent) -> OutOfFold | None:
        """For rows of `samples`: from the method if it hands them out, and otherwise from further fits."""
        origins = self.encoded.origins
        if self.best is not None and (own := self.best.out_of_fold):
            return own if origins is None else replace(own, rows=origins[own.rows])
        splitter = Splitter.within(self.samples, self.samples.y, None, self.recipe.method.needs_marks)
        folds = splitter.inner_folds(
            min(_FOLDS, len(splitter) // 2) or 1, _MOST_ROWS, np.random.default_rng(0)
        )
        rows, outputs = np.empty(0, np.int64), []
        for training, validation in zip(folds.training, folds.validation, strict=True):
            wanted = self.problem.classes or len(rows) < _ENOUGH_ROWS  # a rare class needs every fold
            if folds.copies > 1 and len(validation) and wanted:
                progress("Predicting rows that were left out")
                model = fit(self.samples.take(training), self.recipe, progress, self.problem.threads)
                found = model.prediction(self.samples.x[validation], progress)
                rows = np.append(rows, validation)
                outputs.append(found.value[:, None] if found.probabilities is None else found.probabilities)
        return self.left_out(rows, np.concatenate(outputs)) if outputs else None

    def left_out(self, rows: Array, outputs: Array) -> OutOfFold:
        """From probabilities, or values [n, 1] in the target's units."""
        return OutOfFold(rows, undo_output_steps(self.output_steps, outputs.T, self.samples.x[rows]).T)

    def finished(self, predicted: OutOfFold | None, progress: Progress = silent) -> Model:
        """The best model, with what it keeps of its inputs and, given `out_of_fold`, its interval."""
        model, samples = self.model(), self.samples
        if not model.schema.inputs:
            return model
        splitter = Splitter.within(samples, self.problem.y, None, hard_only=False)
        folds = splitter.inner_folds(_FOLDS, _MOST_ROWS, np.random.default_rng(0))
        with one_blas_thread(), np.errstate(all="ignore"):
            progress()
            novelty = fit_novelty(self.problem.x, self.problem.measured, folds, self.encoded.ongoing)
            model = replace(model, novelty=novelty, summary=summarise(model.schema.inputs, samples.x))
            progress()
            interval = self._method.interval(self.trained()) if self._method.interval else None
            if interval is None and predicted is not None and not self.problem.classes:
                selected = self.best is not None and self.best.out_of_fold is not None
                interval = fit_interval(self.problem, model, predicted, selected)
            if interval is None:
                return model
            added = imputation_variance(model, samples.x, progress)
            return replace(model, interval=interval, imputation_variance=added)

    def trained(self) -> Trained:
        recipe, model = self.recipe, self.model()
        assert self.best is not None
        return Trained(
            recipe.method.key, recipe.settings, recipe.seed, self.samples, self.problem, self.best, model
        )


def fit(samples: Samples, recipe: Recipe, progress: Progress = silent, threads: int | None = None) -> Model:
    """Train to the end, recording nothing on the way."""
    training = Fit(samples, recipe, progress, threads)
    for _ in training:
        progress()
    return training.model()


def _with_fixed_radius(generations: Iterator[Generation]) -> Iterator[Generation]:
    """A radius that followed the population, as selection's may, would hide its collapse."""
    radius = 0.0
    for generation in generations:
        if (population := generation.population) is None:
            yield generation
        else:
            radius = radius or population.first_radius
            yield replace(generation, population=replace(population, radius=radius))


def _is_finite(ensemble: Ensemble) -> bool:
    arrays = [array for stack in ensemble.stacks for array in stack.weights + stack.biases]
    return math.isfinite(sum(map(np.vdot, arrays, arrays)))
