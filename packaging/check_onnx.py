#!/usr/bin/env python3
"""Train every kind of model, and hold its ONNX export against it in each given Python's onnxruntime."""

import argparse
import csv
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import workbench
from workbench.methods.registry import BASELINES, METHODS, QUICK
from workbench.model.steps import OPS
from workbench.params import PRESETS
from workbench.pictures.settings import PRETRAINED

_CAPS = {"generations": 4, "steps": 20, "fillers": 10, "members": 3}  # the graph is the same, only sooner
_TARGETS = {"classification": ("grade", "passed"), "regression": ("level", "cost")}


def make_rows(seed, n=90):
    """Plain and long-tailed numbers, categories and missing values; and two targets for each task."""
    rng = np.random.default_rng(seed)
    size, depth, people = rng.normal(size=n), rng.normal(size=n), rng.lognormal(0, 2, n)
    colour = rng.choice(["rosé", "green", ""], n)
    level = size + depth / 2 + (colour == "green")
    depth[::9] = np.nan
    inputs = {"size": size, "depth": depth, "people": people, "colour": colour}
    return inputs, {
        "grade": np.array(["low", "fair", "élevé"])[np.digitize(level, [-0.3, 0.9])],
        "passed": np.where(level > 1.5, "yes", "no"),
        "level": level,
        "cost": people * np.maximum(level + 1, 0),  # never negative, and often 0
    }


def read_table(folder, target, marked):
    inputs, targets = make_rows(0)
    columns = inputs | {target: targets[target]}
    if marked:
        columns["hard"] = (np.arange(len(targets[target])) < 4).astype(int)
    with (folder / "rows.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    roles = dict.fromkeys(inputs, "input")
    return workbench.read(folder / "rows.csv", target=target, hard="hard" * marked, roles=roles)


def trained(data, method, preset):
    values = method.settings.preset(preset).values()
    settings = {name: min(values[name], cap) for name, cap in _CAPS.items() if name in values}
    return workbench.train(data, method.key, preset=preset, settings=settings, refit=False).model


def table_models(folder):
    rows, _ = make_rows(1)
    rows["colour"][0], rows["size"][1:4], rows["people"][4:7] = "blue", (np.nan, -40, 40), (-5, 0, 1e5)
    for method in (METHODS | BASELINES).values():
        for target in (target for task in method.tasks for target in _TARGETS[task]):
            data = read_table(folder, target, method.needs_marks)
            for preset in PRESETS if method.key in METHODS else ["default"]:
                yield f"{method.key}-{preset}-{target}", trained(data, method, preset), rows


def dated_models(folder):
    """With a trend, a weekday, a time of day, and the days from one date to another."""
    rng, path = np.random.default_rng(0), folder / "dated.csv"
    hours = np.arange(400) * 7
    placed = np.datetime64("2024-01-01T00:00") + hours * 60
    wait = rng.integers(1, 30, len(hours))
    load = hours / 200 + 8 * (hours // 24 % 7 >= 5) + 4 * np.sin(hours * np.pi / 12) + wait / 3
    dates = {"placed": placed, "due": placed + wait * 24 * 60}
    cells = np.c_[placed.astype(str), dates["due"].astype(str), load + rng.normal(size=len(hours))]
    np.savetxt(path, cells, "%s", ",", header="placed,due,load", comments="")
    later = {name: each[::9] + 90 * 24 * 60 for name, each in dates.items()}
    yield "dates", trained(workbench.read(path, target="load"), QUICK, "default"), later


def as_column(cells):
    """ONNX takes a date as the days since 1970."""
    if cells.dtype.kind == "M":
        cells = (cells - np.datetime64("1970-01-01")) / np.timedelta64(1, "D")
    return cells[:, None]


def picture_models(pretrained):
    kinds = {preset: {"preset": preset} for preset in PRESETS}
    kinds |= {
        "classes": {"pictures_of": "classes"},
        "hog": {"discriminant": False},
        "pretrained": {"pretrained": pretrained},
    }
    for name, features in kinds.items():
        ears = workbench.read_pictures("synthetic-ears", copies=0, **features).excluding(range(12, 102))
        model = trained(ears, QUICK, "default")
        shape = model.schema.picture
        # Noise too, since a clear match would hide small differences in the features.
        noise = np.random.default_rng(0).integers(256, size=(1, *shape))
        pixels = np.vstack([ears.matrix(shape, [0, 20]).reshape(-1, *shape), noise])
        yield f"pictures-{name}", model, pixels.astype(np.uint8)


def write(model, rows, path):
    """The export, and beside it the rows and the model's answers for them."""
    workbench.save(model, path.with_suffix(".onnx"))
    pictures = bool(model.schema.picture)
    feed = {"pixels": rows} if pictures else {name: as_column(cells) for name, cells in rows.items()}
    arrays = {f"input {name}": cells for name, cells in feed.items()}
    predicted = arrays["output prediction"] = model.predict(rows)
    if len(model.classes_):
        arrays["output probabilities"] = model.predict_proba(rows)
        tolerance = 1e-4 if pictures else 1e-6  # the pretrained step is computed in float32
    else:
        tolerance = 1e-6 * predicted.std()
        if model.interval:
            arrays["output low"], arrays["output high"] = model.predict_interval(rows).T
    np.savez(path.with_suffix(".npz"), tolerance=tolerance, **arrays)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pythons", nargs="+", help="each has NumPy and some release of onnxruntime")
    parser.add_argument("--pretrained", default=PRETRAINED, help="a model's folder, to spare the download")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, unused = Path(scratch), set(OPS)
        for models in (table_models(folder), dated_models(folder), picture_models(args.pretrained)):
            for name, model, rows in models:
                write(model, rows, folder / name)
                for part in (model, *model.ensemble.stacks):
                    unused -= {step.op for step in part.steps}
        if unused:
            print(f"No model used these steps, so they are not checked: {', '.join(sorted(unused))}")
        runner = Path(__file__).with_name("run_onnx.py")
        return max(subprocess.call([python, runner, folder]) != 0 for python in args.pythons)


if __name__ == "__main__":
    sys.exit(main())
