"""Models from scikit-learn, untuned. They serve for comparison only, and cannot be saved."""

import warnings
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from workbench.arrays import Array
from workbench.model.output import Output
from workbench.model.output_ops import unscale
from workbench.model.prediction import Prediction
from workbench.model.schema import Target, Task
from workbench.tables.features.encoding import centre_and_scale


@dataclass(frozen=True)
class Peer:
    name: str
    summary: str


PEERS = {
    "majority": Peer("Majority or mean", "Always the commonest class, or the mean: the score to beat."),
    "linear": Peer("Linear model", "Logistic regression, or ridge regression that chooses its penalty."),
    "svm": Peer("Support vector machine", "With a Gaussian kernel. It gives no class probabilities."),
    "forest": Peer("Random forest", "A hundred decision trees."),
    "gradient-boosting": Peer("Gradient boosting", "A hundred rounds of histogram-based trees."),
}


def build_peer(key: str, task: Task, seed: int) -> Any:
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
    return (classifier if task == "classification" else regressor)(**options)


def peer_prediction(estimator: Any, x: Array, y: Array, target: Target, rows: Array) -> Prediction:
    """Fit, and predict `rows` as a `Model` would: from a standardised target, or with every class."""
    x, output = x.astype(np.float64), Output(target.task)
    with warnings.catch_warnings(action="ignore"):  # a fit that did not converge shows in its score
        if target.task == "regression":
            centre, scale = centre_and_scale(y)
            estimator.fit(x, (y - centre) / scale)
            return Prediction(unscale(estimator.predict(rows), rows, centre, scale))
        shares = np.zeros((len(rows), target.outputs))
        if y.min() == y.max():
            shares[:, y[0]] = 1
        elif hasattr(estimator.fit(x, y), "predict_proba"):
            shares[:, estimator.classes_] = estimator.predict_proba(rows)
        else:
            shares[np.arange(len(rows)), estimator.predict(rows)] = 1
    # One row's worth of doubt, or a single probability of exactly 0 would decide the log loss.
    return output.decide((len(y) * shares.T + 1 / target.outputs) / (len(y) + 1))
