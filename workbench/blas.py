"""BLAS threads slow small products down, and would make the sums depend on the number of cores."""

import sys
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


def one_blas_thread() -> Any:
    """A context manager. It covers SciPy's own BLAS only if `scipy.linalg` has been imported."""
    return _libraries("scipy.linalg" in sys.modules).limit(limits=1, user_api="blas")


@cache
def _libraries(_with_scipy: bool) -> ThreadpoolController:
    """Finding them takes a twentieth of the time of a small fit."""
    return ThreadpoolController()
