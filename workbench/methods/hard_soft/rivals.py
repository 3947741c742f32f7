"""Simpler ways to learn from hard and soft samples. Each takes the place of `hard-soft`'s second pass."""

from dataclasses import replace

import numpy as np

from workbench.arrays import Array
from workbench.methods.hard_soft.gaussian_process import Kriging
from workbench.methods.hard_soft.marquardt import Goal, Marquardt, Networks
from workbench.methods.hard_soft.method import (
    SLIGHT_DECAY,
    SecondPass,
    SecondPassInputs,
    first_pass,
    second_pass,
)
from workbench.methods.hard_soft.residuals import Residuals

HARD_SOFT, SOFT_ONLY, GAUSSIAN_PROCESS = "hard-soft", "soft-only", "gaussian-process"


def hard_only(given: SecondPassInputs) -> Marquardt:
    return first_pass(given.hard, given.prior.frame, given.settings, given.rng, given.progress)


def pooled(given: SecondPassInputs) -> Marquardt:
    """From the prior, which is most of the way to the pooled fit already."""
    prior, soft, hard = given.prior, given.soft, given.hard
    both = Goal.exact(np.vstack([soft.x, hard.x]), np.append(soft.low, hard.low))
    smooth, gaps = given.settings.smooth, prior.frame.gaps(both.x)
    return Marquardt(prior.networks, both, prior.decay, adapt=smooth, gaps=gaps, progress=given.progress)


def fine_tuned(given: SecondPassInputs) -> Marquardt:
    networks = given.prior.networks
    return Marquardt(networks, given.hard, SLIGHT_DECAY, networks.weights, progress=given.progress)


def gaussian_process(given: SecondPassInputs, x: Array) -> Array:
    """Predictions for `x` from the hard samples alone: the discrepancy from a prior that is their mean."""
    weights = np.zeros((1, x.shape[1] + 3))
    weights[0, -1] = given.hard.low.mean()
    flat = replace(given.prior, networks=Networks(weights, nodes=1))
    kriging = Kriging.of(Residuals.of(flat, given.hard, given.noise), progress=given.progress)
    return np.asarray(weights[0, -1] + kriging.at(flat.sites(x))[0])


SECOND_PASSES: dict[str, SecondPass | None] = {
    HARD_SOFT: second_pass,
    SOFT_ONLY: None,
    "hard-only": hard_only,
    "pooled": pooled,
    "fine-tuned": fine_tuned,
}
