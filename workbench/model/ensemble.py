"""Networks as stacked arrays, and the rule that makes one answer of theirs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from workbench.arrays import Array
from workbench.model.arithmetic import forward
from workbench.model.steps import Step, apply_steps

Activation: TypeAlias = Literal["relu", "tanh", "sigmoid", "identity"]
Link: TypeAlias = Literal["identity", "softmax", "sigmoid", "match"]
Rule: TypeAlias = Literal["mean", "vote", "product"]
Encoder: TypeAlias = Callable[[tuple[Step, ...]], Array]


@dataclass(frozen=True, eq=False)
class Stack:
    """Members of one shape. A smaller network among them has zeros in place of the nodes that it lacks."""

    weights: tuple[Array, ...]  # per layer, float32 [members, out, in]
    biases: tuple[Array, ...]  # per layer, float32 [members, out]
    activation: Activation
    # Identity in regression; softmax or sigmoid, with an output per class, in classification. With match,
    # one node weighs the matchers' similarities to each class in turn, however many there are.
    link: Link
    steps: tuple[Step, ...] = ()  # these members' own encoding of the features
    copies: int = 1  # so many networks in a row, one for each fold, are shown to the user as one member
    span: tuple[float, float] | None = None  # in regression with a sigmoid: the values that 0 and 1 stand for

    def spanned(self, outputs: Array) -> Array:
        return outputs * (self.span[1] - self.span[0]) + self.span[0] if self.span else outputs

    @property
    def members(self) -> int:
        return len(self) // self.copies

    def __len__(self) -> int:
        return len(self.weights[0])


@dataclass(frozen=True, eq=False)
class Ensemble:
    stacks: tuple[Stack, ...]
    shares: Array  # [members], in the stacks' order, summing to 1
    rule: Rule = "mean"

    @classmethod
    def equal(cls, *stacks: Stack, rule: Rule = "mean") -> "Ensemble":
        members = sum(map(len, stacks))
        return cls(stacks, np.full(members, 1 / members), rule)

    def __len__(self) -> int:
        return len(self.shares)

    @property
    def members(self) -> int:
        """How many there are to the user, for whom an individual's copies are one."""
        return sum(stack.members for stack in self.stacks)

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for stack in self.stacks for array in stack.weights + stack.biases)

    @property
    def nodes(self) -> int:
        """How many numbers one row needs at the widest layers, to size blocks of rows."""
        return sum(max(bias.size for bias in stack.biases) for stack in self.stacks)

    def outputs(self, features: Array, encoder: Encoder | None = None) -> Array:
        """Each member's outputs [members, outputs, n], in the precision of `features` [n, d].

        `encoder` gives the features after a stack's steps, for a caller that keeps them between calls.
        """
        outputs = []
        for stack in self.stacks:
            x = encoder(stack.steps) if encoder else apply_steps(stack.steps, features)
            x = x.astype(features.dtype, copy=False)
            outputs.append(
                stack.spanned(forward(x, stack.weights, stack.biases, stack.activation, stack.link))
            )
        return outputs[0] if len(outputs) == 1 else np.concatenate(outputs)

    def mean(self, outputs: Array) -> Array:
        """Members' outputs [members, outputs, n] as one [outputs, n]."""
        return np.tensordot(self.shares.astype(outputs.dtype), outputs, 1)

    def probabilities(self, outputs: Array) -> Array:
        """Members' outputs for each class as one [classes, n] by the rule, summing to 1."""
        mean = np.exp(self.mean(np.log(outputs + 1e-36))) if self.rule == "product" else self.mean(outputs)
        mean /= mean.sum(axis=0, keepdims=True)
        if self.rule != "vote":
            return mean
        ballots = outputs.argmax(axis=1)[:, None, :] == np.arange(mean.shape[0])[:, None]
        # A trace of the mean breaks tied votes, so that one class is the likeliest.
        shares: Array = 0.9999 * np.tensordot(self.shares, ballots, 1) + 0.0001 * mean
        return shares

    def ambiguity(self, outputs: Array) -> Array:
        """Per row, the members' mean squared distance from their mean (Krogh and Vedelsby)."""
        deviations = outputs - self.mean(outputs)
        variances: Array = self.mean(np.square(deviations, out=deviations)).sum(axis=0)
        return variances


def fused(weights: Array) -> Ensemble:
    """Members that weigh the matchers by `weights` [members, matchers].

    By the product rule, the likeliest person is the one with the highest mean cosine.
    """
    layer = weights.astype(np.float32)[:, None]
    return Ensemble.equal(Stack((layer,), (0 * layer[:, :, 0],), "identity", "match"), rule="product")
