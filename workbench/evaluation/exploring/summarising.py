"""Summarise a model's training inputs: from the rows, or for an older file from what its steps recall."""

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from workbench.arrays import Array
from workbench.engine.sampling import sample_rows
from workbench.evaluation.exploring.outlines import fit_outlines
from workbench.model.model import Model
from workbench.model.schema import Input
from workbench.model.summary import Summary, Ties
from workbench.model.table_ops import encode

MAX_INPUTS = 1000
_MOST_ROWS = 2000
_MOST_GROUPS = 16
_GROUP_ROWS = 5  # at least, so that no mean gives a row away
_RARE_ROWS = 3
_SPLIT_CATEGORIES = 8  # the commonest of each input
_MOST_TIED = 300
_MOST_EXACT = 12
_MINOR, _EXACT, _FLOOR = 0.1, 1e-3, 1e-6  # variances, of standardised inputs


def summarise(inputs: Sequence[Input], raw: Array) -> Summary | None:
    if len(inputs) > MAX_INPUTS:
        return None
    x = raw[sample_rows(len(raw), _MOST_ROWS)]
    groups = _groups(_standardised(inputs, x))
    median, whole, rare = np.full(len(inputs), np.nan), np.ones(len(inputs), bool), []
    centres, background = np.full((2, len(groups), len(inputs)), np.nan)
    for j, item in enumerate(inputs):
        known = raw[np.isfinite(raw[:, j]), j]
        if item.kind == "categorical" and len(known := known[known >= 0]):
            counts = np.bincount(known.astype(np.int64), minlength=len(item.categories))
            median[j] = counts.argmax()
            rare += [(j, code) for code in np.flatnonzero(counts < min(_RARE_ROWS, counts.max()))]
            centres[:, j], background[:, j] = _categories(x[:, j], groups)
        elif len(known):
            whole[j] = (known == known.round()).all()
            median[j] = np.quantile(known, 0.5, method="lower")
            centres[:, j], background[:, j] = _numbers(x[:, j], groups, median[j])
    background = np.where(whole, background.round(), background)
    pairs = np.array(rare, np.int64).reshape(-1, 2)
    return Summary(median, whole, pairs, centres, background, _ties(inputs, x), fit_outlines(inputs, x))


def _standardised(inputs: Sequence[Input], x: Array) -> Array:
    columns = []
    for item, values in zip(inputs, x.T, strict=True):
        if item.kind == "categorical":
            codes, counts = np.unique(values, return_counts=True)
            columns += [values == code for code in codes[np.argsort(-counts)[:_SPLIT_CATEGORIES]]]
        else:
            columns.append(np.unique(values, return_inverse=True)[1])  # ranks, which no long tail upsets
    z = np.array(columns, np.float32).T
    return np.asarray((z - z.mean(axis=0)) / np.maximum(z.std(axis=0), 0.3))


