"""Each soft row's true class, as chances, once the hard rows have shown how the soft labels err.

There are four candidates, and each counts as far as it predicts the hard labels: the soft labels are right;
they are wrong in a region; their boundaries lie to one side; or they are worthless.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import logsumexp, softmax

from workbench.arrays import Array
from workbench.engine.sampling import sample_rows
from workbench.methods.hard_soft.classes.kernel_ridge import KernelRidge, broad_and_narrow
from workbench.methods.hard_soft.classes.mixture import Mixtures, fit_mixtures, with_slips
from workbench.model.ensemble import Ensemble
from workbench.progress import Progress

_MOST_SOFT, _MOST_HARD, _MOST_INPUTS = 800, 400, 64  # that the search looks at
_MOST_REGIONS = 3
_HARD_WEIGHT = 3
# In log-likelihood. A region is picked from thousands, and one of them always suits a few hard labels.
_REGION_COST, _WORTHLESS_COST = 5.0, 3.0
_SHIFTS, _KEPT_SHIFTS = 3000, 40


def relabel(
    prior: Ensemble, x: Array, y: Array, soft: int, rng: np.random.Generator, progress: Progress
) -> Array:
    """[classes, soft], for the first `soft` rows. The `prior` has learnt from them, and the rest are hard."""
    logits = _logits(prior, x)
    classes, relevance = len(logits), _relevance(prior, x[:soft], progress)
    inputs = np.argsort(-relevance, kind="stable")[:_MOST_INPUTS]
    x = x[:, inputs] - x[:soft, inputs].mean(axis=0)
    scaled = x * relevance[inputs] ** 0.75
    some, hard = sample_rows(soft, _MOST_SOFT), soft + sample_rows(len(y) - soft, _MOST_HARD)
    rows, one_hot = np.append(some, hard), np.eye(classes, dtype=np.float32)
    weights = np.where(rows < soft, 1, _HARD_WEIGHT)
    smoothers, overlap = broad_and_narrow(scaled[rows], one_hot[:, y[rows]], weights)

    alone, sure = KernelRidge(scaled[hard], np.ones(len(hard)), 1.0, 0.1 * overlap), one_hot[:, y[hard]]
    hard_says = softmax(5 * alone.at(scaled[:soft], sure), axis=0)
    alone_fit = np.log(
        (with_slips(softmax(5 * alone.left_out(sure), axis=0), classes) * sure).sum(axis=0)
    ).sum()
    shifted, shift_fit = _shifted(logits, x, y, soft, hard, rng)

    labels, soft_says = one_hot[:, y[:soft]], softmax(logits[:, hard], axis=0)
    for number in range(_MOST_REGIONS):
        now = np.append(labels.argmax(axis=0), y[soft:])
        fits = fit_mixtures(x[rows], now[rows], soft_says, hard_says[:, some], smoothers, rng, progress)
        gains = fits.hard_fit[1:] - fits.hard_fit[0], fits.soft_fit[1:] - fits.soft_fit[0]
        shares = softmax(sum(gains))
        # The soft labels can pay for a region, but only hard ones can show that it is wrong.
        gain = shares @ gains[0] + min(shares @ gains[1] - _REGION_COST, 0)
        others = [shift_fit, alone_fit - _WORTHLESS_COST] if not number else [-np.inf] * 2
        chances = softmax([0, gain, *(np.array(others) - fits.hard_fit[0])])
        regional = np.tensordot(shares, _all_labels(fits, smoothers, x, scaled, now[:soft], some)[1:], 1)
        if number and chances[1] < 0.5:
            break
        labels = np.tensordot(chances, [labels, regional, shifted, hard_says], 1)
        soft_says = np.tensordot(shares, fits.expected[1:, :, len(some) :], 1)
        if chances[1] < 0.9 or np.array_equal(soft_says.argmax(axis=0), y[hard]):
            break
    return labels.astype(np.float32)


def _logits(prior: Ensemble, x: Array) -> Array:
    blocks = np.array_split(x.astype(np.float64), 1 + len(x) // 2000)
    return np.hstack([np.log(prior.outputs(block) + 1e-300).mean(axis=0) for block in blocks])


def _relevance(prior: Ensemble, x: Array, progress: Progress) -> Array:
    """How much the prior's answers change when each input is shuffled; 1 for the most."""
    x = np.random.default_rng(0).permutation(x)[: int(np.clip(20_000 // x.shape[1], 10, 200))]
    usual, changes = prior.mean(prior.outputs(x)), np.full(x.shape[1], 1e-9, np.float32)
    for index in np.flatnonzero(np.ptp(x, axis=0)):
        progress()
        shuffled = x.copy()
        shuffled[:, index] = np.roll(x[:, index], 1)
        changes[index] += np.abs(prior.mean(prior.outputs(shuffled)) - usual).mean()
    return np.asarray(changes / changes.max())


def _all_labels(
    fits: Mixtures, smoothers: Sequence[KernelRidge], x: Array, scaled: Array, y: Array, searched: Array
) -> Array:
    """The fits' labels for all soft rows, of which they have seen only the `searched` ones."""
    labels = np.empty((*fits.labels.shape[:2], len(y)), np.float32)
    labels[..., searched] = fits.labels[..., : len(searched)]
    if len(rest := np.delete(np.arange(len(y)), searched)):
        outputs = np.stack([each.at(scaled[rest], fits.labels) for each in smoothers], axis=1)
        expected = with_slips(fits.chances(outputs), labels.shape[1])
        labels[..., rest] = fits.explained(x[rest], y[rest], expected)[0]
    return labels


def _shifted(
    logits: Array, x: Array, y: Array, soft: int, hard: Array, rng: np.random.Generator
) -> tuple[Array, float]:
    """The labels if the prior's logits need a scale, an offset and a tilt; and the evidence for that."""
    classes, inputs = len(logits), x.shape[1]
    logits = logits - logits.max(axis=0)
    logits /= 1e-9 - np.sort(logits[:, :soft], axis=0)[-2].mean()  # so that the usual lead is 1
    count = int(np.clip(1000 * _SHIFTS // (classes * len(hard)), _KEPT_SHIFTS, _SHIFTS))
    scales, moved = 20 ** rng.random((count, 1, 1)), rng.random((count, classes, 1)) < 1.5 / classes
    offsets = rng.standard_normal(moved.shape) * moved
    tilts = rng.standard_normal((count, classes, inputs)) * moved * rng.choice([0, 0.6], scales.shape)

    def chances(draws: Array | slice, rows: Array | slice, shift: float = 1.0) -> Array:
        moves = offsets[draws] + tilts[draws] @ x[rows].T / np.sqrt(inputs)
        return with_slips(softmax(scales[draws] * (logits[:, rows] + shift * moves), axis=1), classes)

    fits = np.log(chances(slice(None), hard)[:, y[hard], np.arange(len(hard))]).sum(axis=1)
    kept = rng.choice(count, (_KEPT_SHIFTS, 1), p=softmax(fits))
    before, after = (sum(chances(draw, slice(soft), by)[0] for draw in kept) for by in (0, 1))
    # A label changes only as far as its class loses by the shift, so what the prior missed is kept.
    own, gained = (y[:soft], np.arange(soft)), (np.asarray(after) - before).clip(0) + 1e-12
    stays = np.minimum(np.divide(after, before)[own], 1)
    labels = gained / gained.sum(axis=0) * (1 - stays)
    labels[own] += stays
    return labels, float(logsumexp(fits) - np.log(count))
