"""Settings that several methods declare alike."""

from dataclasses import dataclass

from workbench.params import Settings, param


@dataclass(frozen=True, kw_only=True)
class MethodSettings(Settings):
    keep_outliers: bool = param(
        False,
        "Keep outliers",
        "Also train and score on the rows in which a cell contradicts the rest of the table.",
        advanced=True,
    )


def folds_param() -> int:
    return param(
        4,
        "Folds",
        "Each individual is this many networks, each validated on the rows that it did not learn from. "
        "With 1, fitness is the error on the training rows.",
        low=1,
        high=10,
        paper=1,
        advanced=True,
    )


def mixed_param() -> bool:
    return param(
        True,
        "Mixed pool",
        "Let networks differ in activation, weight decay and input encoding. "
        "Where a class is rare, add a logistic regression.",
        paper=False,
        advanced=True,
    )


def batch_param(default: int, paper: int | None = None) -> int:
    return param(
        default,
        "Batch size",
        "Rows in each gradient step; more on large tables.",
        low=1,
        high=8192,
        paper=paper,
        advanced=True,
    )


def rate_param(default: float, paper: float | None = None) -> float:
    return param(
        default,
        "Learning rate",
        "The size of a gradient step.",
        low=1e-5,
        high=10,
        paper=paper,
        advanced=True,
    )


def crossover_param(default: float) -> float:
    return param(default, "Crossover rate", "The chance that a pair swaps genes.", high=1, advanced=True)


def optimiser_param() -> str:
    return param(
        "adam",
        "Optimiser",
        "Adam with a falling rate on softmax outputs, or steady backpropagation on sigmoid ones.",
        choices=("adam", "momentum"),
        paper="momentum",
        advanced=True,
    )


def penalty_param(default: float) -> float:
    return param(
        default,
        "Correlation penalty λ",
        "How hard networks are pushed to err differently. At 0, each learns alone.",
        high=1,
        paper=0.8,
    )


def dropout_param(default: float) -> float:
    return param(
        default,
        "Input dropout",
        "The chance that an input is hidden from a row during a gradient step, for classification.",
        high=0.9,
        paper=0.0,
        advanced=True,
    )
