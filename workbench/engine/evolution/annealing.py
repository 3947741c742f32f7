"""Simulated annealing: cooling schedules, and the Metropolis rule."""

import math

import numpy as np

from workbench.arrays import Array

SCHEDULES = ("geometric", "inverse", "logarithmic")


def temperature(schedule: str, start: float, rate: float, step: int) -> float:
    """The temperature at `step`, counted from 1. The logarithmic schedule has no rate."""
    if schedule == "logarithmic":
        return start / math.log(1 + step)
    return start / (1 + rate * step) if schedule == "inverse" else start * rate**step


def metropolis(rise: Array, temperature: float, rng: np.random.Generator) -> Array:
    """Which changes in cost to accept: every fall, and a rise with probability exp(−rise / temperature)."""
    # Written without a division, so that temperatures of 0 and infinity need no special case.
    return np.asarray(rise <= temperature * rng.standard_exponential(rise.shape))
