#!/usr/bin/env python3
"""Train every kind of table model, compile its C export, recalculate its workbook, and compare."""

import runpy
import tempfile
from itertools import chain
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from check_onnx import dated_models, table_models

import workbench
from workbench.export.lowering import lower

running = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "tests/fixtures/running.py")))
_ROWS = 12


def default_model(folder):
    """Of a table with 30 inputs, at its full size."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(600, 30))
    rows = {f"x{j}": column for j, column in enumerate(x.T)}
    y = 5 * np.sin(x[:, 0] * x[:, 1]) + 3 * (x[:, 2] > 0) + x.sum(axis=1) + rng.normal(size=len(x))
    np.savetxt(
        path := folder / "wide.csv", np.c_[x, y], "%.4f", ",", header=",".join([*rows, "y"]), comments=""
    )
    yield "default", workbench.train(workbench.read(path, target="y"), refit=False).model, rows


def distinct(models):
    """Many methods give the same operations, and differ only in the weights."""
    seen = set()
    for name, model, rows in models:
        if (kind := frozenset((value.source, value.primitive) for value in lower(model).values)) not in seen:
            seen.add(kind)
            yield name, model, rows


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder, books = Path(scratch), {}
        for name, model, rows in chain(
            distinct(table_models(folder)), dated_models(folder), default_model(folder)
        ):
            path = folder / name.replace("-", "_")
            workbench.save(model, path.with_suffix(".c"))
            for compiler in running.COMPILERS:
                running.check_c(model, rows, path.with_suffix(".c"), compiler)
            rows = {column: cells[:_ROWS] for column, cells in rows.items()}
            workbench.save(model, path := path.with_suffix(".xlsx"))
            running.type_rows(path, rows)
            books[path] = model, rows
        for (path, (model, rows)), sheet in zip(
            books.items(), running.recalculated(list(books)), strict=True
        ):
            print(path.stem, flush=True)
            running.check_sheet(model, rows, sheet)
        print(f"All {len(books)} models agree with their C and Excel exports")


if __name__ == "__main__":
    main()
