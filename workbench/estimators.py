"""The methods as scikit-learn estimators. Their parameters are the methods' settings, and `random_state`."""

import inspect
import numbers
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.utils import _safe_indexing, check_array, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from workbench import scripting
from workbench.arrays import Array
from workbench.atomic import PathLike
from workbench.errors import DataError
from workbench.evaluation.fitting import MAX_SEED, Fit, Recipe
from workbench.evaluation.monitor import History, Record
from workbench.methods.contract import Method
from workbench.methods.registry import METHODS
from workbench.model.multi_target import MultiTargetModel, side_by_side
from workbench.model.prediction import Prediction
from workbench.model.schema import Label, Schema, Target
from workbench.model.uncertainty import DEFAULT_LEVEL
from workbench.source import Samples
from workbench.tables.column import natural_key
from workbench.tables.copies import find_copies, joined
from workbench.tables.frames import (
    check_cells,
    describe_input,
    fidelity_of,
    frame_columns,
    group_codes,
    is_frame,
    noise_of,
    several_targets,
    target_cells,
)
from workbench.tables.levels import HARD, level_names, several_levels
from workbench.tables.samples import TableSamples
from workbench.tables.table import generated_name

_DOC = """{summary}

{method.citation}

Parameters
----------
{parameters}
random_state : int, RandomState or None, default None
    An int is the seed, as in the window and on the command line.

Attributes
----------
model_ : Model
    All that prediction needs.
history_ : list of dict
    A record for each generation: its training error, and the diversity and concentration where they exist.
estimators_ : list
    Where y has several columns, an estimator for each, with its own `history_`. Otherwise it is empty.
"""


