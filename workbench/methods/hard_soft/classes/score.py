"""The error on hard labels that no training has seen, beside that of the simpler ways."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Self

import numpy as np

from workbench.arrays import Array
from workbench.blas import one_blas_thread
from workbench.engine.ranges import Range, share_range
from workbench.methods.contract import Trained
from workbench.methods.hard_soft.classes.method import RELABELLED, SECOND_PASSES, Passes, kinds_of, last
from workbench.methods.hard_soft.leave_one_out import PHRASES
from workbench.methods.hard_soft.rivals import SOFT_ONLY
from workbench.methods.hard_soft.settings import PriorSettings
from workbench.progress import Progress, silent
from workbench.text import counted

_MOST_FOLDS, _FOLDS_OF_MANY, _MANY_ROWS = 10, 5, 1500
_MOST_TWINS = 3  # more soft rows with the same inputs are different cases that coarse inputs make alike


@dataclass(frozen=True)
class ClassScore:
    note: ClassVar[str] = "All rows train. The score leaves out the hard samples in turn."

    own: str  # the key of the run's method
    folds: int
    truth: list[int]  # each hard sample's class, in the order of the rows
    predictions: dict[str, list[int]]  # by method; with one fold, only the prior's
    groups: list[int]  # each hard sample's, of those that leave together
    changed: float | None = None  # the share of the soft labels that the whole fit changed

    def misses(self, key: str) -> Array:
        return np.not_equal(self.predictions[key], self.truth)

    @property
    def errors(self) -> dict[str, float]:
        return {key: float(self.misses(key).mean()) for key in self.predictions}

    @property
    def error(self) -> float | None:
        return self.errors.get(self.own)

    def range_of(self, key: str) -> Range:
        return share_range(self.misses(key), np.array(self.groups), self.misses(key)) or (0.0, 1.0)

    @property
    def range(self) -> Range | None:
        return self.range_of(self.own) if self.folds > 1 else None

    @property
    def left_out(self) -> None:
        return None

    def lead(self, rival: str) -> int:
        """1 if it surely does better than `rival`, −1 if worse, else 0: a sign test at the 95% level."""
        from scipy.special import bdtr

        gains = np.bincount(self.groups, self.misses(rival).astype(int) - self.misses(self.own))
        wins, losses = int(np.sum(gains > 0)), int(np.sum(gains < 0))
        return int(np.sign(wins - losses)) * bool(bdtr(min(wins, losses), wins + losses, 0.5) < 0.025)

    @property
    def title(self) -> str:
        scheme = "Leave-one-out" if self.folds in (1, max(self.groups) + 1) else f"{self.folds}-fold"
        return f"{scheme} error on {counted(len(self.truth), 'hard sample')}"

    @property
    def sentence(self) -> str:
        changed = "" if self.changed is None else f" It changed {self.changed:.0%} of the soft labels."
        if self.range is None:
            return f"There is no score: it needs hard samples in at least two places.{changed}"
        errors, (low, high) = self.errors, self.range
        own, rivals = errors.pop(self.own), sorted(errors, key=errors.__getitem__)
        told = {key: f"{PHRASES[key]} ({errors[key]:.1%})" for key in rivals}
        worse, level, beaten = ([told[key] for key in rivals if self.lead(key) == to] for to in (-1, 0, 1))
        if worse:
            verdict = f"It does worse than {worse[0]}."
        elif level:
            verdict = f"That beats {' and '.join(beaten[-1:])}, but is" if beaten else "That is"
            verdict += f" too rough to tell it from {level[0]}."
        else:
            verdict = f"That beats the other ways; the next best is {beaten[0]}."
        return f"{self.title}: {own:.1%} ({low:.1%} to {high:.1%}). {verdict}{changed}"

    @property
    def brief(self) -> str:
        return "" if self.error is None else f"left-out error {self.error:.1%}"

    @property
    def rows(self) -> list[tuple[str, float, str]]:
        return [(key, error, PHRASES[key]) for key, error in self.errors.items()]

    def as_json(self) -> dict[str, Any]:
        shown = {"errors": self.errors, "range": self.range and list(self.range), "sentence": self.sentence}
        return asdict(self) | shown

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        predictions = {key: list(map(int, each)) for key, each in values["predictions"].items()}
        truth, groups = (list(map(int, values[name])) for name in ("truth", "groups"))
        score = cls(values["own"], int(values["folds"]), truth, predictions, groups, values["changed"])
        _ = score.sentence, score.rows  # raises where the values do not belong together
        return score

    @classmethod
    def of(cls, fit: Trained, progress: Progress = silent) -> Self:
        problem, settings, (soft, hard) = fit.problem, fit.settings, kinds_of(fit.problem)
        assert isinstance(settings, PriorSettings)
        folds = min(len(problem.splitter), _MOST_FOLDS if len(soft) <= _MANY_ROWS else _FOLDS_OF_MANY)
        fold = problem.splitter.deal(folds, seed=0)[hard]
        predictions = {key: np.zeros(len(hard), int) for key in (SECOND_PASSES if folds > 1 else [SOFT_ONLY])}
        with one_blas_thread(), np.errstate(all="ignore"):
            passes = None
            for number in range(folds):
                progress(f"Scoring: fold {number + 1} of {folds}", number / folds)
                out, kept = fold == number, _unrelated(fit, soft, hard[fold == number])
                if passes is None or not np.array_equal(kept, passes.soft):
                    passes = Passes(problem, kept, hard, settings, np.random.default_rng(fit.seed))
                    last(passes.first())
                passes.hard = hard[~out]
                for key, classes in predictions.items():
                    ensemble = last(second(passes)) if (second := SECOND_PASSES[key]) else passes.prior
                    classes[out] = ensemble.mean(ensemble.outputs(problem.x[hard[out]])).argmax(axis=0)
        changed = fit.kept.curves.get(RELABELLED)
        found = {key: classes.tolist() for key, classes in predictions.items()}
        groups = problem.splitter.groups[hard].tolist()
        return cls(fit.key, folds, problem.y[hard].tolist(), found, groups, changed and changed / 100)


def _unrelated(fit: Trained, soft: Array, held: Array) -> Array:
    """The soft rows but for those of the same case, or group, as a `held` one: a new case has none."""
    x, groups = fit.problem.x, fit.samples.groups
    cases = np.unique(x[np.append(soft, held)], axis=0, return_inverse=True)[1].ravel()
    own = cases[: len(soft)]
    related = np.isin(own, cases[len(soft) :]) & (np.bincount(own)[own] <= _MOST_TWINS)
    if groups is not None:
        related |= np.isin(groups[soft], groups[held])
    return soft if related.all() else soft[~related]
