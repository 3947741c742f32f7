import hashlib
import json
import os
import runpy
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import numpy as np
import onnxruntime
import pytest
from safetensors.numpy import save_file
from scipy.special import erf, softmax

from workbench import load
from workbench.errors import SettingError
from workbench.evaluation.fitting import Recipe, fit
from workbench.evaluation.splits import Holdout, hold_out
from workbench.methods.gasen import METHOD
from workbench.model.steps import apply_steps
from workbench.pictures.basis import find_basis
from workbench.pictures.features import pretrained
from workbench.pictures.features.pretrained import pretrained_step
from workbench.pictures.settings import COLOUR_SHAPE, PRETRAINED
from workbench.progress import silent
from workbench.project.project import Project
from workbench.saving import export_model
from workbench.storage.project_file import load_project, save_project

WIDTH = 8
CONFIG = {"model_type": "dinov2", "patch_size": 14, "hidden_act": "gelu"}
CONFIG |= {"num_hidden_layers": 2, "num_attention_heads": 2}


@pytest.fixture
def weights():
    rng = np.random.default_rng(0)
    layers = {"embeddings.patch_embeddings.projection": (WIDTH, 3, 14, 14), "layernorm": (WIDTH,)}
    shapes = {"embeddings.cls_token": (1, 1, WIDTH), "embeddings.position_embeddings": (1, 2, WIDTH)}
    for prefix in ("encoder.layer.0.", "encoder.layer.1."):
        for name in ("attention.query", "attention.key", "attention.value", "output.dense"):
            layers[f"{prefix}attention.{name}"] = WIDTH, WIDTH
        layers |= {f"{prefix}mlp.fc1": (12, WIDTH), f"{prefix}mlp.fc2": (WIDTH, 12)}
        layers |= {f"{prefix}norm{n}": (WIDTH,) for n in (1, 2)}
        shapes |= {f"{prefix}layer_scale{n}.lambda1": (WIDTH,) for n in (1, 2)}
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    return {name: rng.normal(0, np.prod(s[1:]) ** -0.5, s).astype(np.float32) for name, s in shapes.items()}


@pytest.fixture
def folder(tmp_path, weights):
    folder = tmp_path / "tiny"
    folder.mkdir()
    (folder / "config.json").write_text(json.dumps(CONFIG))
    save_file(weights, folder / "model.safetensors")
    return folder


@pytest.fixture(autouse=True)
def downloads(monkeypatch, folder):
    """The hub is never reached: asking it gives the tiny model, and is recorded."""
    asked = []

    def download(name, file, revision):
        asked.append((name, revision))
        return str(folder / file)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    return asked


def plain_summary(w, picture):
    """The published forward pass, with nothing folded together."""

    def norm(z, name):
        z = (z - z.mean(axis=1, keepdims=True)) / np.sqrt(z.var(axis=1, keepdims=True) + 1e-6)
        return z * w[f"{name}.weight"] + w[f"{name}.bias"]

    def dense(z, name):
        return z @ w[f"{name}.weight"].reshape(-1, z.shape[1]).T + w[f"{name}.bias"]

    scaled = ((picture / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)).transpose(2, 0, 1)
    patches = [
        scaled[:, y : y + 14, x : x + 14].ravel() for y in range(0, 224, 14) for x in range(0, 154, 14)
    ]
    first, place = w["embeddings.position_embeddings"][0]
    z = dense(np.array(patches), "embeddings.patch_embeddings.projection") + place
    z = np.vstack([w["embeddings.cls_token"][0] + first, z])
    for p in ("encoder.layer.0.", "encoder.layer.1."):
        parts = (
            dense(norm(z, f"{p}norm1"), f"{p}attention.attention.{n}") for n in ("query", "key", "value")
        )
        heads = [
            softmax(q @ k.T / 2, axis=1) @ v
            for q, k, v in zip(*(np.hsplit(x, 2) for x in parts), strict=True)
        ]
        z = z + dense(np.hstack(heads), f"{p}attention.output.dense") * w[f"{p}layer_scale1.lambda1"]
        wide = dense(norm(z, f"{p}norm2"), f"{p}mlp.fc1")
        z = z + dense(wide * (1 + erf(wide / 2**0.5)) / 2, f"{p}mlp.fc2") * w[f"{p}layer_scale2.lambda1"]
    z = norm(z, "layernorm")
    return np.concatenate([z[0], z[1:].mean(axis=0)])


def test_the_summary_is_that_of_the_published_forward_pass(folder, weights, downloads):
    picture = np.random.default_rng(1).integers(256, size=COLOUR_SHAPE, dtype=np.uint8)
    row = apply_steps([pretrained_step(str(folder), silent)], picture.reshape(1, -1))[0]
    np.testing.assert_allclose(row[picture.size :], plain_summary(weights, picture), atol=3e-3)
    assert not downloads