class _Estimator(BaseEstimator):  # type: ignore[misc]  # scikit-learn has no types
    """`class Name(_Regressor, method=KEY)` gets its constructor and its documentation from that method."""

    _method: ClassVar[Method[Any]]
    _target = "target"  # its name, where y has none
    _model: Any
    _unfinished: Fit | None
    random_state: Any

    def __init_subclass__(cls, method: str = "", **options: Any) -> None:
        super().__init_subclass__(**options)
        if not method:
            return
        cls._method = METHODS[method]
        params = cls._method.settings.params()
        defaults = {name: param.default for name, param in params.items()} | {"random_state": None}
        keyword = inspect.Parameter.KEYWORD_ONLY
        signature = inspect.Signature(
            [inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)]
            + [inspect.Parameter(name, keyword, default=value) for name, value in defaults.items()]
        )

        def construct(self: _Estimator, **values: Any) -> None:
            if unknown := sorted(values.keys() - defaults):
                raise TypeError(
                    f"{cls.__name__} has no parameter {unknown[0]!r}, only {', '.join(defaults)}."
                )
            self.__dict__.update(defaults | values)

        vars(construct)["__signature__"] = signature
        type.__setattr__(cls, "__init__", construct)
        lines = [
            f"{name} : {param.allowed}, default {param.default!r}\n    {param.help}"
            for name, param in params.items()
        ]
        cls.__doc__ = _DOC.format(summary=cls.__doc__, method=cls._method, parameters="\n".join(lines))

    @classmethod
    def paper(cls, **changes: Any) -> Self:
        """The method as it was published, but for `changes`."""
        return cls(**cls._method.settings.preset("paper").values() | changes)

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Train on unscaled rows, which may have missing values and text columns.

        `groups` has a label for each row, such as its patient. The inner folds never part a group.
        """
        return self if self._fit_each(X, y, groups=groups) else self._train(self._samples(X, y, groups))

    def save(self, path: PathLike) -> None:
        """The ending chooses the format, as for `workbench.save`."""
        scripting.save(self.model_, path)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __getstate__(self) -> Any:
        """A pickle holds the finished model, and never the training rows."""
        if self.__sklearn_is_fitted__():
            self._model = self.model_
        if hasattr(self, "_history"):
            self.history_ = self.history_  # reading it lets go of the rows
        return super().__getstate__()

    @cached_property
    def history_(self) -> list[Record]:
        records = self._history.records()
        del self._history  # which holds the training rows
        return records

    @property
    def model_(self) -> Any:
        # Intervals and summaries of the inputs would slow every search down, so they wait until wanted.
        if parts := self._parts():
            self._model = MultiTargetModel(tuple(part.model_ for part in parts))
        elif fit := self._unfinished:
            self._model, self._unfinished = fit.finished(fit.best.out_of_fold if fit.best else None), None
            if not (fit.problem.classes or self._model.interval):
                self._model = fit.finished(fit.out_of_fold())
        return self._model

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.multi_output = True
        return tags

    def _outcomes(self, y: Array) -> tuple[Array, tuple[Label, ...]]:
        """The targets as `Samples` holds them, and the classes."""
        raise NotImplementedError

    def _fit_each(self, X: Any, y: Any, **per_row: Any) -> bool:
        """Whether y has several columns. If so, each is fitted alone, on the rows that have it."""
        # After a failed fit, these would not match the new columns.
        for name in ("_model", "_unfinished", "_history", "history_"):
            self.__dict__.pop(name, None)
        self.estimators_: list[Self] = []
        if not (targets := several_targets(y)):
            return False
        self._columns(X, fitting=True)
        given = {name: np.asarray(values) for name, values in per_row.items() if values is not None}
        check_consistent_length(X, y, *given.values())
        for name, rows, cells in targets:
            if name in getattr(self, "feature_names_in_", ()):
                raise DataError(f"Column {name!r} is in both X and y. No target may be an input.")
            own, part = {key: values[rows] for key, values in given.items()}, clone(self)
            part._target = name
            self.estimators_.append(part.fit(_safe_indexing(X, rows), cells, **own))
        self._model = MultiTargetModel(tuple(part._model for part in self.estimators_))
        return True

    def _fit_marked(self, X: Any, y: Any, hard: Any, groups: Any, noise: Any = None) -> Self:
        levels = None if hard is None else fidelity_of(hard, len(np.asarray(y)))
        noise = None if noise is None else noise_of(noise, len(np.asarray(y)))
        # By name, so that no level moves up for a target that the hard rows lack.
        if self._fit_each(
            X, y, hard=None if levels is None else level_names(levels), groups=groups, noise=noise
        ):
            return self
        samples = replace(self._samples(X, y, groups), noise=noise)
        if levels is not None:
            samples = replace(samples, hard=levels == HARD, levels=several_levels(levels))
        return self._train(samples)

    def _samples(self, X: Any, y: Any, groups: Any) -> Samples:
        # First, since checking only y makes scikit-learn forget the names of the columns.
        targets = validate_data(self, y=target_cells(y))
        columns = self._columns(X, fitting=True)
        cells = {name: cells for name, (cells, _) in columns.items()}
        check_consistent_length(*cells.values(), targets)
        inputs = tuple(describe_input(name, *column) for name, column in columns.items())
        outcomes, classes = self._outcomes(targets)
        name = getattr(y, "name", None)
        target = Target(name if name and isinstance(name, str) else self._target, classes)
        schema = Schema(inputs, (target,), tuple(columns), named=hasattr(self, "feature_names_in_"))
        x = schema.matrix(cells)
        together = find_copies(list(x.T), outcomes)
        if groups is not None:
            together = joined(group_codes(groups, len(x)), together)
        return TableSamples(schema, x, outcomes, groups=together)

    def _columns(self, X: Any, fitting: bool) -> dict[str, tuple[Array, bool]]:
        """By name: the cells, and whether their type says that they are categories."""
        fewest = 2 if fitting else 1
        if is_frame(X):  # scikit-learn would force one type on all of its columns
            validate_data(self, X, reset=fitting, skip_check_array=True)
            check_array(np.broadcast_to(0, X.shape), ensure_min_samples=fewest, estimator=self)
            columns = frame_columns(X)
        else:
            if isinstance(X, list | tuple) and np.asarray(X).dtype.kind == "U":
                X = np.array(X, object)  # so that numbers beside text stay numbers
            rows = validate_data(
                self, X, reset=fitting, dtype=None, ensure_all_finite=False, ensure_min_samples=fewest
            )
            columns = [(cells, False) for cells in rows.T]
        names = getattr(self, "feature_names_in_", [generated_name(j) for j in range(len(columns))])
        for name, (cells, _) in zip(names, columns, strict=True):
            check_cells(name, cells)
        return dict(zip(names, columns, strict=True))

    def _train(self, samples: Samples) -> Self:
        settings, seed = self._method.settings, self.random_state
        if not isinstance(seed, numbers.Integral):
            seed = check_random_state(seed).randint(MAX_SEED, dtype=np.int64)
        values = {name: getattr(self, name) for name in settings.params()}
        fit = Fit(samples, Recipe(self._method, settings(**values), int(seed)))
        self._history = History(fit)
        self._model = fit.model()
        self._unfinished = fit
        return self

    def _parts(self) -> list[Self]:
        check_is_fitted(self)
        return getattr(self, "estimators_", [])

    def _prediction(self, X: Any) -> Prediction:
        prediction: Prediction = self._model.prediction(self._model.schema.matrix(self._cells(X)))
        return prediction

    def _cells(self, X: Any) -> dict[str, Array]:
        return {name: cells for name, (cells, _) in self._columns(X, fitting=False).items()}


class _Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    def predict(self, X: Any) -> Array:
        if parts := self._parts():
            return side_by_side([part.predict(X) for part in parts])
        best = self._prediction(X).value
        return np.asarray(self.classes_[self._order[best]])

    def predict_proba(self, X: Any) -> Any:
        """Probabilities [n, classes], in the order of `classes_`. With several targets, both are lists."""
        if parts := self._parts():
            return [part.predict_proba(X) for part in parts]
        probabilities = np.asarray(self._prediction(X).probabilities)
        return np.asarray(probabilities[:, np.argsort(self._order)])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows that are right, in all of their targets."""
        if not self._parts():
            return float(super().score(X, y, sample_weight))
        return float(
            np.average((self.predict(X) == np.asarray(y, object)).all(axis=1), weights=sample_weight)
        )

    def _fit_each(self, X: Any, y: Any, **per_row: Any) -> bool:
        several = super()._fit_each(X, y, **per_row)
        if several:
            self.classes_: Any = [part.classes_ for part in self.estimators_]
        return several

    def _outcomes(self, y: Array) -> tuple[Array, tuple[Label, ...]]:
        check_classification_targets(y)
        self.classes_, indices = np.unique(y, return_inverse=True)
        labels = np.array(self.classes_.tolist()).tolist()
        if len(labels) < 2:
            raise DataError(f"The target has only one class, {labels[0]!r}. It needs two.")
        # The model numbers its classes as a table does ("a2" before "a10"), so that a seed means the same.
        self._order = np.array(sorted(range(len(labels)), key=lambda k: natural_key(str(labels[k]))))
        return np.argsort(self._order)[indices], tuple(labels[k] for k in self._order)


