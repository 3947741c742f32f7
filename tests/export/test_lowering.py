"""A step is written once, in NumPy, and no exporter has to learn of it."""

from dataclasses import replace

import numpy as np
import pytest

from workbench.export.lowering import lower
from workbench.model import steps
from workbench.model.ensemble import Ensemble, Stack
from workbench.model.steps import Step

NEW_STEPS = {
    "season": lambda x: np.hstack([np.sin(x[:, :1]), np.cos(x[:, :1]), np.floor(x[:, 1:2]) % 7]),
    "order": lambda x: np.stack([x[:, 0] >= 1, x[:, 0] <= x[:, 1], (x[:, 2] > 0) & ~(x[:, 0] < 0)], axis=1),
    "missing": lambda x: np.isfinite(np.hstack([np.maximum(0, x[:, :2]), np.minimum(x[:, :1], x[:, 1:2])])),
    "reversed": lambda x: np.where(np.isfinite(x), x, -x[:, :1]).T[::-1].T.clip(-5, [1, 2, 3]),
    "product": lambda x: x[:, [0, 0]] @ np.arange(6).reshape(2, 3) + (x[:, :1] @ np.ones(1))[:, None],
}


@pytest.fixture
def with_step(make_model, monkeypatch):
    def make(function):
        monkeypatch.setitem(steps.OPS, "new", function)
        layer = Stack((np.array([[[1.0, 10, 100]]]),), (np.zeros((1, 1)),), "tanh", "identity")
        return replace(make_model(()), steps=(Step("new", {}),), ensemble=Ensemble.equal(layer))

    return make


@pytest.mark.parametrize("name", NEW_STEPS)
def test_a_new_step_is_exported(with_step, check_exports, name):
    last = 3.5 if name == "season" else np.nan
    rows = {"a": [-2.5, 1, 0, 19_000.25], "b": [-8.5, 1, 20, last], "c": ["red", "blue", "blue", "unseen"]}
    check_exports(with_step(NEW_STEPS[name]), rows)


@pytest.mark.parametrize(
    "function", [np.asarray, np.arctan, np.sort, lambda x: x.astype(int), lambda x: x if x[0, 0] > 0 else -x]
)
def test_what_cannot_be_lowered_is_refused(with_step, function):
    with pytest.raises(TypeError, match=r"cannot be"):
        lower(with_step(function))


def test_a_program_names_its_outputs_and_holds_nothing_unused(make_model):
    program = lower(make_model(rule="vote"))
    widths = {name: value.width for name, value in program.outputs.items()}
    assert widths == {"value": 1, "probabilities": 3, "outside": 1}
    used = {id(operand) for value in program.values for operand in value.operands}
    unused = [value for value in program.values if id(value) not in used]
    assert unused == [program.outputs["value"], program.outputs["outside"]]
