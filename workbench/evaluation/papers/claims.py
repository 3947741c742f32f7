"""The kinds of claim that the papers make, and the one test that judges them all."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from workbench.arrays import Array
from workbench.evaluation.comparison.record import Trial
from workbench.evaluation.comparison.statistics import LEVEL, paired_p
from workbench.evaluation.comparison.verdicts import joined
from workbench.text import rounded

HELD, NOT_HELD, TOO_CLOSE, NOT_TESTED = "held", "not held", "too close to tell", "not tested"
TEST = (
    "Each part of a claim gets a two-sided paired t test over the fits, widened for the rows that folds "
    "share or, for an error rate on one set of test rows, for the number of those rows. A claim is held if "
    f"every part is in its favour at p < {LEVEL}, not held if one is against it at p < {LEVEL} divided by "
    "the number of parts, and otherwise too close to tell."
)


class Finding(NamedTuple):
    """One part of a claim, on one data set."""

    margin: float  # positive in the claim's favour
    p: float | None  # None from a single fit
    remark: str

    def shows(self, sign: int, level: float) -> bool:
        return self.p is not None and self.p < level and sign * self.margin > 0

    def __str__(self) -> str:
        return f"{self.remark} ({'one run, so no test' if self.p is None else f'p = {rounded(self.p, 2)}'})"


@dataclass(frozen=True)
class Results:
    """A data set on which every fit has finished."""

    trial: Trial
    names: Sequence[str]  # of the contenders, as in the paper's table

    def figure(self, contender: str, name: str) -> Array:
        return np.array([each.figures[name] for each in self.trial.finished(self.names.index(contender))])

    def losses(self, contender: str) -> Array:
        """For each fit, the error rate or the mean squared error."""
        if self.trial.task == "classification":
            return self.figure(contender, "error")
        return self.figure(contender, "rmse") ** 2

    def finding(self, margins: Array, remark: str, *compared: Array) -> Finding:
        """`margins` are, fit by fit, a difference of the losses in `compared`."""
        trial, p = self.trial, None
        counted = trial.task == "classification"
        if len(margins) > 1 and trial.split == "test":
            # No number of seeds averages out the luck of the rows. The papers' regressions have none:
            # they are scored against the true function.
            rates = [float(each.mean()) for each in compared if counted]
            p = paired_p(margins, 0, variance=sum(rate * (1 - rate) for rate in rates) / trial.rows)
        elif len(margins) > 1:
            p = paired_p(margins, trial.overlap, counted * trial.folds / trial.rows)
        return Finding(float(margins.mean()), p, remark)


Rule: TypeAlias = Callable[[Results], list[Finding]]


@dataclass(frozen=True)
class Claim:
    text: str
    rule: Rule  # fixed before any result is seen
    sets: tuple[str, ...] = ()  # those that it is made for, if not all

    def judge(self, sets: Sequence[str], results: Mapping[str, Results]) -> tuple[str, str]:
        """The verdict and the evidence. A claim can fail on some of its data sets, but holds only on all."""
        wanted = self.sets or sets
        found = {name: self.rule(results[name]) for name in wanted if name in results}
        if not (parts := [part for findings in found.values() for part in findings]):
            return NOT_TESTED, ""
        evidence = [f"{name}: {', '.join(map(str, findings))}." for name, findings in found.items()]
        if untested := [name for name in wanted if name not in results]:
            evidence.append(f"Not tested on {joined(untested)}.")
        # One part is enough to refute it, so each further part is a further chance of doing so by luck.
        if any(part.shows(-1, LEVEL / len(parts)) for part in parts):
            verdict = NOT_HELD
        elif all(part.shows(1, LEVEL) for part in parts):
            verdict = NOT_TESTED if untested else HELD
        else:
            verdict = TOO_CLOSE
        return verdict, " ".join(evidence)


def beats(ours: str, *rivals: str) -> Rule:
    """A lower error than each of `rivals`."""

    def against(results: Results, rival: str) -> Finding:
        own, other = results.losses(ours), results.losses(rival)
        lead = (other - own).mean()
        place = "ahead of" if lead > 0 else "behind" if lead < 0 else "level with"
        return results.finding(other - own, f"{place} {rival}", own, other)

    return lambda results: [against(results, rival) for rival in rivals]


def nearly_as_good(early: str, final: str, margin: float) -> Rule:
    def rule(results: Results) -> list[Finding]:
        first, last = results.losses(early), results.losses(final)
        remark = f"{first.mean():.3f}, against {last.mean():.3f} at the end"
        return [results.finding(last + margin - first, remark, first, last)]

    return rule


def mse_at_most(ours: str, limit: float) -> Rule:
    def rule(results: Results) -> list[Finding]:
        losses = results.losses(ours)
        return [results.finding(limit - losses, f"{rounded(losses.mean())}", losses)]

    return rule


def fits_training(ours: str, prior: str, share: float) -> Rule:
    """The error on the scored training rows is at most `share` of the prior's."""

    def rule(results: Results) -> list[Finding]:
        left, before = (results.figure(name, "train_error") for name in (ours, prior))
        return [results.finding(share * before - left, f"{left.mean() / before.mean():.2%} of it")]

    return rule
