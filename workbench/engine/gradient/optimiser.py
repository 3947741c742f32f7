"""Gradient steps for one block of networks."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from workbench.arrays import Array
from workbench.engine.networks.backprop import Passes
from workbench.engine.networks.population import Block

_SQUARES_KEPT = 0.9  # Adam's β2. In runs of a few hundred steps, a longer memory only slows the end down.
_REWEIGHT_EVERY = 5


@dataclass(frozen=True)
class OptimiserSettings:
    batch: int
    optimiser: str = "adam"  # or "momentum"
    momentum: float = 0.8
    pace: float = 1.0  # a factor on the learning rate
    coupling: float = 0.0  # λ of negative correlation learning
    dropout: float = 0.0  # the chance that an input is hidden from a row
    # What weight decay drives to 0 in the first layer, besides shrinking all weights.
    sparse: Literal["", "links", "inputs"] = ""


class Optimiser:
    """Some copies of some members of a block. Their weights lie in one array, so a step is a few passes."""

    def __init__(
        self, block: Block, copies: slice, part: slice, decays: Array, settings: OptimiserSettings
    ) -> None:
        self.members = block.members[part]
        self._block, self._copies, self._settings = block, copies, settings
        layers = [layer[copies, part] for layer in block.layers]
        self._shapes = [layer.shape for layer in layers]
        self._weights = np.concatenate([layer.ravel() for layer in layers])
        self.size = len(self._weights)
        self._steps = 0
        self._gradient, self._mean, self._square, self._decay = np.zeros((4, self.size), np.float32)
        self._gradients = self._layers(self._gradient)
        self._decays = decays[self.members, None, None].astype(np.float32)
        self._decaying = bool(self._decays.any())
        for layer in self._layers(self._decay):
            layer[..., 1:] = self._decays
        self._flags = [layer[:, part] for layer in block.trimmed(block.on)]
        self._on = None if all(flags.all() for flags in self._flags) else np.empty(self.size, np.float32)
        if self._on is not None:
            for layer, flags in zip(self._layers(self._on), self._flags, strict=True):
                layer[:] = flags
        self.passes = Passes(self._layers(self._weights), block.activation, block.shape.link)

    def learn(self, x: Array, errors: Array, rate: float) -> None:
        """One step from the output errors of the last forward pass, each already weighted by its row."""
        settings, gradient = self._settings, self._gradient
        self.passes.backward(x, errors, self._gradients)
        self._steps += 1
        if self._decaying:
            if settings.sparse and self._steps % _REWEIGHT_EVERY == 0:
                self._reweight()
            gradient += self._decay * self._weights
        if self._on is not None:
            gradient *= self._on
        self._mean *= settings.momentum
        self._mean += gradient
        if settings.optimiser == "adam":
            # Both moments are kept as plain decayed sums, and the rate makes up for it.
            self._square *= _SQUARES_KEPT
            self._square += np.square(gradient, out=gradient)
            self._square += 1e-15
            np.divide(self._mean, np.sqrt(self._square, out=gradient), out=gradient)
            squares = (1 - _SQUARES_KEPT**self._steps) / (1 - _SQUARES_KEPT)
            means = (1 - settings.momentum**self._steps) / (1 - settings.momentum)
            gradient *= rate * settings.pace * math.sqrt(squares) / means
        else:
            np.multiply(self._mean, rate * settings.pace, out=gradient)
        self._weights -= gradient

    def store(self, genes: Array) -> None:
        """Write the weights into `genes` [p, copies, genes]. Genes that are off keep their values."""
        own = genes[self.members]
        for layer, learned, on in zip(self._block.trimmed(own), self.passes.layers, self._flags, strict=True):
            np.copyto(layer[self._copies], learned, where=True if self._on is None else on)
        genes[self.members] = own

    def _reweight(self) -> None:
        """Decay small weights harder and large ones less, which is what an L1 or group penalty does."""
        weights, decay = self.passes.layers[0][..., 1:], self._layers(self._decay)[0][..., 1:]
        if self._settings.sparse == "links":
            decay[:] = self._decays * (1 + 0.2 / (np.abs(weights) + 0.01))
        else:
            squares = np.einsum("cmni,cmni->cmi", weights, weights)[:, :, None] + 1e-20
            decay[:] = self._decays / (np.sqrt(squares / squares.mean(axis=3, keepdims=True)) + 0.03)

    def _layers(self, flat: Array) -> list[Array]:
        views, start = [], 0
        for shape in self._shapes:
            views.append(flat[start : start + math.prod(shape)].reshape(shape))
            start += math.prod(shape)
        return views
