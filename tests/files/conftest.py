import runpy
from itertools import pairwise

import numpy as np
import onnx
import onnxruntime
import pytest

from workbench import load
from workbench.files.export import export_model
from workbench.model import output_ops, table_ops
from workbench.model.ensemble import Ensemble, Stack
from workbench.model.model import Model
from workbench.model.schema import Input, Schema, Target
from workbench.model.steps import Step


def _run_onnx(path, rows):
    onnx.checker.check_model(path, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    if not hasattr(rows, "keys"):
        return session.run(None, {"pixels": np.asarray(rows, np.uint8)})
    kinds = {"tensor(double)": float, "tensor(string)": object}
    feed = {i.name: np.array(rows[i.name], kinds[i.type]).reshape(-1, 1) for i in session.get_inputs()}
    return session.run(None, feed)


@pytest.fixture
def check_exports(tmp_path):
    """Holds the model file and both exports against the model itself, on columns or on pixels."""

    def check(model, rows):
        for suffix in (".ewm", ".onnx", ".py"):
            export_model(model, tmp_path / f"model{suffix}")
        loaded, module = load(tmp_path / "model.ewm"), runpy.run_path(tmp_path / "model.py")
        from_onnx = _run_onnx(tmp_path / "model.onnx", rows)
        expected = model.predict(rows)
        for predicted in (loaded.predict(rows), module["predict"](rows), from_onnx[0]):
            assert predicted.shape == expected.shape
            if model.schema.target.classes:
                assert list(map(repr, predicted.tolist())) == list(map(repr, expected.tolist()))
            else:
                scale = model.output_steps[0].args["scale"]
                np.testing.assert_allclose(predicted, expected, rtol=1e-14, atol=1e-6 * scale)
        if model.schema.target.classes:
            for scores in (loaded.predict_proba(rows), module["predict_proba"](rows), from_onnx[1]):
                np.testing.assert_allclose(scores, model.predict_proba(rows), atol=1e-6)

    return check


@pytest.fixture
def make_model():
    """A model with random weights that uses most table steps, on a number near 1e9, a gap and a category."""

    def make(classes=("won", "lost", "drawn"), names=("a", "b", "c"), categories=("red", "blue"), **options):
        options = {
            "activation": "tanh",
            "link": "softmax" if classes else "identity",
            "rule": "mean",
        } | options
        rng = np.random.default_rng(0)
        inputs = [
            Input(names[0], "numeric"),
            Input(names[1], "numeric"),
            Input(names[2], "categorical", categories),
        ]
        inputs += [Input(name, "numeric") for name in names[3:]]
        encode = Step.of(
            table_ops.encode,
            numeric=np.array([0, 1]),
            fill=np.array([1e9, 0.5]),
            centre=np.array([1e9, 0.1]),
            scale=np.array([1.0, 2.0]),
            flagged=np.array([1, 2]),
            coded=np.array([2, 2]),
            codes=np.array([0.0, 1.0]),
        )
        own_steps = (
            Step.of(
                table_ops.ramps,
                source=np.arange(8) % 6,
                start=np.zeros(8),
                width=np.ones(8),
                low=-np.arange(8.0),
                high=np.ones(8),
            ),
            Step.of(table_ops.project, matrix=rng.normal(size=(8, 4)), offset=rng.normal(size=4)),
            Step.of(table_ops.rescale, centre=rng.normal(size=4), scale=np.full(4, 3, np.float32)),
            Step.of(table_ops.append_max),
        )

        def stack(members, widths, steps=()):
            shapes = [(members, after, before) for before, after in pairwise([*widths, len(classes) or 1])]
            weights = tuple(rng.normal(size=shape).astype(np.float32) for shape in shapes)
            biases = tuple(rng.normal(size=shape[:2]).astype(np.float32) for shape in shapes)
            return Stack(weights, biases, options["activation"], options["link"], steps)

        stacks = stack(3, [6, 5]), stack(2, [5, 4, 3], own_steps), stack(1, [6])
        ensemble = Ensemble(stacks, np.array([1, 1, 2, 1, 1, 2]) / 8, options["rule"])
        schema = Schema(tuple(inputs), Target("result", classes), (*names, "result"))
        output_steps = () if classes else (Step.of(output_ops.unscale, centre=1e9, scale=3.0),)
        return Model(schema, (encode,), ensemble, output_steps, {"seed": 0})

    return make
