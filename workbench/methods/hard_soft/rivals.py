"""Simpler ways to learn from hard and soft samples. Each takes the place of `hard-soft`'s second pass."""

import numpy as np

from workbench.arrays import Array
from workbench.methods.hard_soft.marquardt import Goal, Marquardt
from workbench.methods.hard_soft.method import (
    SLIGHT_DECAY,
    SecondPass,
    SecondPassInputs,
    descend,
    first_pass,
    second_pass,
)
from workbench.methods.hard_soft.smoothing import Smoother

HARD_SOFT, SOFT_ONLY, GAUSSIAN_PROCESS = "hard-soft", "soft-only", "gaussian-process"


def hard_only(given: SecondPassInputs) -> Marquardt:
    return first_pass(given.hard, given.prior.frame, given.settings, given.rng, given.progress)


def pooled(given: SecondPassInputs) -> Marquardt:
    """From the prior, which is most of the way to the pooled fit already."""
    prior, soft, hard = given.prior, given.soft, given.hard
    both = Goal.exact(np.vstack([soft.x, hard.x]), np.append(soft.low, hard.low))
    smooth, gaps = given.settings.smooth, prior.frame.gaps(both.x)
    return Marquardt(prior.networks, both, prior.decay, adapt=smooth, gaps=gaps, progress=given.progress)


def pooled_left_out(given: SecondPassInputs, fold: Array) -> Array:
    """Each hard sample's prediction without its `fold`, by one Newton step from the fit to all of them.

    That is close to training again where the soft samples are so many that no hard one moves the fit far.
    """
    *_, networks = descend(solver := pooled(given), given.settings.generations)
    hidden, outputs = networks.forward(given.hard.x)
    tangents = networks.jacobian(given.hard.x, hidden, np.ones_like(outputs))
    stiffness = Marquardt(networks, given.soft, solver.decay).stiffness()
    misses = given.hard.low - outputs
    loads = np.linalg.solve(stiffness + tangents @ tangents.mT, tangents)
    for out in (fold == number for number in np.unique(fold)):
        unexplained = np.eye(out.sum()) - tangents[..., out].mT @ loads[..., out]
        misses[:, out] = np.linalg.solve(unexplained, misses[:, out, None])[..., 0]
    return np.asarray(given.hard.low - misses.mean(axis=0))


def fine_tuned(given: SecondPassInputs) -> Marquardt:
    networks = given.prior.networks
    return Marquardt(networks, given.hard, SLIGHT_DECAY, networks.weights, progress=given.progress)


def gaussian_process(given: SecondPassInputs, x: Array) -> Array:
    """Predictions for `x` from the hard samples alone."""
    return Smoother.of(given.hard.x, given.hard.low, given.progress).at(x)


SECOND_PASSES: dict[str, SecondPass | None] = {
    HARD_SOFT: second_pass,
    SOFT_ONLY: None,
    "hard-only": hard_only,
    "pooled": pooled,
    "fine-tuned": fine_tuned,
}
