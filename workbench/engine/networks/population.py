"""A population of networks as arrays: one row of genes each, with flags for the genes that are in use."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from workbench.arrays import Array
from workbench.engine.memory import require_memory
from workbench.model.ensemble import Activation, Link, Stack
from workbench.model.steps import Step

# An individual's kind is an index into these: its activation, and whether it reads the piecewise-linear bins.
_ACTIVATIONS: tuple[Activation, ...] = ("relu", "tanh", "sigmoid")
KINDS = tuple((activation, binned) for activation in _ACTIVATIONS for binned in (False, True))
# Parents, children, gradients and the optimiser's moments are all the size of the genes.
WORKING_COPIES = 12

_BLOCK_NUMBERS = 160_000  # the hidden activations of one block stay in the processor's L2 cache


@dataclass(frozen=True, eq=False)
class Shape:
    """The largest network of a population. Its genes lie layer by layer and node by node, bias first."""

    plain: int  # inputs, without the bins
    bins: int
    hidden: tuple[int, ...]
    classes: int
    link: Link
    steps: tuple[tuple[Step, ...], ...] = ((), ())  # from features to the inputs: without and with bins

    @property
    def outputs(self) -> int:
        """Two classes under softmax need one output: the first class's is fixed at 0."""
        return 1 if self.classes == 2 and self.link == "softmax" else self.classes or 1

    @cached_property
    def sizes(self) -> tuple[tuple[int, int], ...]:
        """Rows and columns of each layer's matrix."""
        widths = (self.plain + self.bins, *self.hidden, self.outputs)
        return tuple((nodes, 1 + inputs) for inputs, nodes in pairwise(widths))

    @cached_property
    def genes(self) -> int:
        return sum(rows * columns for rows, columns in self.sizes)

    def layers(self, genes: Array) -> list[Array]:
        """Views [..., nodes, 1 + inputs] into contiguous `genes` [..., genes]."""
        outer = genes.shape[:-1]
        return [genes[..., span].reshape(outer + size) for span, size in self._spans]

    @cached_property
    def _spans(self) -> list[tuple[slice, tuple[int, int]]]:
        edges = pairwise(accumulate((rows * columns for rows, columns in self.sizes), initial=0))
        return [(slice(*edge), size) for edge, size in zip(edges, self.sizes, strict=True)]

    @cached_property
    def owners(self) -> Array:
        """The first-layer node that each gene leads into or out of; the node count for any other gene."""
        owners = np.full(self.genes, self.hidden[0])
        into, out_of = self.layers(owners)[:2]
        into[:] = np.arange(self.hidden[0])[:, None]
        out_of[:, 1:] = np.arange(self.hidden[0])
        return owners

    @cached_property
    def needs(self) -> Array:
        """For a gene that leads out of a first-layer node, that node's number from 1; for any other, 0."""
        needs = np.zeros(self.genes, np.int16)
        self.layers(needs)[1][:] = np.arange(1 + self.hidden[0])
        return needs

    @cached_property
    def biases(self) -> Array:
        """Which genes are biases."""
        biases = np.zeros(self.genes, bool)
        for layer in self.layers(biases):
            layer[:, 0] = True
        return biases

    def wiring(self, nodes: Array) -> Array:
        """Flags [p, genes] that switch on all that belongs to the first-layer `nodes` [p, nodes]."""
        return np.concatenate([nodes, np.ones((len(nodes), 1), bool)], axis=1).take(self.owners, axis=1)


