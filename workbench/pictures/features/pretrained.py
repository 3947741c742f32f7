"""A pretrained DINOv2 model (Oquab et al., 2023) as a step. Its weights become part of the model file."""

import json
import threading
from concurrent.futures import Future, wait
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from workbench.arrays import Array
from workbench.errors import SettingError
from workbench.model.picture_ops import append_summary
from workbench.model.steps import Step, apply_steps
from workbench.pictures.settings import COLOUR_SHAPE, PRETRAINED
from workbench.progress import Progress

REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"  # of PRETRAINED, so that a run can be repeated
MAX_BYTES = 400_000_000  # so that the model file stays within its own limit
_FILES = ("config.json", "model.safetensors")
_PATCH = 14
_MEAN, _SPREAD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)  # of red, green and blue, as it was trained


def pretrained_step(name: str, progress: Progress) -> Step:
    """`name` is `PRETRAINED`, which is downloaded unless it has been before, or a folder."""
    if not (find_spec("safetensors") and find_spec("huggingface_hub")):
        raise SettingError(
            "Pretrained features need the extra named pretrained: pip install huggingface_hub safetensors"
        )
    folder = _download(progress) if name == PRETRAINED else Path(name).expanduser().resolve()
    if absent := [file for file in _FILES if not (folder / file).is_file()]:
        raise SettingError(
            f"The pretrained model must be {PRETRAINED} or a model's folder, "
            f"and there is no {absent[0]} in {folder}."
        )
    weights = (folder / _FILES[1]).stat()
    if weights.st_size > MAX_BYTES:
        raise SettingError(f"The model in {folder} is past the limit of {MAX_BYTES // 10**6} MB.")
    progress("Reading the pretrained model")
    return _read(folder, weights.st_mtime_ns)


def _download(progress: Progress) -> Path:
    """Files that are in the cache are found there without the network."""
    from huggingface_hub import hf_hub_download

    outcome: Future[Path] = Future()

    def fetch() -> None:
        try:
            # File by file: `snapshot_download` uses a pool of threads, which Python waits for at its exit.
            paths = [hf_hub_download(PRETRAINED, file, revision=REVISION) for file in _FILES]
            outcome.set_result(Path(paths[0]).parent)
        except Exception as error:
            outcome.set_exception(error)

    # The download cannot be interrupted, so it gets a thread that neither Stop nor closing waits for.
    threading.Thread(target=fetch, daemon=True).start()
    while wait([outcome], 0.1).not_done:
        progress(f"Downloading {PRETRAINED}")
    if failure := outcome.exception():
        raise SettingError(f"{PRETRAINED} could not be downloaded: {failure}") from failure
    return outcome.result()


@lru_cache(maxsize=1)  # runs then share one copy of the weights, in memory and in a project file
def _read(folder: Path, changed: int) -> Step:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    try:
        config = json.loads((folder / _FILES[0]).read_bytes())
        kind = config["model_type"], config["patch_size"], config["hidden_act"]
        if kind != ("dinov2", _PATCH, "gelu"):
            raise ValueError(f"it is {kind[0]} with {kind[2]}, on patches of {kind[1]} pixels")
        weights = {name: array.astype(np.float32) for name, array in load_file(folder / _FILES[1]).items()}
        layers = [_layer(weights, f"encoder.layer.{n}.") for n in range(config["num_hidden_layers"])]
        stacked = {name: np.stack([layer[name] for layer in layers]) for name in layers[0]}
        final = np.stack([weights["layernorm.weight"], weights["layernorm.bias"]])
        heads = int(config["num_attention_heads"])
        step = Step.of(append_summary, heads=heads, final=final, **_entrance(weights), **stacked)
        apply_steps([step], np.zeros(COLOUR_SHAPE).reshape(1, -1))  # shows that the shapes fit together
        return step
    except (SafetensorError, ArithmeticError, LookupError, TypeError, ValueError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise SettingError(f"{folder} does not hold a DINOv2 model that can be used: {reason}.") from error


def _entrance(weights: dict[str, Array]) -> dict[str, Array]:
    """From raw pixels to tokens, with the scaling of the colours folded in."""
    kernel = weights["embeddings.patch_embeddings.projection.weight"].transpose(2, 3, 1, 0)
    kernel = kernel / np.array(_SPREAD, np.float32)[:, None]
    bias = weights["embeddings.patch_embeddings.projection.bias"] - np.array(_MEAN) @ kernel.sum(axis=(0, 1))
    first, places = np.split(weights["embeddings.position_embeddings"][0], [1])
    side = round(len(places) ** 0.5)
    down, across = (_bicubic(length // _PATCH, side) for length in COLOUR_SHAPE[:2])
    places = across @ np.tensordot(down, places.reshape(side, side, -1), 1)
    return {
        "kernel": np.ascontiguousarray(kernel / 255),
        "first": first + weights["embeddings.cls_token"][0],
        "places": (places + bias).astype(np.float32),
    }


def _layer(weights: dict[str, Array], prefix: str) -> dict[str, Array]:
    """Four matrices, each with its bias as a last row, and with the gains around them folded in."""

    def linear(name: str) -> Array:
        return np.vstack([weights[f"{prefix}{name}.weight"].T, weights[f"{prefix}{name}.bias"]])

    def after(norm: str, matrix: Array) -> Array:
        gain, shift = weights[f"{prefix}{norm}.weight"], weights[f"{prefix}{norm}.bias"]
        return np.vstack([gain[:, None] * matrix[:-1], shift @ matrix[:-1] + matrix[-1]])

    attend = np.hstack([linear(f"attention.attention.{part}") for part in ("query", "key", "value")])
    return {
        "attend": after("norm1", attend),
        "merge": linear("attention.output.dense") * weights[f"{prefix}layer_scale1.lambda1"],
        "widen": after("norm2", linear("mlp.fc1")),
        "narrow": linear("mlp.fc2") * weights[f"{prefix}layer_scale2.lambda1"],
    }


def _bicubic(count: int, size: int) -> Array:
    """[count, size]: Keys' cubic interpolation with a = −0.75, by which DINOv2 fits its places to a grid."""
    centres = (np.arange(count)[:, None] + 0.5) * size / count - 0.5
    taps = np.floor(centres) + np.arange(-1, 3)
    t = np.abs(taps - centres)
    shares = np.where(t <= 1, (1.25 * t - 2.25) * t * t + 1, -0.75 * (t - 1) * (t - 2) ** 2)
    return np.asarray(
        (shares[..., None] * (taps.clip(0, size - 1)[..., None] == np.arange(size))).sum(axis=1)
    )
