"""A score on the hard samples that no training has seen: each is predicted by a fit without it."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Self

import numpy as np

from workbench.arrays import Array
from workbench.blas import one_blas_thread
from workbench.engine.ranges import Range, rmse_range
from workbench.methods.contract import Trained
from workbench.methods.hard_soft.band import KrigingBand
from workbench.methods.hard_soft.error_bars import Probes
from workbench.methods.hard_soft.gaussian_process import FEW_DRAWS, Kriging
from workbench.methods.hard_soft.method import SecondPassInputs, descend
from workbench.methods.hard_soft.prior import soft_rows
from workbench.methods.hard_soft.residuals import Residuals
from workbench.methods.hard_soft.rivals import (
    GAUSSIAN_PROCESS,
    HARD_SOFT,
    SECOND_PASSES,
    SOFT_ONLY,
    gaussian_process,
    pooled_left_out,
)
from workbench.methods.hard_soft.settings import HardSoftSettings
from workbench.model.steps import apply_output_steps
from workbench.progress import Progress, silent
from workbench.text import counted, rounded

PHRASES = {
    HARD_SOFT: "learning in two passes",
    SOFT_ONLY: "training on the soft samples alone",
    "hard-only": "training on the hard samples alone",
    "pooled": "pooling all samples",
    "fine-tuned": "fine-tuning the prior on the hard samples",
    GAUSSIAN_PROCESS: "a Gaussian process on the hard samples",
}
MOST_FOLDS = 30
_FOLDS_OF_MANY = 5
_MANY_SOFT = 300
_FEWEST_FOLDS = 3  # that can show a winner
_CLOSE_FIT = 0.01  # of the target's standard deviation
_DOUBT = 2  # the error over the whole region seldom differs by more than this factor from the bars'


@dataclass(frozen=True)
class LeaveOneOutScore:
    note: ClassVar[str] = "All rows train. The score leaves out one hard sample at a time."

    own: str  # the key of the run's method
    folds: int
    truth: list[float]  # each hard sample's value, in the order of the rows
    predictions: dict[str, list[float]]  # by method; with one fold, only the prior's
    missed: float = 0.0  # how far the two-pass fit is from where it should pass, where that is worth saying
    groups: list[int] | None = None  # each hard sample's, of those that leave together
    doubt: float = 0.0  # the RMSE that the fit's error bars expect over the soft samples' region
    noise: float | None = None  # the standard deviation of a measurement, where the fit allows for one
    noise_stated: bool = False

    @property
    def errors(self) -> dict[str, float]:
        """RMSE in the target's units, by method."""
        misses = {key: np.subtract(values, self.truth) for key, values in self.predictions.items()}
        return {key: float(np.hypot.reduce(miss) / np.sqrt(len(miss))) for key, miss in misses.items()}

    @property
    def error(self) -> float | None:
        """None where all hard samples lie in one place, so that none is left to correct the prior."""
        return self.errors.get(self.own)

    def range_of(self, key: str) -> Range:
        """95%, and widened by the fit's own error bars.

        The hard samples cannot show an error where none of them lies, and a fit that lacks one of very few
        may be far worse than the whole.
        """
        units = np.arange(len(self.truth)) if self.groups is None else np.array(self.groups)
        misses = np.subtract(self.predictions[key], self.truth)
        # Repeats err alike, so only their places count as independent.
        places = np.sqrt(np.bincount(units, np.square(misses)) / np.bincount(units))
        error, plain = self.errors[key], _size(places)
        low, high = np.multiply(
            rmse_range(places, np.arange(len(places))) or (plain, plain), error / (plain or 1)
        )
        if key == self.own and self.doubt:
            low, high = min(low, self.doubt / _DOUBT), max(high, self.doubt * _DOUBT)
        return float(low), float(high)

    @property
    def range(self) -> Range | None:
        return None if self.error is None or self.folds == 1 else self.range_of(self.own)

    @property
    def left_out(self) -> list[float] | None:
        return self.predictions.get(self.own) if self.folds > 1 else None

    @property
    def title(self) -> str:
        hard = len(self.truth)
        places = hard if self.groups is None else max(self.groups) + 1
        scheme = "Leave-one-out" if self.folds in (1, places) else f"{self.folds}-fold"
        return f"{scheme} RMSE on {counted(hard, 'hard sample')}" + f" in {places:,} places" * (
            1 < places < hard
        )

    @property
    def sentence(self) -> str:
        words = [self._verdict]
        if self.noise:
            source = "as stated" if self.noise_stated else "as inferred"
            words.append(f"A measurement's noise, {source}, is about {rounded(self.noise, 2)}.")
        elif self.noise is None and self.noise_stated:
            words.append("The paper's band takes every hard sample as exact, whatever noise is stated.")
        if self.missed:
            words.append(
                f"The fit could not reach every hard sample: it misses one by {rounded(self.missed)}."
            )
        return " ".join(words)

    @property
    def _verdict(self) -> str:
        errors = self.errors
        if self.range is None:
            return (
                "There is no leave-one-out score: it needs hard samples in at least two places. "
                f"The prior alone is off by {rounded(errors[SOFT_ONLY])} there."
            )
        own, (low, high) = errors.pop(self.own), self.range
        rival = min(errors, key=errors.__getitem__)
        phrase, figure = PHRASES[rival], rounded(errors[rival])
        if self.folds >= _FEWEST_FOLDS and errors[rival] < low:
            verdict = f"{phrase[0].upper()}{phrase[1:]} does better here, with {figure}."
        elif self.folds >= _FEWEST_FOLDS and errors[rival] > high:
            verdict = f"That beats the other ways; the next best is {phrase}, with {figure}."
        else:
            verdict = f"That is too rough to tell it from {phrase}, with {figure}."
        return f"{self.title}: {rounded(own)} ({rounded(low)} to {rounded(high)}). {verdict}"

    @property
    def brief(self) -> str:
        return "" if self.error is None else f"left-out RMSE {rounded(self.error)}"

    @property
    def rows(self) -> list[tuple[str, float, str]]:
        return [(key, error, PHRASES[key]) for key, error in self.errors.items()]

    def as_json(self) -> dict[str, Any]:
        shown = {"errors": self.errors, "range": self.range and list(self.range), "sentence": self.sentence}
        return asdict(self) | shown

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        predictions = {key: list(map(float, each)) for key, each in values["predictions"].items()}
        truth = list(map(float, values["truth"]))
        later = {
            name: values[name] for name in ("groups", "doubt", "noise", "noise_stated") if name in values
        }
        score = cls(values["own"], int(values["folds"]), truth, predictions, float(values["missed"]), **later)
        _ = score.sentence, score.rows  # raises where the values do not belong together
        return score

    @classmethod
    def of(cls, fit: Trained, progress: Progress = silent) -> Self:
        """The kept prior has seen no hard sample, so all folds share it. All else is done again in each."""
        settings = HardSoftSettings().changed(fit.settings.values())
        prior, is_hard = fit.kept.detail.prior, fit.samples.hard
        assert is_hard is not None
        soft, hard = (prior.frame.goal(fit.problem, rows) for rows in (soft_rows(is_hard), is_hard))
        noise, measured = prior.frame.noise(fit.problem, is_hard), fit.samples.take(is_hard)
        splitter = fit.problem.splitter  # which keeps repeats of one measurement together
        folds = len(splitter) if len(splitter) <= MOST_FOLDS else _FOLDS_OF_MANY
        fold = splitter.deal(folds, seed=0)[is_hard]
        keys = [*SECOND_PASSES, GAUSSIAN_PROCESS] if folds > 1 else [SOFT_ONLY]
        outputs = {key: prior.networks.mean(hard.x) for key in keys}
        with one_blas_thread(), np.errstate(all="ignore"):
            found, closely = _findings(fit, noise)
            if folds > 1 and len(soft.x) > max(_MANY_SOFT, 10 * len(hard.x)):
                whole = SecondPassInputs(prior, soft, hard, settings, np.random.default_rng(0), progress)
                outputs["pooled"] = pooled_left_out(whole, fold)
                keys.remove("pooled")
            for number in range(folds) if folds > 1 else ():
                progress(f"Scoring: fold {number + 1} of {folds}", number / folds)
                out, rng = fold == number, np.random.default_rng(fit.seed)
                given = SecondPassInputs(prior, soft, hard[~out], settings, rng, progress, noise[~out])
                for key in keys:
                    outputs[key][out] = _predicted(key, given, hard.x[out], closely)
        predictions = {
            key: apply_output_steps(fit.model.output_steps, prior.frame.values(values), measured.x).tolist()
            for key, values in outputs.items()
        }
        groups = splitter.groups[is_hard].tolist()
        return cls(fit.key, folds, measured.y.tolist(), predictions, groups=groups, **found)


