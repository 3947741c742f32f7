"""What the members are worth alone, and what they gain together."""

from dataclasses import dataclass

import numpy as np

from workbench.arrays import Array
from workbench.engine.sampling import sample_rows
from workbench.evaluation.diversity import by_member, diversity
from workbench.evaluation.scores import error
from workbench.model.model import Model
from workbench.model.output import Output
from workbench.progress import Progress, silent

_MOST_NUMBERS = 4_000_000
_ORDERS = 20


@dataclass(frozen=True, eq=False)
class Members:
    rows: int  # how many were used: all, or a sample of very many
    errors: Array  # [members]: error rate or RMSE
    ensemble_error: float
    # Krogh and Vedelsby: the ensemble's squared error is `mean_squared` − `diversity`.
    mean_squared: float
    diversity: float
    squared: float
    similarity: Array  # [members, members]: the cosine between their errors, row by row
    by_size: Array  # [orders, members]: the error of the first so many, in random orders


def scored_rows(model: Model, count: int) -> Array:
    """Those of so many rows that members are scored on."""
    return sample_rows(count, max(100, _MOST_NUMBERS // (len(model.ensemble) * model.schema.target.outputs)))


def score_members(model: Model, raw: Array, y: Array, progress: Progress = silent) -> Members:
    ensemble, output, target = model.ensemble, model.output, model.schema.target
    rows = scored_rows(model, len(y))
    progress("Scoring each member")
    outputs, y = model.outputs(raw[rows], progress), y[rows]
    ensemble_error = error(output.predict(ensemble, outputs, raw[rows]), y)
    truth = np.arange(target.outputs)[:, None] == y if target.task == "classification" else y
    ambiguity = float(diversity(ensemble, outputs).mean())
    outputs, shares = by_member(ensemble, outputs)
    misses = (outputs - truth).reshape(len(outputs), -1)
    products = misses @ misses.T / len(y)
    lengths = np.sqrt(products.diagonal()).clip(1e-150)
    terms = np.log(outputs + 1e-36) if ensemble.rule == "product" else outputs
    return Members(
        rows=len(y),
        errors=np.array([error(output.decide(member), y) for member in outputs]),
        ensemble_error=ensemble_error,
        mean_squared=float(shares @ products.diagonal()),
        diversity=ambiguity,
        squared=float(shares @ products @ shares),
        similarity=(products / np.outer(lengths, lengths)).clip(-1, 1),
        by_size=_by_size(output, terms, shares.clip(1e-12), y, progress),
    )


def _by_size(output: Output, outputs: Array, shares: Array, y: Array, progress: Progress) -> Array:
    """Random orders: putting the best first would choose members on the rows that judge them."""
    rng, errors = np.random.default_rng(0), np.empty((_ORDERS, len(outputs)))
    for number, line in enumerate(errors):
        progress("Scoring smaller ensembles", number / _ORDERS)
        total, weight = np.zeros_like(outputs[0]), 0.0
        for size, member in enumerate(rng.permutation(len(outputs))):
            total += shares[member] * outputs[member]
            weight += shares[member]
            line[size] = error(output.decide(total / weight), y)
    return errors
