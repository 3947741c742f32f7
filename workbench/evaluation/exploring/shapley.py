"""Shapley values: each input's share of the way from the baseline to a row's prediction.

A coalition's worth is the mean prediction for the model's background rows, with the coalition's inputs taken
from the row. With few inputs every coalition is tried. With more, each background row is turned into the row
one input at a time, in a random order and in its reverse (Mitchell, Cooper, Frank and Holmes, 2022). That is
exact for effects of single inputs and of pairs, and it always adds up.
"""

from dataclasses import dataclass
from functools import cached_property
from math import comb

import numpy as np

from workbench.arrays import Array
from workbench.evaluation.exploring.space import combined_outputs, quick_outputs, summary_of
from workbench.model import table_ops as ops
from workbench.model.arithmetic import activate
from workbench.model.ensemble import Stack
from workbench.model.model import Model
from workbench.model.steps import apply_steps
from workbench.progress import Progress, silent

_MOST_EFFORT, _ROWS = 32, 512  # so many rows get the least effort
_ALWAYS_EXACT = 6  # inputs
_WORK = 200_000_000  # multiplications for a row, up to which more coalitions are tried
_NODE_WORK = 40  # what adding and activating a node costs, in multiplications
_MOST_PAIRS = 8
_STAND_IN_ORDERS = 64  # for each background row
_LEAST = 1e-6  # probability
_BLOCK_NUMBERS = 4_000_000
_CACHE_NUMBERS = 150_000
_BY_COLUMN = {
    op.__name__
    for op in (ops.compress, ops.encode, ops.rescale, ops.clip, ops.piecewise_linear, ops.append_weekday)
} | {ops.append_waves.__name__}


@dataclass(frozen=True, eq=False)
class Explanation:
    """For each row, `baseline` and the `effects` add up to `value`."""

    inputs: tuple[str, ...]
    baseline: Array  # [n]
    effects: Array  # [n, inputs]
    value: Array  # [n]: the predicted value, or the probability of the class in `labels`
    labels: Array | None  # [n]
    exact: bool  # whether every coalition was tried