def _predicted(key: str, given: SecondPassInputs, x: Array, closely: bool) -> Array:
    """Where the networks follow their band `closely`, its middle stands for them, and saves a pass."""
    if key == GAUSSIAN_PROCESS:
        return gaussian_process(given, x)
    networks = given.prior.networks
    if key == HARD_SOFT and closely:
        residuals, r = Residuals.of(given.prior, given.hard, given.noise), given.settings.r
        kriging = Kriging.of(residuals, r, given.progress, FEW_DRAWS)
        return np.asarray(networks.mean(x) + kriging.at(given.prior.sites(x))[0])
    if second := SECOND_PASSES[key]:
        *_, networks = descend(second(given), given.settings.generations)
    return networks.mean(x)


def _findings(fit: Trained, noise: Array) -> tuple[dict[str, Any], bool]:
    """What the whole fit adds to its score, and whether it keeps close to the middle of a kriging band."""
    if (band := fit.kept.detail.band) is None:  # a baseline's run, to which the default is a rival
        return {}, True
    probes = Probes.of(fit)
    unit, missed = float(np.median(probes.unit)), np.abs(probes.correction(band.sites) - band.errors)
    worst = float(missed[band.firm].max(initial=0))
    found: dict[str, Any] = {"missed": worst * unit * (worst * probes.prior.frame.y_scale > _CLOSE_FIT)}
    if not isinstance(band, KrigingBand):
        return found | {"noise_stated": bool((noise > 0).any())}, False
    expected, deviation = band.kriging.at(probes.sites)
    strays, scatter = probes.correction(probes.sites) - expected, band.kriging.noise_at(probes.sites)
    bars = np.hypot(np.hypot(deviation, strays), scatter)
    stated = bool(np.isnan(noise).mean() < 0.5)
    found |= {
        "doubt": _size(bars * probes.unit),
        "noise": _size(band.kriging.noise_at(probes.sites, np.median) * probes.unit),
        "noise_stated": stated,
    }
    return found, _size(strays) < max(_size(deviation) / 2, _CLOSE_FIT)


def _size(values: Array) -> float:
    return float(np.sqrt(np.mean(np.square(values))))
