"""How good predictions are. `scores` is [n, classes] with `y` as class indices, or [n, 1] with values."""

from collections.abc import Mapping

import numpy as np

from workbench.arrays import Array
from workbench.model.schema import Task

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


def error(scores: Array, y: Array) -> float:
    """The error rate for classes; the root mean squared error for values."""
    if scores.shape[1] > 1:
        return float(np.mean(scores.argmax(axis=1) != y))
    return float(np.sqrt(np.mean(np.square(scores[:, 0] - y))))


def score(scores: Array, y: Array) -> dict[str, float]:
    """The figures of `SCORE_LABELS` that apply, the error first. R² is absent where `y` is constant."""
    if scores.shape[1] > 1:
        sizes = np.bincount(y)
        hits = np.bincount(y, scores.argmax(axis=1) == y)
        return {
            "error": error(scores, y),
            "balanced_accuracy": float(np.mean(hits[sizes > 0] / sizes[sizes > 0])),
            "log_loss": float(np.mean(-np.log(scores[np.arange(len(y)), y].clip(1e-15, 1)))),
        }
    figures = {"rmse": error(scores, y), "mae": float(np.mean(np.abs(scores[:, 0] - y)))}
    if y.min() < y.max():
        figures["r2"] = float(1 - (figures["rmse"] / y.std()) ** 2)
    return figures


def format_score(name: str, value: float) -> str:
    return f"{value:.1%}" if name in ("error", "balanced_accuracy") else f"{value:.4g}"


def describe_scores(figures: Mapping[str, float]) -> str:
    return ", ".join(f"{SCORE_LABELS[name]} {format_score(name, value)}" for name, value in figures.items())
