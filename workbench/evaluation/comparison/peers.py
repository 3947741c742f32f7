"""Models from scikit-learn, untuned. They serve for comparison only, and cannot be saved."""

import warnings
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from workbench.arrays import Array


@dataclass(frozen=True)
class Peer:
    name: str
    summary: str


PEERS = {
    "majority": Peer("Majority or mean", "Always the commonest class, or the mean: the score to beat."),
    "linear": Peer(
        "Linear model", "Logistic regression, or for a value, ridge regression that chooses its penalty."
    ),
    "svm": Peer("Support vector machine", "With a Gaussian kernel. It gives no class probabilities."),
    "forest": Peer("Random forest", "A hundred decision trees."),
    "gradient-boosting": Peer("Gradient boosting", "A hundred rounds of histogram-based trees."),
}


def build_peer(key: str, classify: bool, seed: int) -> Any:
    from sklearn import dummy, ensemble, linear_model, svm

    # Early stopping would split off a stratified share of large tables, which fails on a class of one row.
    boosting = {"early_stopping": False, "random_state": seed}
    ridge = partial(linear_model.RidgeCV, np.logspace(-6, 3, 10))  # a fixed penalty handicaps small tables
    classifier, regressor, options = {
        "majority": (dummy.DummyClassifier, dummy.DummyRegressor, {}),
        "linear": (partial(linear_model.LogisticRegression, max_iter=1000), ridge, {}),
        "svm": (svm.SVC, svm.SVR, {}),
        "forest": (ensemble.RandomForestClassifier, ensemble.RandomForestRegressor, {"random_state": seed}),
        "gradient-boosting": (
            ensemble.HistGradientBoostingClassifier,
            ensemble.HistGradientBoostingRegressor,
            boosting,
        ),
    }[key]
    return (classifier if classify else regressor)(**options)


def peer_scores(estimator: Any, x: Array, y: Array, classes: int, rows: Array) -> Array:
    """Fit, and score `rows` as a `Model` would: a column for every class, trained on or not."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a fit that did not converge shows in its score
        if not classes:
            return np.asarray(estimator.fit(x.astype(np.float64), y).predict(rows))[:, None]
        scores = np.zeros((len(rows), classes))
        if y.min() == y.max():
            scores[:, y[0]] = 1
        elif hasattr(estimator.fit(x.astype(np.float64), y), "predict_proba"):
            scores[:, estimator.classes_] = estimator.predict_proba(rows)
        else:
            scores[np.arange(len(rows)), estimator.predict(rows)] = 1
    # One row's worth of doubt, or a single probability of exactly 0 would decide the log loss.
    return (len(y) * scores + 1 / classes) / (len(y) + 1)
