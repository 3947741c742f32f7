"""Forward and backward passes through a block of networks."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from workbench.arrays import Array
from workbench.model.ensemble import Activation, Link


class Passes:
    """Layers are [copies, members, nodes, 1 + inputs], and activations [copies, members, nodes, rows]."""

    def __init__(self, layers: Sequence[Array], activation: Activation, link: Link) -> None:
        self.layers = layers
        self.activation = activation
        self.link = link
        self._values: list[Array] = []

    def forward(self, x: Array) -> Array:
        """The outputs for `x` [copies, rows, 1 + inputs], whose first column is all ones."""
        copies, members, nodes, columns = self.layers[0].shape
        # The members of a copy read the same rows, so their first layers are one large product.
        z: Array = self.layers[0].reshape(copies, -1, columns) @ x[:, :, :columns].swapaxes(1, 2)
        z = activate(z.reshape(copies, members, nodes, -1), self.activation)
        self._values = []
        for layer in self.layers[1:]:
            self._values.append(z)
            z = layer[..., 1:] @ z
            z += layer[..., :1]
            if layer is not self.layers[-1]:
                activate(z, self.activation)
        if self.link == "softmax" and z.shape[2] > 1:
            z -= z.max(axis=2, keepdims=True)
            np.exp(z, out=z)
            z /= z.sum(axis=2, keepdims=True)
        elif self.link != "identity":
            _sigmoid(z)
        self._values.append(z)
        return z

    def backward(self, x: Array, errors: Array, gradients: Sequence[Array]) -> None:
        """Fill `gradients` from the output errors of the last `forward`, whose activations are used up.

        The loss is cross-entropy under softmax, and otherwise half the squared error.
        """
        outputs = self._values.pop()
        delta = errors * outputs * (1 - outputs) if self.link == "sigmoid" else errors
        for layer, gradient in zip(self.layers[:0:-1], gradients[:0:-1], strict=True):
            below, weights = self._values.pop(), layer[..., 1:].swapaxes(2, 3)
            np.matmul(delta, below.swapaxes(2, 3), out=gradient[..., 1:])
            np.einsum("cmnr->cmn", delta, out=gradient[..., 0])  # three times as fast as `sum` here
            # With one output the product is an outer one, which matmul does without BLAS, ten times slower.
            delta = weights * delta if delta.shape[2] == 1 else weights @ delta
            self._through_activation(delta, below)
        copies, rows, columns = len(x), x.shape[1], gradients[0].shape[3]
        into = gradients[0].reshape(copies, -1, columns)
        np.matmul(delta.reshape(copies, -1, rows), x[:, :, :columns], out=into)

    def _through_activation(self, delta: Array, values: Array) -> None:
        if self.activation == "relu":
            delta *= values > 0
        elif self.activation == "tanh":
            np.square(values, out=values)
            delta *= np.subtract(1, values, out=values)
        else:
            delta *= values
            delta *= np.subtract(1, values, out=values)


def activate(z: Array, activation: Activation) -> Array:
    """In place, for `z` [..., nodes, rows]."""
    if activation == "relu":
        np.maximum(z, _zeros(z.shape[-2:]), out=z)
    elif activation == "tanh":
        _tanh(z)
    else:
        _sigmoid(z)
    return z


@lru_cache(maxsize=16)
def _zeros(shape: tuple[int, ...]) -> Array:
    """NumPy's maximum is three times as fast against an array as against the number 0."""
    return np.zeros(shape, np.float32)


def _tanh(z: Array) -> None:
    """In place, and through exp: without AVX-512, NumPy's own tanh takes half as long again."""
    z *= -2
    np.exp(z, out=z)
    z += 1
    np.divide(2, z, out=z)
    z -= 1


def _sigmoid(z: Array) -> None:
    """In place, and through tanh, which reaches exactly 0: numbers just above it slow products down."""
    z *= 0.5
    np.tanh(z, out=z)
    z *= 0.5
    z += 0.5