def _groups(z: Array) -> Array:
    """Bool [groups, n], by halving each group again and again across its first principal component."""
    groups, rng = [np.arange(len(z))], np.random.default_rng(0)
    while 2 * len(groups) <= min(_MOST_GROUPS, len(z) // _GROUP_ROWS):
        halves = []
        for rows in groups:
            centred, scores = z[rows] - z[rows].mean(axis=0), rng.standard_normal(len(rows), np.float32)
            for _ in range(8):
                scores = centred @ (scores @ centred)
                scores /= np.abs(scores).max() or 1
            halves += np.array_split(rows[np.argsort(scores, kind="stable")], 2)
        groups = halves
    members = np.zeros((len(groups), len(z)), bool)
    for member, rows in zip(members, groups, strict=True):
        member[rows] = True
    return members


def _numbers(values: Array, groups: Array, median: float) -> tuple[Array, Array]:
    """Each group's mean; and, since means crowd together, the means of equal strata in the same order."""
    known = np.isfinite(values)
    means = (groups / groups.sum(axis=1, keepdims=True)) @ np.where(known, values, median)
    present = np.argsort(-(groups @ known.astype(float)), kind="stable")[: round(known.mean() * len(groups))]
    spread = np.full(len(groups), np.nan)
    if count := len(present):
        strata = np.sort(values[known]).repeat(count).reshape(count, -1)
        spread[present[np.argsort(means[present], kind="stable")]] = (strata / strata.shape[1]).sum(axis=1)
    return means, spread


def _categories(values: Array, groups: Array) -> tuple[Array, Array]:
    """Each group's commonest; and the categories in their true shares, each where it is commonest."""
    codes, places = np.unique(values, return_inverse=True)
    counts = np.array([np.bincount(places[group], minlength=len(codes)) for group in groups], float)
    commonest = codes[np.where(np.isfinite(codes), counts, -1).argmax(axis=1)]
    due = np.sort(places)[((np.arange(len(groups)) + 0.5) * len(places) / len(groups)).astype(int)]
    spread = np.empty(len(groups))
    for place in due[np.argsort(counts.sum(axis=0)[due], kind="stable")]:
        group = counts[:, place].argmax()
        spread[group], counts[group] = codes[place], -1
    return commonest, spread


def _ties(inputs: Sequence[Input], x: Array) -> Ties | None:
    numeric = np.array([item.kind == "numeric" and 0 < item.high - item.low < 1e150 for item in inputs])
    used = np.flatnonzero(numeric & (np.isfinite(x).mean(axis=0) > 0.8))[:_MOST_TIED]
    x = x[np.isfinite(x[:, used]).all(axis=1)]
    if len(used) < 2 or len(x) < len(used) + 6 or len(used := used[x[:, used].std(axis=0) > 0]) < 2:
        return None
    mean, scale = np.zeros(len(inputs)), np.ones(len(inputs))
    mean[used], scale[used] = x[:, used].mean(axis=0), x[:, used].std(axis=0)
    standard, crowding = (x[:, used] - mean[used]) / scale[used], len(used) / len(x)
    variances, vectors = np.linalg.eigh(standard.T @ standard / len(x))
    # With few rows for each input, the least variances are small by chance (Marchenko and Pastur).
    chance = (1 - crowding**0.5) ** 2
    if not len(variances := variances[variances < _MINOR * chance].clip(0)):
        return None
    directions = np.zeros((len(inputs), len(variances)))
    directions[used] = vectors[:, : len(variances)] / np.sqrt(variances + _FLOOR)
    slack = 2 * np.sqrt(variances / (variances + _FLOOR))[variances < _EXACT * chance][:_MOST_EXACT]
    lengths = np.linalg.norm(standard @ directions[used], axis=1)
    limit = max(3, np.quantile(lengths, 0.995, method="higher")) / (1 - crowding)
    return Ties(mean, scale, directions, slack, float(limit))


def recalled(model: Model) -> Summary:
    """For a model that was saved without a summary. Its encoding has medians, means and deviations."""
    inputs, rng = model.schema.inputs, np.random.default_rng(0)
    low = np.array([item.low for item in inputs])
    high = np.array(
        [max(item.high, len(item.categories) - 1 if item.categories else -np.inf) for item in inputs]
    )
    shares = (np.arange(_MOST_GROUPS) + 0.5) / _MOST_GROUPS
    median, background = low / 2 + high / 2, np.outer(1 - shares, low) + np.outer(shares, high)
    centres = median[None].copy()
    if args := next((step.args for step in model.steps if step.op == encode.__name__), None):
        numeric, fill, centre, scale, coded, codes = (
            np.asarray(args[name]) for name in ("numeric", "fill", "centre", "scale", "coded", "codes")
        )
        own = np.flatnonzero(numeric < len(inputs))  # the others are parts of dates
        median[numeric[own]] = fill[own]
        normal = list(map(NormalDist().inv_cdf, shares))
        background[:, numeric[own]] = centre[own] + np.outer(normal, scale[own])
        features = _cluster_means(model, len(numeric) + np.size(args["flagged"]) + len(coded))
        centres = np.tile(median, (len(features), 1))
        found = centre[own] + features[:, own] * scale[own]
        centres[:, numeric[own]] = np.where(np.isfinite(found), found, fill[own])
        hot = np.nan_to_num(features[:, features.shape[1] - len(coded) :])
        for j in {j for j in coded.tolist() if j < len(inputs) and len(inputs[j].categories) > 1}:
            centres[:, j] = codes[coded == j][hot[:, coded == j].argmax(axis=1)]
            median[j] = codes[coded == j][hot[:, coded == j].sum(axis=0).argmax()]
    labelled = np.array([item.kind == "categorical" for item in inputs])
    whole = labelled | ((low == low.round()) & (high == high.round()) & (2 * median == (2 * median).round()))
    background[:, labelled] = np.floor(np.outer(shares, high[labelled] + 1))
    median, centres, background = (
        np.where(whole, rows.round(), rows).clip(low, high) for rows in (median, centres, background)
    )
    return Summary(median, whole, np.empty((0, 2), np.int64), centres, rng.permuted(background, axis=0))


def _cluster_means(model: Model, width: int) -> Array:
    """The features [clusters, width] that the test for unfamiliar rows measures from; NaN where unknown."""
    novelty = model.novelty
    features = np.full((len(novelty.centres) if novelty else 1, width), np.nan)
    if novelty and novelty.source.max() < width:
        features[:, novelty.source] = novelty.centres @ np.linalg.pinv(novelty.whitening)
    return features
