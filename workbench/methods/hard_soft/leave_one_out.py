"""A score on the hard samples that no training has seen: each is predicted by a fit without it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Self

import numpy as np
from threadpoolctl import threadpool_limits

from workbench.methods.contract import Trained
from workbench.methods.hard_soft.method import (
    HARD_MISS,
    HardSoftSettings,
    SecondPassInputs,
    descend,
    soft_rows,
)
from workbench.methods.hard_soft.rivals import HARD_SOFT, SECOND_PASSES, SOFT_ONLY
from workbench.model.steps import apply_output_steps
from workbench.progress import Progress, silent

PHRASES = {
    HARD_SOFT: "learning in two passes",
    SOFT_ONLY: "training on the soft samples alone",
    "hard-only": "training on the hard samples alone",
    "pooled": "pooling all samples",
    "fine-tuned": "fine-tuning the prior on the hard samples",
}
MOST_FOLDS = 30
_FOLDS_OF_MANY = 5
_CLOSE_FIT = 0.01  # of the target's standard deviation


@dataclass(frozen=True)
class LeaveOneOutScore:
    note: ClassVar[str] = "All rows train. The score leaves out one hard sample at a time."

    own: str  # the key of the run's method
    folds: int
    truth: list[float]  # each hard sample's value, in the order of the rows
    predictions: dict[str, list[float]]  # by method; with one fold, only the prior's
    missed: float = 0.0  # how far the two-pass fit is from a hard sample, where that is worth saying

    @property
    def errors(self) -> dict[str, float]:
        """RMSE in the target's units, by method."""
        misses = {key: np.subtract(values, self.truth) for key, values in self.predictions.items()}
        return {key: float(np.hypot.reduce(miss) / np.sqrt(len(miss))) for key, miss in misses.items()}

    @property
    def error(self) -> float | None:
        """None where all hard samples lie in one place, so that none is left to correct the prior."""
        return self.errors.get(self.own)

    @property
    def left_out(self) -> list[float] | None:
        return self.predictions.get(self.own) if self.folds > 1 else None

    @property
    def title(self) -> str:
        hard = len(self.truth)
        scheme = "Leave-one-out" if self.folds in (1, hard) else f"{self.folds}-fold"
        return f"{scheme} RMSE on {hard:,} hard sample{'s' * (hard > 1)}"

    @property
    def sentence(self) -> str:
        warning = f" The fit could not pass through every hard sample: it misses one by {self.missed:.3g}."
        return self._verdict + warning * bool(self.missed)

    @property
    def _verdict(self) -> str:
        errors = self.errors
        if self.folds == 1:
            return (
                "There is no leave-one-out score: it needs hard samples in at least two places. "
                f"The prior alone is off by {errors[SOFT_ONLY]:.3g} there."
            )
        own = errors.pop(self.own)
        rival = min(errors, key=errors.__getitem__)
        figure = f"{errors[rival]:.3g}"
        if figure == f"{own:.3g}":
            verdict = f"It is no better than {PHRASES[rival]}."
        elif errors[rival] < own:
            verdict = f"{PHRASES[rival].capitalize()} does better here, with {figure}."
        else:
            verdict = f"That beats the four other ways; the next best is {PHRASES[rival]}, with {figure}."
        warning = " So few hard samples give only a rough score." * (self.folds < 5)
        return f"{self.title}: {own:.3g}. {verdict}{warning}"

    @property
    def brief(self) -> str:
        return "" if self.error is None else f"left-out RMSE {self.error:.3g}"

    @property
    def rows(self) -> list[tuple[str, float, str]]:
        return [(key, error, PHRASES[key]) for key, error in self.errors.items()]

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"errors": self.errors, "sentence": self.sentence}

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        predictions = {key: list(map(float, each)) for key, each in values["predictions"].items()}
        truth = list(map(float, values["truth"]))
        score = cls(values["own"], int(values["folds"]), truth, predictions, float(values["missed"]))
        _ = score.sentence, score.rows  # raises where the values do not belong together
        return score

    @classmethod
    def of(cls, fit: Trained, progress: Progress = silent) -> Self:
        """The kept prior has seen no hard sample, so all folds share it. All else is done again in each."""
        settings = HardSoftSettings().changed(fit.settings.values())
        prior, is_hard = fit.kept.detail.prior, fit.samples.hard
        assert is_hard is not None
        soft, hard = (prior.frame.goal(fit.problem, rows) for rows in (soft_rows(is_hard), is_hard))
        splitter = fit.problem.splitter  # which keeps repeats of one measurement together
        folds = len(splitter) if len(splitter) <= MOST_FOLDS else _FOLDS_OF_MANY
        fold = splitter.deal(folds, seed=0)[is_hard]
        outputs = {key: prior.networks.mean(hard.x) for key in (SECOND_PASSES if folds > 1 else [SOFT_ONLY])}
        with threadpool_limits(1, "blas"), np.errstate(all="ignore"):
            for number in range(folds):
                progress(f"Scoring: fold {number + 1} of {folds}", number / folds)
                out = fold == number
                given = SecondPassInputs(
                    prior, soft, hard[~out], settings, np.random.default_rng(fit.seed), progress
                )
                for key, values in outputs.items():
                    if second := SECOND_PASSES[key]:
                        *_, networks = descend(second(given), settings.generations)
                        values[out] = networks.mean(hard.x[out])
        measured = fit.samples.take(is_hard)
        predictions = {
            key: apply_output_steps(fit.model.output_steps, prior.frame.values(values), measured.x).tolist()
            for key, values in outputs.items()
        }
        missed = 0.0
        if fit.key == HARD_SOFT and fit.kept.curves[HARD_MISS] > _CLOSE_FIT:
            missed = float(np.abs(fit.model.prediction(measured.x).value - measured.y).max())
        return cls(fit.key, folds, measured.y.tolist(), predictions, missed)
