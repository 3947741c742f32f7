"""Simpler ways to learn from hard and soft samples. Each takes the place of `hard-soft`'s second pass."""

import numpy as np

from workbench.methods.hard_soft.marquardt import Goal, Marquardt
from workbench.methods.hard_soft.method import (
    SLIGHT_DECAY,
    SecondPass,
    SecondPassInputs,
    first_pass,
    second_pass,
)

HARD_SOFT, SOFT_ONLY = "hard-soft", "soft-only"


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


SECOND_PASSES: dict[str, SecondPass | None] = {
    HARD_SOFT: second_pass,
    SOFT_ONLY: None,
    "hard-only": hard_only,
    "pooled": pooled,
    "fine-tuned": fine_tuned,
}
