import json
import runpy
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest

import workbench
from tests.model.test_output import lines
from workbench.errors import FileError
from workbench.evaluation.prediction import predict
from workbench.model.threshold import Threshold
from workbench.tables.matching.new_rows import typed_row

X = np.array([[-2.0], [-1.0], [0.0], [1.0], [2.0]])  # p(yes) is 0.12, 0.27, 0.5, 0.73 and 0.88


def logistic(threshold):
    return replace(lines([[0, 1]], ("no", "yes")), threshold=threshold)


@pytest.mark.parametrize(
    ("threshold", "labels"),
    [
        (None, "no no no yes yes"),
        (Threshold(1, 0.2), "no yes yes yes yes"),
        (Threshold(1, 0.5), "no no yes yes yes"),
        (Threshold(0, 0.2), "no no no no yes"),
        (Threshold(0, 0.8), "no yes yes yes yes"),
    ],
)
def test_the_model_its_file_and_its_exports_give_the_same_labels(threshold, labels, tmp_path):
    model, labels = logistic(threshold), labels.split()
    for name in ("m.ewm", "m.py", "m.onnx"):
        workbench.save(model, tmp_path / name)
    session = onnxruntime.InferenceSession(tmp_path / "m.onnx")
    assert model.predict(X).tolist() == workbench.load(tmp_path / "m.ewm").predict(X).tolist() == labels
    assert runpy.run_path(tmp_path / "m.py")["predict"]({"x": X[:, 0]}).tolist() == labels
    assert session.run(["prediction"], {"x": X})[0].tolist() == labels
    stated = json.loads(session.get_modelmeta().custom_metadata_map.get("threshold", "null"))
    assert stated == (threshold and [("no", "yes")[threshold.positive], threshold.probability])
    np.testing.assert_array_equal(model.predict_proba(X), logistic(None).predict_proba(X))


def test_in_a_vote_the_threshold_is_a_share_of_the_votes_and_predict_says_that_it_is_in_force():
    model = lines([[0, 1], [0, -0.1], [0, -0.1], [0, -0.1]], ("no", "yes"))
    model = replace(model, ensemble=replace(model.ensemble, rule="vote"), threshold=Threshold(1, 0.2))
    found = predict(model, typed_row(["0.01"], model.schema))
    assert (found.prediction.value.tolist(), found.prediction.disagreement.tolist()) == ([1], [0.75])
    assert "'yes' wherever p(yes) is at least 0.2" in found.notes[0]
    assert "majority" not in " ".join(found.notes)


def test_a_file_with_a_threshold_for_three_classes_is_refused(tmp_path):
    model = replace(lines([[0, 1, 2]], ("a", "b", "c")), threshold=Threshold(1, 0.2))
    workbench.save(model, tmp_path / "m.ewm")
    with pytest.raises(FileError, match="not two classes"):
        workbench.load(tmp_path / "m.ewm")
