import numpy as np
import pytest
from scipy.stats import ttest_rel

from workbench.evaluation.comparison.record import Outcome, Trial
from workbench.evaluation.papers.claims import Claim, Results, beats, mse_at_most, nearly_as_good

WOBBLE = np.resize([1.0, -1.0], 20)
AHEAD = Claim("", beats("ours", "rival"))


def results(ours, rival, split="random", task="classification", rows=51):
    name = "error" if task == "classification" else "rmse"
    both = np.broadcast_arrays(ours, rival, WOBBLE)[:2]
    outcomes = {at: [Outcome({name: value}) for value in values] for at, values in enumerate(both)}
    return Results(Trial("", task, 1, rows, 3 / 7, outcomes, split=split), ["ours", "rival"])


def verdict(claim, *sets):
    named = {str(at): each for at, each in enumerate(sets)}
    return claim.judge(list(named), named)[0]


@pytest.mark.parametrize(
    ("lead", "expected"),
    [(0.1, "held"), (0.01, "too close to tell"), (0, "too close to tell"), (-0.01, "too close to tell")],
)
def test_a_lead_must_be_more_than_chance(lead, expected):
    assert verdict(AHEAD, results(0.3 - lead + 0.03 * WOBBLE, 0.3)) == expected


def test_seeds_that_agree_do_not_make_up_for_few_test_rows():
    assert verdict(AHEAD, results(0.074, 0.077, "test")) == "too close to tell"
    assert verdict(AHEAD, results(0.074, 0.077, "test", rows=10**6)) == "held"


def test_against_the_true_function_it_is_the_plain_paired_test():
    ours, rival = np.random.default_rng(0).uniform(1, 2, (2, 20))
    (found,) = AHEAD.rule(results(ours, rival, "test", "regression"))
    assert found.p == pytest.approx(ttest_rel(ours**2, rival**2).pvalue)


def test_a_claim_holds_on_all_its_sets_and_fails_on_any():
    win, tie, loss = (results(error + 0.03 * WOBBLE, 0.3) for error in (0.1, 0.29, 0.5))
    assert [verdict(AHEAD, win, other) for other in (win, tie, loss)] == [
        "held",
        "too close to tell",
        "not held",
    ]


def test_one_narrow_loss_among_many_parts_refutes_nothing():
    narrow, tie = results(0.35 + 0.03 * WOBBLE, 0.3), results(0.3, 0.3)
    assert verdict(AHEAD, narrow) == "not held"
    assert verdict(AHEAD, narrow, *[tie] * 5) == "too close to tell"


def test_limits_are_tested_too():
    found = results(np.sqrt(0.059 + 0.02 * WOBBLE), 1, "test", "regression")
    limits = [verdict(Claim("", mse_at_most("ours", limit)), found) for limit in (0.1, 0.06, 0.03)]
    assert limits == ["held", "too close to tell", "not held"]
    early = Claim("", nearly_as_good("ours", "rival", 0.01))
    assert verdict(early, results(0.305 + 0.03 * WOBBLE, 0.3)) == "too close to tell"
