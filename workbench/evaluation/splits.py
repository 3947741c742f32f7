"""Which rows train and which are held out. Classes keep their proportions, however small they are."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.errors import DataError
from workbench.params import Settings, param
from workbench.source import Samples, Source


@dataclass(frozen=True, kw_only=True)
class Holdout(Settings):
    holdout: float = param(
        0.25,
        "Held-out share",
        "The share of rows kept from training, to score it. 0 trains on all.",
        high=0.9,
    )
    split_seed: int = param(
        0,
        "Split seed",
        "Draws the held-out rows. Runs that share it are scored on the same rows.",
        high=2**31 - 1,
        advanced=True,
    )


@dataclass(frozen=True, eq=False)
class Split:
    """Ascending row numbers."""

    train: Array
    test: Array

    def samples(self, data: Source) -> tuple[Samples, Samples]:
        """The training and the held-out samples, both as a model of the training rows reads them."""
        schema = data.schema(self.train)
        return data.samples(schema, self.train), data.samples(schema, self.test)


def usable_rows(data: Source) -> Array:
    return np.flatnonzero(~np.isnan(data.outcomes))


def hold_out(data: Source, settings: Holdout) -> Split:
    """The data's own test rows if it has any, and otherwise a random share."""
    rows = usable_rows(data)
    if data.test is None or settings.holdout == 0:
        return random_split(data, settings.holdout, settings.split_seed)
    split = Split(rows[~data.test[rows]], rows[data.test[rows]])
    if not len(split.train):
        raise DataError("Every row with a target is a test row, so none is left to train on.")
    return split


def random_split(data: Source, share: float, seed: int) -> Split:
    """Every class keeps at least one training row."""
    rows, strata = _shuffled(data, seed)
    # Evenly spaced picks along rows sorted by class give each class its share, to within one row.
    held = np.diff(np.round(share * np.arange(len(rows) + 1))) > 0
    _, first, sizes = np.unique(strata, return_index=True, return_counts=True)
    held[first[np.add.reduceat(held, first, dtype=int) == sizes]] = False
    return Split(np.sort(rows[~held]), np.sort(rows[held]))


def folds(data: Source, count: int, seed: int) -> list[Split]:
    """`count` splits whose held-out rows cover every usable row once."""
    rows, _ = _shuffled(data, seed)
    if not 2 <= count <= len(rows):
        raise DataError(f"{data.name} has {len(rows)} usable rows, so it cannot be cut into {count} folds.")
    fold = np.arange(len(rows)) % count
    return [Split(np.sort(rows[fold != k]), np.sort(rows[fold == k])) for k in range(count)]


def _shuffled(data: Source, seed: int) -> tuple[Array, Array]:
    """The usable rows, sorted by class and shuffled within each, and their classes."""
    classes = data.target.classes
    rows = np.random.default_rng(seed).permutation(usable_rows(data))
    strata = data.outcomes[rows] if classes else np.zeros(len(rows))
    order = np.argsort(strata, kind="stable")
    return rows[order], strata[order]
