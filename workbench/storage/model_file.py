"""The model file (.ewm). Its field names are spelled out here, so that renaming code cannot change them."""

import math
from collections.abc import Container
from dataclasses import asdict, replace
from typing import Any, get_args

import numpy as np

from workbench.atomic import PathLike
from workbench.errors import FileError
from workbench.model.digest import Digest
from workbench.model.ensemble import Activation, Ensemble, Link, Rule, Stack
from workbench.model.model import Model
from workbench.model.multi_target import AnyModel, combined
from workbench.model.open_set import RATES, OpenSet
from workbench.model.output_ops import unscale
from workbench.model.picture_ops import append_likeness
from workbench.model.readers import READERS
from workbench.model.schema import Input, Label, Schema, Target
from workbench.model.steps import OPS, OUTPUT_OPS, Step
from workbench.model.summary import Outlines, Summary, Ties
from workbench.model.threshold import Threshold
from workbench.model.uncertainty import AnyInterval, Interval, KrigingInterval, Novelty
from workbench.storage import container

_MAX_PIXELS = 4_000_000
_FORMER_STEPS = {"ramps": "piecewise_linear"}


def save_model(model: AnyModel, path: PathLike) -> None:
    container.write(path, container.MODEL, whole_content(model))


def load_model(path: PathLike) -> AnyModel:
    return container.read(path, container.MODEL, whole_from)


def whole_content(model: AnyModel) -> dict[str, Any]:
    parts = list(map(model_content, model.parts))
    return {"parts": parts} if len(parts) > 1 else parts[0]


def whole_from(content: dict[str, Any]) -> AnyModel:
    return combined(list(map(model_from, content.get("parts", [content]))))


def model_content(model: Model) -> dict[str, Any]:
    schema = model.schema
    return {
        "inputs": [asdict(item) for item in schema.inputs],
        "target": {"name": schema.target.name, "classes": schema.target.classes},
        "layout": schema.layout,
        "named": schema.named,
        "picture": schema.picture,
        "marks": schema.markers,
        "rules": schema.rules,
        "steps": _steps_content(model.steps),
        "ensemble": _ensemble_content(model.ensemble),
        "output_steps": _steps_content(model.output_steps),
        "interval": model.interval and dict(vars(model.interval)),
        "imputation_variance": model.imputation_variance,
        "novelty": model.novelty and dict(vars(model.novelty)),
        "threshold": model.threshold and dict(vars(model.threshold)),
        "summary": model.summary and asdict(model.summary),
        "open_set": model.open_set and dict(vars(model.open_set)),
        "origin": dict(model.origin),
        "card": dict(model.card),
        "digest": model.digest and {"bits": model.digest.bits, "with_target": model.digest.with_target},
    }


def model_from(content: dict[str, Any]) -> Model:
    inputs = tuple(
        Input(
            str(item["name"]),
            _known(item["kind"], READERS, "kind of column"),
            tuple(map(str, item["categories"])),
            float(item["low"]),
            float(item["high"]),
            str(item["unit"]),
            str(item.get("form", "")),
        )
        for item in content["inputs"]
    )
    schema = Schema(
        inputs,
        (Target(str(content["target"]["name"]), tuple(content["target"]["classes"])),),
        tuple(map(str, content["layout"])),
        bool(content["named"]),
        tuple(map(int, content["picture"])),
        str(content["marks"]),
        _known(content.get("rules", "0.1"), ("current", "0.1"), "rules of reading"),
    )
    steps, ensemble = _steps_from(content["steps"]), _ensemble_from(content["ensemble"])
    origin, digest = dict(content["origin"]), _digest_from(content.get("digest"))
    threshold = _threshold_from(content.get("threshold"), schema.target)
    interval = _interval_from(content.get("interval"))
    novelty = Novelty(**content["novelty"]) if content.get("novelty") else None
    card = dict(content.get("card", {}))
    model = Model(
        schema,
        steps,
        ensemble,
        _output_steps_from(content),
        origin,
        digest,
        interval,
        novelty,
        card,
        threshold,
        _summary_from(content.get("summary"), inputs),
        _open_set_from(content.get("open_set"), steps),
        content.get("imputation_variance"),
    )
    _check_model(model)
    return model


def _open_set_from(content: dict[str, Any] | None, steps: tuple[Step, ...]) -> OpenSet | None:
    if content is None:  # versions 1 and 2 kept a fixed threshold in a step
        floors = [float(step.args["floor"]) for step in steps if step.op == append_likeness.__name__]
        return OpenSet(np.ones(1), floors[0], majority=True, offset=floors[0]) if floors else None
    found = OpenSet(**content)
    numbers = found.weights, found.floor, found.strangers, found.pairs
    if not (
        RATES[0] <= found.rate <= RATES[1] and found.tries >= 1 and all(np.isfinite(x).all() for x in numbers)
    ):
        raise ValueError("its test for strangers is not made of usable numbers")
    return found


def _interval_from(content: dict[str, Any] | None) -> AnyInterval | None:
    return (KrigingInterval if "positions" in content else Interval)(**content) if content else None


def _threshold_from(content: dict[str, Any] | None, target: Target) -> Threshold | None:
    if content is None:
        return None
    if len(target.classes) != 2:
        raise ValueError("it has a threshold, but not two classes")
    return Threshold(int(content["positive"]), float(content["probability"]))


