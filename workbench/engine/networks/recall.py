"""Hidden nodes pass unchanged from parent to child, so what each answers is worked out only once."""

import numpy as np

from workbench.arrays import Array
from workbench.engine.networks.backprop import activate
from workbench.model.ensemble import Activation

RECALLED_NUMBERS = 3_000_000  # the most nodes × (rows + inputs) to ask for at once
_ROOM = 8  # for this many populations of nodes; when it is full, all are forgotten
_HASH_BITS = 14


class Recall:
    """The activations of first-layer nodes on fixed rows, looked up by the nodes' weights."""

    def __init__(self, x: Array, activation: Activation, nodes: int) -> None:
        """`x` is [rows, 1 + inputs], and `nodes` the most that will be asked for at once."""
        self._x, self._activation = x.T, activation
        self._values = np.empty((_ROOM * nodes, len(x)), np.float32)
        self._weights = np.full((_ROOM * nodes, x.shape[1]), np.nan, np.float32)
        self._every = np.ones(x.shape[1], bool)
        self._used = 0
        # The hash only says where to look. Weights are compared there, so a collision just costs time.
        self._factors = np.random.default_rng(0).integers(2**32, size=x.shape[1], dtype=np.uint32) | 1
        self._places = np.zeros(2**_HASH_BITS, np.intp)

    def __call__(self, layer: Array) -> Array:
        """The activations [..., rows] of the nodes `layer` [..., 1 + inputs]."""
        weights = layer.reshape(-1, layer.shape[-1])
        hashes = (weights.view(np.uint32) @ self._factors) >> (32 - _HASH_BITS)
        if self._used + len(weights) > len(self._values):
            self._used, self._weights[:] = 0, np.nan
            self(weights[np.unique(hashes, return_index=True)[1]])  # or each twin would be worked out anew
        places = self._places.take(hashes)
        # A product of booleans is `any`, and three times as fast along short rows.
        new = ((self._weights.take(places, axis=0) != weights) @ self._every).nonzero()[0]
        start, self._used = self._used, self._used + len(new)
        places[new] = self._places[hashes[new]] = np.arange(start, self._used)
        fresh = self._weights[start : self._used] = weights.take(new, axis=0)
        activate(np.matmul(fresh, self._x, out=self._values[start : self._used]), self._activation)
        return self._values.take(places.reshape(layer.shape[:-1]), axis=0)
