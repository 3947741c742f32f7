"""Where the soft labels are wrong, by expectation-maximisation.

The true class follows a smooth classifier. A soft label is that class, except in one region, where it is
drawn from a confusion matrix. The hard labels say roughly where the region is. The many soft ones then show
its edge, since labels that are put right there leave a simpler boundary between the classes.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit, softmax

from workbench.arrays import Array
from workbench.methods.hard_soft.classes.kernel_ridge import KernelRidge
from workbench.methods.hard_soft.classes.regions import complexity, draw_regions, refit, terms
from workbench.progress import Progress

_DRAWS, _STARTS, _ROUNDS = 2000, 32, 16
_SURVIVORS = {2: 12, 6: 6}  # after these rounds
_SLIPS = 0.02  # the share of any labels that may be wrong for no reason
_SOFT_SAY = 0.25  # a soft label's likelihood counts for this much of a hard one's: the model is only rough
_NOWHERE = -30.0


def with_slips(probabilities: Array, classes: int) -> Array:
    return probabilities * (1 - _SLIPS) + _SLIPS / classes


@dataclass(frozen=True, eq=False)
class Mixtures:
    """Several fits at once, with a row of each array for each. The first has no region."""

    regions: Array
    weights: Array  # [fits, smoothers], from their outputs to logits
    labels: Array  # [fits, classes, rows]: each true class's chance. The soft rows come first
    inside: Array  # [fits, classes, soft rows]: the part of that in which the row lies in the region
    confusion: Array  # [fits, true class, soft label]
    expected: Array  # as `labels`, from the other rows alone
    hard_fit: Array  # the log-likelihood of the hard labels
    soft_fit: Array  # and that of the soft ones and the region, as far as it counts

    def __getitem__(self, fits: Array) -> Self:
        return replace(self, **{name: part[fits] for name, part in vars(self).items()})

    def chances(self, outputs: Array) -> Array:
        """From the smoothers' `outputs` [fits, smoothers, classes, n]."""
        return np.asarray(softmax(np.einsum("fs,fscn->fcn", self.weights, outputs), axis=1))

    def explained(self, x: Array, y: Array, expected: Array) -> tuple[Array, Array, Array]:
        """For soft rows: `labels`, `inside`, and each one's likelihood."""
        within = expit(self.regions @ terms(x).T)
        inside = within[:, None] * expected * self.confusion[:, :, y]
        outside = (1 - within) * expected[:, y, np.arange(len(y))]
        likelihood = inside.sum(axis=1) + outside
        labels = inside.copy()
        labels[:, y, np.arange(len(y))] += outside
        return labels / likelihood[:, None], inside / likelihood[:, None], likelihood


def fit_mixtures(
    x: Array,
    y: Array,
    soft_says: Array,
    hard_says: Array,
    smoothers: Sequence[KernelRidge],
    rng: np.random.Generator,
    progress: Progress,
) -> Mixtures:
    """`soft_says` is what the soft rows predict for the hard ones [classes, n]; `hard_says`, the reverse."""
    classes, soft = hard_says.shape
    given = np.eye(classes, dtype=np.float32)[:, y]
    fits = _starts(x, given, soft_says, hard_says, len(smoothers), rng)
    # Before any row shows otherwise, a label in the region is more likely wrong than right.
    counts, soft_terms = (2.5 - 2 * np.eye(classes, dtype=np.float32)) / classes, terms(x[:soft])
    for number in range(_ROUNDS):
        progress()
        if number:
            fits.regions[1:] = refit(fits.regions[1:], soft_terms, fits.inside[1:].sum(axis=1))
        confusion = fits.inside @ given[:, :soft].T + counts
        fits = replace(fits, confusion=confusion / confusion.sum(axis=2, keepdims=True))
        outputs = np.stack([each.left_out(fits.labels) for each in smoothers], axis=1)
        for _ in range(1 if number else 3):
            fits = _reweighted(fits, outputs)
        expected = with_slips(fits.chances(outputs), classes)
        fits.labels[..., :soft], inside, likelihood = fits.explained(x[:soft], y[:soft], expected[..., :soft])
        hard_fit = np.log(expected[:, y[soft:], np.arange(soft, len(y))]).sum(axis=1)
        soft_fit = _SOFT_SAY * (np.log(likelihood).sum(axis=1) - complexity(fits.regions))
        fits = replace(fits, inside=inside, expected=expected, hard_fit=hard_fit, soft_fit=soft_fit)
        if number in _SURVIVORS:
            best = 1 + np.argsort(-(hard_fit + soft_fit)[1:], kind="stable")
            fits = fits[np.append(0, best)[: _SURVIVORS[number]]]
    return fits


def _starts(
    x: Array, given: Array, soft_says: Array, hard_says: Array, smoothers: int, rng: np.random.Generator
) -> Mixtures:
    """Of many random regions, some that hold the hard labels which contradict the soft ones."""
    classes, soft = hard_says.shape
    regions, sure = draw_regions(x[:soft], _DRAWS, rng), given[:, soft:]
    holds = regions @ terms(x[soft:]).T > 0
    right = (with_slips(soft_says, classes) * sure).sum(axis=0)
    odds = (1 - right) / (classes - 1) / right
    gains = np.logaddexp(holds @ np.log(odds), holds @ np.log(0.6 * odds + 0.4))
    count = int(np.clip(20 * _STARTS // classes, 3, _STARTS))
    drawn = np.append(0, np.argsort(-0.7 * gains - rng.gumbel(size=_DRAWS))[: count - 1])
    regions, holds = regions[drawn], holds[drawn]
    regions[0] = _NOWHERE * (np.arange(regions.shape[1]) == 0)
    # Inside, half begin by swapping labels as the hard rows there do, and half by ignoring the soft labels.
    swaps = (holds[:, None] * sure) @ soft_says.T + 0.3 * (1 - np.eye(classes)) / (classes - 1)
    inside = ((swaps / swaps.sum(axis=1, keepdims=True)) @ given[:, :soft]).astype(np.float32)
    inside[1::2] = hard_says
    within = (regions @ terms(x[:soft]).T > 0)[:, None]
    labels = np.tile(given, (count, 1, 1))
    labels[..., :soft] = np.where(within, inside, labels[..., :soft])
    weights, unknown = np.full((count, smoothers), 4 / smoothers, np.float32), np.zeros(count)
    return Mixtures(regions, weights, labels, inside * within, unknown, unknown, unknown, unknown)


def _reweighted(fits: Mixtures, outputs: Array) -> Mixtures:
    """A damped Newton step of logistic regression from the smoothers' outputs to the labels."""
    count, smoothers = fits.weights.shape
    chances = fits.chances(outputs)[:, None]
    centred = (outputs - (outputs * chances).sum(axis=2, keepdims=True)).reshape(count, smoothers, -1)
    curvature = (centred * chances.reshape(count, 1, -1)) @ centred.mT + 3 * np.eye(smoothers)
    slope = centred @ fits.labels.reshape(count, -1, 1) - 0.3 * fits.weights[..., None]
    step = np.linalg.solve(curvature, slope)[..., 0].clip(-3, 3)
    return replace(fits, weights=(fits.weights + step).clip(0, 30).astype(np.float32))
