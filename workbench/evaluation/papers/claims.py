"""The kinds of claim that the papers make, each as a rule fixed before any result is seen."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from workbench.evaluation.comparison.standings import Standing
from workbench.evaluation.comparison.verdicts import joined

# One data set's standings, by the name that the paper's table gives each contender.
Results: TypeAlias = Mapping[str, Standing]
# Whether a claim held on one data set, and a remark on the evidence.
Rule: TypeAlias = Callable[[Results], tuple[bool, str]]


@dataclass(frozen=True)
class Claim:
    text: str
    rule: Rule
    sets: tuple[str, ...] = ()  # those that it is made for, if not all

    def judge(self, sets: Sequence[str], results: Mapping[str, Results]) -> tuple[str, str]:
        """The outcome and the evidence. `results` has only the data sets on which every fit finished."""
        wanted = self.sets or sets
        findings = {name: self.rule(results[name]) for name in wanted if name in results}
        held = sum(holds for holds, _ in findings.values())
        if not findings:
            return "not tested", ""
        evidence = [f"{name}: {remark}." for name, (_, remark) in findings.items()]
        if untested := [name for name in wanted if name not in results]:
            evidence.append(f"Not tested on {joined(untested)}.")
        outcome = "held" if held == len(wanted) else f"held on {held} of {len(findings)} tested"
        return outcome if held else "did not hold", " ".join(evidence)


def beats(ours: str, *rivals: str) -> Rule:
    """A lower error than each of `rivals`. Where the folds allow a test, the remark gives its finding."""

    def rule(results: Results) -> tuple[bool, str]:
        rival = min(rivals, key=lambda name: _error(results[name]))
        lead = _error(results[rival]) - _error(results[ours])
        remark = f"{'ahead of' if lead > 0 else 'behind' if lead < 0 else 'level with'} {rival}"
        if results[ours].p_values and lead:
            remark += ", reliably" if results[ours].differs(results[rival]) else ", within chance"
        return lead > 0, remark

    return rule


def nearly_as_good(early: str, final: str, margin: float) -> Rule:
    def rule(results: Results) -> tuple[bool, str]:
        first, last = _error(results[early]), _error(results[final])
        return first <= last + margin, f"{first:.3f}, against {last:.3f} at the end"

    return rule


def mse_at_most(ours: str, limit: float) -> Rule:
    return lambda results: (_error(results[ours]) ** 2 <= limit, f"{_error(results[ours]) ** 2:.3g}")


def fits_training(ours: str, prior: str, share: float) -> Rule:
    """The error on the scored training rows is at most `share` of the prior's."""

    def rule(results: Results) -> tuple[bool, str]:
        left = results[ours].figures["train_error"] / results[prior].figures["train_error"]
        return left <= share, f"{left:.2%} of it"

    return rule


def _error(standing: Standing) -> float:
    assert standing.error is not None
    return standing.error
