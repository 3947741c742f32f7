from importlib import import_module

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from workbench.evaluation.comparison import running
from workbench.evaluation.comparison.contenders import Contender
from workbench.evaluation.comparison.design import Design
from workbench.evaluation.comparison.folds import run_fold
from workbench.tables.dataset import Dataset
from workbench.tables.table import Column, Table


def _table(x, y, name="made up"):
    columns = [Column.from_numbers(f"x{j}", x[:, j]) for j in range(x.shape[1])]
    columns.append(Column.from_texts("y", list(y)) if isinstance(y[0], str) else Column.from_numbers("y", y))
    return Dataset.of(Table(name, tuple(columns))).with_roles({"y": "target"})


@pytest.fixture
def table():
    return _table


@pytest.fixture
def blobs():
    def make(sizes=(30, 30), gap=2.0, seed=0, name="blobs"):
        y = np.repeat(np.arange(len(sizes)), sizes)
        x = np.random.default_rng(seed).standard_normal((len(y), 2)) + gap * y[:, None]
        return _table(x, ["abcdef"[k] for k in y], name)

    return make


@pytest.fixture
def here(monkeypatch):
    """Folds run in this process, which spares starting workers. The list collects them."""
    ran = []

    def run(sources, folds, jobs, progress):
        for fold in folds:
            ran.append(fold)
            yield fold, run_fold(sources[fold.trial], fold, progress)

    monkeypatch.setattr(running, "run_locally", run)
    monkeypatch.setattr("workbench.evaluation.comparison.folds.threadpool_limits", lambda limit: None)
    import_module("sklearn.ensemble")  # so that its threads are limited too
    with threadpool_limits(1):
        yield ran


@pytest.fixture
def planned():
    def make(data, methods, **design):
        sources = {each.name: each for each in (data if isinstance(data, list) else [data])}
        contenders = [Contender.parse(text) for text in methods.split()]
        return running.plan(sources, contenders, Design(**{"folds": 3} | design)), sources

    return make


@pytest.fixture
def compared(planned, here):
    def make(data, methods, **design):
        comparison, sources = planned(data, methods, **design)
        running.carry_out(comparison, sources, running.Workers())
        return comparison

    return make
