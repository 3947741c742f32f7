"""Ensemble Workbench: neural-network ensembles that you can watch, understand and export."""

import importlib
import os
from typing import TYPE_CHECKING, Any

from workbench.version import __version__

if TYPE_CHECKING:
    from workbench.estimators import (
        AutoClassifier,
        AutoRegressor,
        BELClassifier,
        GASENClassifier,
        GASENRegressor,
        HardSoftClassifier,
        HardSoftRegressor,
        NCLClassifier,
        NCLRegressor,
        NEILClassifier,
        NEILRegressor,
    )
    from workbench.model.multi_target import AnyModel
    from workbench.people import enrol, identify, verify
    from workbench.questions import explain, optimise
    from workbench.scripting import read, read_pictures, repeat, save, train, train_more

__all__ = [
    "AutoClassifier",
    "AutoRegressor",
    "BELClassifier",
    "GASENClassifier",
    "GASENRegressor",
    "HardSoftClassifier",
    "HardSoftRegressor",
    "NCLClassifier",
    "NCLRegressor",
    "NEILClassifier",
    "NEILRegressor",
    "__version__",
    "enrol",
    "explain",
    "identify",
    "load",
    "optimise",
    "read",
    "read_pictures",
    "repeat",
    "save",
    "train",
    "train_more",
    "verify",
]


def load(path: str | os.PathLike[str]) -> "AnyModel":
    """Open a saved model."""
    from workbench.storage.model_file import load_model

    return load_model(path)


def __getattr__(name: str) -> Any:
    """Imports wait until they are needed: scikit-learn alone takes over a second."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = (
        "estimators" if name[0].isupper() else "questions" if name in ("explain", "optimise") else "scripting"
    )
    module = "people" if name in ("enrol", "identify", "verify") else module
    return getattr(importlib.import_module(f"{__name__}.{module}"), name)


def __dir__() -> list[str]:
    return __all__
