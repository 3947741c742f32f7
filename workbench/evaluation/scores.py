"""How good predictions are. `y` holds the true class indices or values."""

from collections.abc import Mapping

import numpy as np

from workbench.arrays import Array
from workbench.model.prediction import Prediction
from workbench.model.schema import Task
from workbench.text import rounded

SCORE_LABELS = {
    "error": "error rate",
    "balanced_accuracy": "balanced accuracy",
    "log_loss": "log loss",
    "rmse": "RMSE",
    "mae": "MAE",
    "r2": "R²",
}


def error_name(task: Task) -> str:
    """The key, among `score`'s, of the figure that `error` gives."""
    return "error" if task == "classification" else "rmse"


def error(prediction: Prediction, y: Array) -> float:
    """The error rate in classification; the root mean squared error in regression."""
    if prediction.probabilities is not None:
        return float(np.mean(prediction.value != y))
    return float(np.sqrt(np.mean(np.square(prediction.value - y))))


def score(prediction: Prediction, y: Array) -> dict[str, float]:
    """The figures of `SCORE_LABELS` that apply, the error first. R² is absent where `y` is constant."""
    if prediction.probabilities is not None:
        sizes, hits = np.bincount(y), np.bincount(y, prediction.value == y)
        given = prediction.probabilities[np.arange(len(y)), y]
        return {
            "error": error(prediction, y),
            "balanced_accuracy": float(np.mean(hits[sizes > 0] / sizes[sizes > 0])),
            "log_loss": float(np.mean(-np.log(given.clip(1e-15, 1)))),
        }
    figures = {"rmse": error(prediction, y), "mae": float(np.mean(np.abs(prediction.value - y)))}
    if y.min() < y.max():
        figures["r2"] = float(1 - (figures["rmse"] / y.std()) ** 2)
    return figures


def format_score(name: str, value: float) -> str:
    if name in ("error", "balanced_accuracy"):
        return f"{value:.1%}"
    return rounded(float(f"{value:.4g}"), 4)


def describe_scores(figures: Mapping[str, float]) -> str:
    return ", ".join(f"{SCORE_LABELS[name]} {format_score(name, value)}" for name, value in figures.items())