class _Regressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    def predict(self, X: Any) -> Array:
        return np.asarray(self._model.predict(self._cells(X))) if self._parts() else self._prediction(X).value

    def predict_interval(self, X: Any, level: float = DEFAULT_LEVEL) -> Array:
        """[n, 2] or [n, targets, 2]: the bounds between which this share of true values should lie."""
        return np.asarray(self.model_.predict_interval(self._cells(X), level))

    def _outcomes(self, y: Array) -> tuple[Array, tuple[Label, ...]]:
        return check_array(y, dtype=np.float64, ensure_2d=False, input_name="y"), ()


class AutoClassifier(_Classifier, method="auto"):
    """Classification by networks whose inputs, size and regularisation are evolved."""


class AutoRegressor(_Regressor, method="auto"):
    """Regression by networks whose inputs, size and regularisation are evolved."""


class NEILClassifier(_Classifier, method="neil"):
    """Classification by an ensemble of networks bred by immune learning."""


class NEILRegressor(_Regressor, method="neil"):
    """Regression by an ensemble of networks bred by immune learning."""


class NCLClassifier(_Classifier, method="ncl"):
    """Classification by niching negative correlation learning."""


class NCLRegressor(_Regressor, method="ncl"):
    """Regression by niching negative correlation learning."""


class GASENClassifier(_Classifier, method="gasen"):
    """Classification by bagged networks, of which a genetic algorithm selects some."""


class GASENRegressor(_Regressor, method="gasen"):
    """Regression by bagged networks, of which a genetic algorithm selects some."""


class BELClassifier(_Classifier, method="bel"):
    """Classification by brain emotional learning, trained by a genetic algorithm with simulated annealing."""


class HardSoftRegressor(_Regressor, method="hard-soft"):
    """Regression learnt in two passes, from many biased (soft) samples and a few true (hard) ones."""

    def fit(self, X: Any, y: Any, hard: Any = None, groups: Any = None, noise: Any = None) -> Self:  # type: ignore[override]
        """`hard` is true for each hard row, or its level of fidelity, such as 0, 1, 2 or "measured".

        Without it, all rows count alike, and there is one pass.
        `noise` is the hard samples' standard deviation: one number, or one for each row. 0 is exact, and
        where it is None or NaN, it is inferred.
        """
        return self._fit_marked(X, y, hard, groups, noise)


class HardSoftClassifier(_Classifier, method="hard-soft"):
    """Classification from many doubtful (soft) labels, which a few sure (hard) ones put right."""

    def fit(self, X: Any, y: Any, hard: Any = None, groups: Any = None) -> Self:  # type: ignore[override]
        """`hard` is true for each sure row, or its level of fidelity. Without it, all rows count alike."""
        return self._fit_marked(X, y, hard, groups)
