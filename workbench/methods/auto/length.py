"""How long children train by gradient descent, as a factor on the usual steps. Time goes where it pays."""

import numpy as np

from workbench.engine.problem import Problem

FOUNDERS = 0.8  # short, so that there is soon a model
_ROWS = 1000, 2000, 4000, 9000, 25_000, 40_000
_LEAST = 0.6, 0.8, 3, 3.3, 2.6, 2.1  # on many rows, networks gain for longer than their own errors show
_MOST = 4, 4, 5, 5, 2.6, 2.1  # at which the default effort takes under a minute
_LEAST_FOR_CLASSES = 0.9
_FIRST = 1.6  # times the least
_STEADY_GAIN = 0.5  # standard errors


def first_length(problem: Problem) -> float:
    least, most = _bounds(problem)
    return min(_FIRST * least, most)


def next_length(problem: Problem, length: float, gain: float) -> float:
    """Up to twice as long after a convincing `gain`, and up to a third shorter after none."""
    return float(np.clip(length * 2 ** np.clip(gain - _STEADY_GAIN, -0.6, 1), *_bounds(problem)))


def _bounds(problem: Problem) -> tuple[float, float]:
    least, most = (float(np.interp(len(problem.x), _ROWS, each)) for each in (_LEAST, _MOST))
    return max(least, _LEAST_FOR_CLASSES * bool(problem.classes)), most
