"""The mixed pool: networks that differ in input embedding, activation, depth and what holds them back."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from workbench.arrays import Array
from workbench.engine.gradient.optimiser import OptimiserSettings
from workbench.engine.gradient.trainer import TrainingJob
from workbench.engine.networks.embedding import Embedding
from workbench.engine.networks.population import KINDS, Networks
from workbench.engine.networks.rows import Rows
from workbench.engine.problem import Problem
from workbench.model.ensemble import Activation

BINS = Embedding(bins=6, slope=0.5)


@dataclass(frozen=True)
class Family:
    """Candidates that differ only in their weight decay and their starting weights."""

    name: str
    embedding: Embedding | None
    decays: tuple[float, float]  # the least and the most
    activation: Activation = "relu"
    deep: bool = False
    dropout: float = 0.0
    sparse: Literal["", "links", "inputs"] = ""
    pace: float = 1.0
    # For targets from 0 to well under 1. There a sigmoid grows as exp does, but cannot blow up.
    log_link: bool = False

    def job(
        self, problem: Problem, count: int, hidden: int, copies: int, batch: int, rng: np.random.Generator
    ) -> TrainingJob:
        rows = Rows(problem, self.embedding)
        second = max(hidden // 2, min(hidden, problem.classes))
        shape = rows.shape(hidden, second) if self.deep else rows.shape(hidden)
        decays = np.geomspace(*self.decays, count)
        if self.log_link:  # cross-entropy, as for two classes; its slopes are as small as the targets
            shape, decays = replace(shape, link="softmax"), decays * problem.y.mean()
        networks = Networks.random(shape, KINDS.index((self.activation, True)), decays, copies, rng)
        if self.log_link:
            shape.layers(networks.genes)[-1][..., 0] = np.log(problem.y.mean())
        settings = OptimiserSettings(batch, pace=self.pace, dropout=self.dropout, sparse=self.sparse)
        return TrainingJob(networks, rows, settings)


UNMIXED = Family("plain", None, (0.1, 0.1), "tanh")
_WHITENED = Family("whitened", Embedding(whitened=0.05), (0.1, 1))
_DEEP = Family("deep", Embedding(), (0.1, 1), deep=True, sparse="inputs", pace=0.6)
CLASS_FAMILIES = (
    Family("sparse bins", BINS, (0.1, 2), sparse="links"),
    _WHITENED,
    Family("deep bins", BINS, (0.1, 2), deep=True, sparse="inputs", pace=0.6),
    Family("bins, dropout", Embedding(bins=8, slope=0), (0.05, 0.5), dropout=0.3),
    _DEEP,
)
# A value says more about a row than a class does, so it can pay for finer bins and less decay.
VALUE_FAMILIES = (
    Family("smooth", Embedding(), (0.01, 0.3), "tanh", sparse="inputs", pace=0.6),
    _WHITENED,
    Family("deep bins", Embedding(bins=16, slope=0.5), (0.03, 1), deep=True, sparse="inputs", pace=0.25),
    Family("bins, dropout", Embedding(bins=24, slope=0), (0.02, 0.2), dropout=0.2, pace=0.4),
    _DEEP,
)

# For methods that breed networks, which must therefore share one shape: activation, bins and weight decay.
_TRAITS: tuple[tuple[Activation, bool, float], ...] = (
    ("relu", True, 0.3),
    ("relu", True, 2.0),
    ("relu", False, 0.1),
    ("relu", True, 0.05),
    ("tanh", True, 1.0),
    ("relu", False, 1.0),
)


def traits(count: int, mixed: bool, activation: Activation) -> tuple[Array, Array]:
    """The kinds and decays of a population: mixed, or all of `activation` and without decay."""
    table = _TRAITS if mixed else ((activation, False, 0.0),)
    return np.resize([KINDS.index(row[:2]) for row in table], count), np.resize([r[2] for r in table], count)


def mutate_decay(networks: Networks, rng: np.random.Generator) -> Networks:
    """Let weight decay drift by about a factor of two. Networks without any stay so."""
    return replace(networks, decays=np.minimum(networks.decays * 2 ** rng.standard_normal(len(networks)), 30))