@dataclass(frozen=True, eq=False)
class Networks:
    """An individual has one copy for each fold of the rows. Copies share all but their weights."""

    shape: Shape
    genes: Array  # float32 [p, copies, genes]
    on: Array  # bool [p, genes]; a gene that is off keeps its value, and counts as 0
    kinds: Array  # [p]: indices into KINDS
    decays: Array  # [p]: the precision of the Gaussian prior on the weights

    @classmethod
    def random(
        cls,
        shape: Shape,
        kinds: Array | int,
        decays: Array,
        copies: int,
        rng: np.random.Generator,
        scaled: bool = True,
    ) -> "Networks":
        """Weights uniform in [−1, 1], or `scaled` down by the root of each node's number of inputs."""
        count = len(decays)
        require_memory(WORKING_COPIES * count * copies * shape.genes, "Use fewer networks or hidden nodes.")
        genes = rng.random((count, copies, shape.genes), np.float32)
        genes *= 2
        genes -= 1
        if scaled:
            for layer in shape.layers(genes):
                layer *= (layer.shape[-1] - 1) ** -0.5
        return cls(shape, genes, np.ones((count, shape.genes), bool), np.resize(kinds, count), decays)

    def __len__(self) -> int:
        return len(self.genes)

    def __getitem__(self, members: Array) -> "Networks":
        """By index, not by mask."""
        genes, on = self.genes.take(members, axis=0), self.on.take(members, axis=0)
        return Networks(self.shape, genes, on, self.kinds[members], self.decays[members])

    def __add__(self, other: "Networks") -> "Networks":
        return Networks(
            self.shape,
            np.concatenate([self.genes, other.genes]),
            np.concatenate([self.on, other.on]),
            np.concatenate([self.kinds, other.kinds]),
            np.concatenate([self.decays, other.decays]),
        )

    def changed(self, genes: Array, on: Array) -> "Networks":
        return Networks(self.shape, genes, on, self.kinds, self.decays)

    def like(self, individual: Stack) -> "Networks":
        """Each with the weights of one that `stacks` gave."""
        genes = self.genes.copy()
        layers = zip(self.shape.layers(genes), individual.weights, individual.biases, strict=True)
        for layer, weights, biases in layers:
            layer[:] = np.dstack([biases, weights])[:, -layer.shape[2] :]
        return self.changed(genes, self.on)

    @property
    def copies(self) -> int:
        return int(self.genes.shape[1])

    @property
    def nodes(self) -> Array:
        """Which first-layer nodes are on, [p, nodes]: those that lead anywhere."""
        return np.asarray(self.shape.layers(self.on)[1][:, :, 1:].any(axis=1))

    def expressed(self) -> Array:
        return np.asarray(self.genes * self.on[:, None])

    def blocks(self) -> Iterator["Block"]:
        """The individuals, kind by kind."""
        for kind in sorted(set(self.kinds.tolist())):
            yield Block(self, (self.kinds == kind).nonzero()[0])

    def stacks(self) -> list[Stack]:
        return [block.stack() for block in self.blocks()]


class Block:
    """Individuals of one kind as dense layers, without the inputs and last nodes that none of them uses."""

    def __init__(self, networks: Networks, members: Array) -> None:
        self.members = members
        self.shape = shape = networks.shape
        self.activation, self._binned = KINDS[networks.kinds[members[0]]]
        self._columns = 1 + shape.plain + shape.bins * self._binned
        self.on = networks.on.take(members, axis=0)[:, None]
        self._nodes = int((self.on * shape.needs).max(initial=1))
        self.layers = self.trimmed(networks.genes.take(members, axis=0) * self.on)

    def trimmed(self, genes: Array) -> list[Array]:
        """Views [copies, members, nodes, 1 + inputs] into `genes` [members, copies, genes]."""
        first, second, *rest = self.shape.layers(genes)
        layers = first[..., : self._nodes, : self._columns], second[..., : 1 + self._nodes], *rest
        return [layer.swapaxes(0, 1) for layer in layers]

    def parts(self, rows: int) -> list[slice]:
        """Runs of members that can take `rows` rows for each copy within the cache."""
        count = len(self.members)
        numbers = count * len(self.layers[0]) * rows * sum(layer.shape[2] for layer in self.layers)
        size = -(-count // min(count, -(-numbers // _BLOCK_NUMBERS)))
        return [slice(start, start + size) for start in range(0, count, size)]

    def stack(self) -> Stack:
        """These networks as part of a model, each individual's copies next to each other."""
        shape = self.shape
        layers = [layer.swapaxes(0, 1).reshape(-1, *layer.shape[2:]) for layer in self.layers]
        if shape.outputs < shape.classes:
            layers[-1] = np.concatenate([np.zeros_like(layers[-1]), layers[-1]], axis=1)
        weights = tuple([layer[:, :, 1:].copy() for layer in layers])
        biases = tuple([layer[:, :, 0].copy() for layer in layers])
        return Stack(
            weights, biases, self.activation, shape.link, shape.steps[self._binned], len(self.layers[0])
        )
