"""What the papers compare against: one network, bagging, boosting and plain negative correlation."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.engine.effort import batch_for, schedule, steps_for
from workbench.engine.evolution.selection import roulette
from workbench.engine.gradient.optimiser import OptimiserSettings
from workbench.engine.gradient.trainer import Trainer, TrainingJob, trained
from workbench.engine.networks.population import KINDS, Networks
from workbench.engine.networks.rows import Rows
from workbench.engine.networks.validation import Validator
from workbench.engine.problem import Problem
from workbench.engine.sampling import bootstrap
from workbench.methods.contract import Generation, Method
from workbench.methods.shared import MethodSettings, batch_param, optimiser_param, penalty_param, rate_param
from workbench.model.ensemble import Ensemble
from workbench.params import param

_ROUNDS = 4  # generations into which one stretch of training is cut, to be watched
_BLOCK_NUMBERS = 2_000_000


@dataclass(frozen=True, kw_only=True)
class NetworkSettings(MethodSettings):
    """The paper presets use the backpropagation of the `ncl` paper, so that only the method differs."""

    hidden: int = param(15, "Hidden nodes", "The size of each network.", low=1, high=1024)
    steps: int = param(
        200,
        "Training steps",
        "Gradient steps; more for regression and on large tables.",
        low=1,
        high=1_000_000,
        paper=1500,
    )
    optimiser: str = optimiser_param()
    rate: float = rate_param(0.05, paper=0.3)
    batch: int = batch_param(96, paper=16)


@dataclass(frozen=True, kw_only=True)
class BagSettings(NetworkSettings):
    networks: int = param(30, "Networks", "How many form the ensemble.", low=1, high=1000)


@dataclass(frozen=True, kw_only=True)
class BoostSettings(NetworkSettings):
    networks: int = param(10, "Networks", "The most that are trained, one after another.", low=1, high=1000)


@dataclass(frozen=True, kw_only=True)
class PlainNCLSettings(BagSettings):
    penalty: float = penalty_param(0.5)


def _job(
    rows: Rows,
    count: int,
    settings: NetworkSettings,
    rng: np.random.Generator,
    weights: Array | None = None,
    penalty: float = 0.0,
) -> TrainingJob:
    adam = settings.optimiser == "adam"
    shape = rows.shape(settings.hidden, link="softmax" if adam else "sigmoid")
    kind = KINDS.index(("relu" if adam else "sigmoid", False))
    networks = Networks.random(shape, kind, np.full(count, 0.1 * adam), 1, rng, scaled=adam)
    optimiser = OptimiserSettings(
        batch_for(rows.problem, settings.batch), settings.optimiser, coupling=penalty
    )
    return TrainingJob(networks, rows, optimiser, weights)


def _rates(problem: Problem, settings: NetworkSettings) -> Array:
    steps = steps_for(problem, settings.steps)
    return schedule(settings.rate, steps) if settings.optimiser == "adam" else np.full(steps, settings.rate)


def _watch(job: TrainingJob, settings: NetworkSettings, rng: np.random.Generator) -> Iterator[Generation]:
    problem = job.rows.problem
    folds = problem.folds(1, rng)
    validate, trainer = Validator(job.rows, job.networks.shape, folds), Trainer([job], folds.training, rng)
    for rates in np.array_split(_rates(problem, settings), _ROUNDS):
        trainer.run(rates)
        (networks,) = trainer.networks()
        yield Generation(Ensemble.equal(*networks.stacks()), _ROUNDS, validate(networks).loss)


def train_network(
    problem: Problem, settings: NetworkSettings, rng: np.random.Generator
) -> Iterator[Generation]:
    return _watch(_job(Rows(problem), 1, settings, rng), settings, rng)


def train_bagging(problem: Problem, settings: BagSettings, rng: np.random.Generator) -> Iterator[Generation]:
    samples = bootstrap(problem, settings.networks, 1.0, rng)
    return _watch(_job(Rows(problem), settings.networks, settings, rng, samples), settings, rng)


def train_plain_ncl(
    problem: Problem, settings: PlainNCLSettings, rng: np.random.Generator
) -> Iterator[Generation]:
    job = _job(Rows(problem), settings.networks, settings, rng, penalty=settings.penalty)
    return _watch(job, settings, rng)


def train_boosting(
    problem: Problem, settings: BoostSettings, rng: np.random.Generator
) -> Iterator[Generation]:
    """SAMME (AdaBoost for two classes), or in regression AdaBoost.R2 with a mean for its median."""
    rows = Rows(problem)
    weights = np.full(len(rows), 1 / len(rows))
    team: Networks | None = None
    says: list[float] = []
    for _ in range(settings.networks):
        drawn = roulette(weights, len(rows), rng)
        network = trained(_job(rows, 1, settings, rng), [drawn], _rates(problem, settings), rng)
        losses = _row_losses(problem, Ensemble.equal(*network.stacks()))
        error = float(np.clip(weights @ losses, 1e-6, 1 - 1e-6))
        say = float(np.log((1 - error) / error * max(problem.classes - 1, 1)))
        if say <= 0 and team is not None:  # no better than chance
            return
        team = network if team is None else team + network
        says.append(max(say, 1e-6))
        # Boosting goes on improving after its training error stops falling, so the last round is kept.
        yield Generation(
            Ensemble(tuple(team.stacks()), np.divide(says, sum(says)), "vote"), settings.networks, 0.0
        )
        if not losses.any():
            return
        weights *= np.exp(say * losses)
        weights /= weights.sum()


def _row_losses(problem: Problem, ensemble: Ensemble) -> Array:
    """For each row, 1 if its class is missed, or its error as a share of the largest."""
    parts = []
    size = max(1, _BLOCK_NUMBERS // (ensemble.nodes + problem.x.shape[1]))
    for start in range(0, len(problem.x), size):
        problem.progress()
        scores, y = ensemble.outputs(problem.x[start : start + size])[0], problem.y[start : start + size]
        parts.append(scores.argmax(axis=0) != y if problem.classes else np.abs(scores[0] - y))
    losses = np.concatenate(parts, dtype=np.float64)
    return np.asarray(losses / (losses.max() or 1))


BASELINES = (
    Method(
        "network",
        "One network",
        "A single network, trained by backpropagation.",
        "Rumelhart, Hinton and Williams. Learning representations by back-propagating errors. "
        "Nature 323, 1986.",
        NetworkSettings,
        train_network,
    ),
    Method(
        "bagging",
        "Bagging",
        "The mean of networks that each learn from a bootstrap sample of the rows.",
        "Breiman. Bagging predictors. Machine Learning 24, 1996.",
        BagSettings,
        train_bagging,
    ),
    Method(
        "boosting",
        "AdaBoost of networks",
        "Networks in turn, each attending to the rows that the earlier ones got wrong.",
        "Freund and Schapire. A decision-theoretic generalization of on-line learning and an application to "
        "boosting. Journal of Computer and System Sciences 55, 1997.",
        BoostSettings,
        train_boosting,
    ),
    Method(
        "plain-ncl",
        "Plain negative correlation",
        "Networks trained together so that their errors cancel, without evolution.",
        "Liu and Yao. Ensemble learning via negative correlation. Neural Networks 12, 1999.",
        PlainNCLSettings,
        train_plain_ncl,
    ),
)
