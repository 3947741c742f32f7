#!/usr/bin/env python3
"""Use an installed or bundled workbench from an empty folder, with no Python on the path.

The exports are run with the NumPy and onnxruntime of the Python that runs this script.
"""

import argparse
import csv
import json
import os
import runpy
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import onnxruntime
import xlsxwriter

_PATIENCE = 300  # seconds, for a loaded machine
_SYSTEM_VARIABLES = ("SYSTEMROOT", "LD_LIBRARY_PATH")


class Program:
    def __init__(self, path, folder):
        self.path, self.folder = path, folder
        self.environment = {name: os.environ[name] for name in _SYSTEM_VARIABLES if name in os.environ}
        self.environment |= dict.fromkeys(("PATH", "HOME", "USERPROFILE", "TEMP"), str(folder))
        self.environment["QT_QPA_PLATFORM"] = "offscreen"

    def start(self, *arguments):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        return subprocess.Popen([self.path, *arguments], cwd=self.folder, env=self.environment, **pipes)

    def __call__(self, *arguments, code=0):
        with self.start(*arguments) as process:
            try:
                out, errors = process.communicate(timeout=_PATIENCE)
            finally:
                process.kill()
        require(
            process.returncode == code and "Traceback" not in errors,
            f"`{' '.join(arguments)}` ended with {process.returncode}:\n{errors}",
        )
        return out


def require(condition, failure):
    if not condition:
        sys.exit(f"FAILED: {failure}")


def make_table(folder):
    """Numbers, a gap and accented labels, as a spreadsheet saves them in text and as a workbook."""
    rng = np.random.default_rng(0)
    size, colour = rng.normal(size=120).round(3), rng.choice(["rosé", "green"], 120)
    grade = np.where(size + (colour == "green") > 0.5, "élevé", "low")
    rows = [["size", "colour", "grade"], *zip(["", *size[1:].tolist()], colour, grade, strict=True)]
    with (folder / "rows.csv").open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    with xlsxwriter.Workbook(folder / "rows.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return {"size": np.append(np.nan, size[1:]), "colour": colour.astype(object)}


def predictions(printed):
    return [row["prediction"] for row in csv.DictReader(printed.splitlines())]


def trains_on_examples(run):
    for example, limit in (("iris", 0.2), ("synthetic-ears", 0.5)):
        error = json.loads(run("train", example, "--out", "example.ewm", "--json"))["error"]
        require(error < limit, f"the error on {example} is {error}")
    result = json.loads(run("train", "four-hard-points", "--out", "example.ewm", "--json"))
    require(result["method"] == "hard-soft", f"marked samples were trained by {result['method']}")


def predicts_and_exports(run):
    columns = make_table(run.folder)
    run("train", "rows.xlsx", "--method", "ncl", "--out", "model.ewm")
    expected = predictions(run("predict", "model.ewm", "rows.csv"))
    require(len(expected) == 120 and set(expected) == {"élevé", "low"}, f"it predicts {expected}")
    run("predict", "model.ewm", "rows.csv", "--out", "predictions.xlsx")
    for suffix in ("py", "onnx", "c", "xlsx"):
        run("export", "model.ewm", f"model.{suffix}")
    from_python = runpy.run_path(run.folder / "model.py")["predict"](columns)
    session = onnxruntime.InferenceSession(run.folder / "model.onnx")
    (from_onnx,) = session.run(["prediction"], {name: cells[:, None] for name, cells in columns.items()})
    require(from_python.tolist() == from_onnx.tolist() == expected, "an export predicts otherwise")
    run("predict", "rows.csv", "rows.csv", code=2)


def compares_with_two_workers(run):
    printed = run("compare", "wine", "--methods", "bel,ncl,linear", "--folds", "3", "--jobs", "2", "--json")
    errors = [result["error"] for result in json.loads(printed)["results"]]
    require(len(errors) == 3 and max(errors) < 0.2, f"the errors on wine are {errors}")


def starts_a_training_worker(run):
    """Without one, training would only be slower, which no other check would notice."""
    word = ":training-worker:"
    command = [run.path, word, "workbench.methods.auto.training", "scipy.linalg"]
    done = subprocess.run(command, input=b"", capture_output=True, env=run.environment, timeout=_PATIENCE)
    require(done.returncode == 0 and not done.stderr, f"a training worker did not start:\n{done.stderr}")


def opens_the_window(run):
    """The window lists a file among the recent ones once it has opened it."""
    make_table(run.folder)
    deadline, opened = time.monotonic() + _PATIENCE, False
    with run.start("rows.csv") as window:
        while not opened and window.poll() is None and time.monotonic() < deadline:
            time.sleep(0.5)
            opened = any(b"rows.csv" in path.read_bytes() for path in run.folder.rglob("window.ini"))
        time.sleep(1)  # for the tabs to draw it
        alive = window.poll() is None
        window.kill()
        _, errors = window.communicate()
    require(opened and alive and "Traceback" not in errors, f"the window did not open a table:\n{errors}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the ensemble-workbench executable")
    path = parser.parse_args().program.absolute()
    checks = [trains_on_examples, predicts_and_exports, compares_with_two_workers, starts_a_training_worker]
    for check in checks + [opens_the_window] * (os.name != "nt"):  # Windows keeps its settings elsewhere
        with tempfile.TemporaryDirectory() as folder:
            check(Program(path, Path(folder)))
        print(f"ok: {check.__name__.replace('_', ' ')}", flush=True)


if __name__ == "__main__":
    main()