def effort_for(rows: int) -> int:
    """Few rows can be explained more precisely in the same time."""
    return min(_MOST_EFFORT, max(1, _ROWS // max(rows, 1)))


class Explainer:
    """Every row gets the same coalitions."""

    def __init__(self, model: Model, effort: int = 1) -> None:
        """`effort` multiplies the number of coalitions that can be tried."""
        self.model, self.background = model, summary_of(model).background
        self._starts = _exact_outputs(model, self.background)
        groups, count = self.background.shape
        stacks = model.ensemble.stacks
        self._additive = all(_is_additive(model, stack) for stack in stacks)
        work = sum(stack.biases[0].size * (count + _NODE_WORK) for stack in stacks)
        work += sum(
            weight.size + _NODE_WORK * weight[..., 0].size for s in stacks for weight in s.weights[1:]
        )
        affordable = effort * _WORK // work // groups  # coalitions for each background row
        self.exact = count <= _ALWAYS_EXACT or 2**count <= affordable
        if self.exact:
            sets = (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(bool)
            self._owners, masks = np.arange(groups), np.tile(sets, (groups, 1, 1))
            shares = np.array([1 / (count * comb(count - 1, size)) for size in range(count)] + [0])
            sizes = sets.sum(axis=1, keepdims=True)
            self._weights = np.where(sets, shares[sizes - 1], -shares[sizes])
        else:
            # For a large model, an order and its reverse go to neighbouring background rows, which are alike.
            pairs = min(affordable // (2 * count), effort * _MOST_PAIRS)
            self._owners = np.arange(groups).repeat(2 * pairs or 1 + groups % 2)
            self._corrected = (
                model.schema.target.outputs == 2 and model.ensemble.rule == "mean" and pairs <= 4
            )
            self._places = _orders(len(self._owners), count)
            masks = self._places[:, None, :] < np.arange(count + 1)[:, None]
        # The empty and the full coalition are worked out in full precision, so that the effects add up.
        self._masks = masks[:, 1:-1].reshape(-1, count)
        self._mask_owners = self._owners.repeat(masks.shape[1] - 2)
        widest = max(bias.size for stack in stacks for bias in stack.biases)
        self._batch = int(np.clip(_CACHE_NUMBERS // widest, 64, 1024))  # coalitions at a time

    def explain(self, raw: Array, label: int | None = None, progress: Progress = silent) -> Explanation:
        """In classification, of the probability of class `label`, or else of each row's predicted class."""
        model, count = self.model, len(raw)
        ends = _exact_outputs(model, raw, progress)
        chosen = np.zeros(count, np.int64)
        if model.schema.target.classes:
            chosen = model.output.decide(ends.T).value if label is None else chosen + label
        value, starts = ends[np.arange(count), chosen], self._starts.T[chosen]
        effects = np.empty(raw.shape)
        width, outputs = raw.shape[1], len(model.ensemble) * model.schema.target.outputs
        held = width * model.ensemble.nodes + self._batch * (width + outputs) + len(self._masks)
        size = max(2, _BLOCK_NUMBERS // held)
        for start in range(0, count, size):
            rows = slice(start, start + size)
            progress("Explaining", start / count)
            inner = self._worths(raw[rows], chosen[rows], progress)
            first = starts[rows][:, self._owners, None]
            last = np.broadcast_to(value[rows, None, None], first.shape)
            worths = np.concatenate([first, inner.reshape(*first.shape[:2], -1), last], axis=2)
            if self.exact:
                effects[rows] = (worths - last).mean(axis=1) @ self._weights
            else:
                effects[rows] = _gains(worths, self._places).mean(axis=1)
                effects[rows] += self._correction(worths) if self._corrected else 0
        names = tuple(item.name for item in model.schema.inputs)
        labels = model.classes_[chosen] if model.schema.target.classes else None
        return Explanation(names, starts.mean(axis=1), effects, value, labels, self.exact)

    def _correction(self, worths: Array) -> Array:
        """A control variate for two classes, which halves the error.

        Much of that is in which input happens to come where the sigmoid is steep. So the same orders, and
        then far more, are tried on a cheap stand-in that is additive in the log-odds.
        """
        shares, (groups, count) = worths.clip(_LEAST, 1 - _LEAST), self.background.shape
        odds = np.log(shares / (1 - shares))
        gains = _gains(odds, self._places).reshape(len(odds), groups, -1, count).mean(axis=2)
        starts = odds[:, :: len(self._places) // groups, :1]

        def estimate(places: Array) -> Array:
            owners = np.arange(groups).repeat(len(places) // groups)
            steps = np.concatenate([starts[:, owners], gains[:, owners[:, None], places.argsort()]], axis=2)
            return np.asarray(_gains(activate(steps.cumsum(axis=2), "sigmoid"), places).mean(axis=1))

        return np.asarray(estimate(self._many_places) - estimate(self._places))

    @cached_property
    def _many_places(self) -> Array:
        groups, count = self.background.shape
        return _orders(groups * _STAND_IN_ORDERS, count)

    def _worths(self, raw: Array, chosen: Array, progress: Progress) -> Array:
        """[n, coalitions]"""
        model, worths = self.model, np.empty((len(raw), len(self._masks)))
        # Shares of the first layer pay only where many rows use those of the background.
        shared = self._additive and len(raw) > 1
        alone = self._alone(raw) if shared else raw
        own = [self._shares(stack, alone) for stack in model.ensemble.stacks if shared]
        for start in range(0, len(self._masks), size := self._batch):
            progress()
            masks, owners = self._masks[start : start + size], self._mask_owners[start : start + size]
            mixed = np.where(masks, raw[:, None], self.background[owners])
            if shared:
                parts = [self._outputs(place, shares, masks, owners) for place, shares in enumerate(own)]
                outputs = np.concatenate(parts, axis=1)
                found = [combined_outputs(model, *each) for each in zip(outputs, mixed, strict=True)]
            else:
                found = [quick_outputs(model, rows)[0] for rows in mixed]
            worths[:, start : start + size] = np.array(found)[np.arange(len(raw)), :, chosen]
        return worths

    def _outputs(self, place: int, shares: Array, masks: Array, owners: Array) -> Array:
        """One stack's outputs [n, members, outputs, coalitions], from its rows' `_shares`."""
        stack = self.model.ensemble.stacks[place]
        origin, theirs = self._background_layers[place]
        taken = masks.T.astype(np.float32)
        rest = origin + np.hstack([theirs[k] @ (1 - taken[:, owners == k]) for k in np.unique(owners)])
        outputs = np.empty((len(shares), *stack.biases[-1].shape, len(masks)), np.float32)
        for row, share in enumerate(shares):
            z = share @ taken
            z += rest
            z = z.reshape(*stack.biases[0].shape, -1)
            for weight, bias in zip(stack.weights[1:], stack.biases[1:], strict=True):
                z = weight @ activate(z, stack.activation)
                z += bias[:, :, None]
            outputs[row] = stack.spanned(activate(z, stack.link))
        return outputs

    @cached_property
    def _background_layers(self) -> list[tuple[Array, Array]]:
        """For each stack, its first layer [nodes, 1] at the first background row, and all of their shares."""
        layers = []
        for stack in self.model.ensemble.stacks:
            features = apply_steps((*self.model.steps, *stack.steps), self.background[:1])
            origin = (stack.weights[0] @ features[0] + stack.biases[0]).astype(np.float32)
            layers.append((origin.reshape(-1, 1), self._shares(stack, self._alone(self.background))))
        return layers

    def _alone(self, raw: Array) -> Array:
        """The features of the first background row, then of it with each input of each row in turn."""
        origin, count = self.background[:1], raw.shape[1]
        rows = np.where(np.eye(count, dtype=bool), raw[:, None], origin).reshape(-1, count)
        return apply_steps(self.model.steps, np.vstack([origin, rows]))

    def _shares(self, stack: Stack, alone: Array) -> Array:
        """[n, nodes, d]: what each input adds to the first layer, beyond the first background row's."""
        features = apply_steps(stack.steps, alone)
        changes = (features[1:] - features[0]).astype(np.float32)
        changes = changes.reshape(-1, self.background.shape[1], features.shape[1]).transpose(0, 2, 1)
        return np.asarray(stack.weights[0].reshape(-1, features.shape[1]) @ changes)


def _orders(orders: int, count: int) -> Array:
    """Each input's place [orders, count], where every second order reverses the one before.

    The places are spread as in a Latin hypercube, so that each input comes early as often as late.
    """
    rng, shape = np.random.default_rng(0), (orders // 2, count)
    keys = (rng.random(shape).argsort(axis=0) + rng.random(shape)) * rng.choice([-1, 1], shape)
    places = keys.argsort(axis=1).argsort(axis=1)
    return np.stack([places, count - 1 - places], axis=1).reshape(-1, count)


def _gains(worths: Array, places: Array) -> Array:
    """What each input adds in each order, [n, orders, d], from the worths along them."""
    return np.asarray(np.diff(worths)[:, np.arange(len(places))[:, None], places])


def _exact_outputs(model: Model, raw: Array, progress: Progress = silent) -> Array:
    found = model.prediction(raw, progress)
    return found.value[:, None] if found.probabilities is None else found.probabilities


def _is_additive(model: Model, stack: Stack) -> bool:
    """Whether its first layer is a sum of one term for each input."""
    names = [step.op for step in (*model.steps, *stack.steps)]
    return _BY_COLUMN.issuperset(names[:-1] if names[-1:] == [ops.project.__name__] else names)