def test_only_training_downloads_and_every_export_then_stands_alone(few, folder, downloads, tmp_path):
    images = replace(few, pictures=few.pictures[:18])
    images = images.with_features(few.features.changed({"pretrained": PRETRAINED, "copies": 1}))
    find_basis(images, hold_out(images, Holdout()).train, 0)
    training, held = hold_out(images, Holdout()).samples(images)
    assert not downloads
    model = fit(training, Recipe(METHOD, METHOD.settings()))
    shutil.rmtree(folder)
    save_project(Project(images, opened_model=model), tmp_path / "p.ewp")
    for suffix in ("ewm", "onnx", "py"):
        export_model(model, tmp_path / f"m.{suffix}")
    # Noise too, since a clear match would hide small differences in the features.
    noise = np.random.default_rng(0).integers(256, size=(2, *COLOUR_SHAPE), dtype=np.uint8)
    pixels = np.vstack([held.x.reshape(-1, *COLOUR_SHAPE), noise])
    for scores in (
        load(tmp_path / "m.ewm").predict_proba(pixels),
        load_project(tmp_path / "p.ewp").model.predict_proba(pixels),
        runpy.run_path(tmp_path / "m.py")["predict_proba"](pixels),
        onnxruntime.InferenceSession(tmp_path / "m.onnx").run(None, {"pixels": pixels})[1],
    ):
        np.testing.assert_allclose(scores, model.predict_proba(pixels), atol=1e-4)
    assert np.mean(model.prediction(held.x).value == held.y) > 0.7
    assert downloads == [(PRETRAINED, pretrained.REVISION)] * 2


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("config.json", json.dumps(CONFIG | {"model_type": "vit"}), "it is vit"),
        ("config.json", json.dumps(CONFIG | {"num_hidden_layers": 3}), "it lacks 'encoder.layer.2"),
        ("config.json", json.dumps(CONFIG | {"num_attention_heads": 3}), "does not hold a DINOv2"),
        ("config.json", "{", "does not hold a DINOv2"),
        ("model.safetensors", "cut off", "does not hold a DINOv2"),
    ],
)
def test_a_folder_with_another_model_is_refused(folder, file, content, message):
    (folder / file).write_text(content)
    with pytest.raises(SettingError, match=message):
        pretrained_step(str(folder), silent)


def test_each_obstacle_is_named(downloads, monkeypatch):
    with pytest.raises(SettingError, match=r"there is no config\.json"):
        pretrained_step("someone/else", silent)
    assert not downloads

    def offline(*names, **_):
        raise OSError("no network")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    with pytest.raises(SettingError, match="could not be downloaded: no network"):
        pretrained_step(PRETRAINED, silent)
    monkeypatch.setattr(pretrained, "find_spec", lambda name: None)
    with pytest.raises(SettingError, match="extra named pretrained"):
        pretrained_step(PRETRAINED, silent)


@pytest.fixture
def hub(folder, tmp_path):
    """A local server with the tiny model. It holds the weights back unless it is `flowing`."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            place, _, name = self.path.rpartition("/")
            if place != f"/{PRETRAINED}/resolve/{pretrained.REVISION}":
                self.send_error(404)
                return b""
            server.asked.append(name)
            content = (folder / name).read_bytes()
            self.send_response(200)
            self.send_header("X-Repo-Commit", pretrained.REVISION)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", len(content))
            self.end_headers()
            return content

        def do_GET(self):
            content = self.do_HEAD()
            if self.path.endswith(".safetensors") and not server.flowing:
                (tmp_path / "stalled").touch()
                ended.wait()
            else:
                self.wfile.write(content)

    def run(script):
        environment = os.environ | {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path / "hub"),
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_HUB_DOWNLOAD_TIMEOUT": "600",
            "no_proxy": "127.0.0.1",
        }
        imports = "from workbench.pictures.features.pretrained import PRETRAINED, pretrained_step\n"
        command = [sys.executable, "-c", imports + script]
        return subprocess.run(command, env=environment, cwd=tmp_path, timeout=60).returncode

    server, ended = ThreadingHTTPServer(("127.0.0.1", 0), Handler), threading.Event()
    server.asked, server.flowing, server.run = [], True, run
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield server
    ended.set()
    server.shutdown()
    server.server_close()


def test_the_program_ends_in_the_middle_of_a_download(hub):
    hub.flowing = False
    script = """
import os, sys
pretrained_step(PRETRAINED, lambda *_: os.path.exists("stalled") and sys.exit(7))
"""
    assert hub.run(script) == 7


def test_a_program_without_standard_streams_downloads_and_then_needs_no_network(hub):
    script = """
import sys, workbench.__main__, workbench.cli.main
workbench.cli.main.run_command = lambda _: pretrained_step(PRETRAINED, print)
sys.stdout = sys.stderr = None
sys.argv[1:] = ["train"]
workbench.__main__.main()
"""
    assert hub.run(script) == 0
    assert set(hub.asked) == {"config.json", "model.safetensors"}
    hub.asked.clear()
    assert hub.run(script) == 0
    assert not hub.asked
