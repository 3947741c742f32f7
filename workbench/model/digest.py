"""A Bloom filter of the training rows, so coarse that it can count many rows but vouch for none."""

import math
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array

_BITS_A_ROW = 8  # with one hash, about one in eight of all possible rows passes
_FALSE_ALARMS = 5e-4


@dataclass(frozen=True, eq=False)
class Digest:
    """Of the inputs. The target joins them only where most rows share theirs with a different answer."""

    bits: Array  # packed, uint8
    with_target: bool = False

    @classmethod
    def of(cls, x: Array, y: Array) -> "Digest":
        """`x` is a raw matrix, and `y` has its values or class indices."""
        inputs, whole = _hashes(x), _hashes(x, y)
        hashes, first = np.unique(whole, return_index=True)
        distinct, answers = np.unique(inputs[first], return_counts=True)
        with_target = bool(2 * np.isin(inputs, distinct[answers > 1]).sum() > len(x))
        hashes = hashes if with_target else distinct
        bits = np.zeros(_BITS_A_ROW * len(hashes), bool)
        bits[_places(hashes, len(bits))] = True
        return cls(np.packbits(bits), with_target)

    def count(self, x: Array, y: Array | None = None) -> int:
        """An estimate of how many of these rows are training rows; 0 unless chance is all but ruled out."""
        if not len(x) or (self.with_target and y is None):
            return 0
        hashes, copies = np.unique(_hashes(x, y if self.with_target else None), return_counts=True)
        bits = np.unpackbits(self.bits).astype(bool)
        passed, chance = bits[_places(hashes, len(bits))], float(bits.mean())
        if _tail(int(passed.sum()), len(passed), chance) > _FALSE_ALARMS:
            return 0
        # Each row that fails is new, and stands for a few more new ones that passed.
        return max(1, round(len(x) - copies[~passed].sum() / (1 - chance)))


def _hashes(x: Array, y: Array | None = None) -> Array:
    """Saved models depend on these values. Float32 lets a row survive a spreadsheet's 15 digits."""
    hashes = np.zeros(len(x), np.uint64)
    for column in (*x.T, *([] if y is None else [y])):
        with np.errstate(over="ignore"):
            values = column.astype(np.float32) + np.float32(0)  # adding zero turns −0 into 0
        hashes ^= np.where(np.isnan(values), np.uint32(0x7FC00000), values.view(np.uint32))
        hashes += np.uint64(0x9E3779B97F4A7C15)
        for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):  # SplitMix64
            hashes ^= hashes >> np.uint64(shift)
            hashes *= np.uint64(factor)
    return hashes


def _places(hashes: Array, size: int) -> Array:
    return np.asarray((hashes >> np.uint64(32)) * np.uint64(size) >> np.uint64(32))


def _tail(passed: int, rows: int, chance: float) -> float:
    """Chernoff's bound on the probability that so many new rows pass."""
    share = passed / rows
    if share <= chance or not chance:
        return 1
    divergence = share * math.log(share / chance)
    if share < 1:
        divergence += (1 - share) * math.log((1 - share) / (1 - chance))
    return math.exp(-rows * divergence)
