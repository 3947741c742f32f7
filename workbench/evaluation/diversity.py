"""An ensemble's members and their diversity, for the curves, the inspection and comparisons alike."""

from dataclasses import replace

import numpy as np

from workbench.arrays import Array
from workbench.model.ensemble import Ensemble


def by_member(ensemble: Ensemble, outputs: Array) -> tuple[Array, Array]:
    """From the networks' outputs, each member's [members, outputs, n], and the members' shares.

    The ensemble's answer is their weighted mean. In a vote, a network's output is thus its ballot.
    """
    if ensemble.rule == "vote" and outputs.shape[1] > 1:
        alone = replace(ensemble, shares=np.ones(1))
        outputs = np.stack([alone.probabilities(one[None]) for one in outputs])
    sizes = [stack.copies for stack in ensemble.stacks for _ in range(stack.members)]
    owners = np.repeat(np.arange(len(sizes)), sizes)
    shares = np.bincount(owners, ensemble.shares)
    if len(sizes) < len(outputs):
        means = np.diag(1 / np.array(sizes, outputs.dtype))[:, owners]
        outputs = np.tensordot(means, outputs, 1)
    return outputs, shares / shares.sum()


def diversity(ensemble: Ensemble, outputs: Array) -> Array:
    """Per row, the ambiguity of the members, from their networks' outputs."""
    outputs, shares = by_member(ensemble, outputs)
    return replace(ensemble, shares=shares).ambiguity(outputs)
