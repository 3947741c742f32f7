"""What the Explore tab does, as functions: why a model predicts what it does, and which inputs are best."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from workbench.errors import SettingError
from workbench.evaluation.exploring import optimum
from workbench.evaluation.exploring.goals import Sense, find_name, goal_of, limits_of
from workbench.evaluation.exploring.shapley import Explainer, Explanation, effort_for
from workbench.evaluation.exploring.space import Space
from workbench.model.multi_target import AnyModel
from workbench.model.schema import Label

_MOST_EFFORT = 256


def explain(
    model: AnyModel, rows: Any, *, target: str = "", label: Label | None = None, effort: int | None = None
) -> Explanation:
    """Shapley values for `rows`, which are as for `predict`. A model of several targets needs `target`.

    In classification they are of the probability of `label`, or else of each row's predicted class.
    Where they are estimates, `effort` multiplies the work. By default it is higher for fewer rows.
    """
    names = [each.name for each in model.schema.targets]
    if len(names) > 1 and not target:
        raise SettingError(f"This model has several targets, so name one, as in target={names[0]!r}.")
    part = model.parts[find_name(names, target, "target") if target else 0]
    if label is not None and not part.schema.target.classes:
        raise SettingError(f"{part.schema.target.name} is a value, so it has no labels.")
    if effort is not None and not 1 <= effort <= _MOST_EFFORT:
        raise SettingError(f"The effort is from 1 to {_MOST_EFFORT}, not {effort}.")
    column = None if label is None else find_name(part.schema.target.labels, str(label), "class")
    raw = part.schema.matrix(rows)
    return Explainer(part, int(effort or effort_for(len(raw)))).explain(raw, column)


def optimise(
    model: AnyModel,
    *,
    maximise: str | Iterable[str] = (),
    minimise: str | Iterable[str] = (),
    aim: Mapping[str, Label] | None = None,
    fix: Mapping[str, Any] | None = None,
    count: int = optimum.DEFAULT_COUNT,
) -> dict[str, Any]:
    """The columns that the command `optimise` prints, by name, with the best answer first.

    `fix` gives an input a value, or a pair of bounds of which one may be None. A goal that could not be
    met is a warning.
    """
    asked: dict[Sense, str | Iterable[str]] = {"max": maximise, "min": minimise}
    asked["aim"] = [f"{name}={value}" for name, value in (aim or {}).items()]
    goals = [
        goal_of(model, sense, text)
        for sense, texts in asked.items()
        for text in ([texts] if isinstance(texts, str) else texts)
    ]
    space = Space(model)
    found = optimum.optimise(space, goals, limits_of(space, (fix or {}).items()), count)
    for note in found.notes:
        warnings.warn(note, stacklevel=2)
    return {
        column.name: column.cells if column.values is None else np.array(column.texts())
        for column in found.predicted.columns
    }
