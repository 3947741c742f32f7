from dataclasses import replace

import numpy as np
import pytest

from workbench.model import model as model_module
from workbench.model.ensemble import Ensemble, Stack
from workbench.model.model import Model
from workbench.model.output import Output
from workbench.model.output_ops import keep_sign, unscale
from workbench.model.prediction import Prediction
from workbench.model.schema import Input, Schema, Target
from workbench.model.steps import Step


def lines(slopes, classes=(), steps=()):
    """Each member's outputs are its slopes times the one input."""
    weights = np.array(slopes, np.float32)[:, :, None]
    stack = Stack((weights,), (0 * weights[:, :, 0],), "identity", "softmax" if classes else "identity")
    return Model(Schema((Input("x", "numeric"),), (Target("y", classes),)), (), Ensemble.equal(stack), steps)


def test_members_are_unscaled_but_only_their_mean_keeps_its_sign():
    model = lines([[-1], [3]], steps=(Step.of(unscale, centre=1, scale=10), Step.of(keep_sign, sign=1)))
    raw = np.array([[1.0], [-1.0]])
    found = model.prediction(raw, disagreement=True)
    assert model.outputs(raw)[:, 0].tolist() == [[-9, 11], [31, -29]]
    assert (found.value.tolist(), found.disagreement.tolist(), found.probabilities) == (
        [11, 0],
        [20, 20],
        None,
    )


def test_the_task_is_not_told_from_the_number_of_outputs():
    assert Output("classification").decide(np.ones((1, 2))).value.tolist() == [0, 0]
    assert Output("regression").decide(np.ones((2, 2))).probabilities is None


def test_the_ranking_starts_with_the_predicted_class_and_ties_go_to_the_earlier():
    found = Output("classification").decide(np.array([[0.2], [0.4], [0.4]]))
    assert found.ranking.tolist() == [[1, 2, 0]]
    assert replace(found, value=np.array([0])).ranking.tolist() == [[0, 1, 2]]


@pytest.mark.parametrize("rows", [0, 1, 7])
def test_blocks_of_rows_give_what_all_at_once_do(rows, monkeypatch):
    model, raw = lines([[1, -1, 0], [0, 2, 1]], ("a", "b", "c")), np.linspace(-2, 2, rows)[:, None]
    whole = model.prediction(raw, disagreement=True)
    monkeypatch.setattr(model_module, "_BLOCK_NUMBERS", 1)
    parts = model.prediction(raw, disagreement=True)
    assert whole.probabilities.shape == (rows, 3)
    for name, field in vars(whole).items():
        assert getattr(parts, name) is None if field is None else np.allclose(getattr(parts, name), field)


def test_a_label_does_not_hide_probabilities_that_are_not_finite():
    found = Prediction(np.array([0, 0]), np.array([[1, 0], [np.nan, np.nan]]))
    assert found.take(slice(1)).finite
    assert not found.finite
