import subprocess
import sys
from dataclasses import replace
from typing import get_args

import numpy as np
import onnx
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import workbench
from workbench.errors import FileError
from workbench.export.onnx.picture_ops import EMITTERS
from workbench.model.ensemble import Activation, Ensemble, Rule, Stack
from workbench.model.model import Model
from workbench.model.schema import Input, Schema, Target
from workbench.model.steps import PIXEL_OPS
from workbench.saving import export_model


def columns(names=("a", "b", "c"), categories=("red", "blue"), n=60):
    rng = np.random.default_rng(1)
    wild = np.resize([np.nan, np.inf, -np.inf, 1e300, *rng.normal(size=20)], n)
    cells = [*categories, "", "?", "unseen"]
    values = [1e9 + rng.normal(size=n), wild, [cells[i] for i in rng.integers(len(cells), size=n)]]
    return dict(zip(names, values + [np.zeros(n)] * (len(names) - 3), strict=True))


def test_every_step_on_pixels_has_an_emitter():
    assert set(EMITTERS) == {op.__name__ for op in PIXEL_OPS}


@pytest.mark.parametrize("activation", get_args(Activation))
@pytest.mark.parametrize("classes", [(), ("won", "lost")])
def test_activations(make_model, check_exports, activation, classes):
    check_exports(make_model(classes, activation=activation), columns())


@pytest.mark.parametrize("rule", get_args(Rule))
@pytest.mark.parametrize("link", ["softmax", "sigmoid"])
def test_combining_rules(make_model, check_exports, rule, link):
    check_exports(make_model(rule=rule, link=link), columns())


@pytest.mark.parametrize(("rule", "label", "score"), [("mean", "1", 1.75 / 3), ("vote", "0", 1 / 3)])
def test_the_label_and_the_scores_come_from_one_rule(check_exports, rule, label, score):
    chances = np.array([0.4, 0.4, 0.95])
    biases = np.log(np.stack([1 - chances, chances], axis=1))
    members = Stack((np.zeros((3, 2, 1)),), (biases,), "tanh", "softmax")
    model = Model(
        Schema((Input("x", "numeric"),), (Target("y", ("0", "1")),)), (), Ensemble.equal(members, rule=rule)
    )
    assert model.predict([[0]]).tolist() == [label]
    assert model.predict_proba([[0]])[0, 1] == pytest.approx(score, abs=1e-4)
    check_exports(model, {"x": [0]})


def test_the_missing_value_markers_of_the_training_file_stay_missing_values(make_model, check_exports):
    model = make_model(())
    model = replace(model, schema=replace(model.schema, markers="-200, unknown"))
    marked = {"a": np.array([-200, 1e9, 1e9]), "b": [1, "-200.0", 1], "c": ["red", "red", "unknown"]}
    gaps = {"a": [None, 1e9, 1e9], "b": [1, None, 1], "c": ["red", "red", None]}
    np.testing.assert_array_equal(model.predict(marked), model.predict(gaps))
    check_exports(model, marked)


def test_a_category_is_found_however_its_table_spelt_it(make_model, check_exports):
    model = make_model((), categories=("Dark red", "2"))
    spelt = {"a": [1e9] * 5, "b": [0] * 5, "c": [" Dark red", "DARK RED", "Dark red.", "2.0", "NA"]}
    plain = spelt | {"c": ["Dark red", "Dark red", "Dark red", 2, "unseen"]}
    np.testing.assert_array_equal(model.predict(spelt), model.predict(plain))
    assert len(set(model.predict(plain).round(4))) == 3
    check_exports(model, spelt)


def test_true_and_false_may_come_as_numbers(make_model, check_exports):
    model = make_model((), categories=("FALSE", "TRUE"))
    numbers = {"a": [1e9] * 4, "b": [0] * 4, "c": ["1", "0", "1.0", "2"]}
    words = numbers | {"c": ["TRUE", "FALSE", "TRUE", "unseen"]}
    np.testing.assert_array_equal(model.predict(numbers), model.predict(words))
    assert len(set(model.predict(words).round(4))) == 3
    check_exports(model, numbers)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_a_picture_model(check_exports, preset):
    ears = workbench.read_pictures("synthetic-ears", preset=preset, copies=1).excluding(range(18, 102))
    model = workbench.train(ears, "gasen", preset=preset, settings={"generations": 2}).model
    shape = model.schema.picture
    check_exports(model, ears.matrix(shape, range(0, 30, 3)).reshape(-1, *shape))


@pytest.mark.parametrize("classes", [("NA", "01", "1"), (-1, 1), (1.0, 4.0), (False, True), ("猫", "é")])
def test_labels_stay_as_they_were(make_model, check_exports, classes):
    check_exports(make_model(classes), columns())


@pytest.mark.parametrize("rows", [0, 1])
def test_few_rows(make_model, check_exports, rows):
    check_exports(make_model(rule="vote"), columns(n=rows))
    check_exports(make_model(()), columns(n=rows))


def test_columns_may_be_unused_or_named_like_parts_of_the_graph(make_model, check_exports, tmp_path):
    names = ("prediction", "LabelEncoder_0", "constant_0", "probabilities", "Cast_1", "np", "n")
    check_exports(make_model(names=names), columns(names))
    note = export_model(make_model(names=names), tmp_path / "m.onnx")
    graph = onnx.load(tmp_path / "m.onnx").graph
    assert tuple(item.name for item in graph.input) == names
    assert [item.name for item in graph.output] == ["prediction_", "probabilities_", "outside"]
    assert "prediction_" in note


def test_onnx_interface(make_model, tmp_path):
    assert export_model(make_model(), tmp_path / "m.ONNX") == ""
    graph = onnx.load_model_from_string((tmp_path / "m.ONNX").read_bytes()).graph
    assert [onnx.helper.printable_value_info(item) for item in [*graph.input, *graph.output]] == [
        "%a[DOUBLE, nx1]",
        "%b[DOUBLE, nx1]",
        "%c[STRING, nx1]",
        "%prediction[STRING, n]",
        "%probabilities[DOUBLE, nx3]",
        "%outside[BOOL, n]",
    ]


_PIECES = ['"""', "'", "\\", "\n", "{0}", "#", "raise SystemExit", "é", "\u2028", "%s", "x"]
_TEXTS = st.lists(st.sampled_from(_PIECES), max_size=4).map(lambda pieces: f"<{''.join(pieces)}>")


@settings(derandomize=True, max_examples=15, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(_TEXTS, min_size=3, max_size=3, unique=True).map(tuple))
def test_names_and_labels_stay_text(make_model, check_exports, texts):
    check_exports(make_model(texts, texts, texts[:2]), columns(texts, texts[:2]))


def test_the_python_export_needs_only_numpy(make_model, tmp_path):
    model, row = make_model(), {"c": ["red"], "b": [None], "a": ["1000000000.5"], "extra": [1]}
    export_model(model, tmp_path / "exported.py")
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['workbench', 'scipy', 'sklearn', 'pandas']));"
        f"import exported; print(*exported.predict({row}))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.split() == model.predict(row).tolist()


def test_an_unknown_suffix_is_refused(make_model, tmp_path):
    with pytest.raises(FileError, match=r"\.onnx"):
        export_model(make_model(), tmp_path / "model.csv")
    assert not list(tmp_path.iterdir())