def _summary_from(content: dict[str, Any] | None, inputs: tuple[Input, ...]) -> Summary | None:
    if content is None:
        return None
    ties, outlines = content["ties"], content.get("outlines")
    summary = replace(
        Summary(**content), ties=ties and Ties(**ties), outlines=outlines and Outlines(**outlines)
    )
    rows = np.vstack([summary.median, summary.whole, summary.centres, summary.background])
    sizes = np.array([len(item.categories) or np.inf for item in inputs])
    judged = summary.ties.distance(rows) if summary.ties else 0
    judged += summary.outlines.beyond(rows).sum(axis=1) if summary.outlines else 0
    if rows.shape[1] != len(inputs) or not len(summary.background) or not np.isfinite(judged).all():
        raise ValueError("its summary of the training rows does not fit its inputs")
    if (np.delete(rows, 1, axis=0) >= sizes).any() or (summary.rare[:, 1] >= sizes[summary.rare[:, 0]]).any():
        raise ValueError("its summary of the training rows has an unknown category")
    return summary


def _digest_from(content: dict[str, Any] | None) -> Digest | None:
    if content is None:
        return None
    bits = content["bits"]
    if bits.dtype != np.uint8 or bits.ndim != 1 or not bits.size:
        raise ValueError("its digest of the training rows is not a row of bytes")
    return Digest(bits, bool(content["with_target"]))


def _ensemble_content(ensemble: Ensemble) -> dict[str, Any]:
    stacks = [
        {
            "weights": stack.weights,
            "biases": stack.biases,
            "activation": stack.activation,
            "link": stack.link,
            "steps": _steps_content(stack.steps),
            "copies": stack.copies,
            "span": stack.span,
        }
        for stack in ensemble.stacks
    ]
    return {"stacks": stacks, "shares": ensemble.shares, "rule": ensemble.rule}


def _ensemble_from(content: dict[str, Any]) -> Ensemble:
    stacks = tuple(map(_stack_from, content["stacks"]))
    shares = content["shares"]
    if shares.shape != (sum(map(len, stacks)),) or not abs(shares.sum() - 1) < 1e-4:
        raise ValueError("the members' shares do not add up")
    return Ensemble(stacks, shares, _known(content["rule"], get_args(Rule), "combining rule"))


def _stack_from(content: dict[str, Any]) -> Stack:
    weights, biases = tuple(content["weights"]), tuple(content["biases"])
    members, _, width = weights[0].shape
    for weight, bias in zip(weights, biases, strict=True):
        if weight.shape != (*bias.shape, width) or len(weight) != members or not weight.size:
            raise ValueError("the shapes of its layers do not fit together")
        if not all(array.dtype.kind == "f" and np.isfinite(array).all() for array in (weight, bias)):
            raise ValueError("some weights are not numbers")
        width = weight.shape[1]
    activation = _known(content["activation"], get_args(Activation), "activation")
    link = _known(content["link"], get_args(Link), "output function")
    copies = int(content.get("copies", 1))
    if copies < 1 or members % copies:
        raise ValueError("its networks do not make whole members")
    span = content.get("span")
    if span and not np.isfinite(span := (float(span[0]), float(span[1]))).all():
        raise ValueError("the span of an output is not a pair of numbers")
    return Stack(weights, biases, activation, link, _steps_from(content["steps"]), copies, span or None)


def _steps_content(steps: tuple[Step, ...]) -> list[dict[str, Any]]:
    return [{"op": step.op, "args": dict(step.args)} for step in steps]


def _steps_from(content: list[dict[str, Any]], ops: Container[str] = OPS) -> tuple[Step, ...]:
    named = ((_FORMER_STEPS.get(step["op"], step["op"]), step["args"]) for step in content)
    return tuple(Step(_known(op, ops, "step"), dict(args)) for op, args in named)


def _output_steps_from(content: dict[str, Any]) -> tuple[Step, ...]:
    if "output_steps" in content:
        return _steps_from(content["output_steps"], OUTPUT_OPS)
    # Version 1 had one centre and one scale, which in classification were 0 and 1.
    step = Step.of(unscale, centre=float(content["centre"]), scale=float(content["scale"]))
    return () if content["target"]["classes"] else (step,)


def _known(name: Any, names: Any, noun: str) -> Any:
    if name not in names:
        raise FileError(f"It has the unknown {noun} {name!r}, so it is damaged or from a newer release.")
    return name


def _check_model(model: Model) -> None:
    """Predicting one row shows that inputs, steps, layers and classes fit together."""
    schema = model.schema
    classes = schema.target.classes
    if not all(isinstance(label, Label) for label in classes) or len(set(classes)) < len(classes):
        raise ValueError("its class labels are not distinct values")
    if math.prod(schema.picture) > _MAX_PIXELS:
        raise ValueError("its pictures are too large")
    if model.card:
        rare = (model.card.get("rare") or {}).get("labels", ())
        if not isinstance(model.card["summary"], str) or not set(rare) <= set(schema.target.labels):
            raise ValueError("its score does not fit its target")
    row = np.zeros((1, schema.width))
    with np.errstate(all="ignore"):
        try:
            outputs, finite = model.outputs(row).shape[1], model.prediction(row).finite
        except (IndexError, ValueError, TypeError, MemoryError) as error:
            raise ValueError("its inputs, steps and layers do not fit together") from error
    if outputs != schema.target.outputs or not finite:
        raise ValueError("its outputs do not fit its target")
