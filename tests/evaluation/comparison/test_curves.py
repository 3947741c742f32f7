import csv
import json

import numpy as np
import pytest

from workbench.cli.main import run_command
from workbench.data.examples import EXAMPLES
from workbench.evaluation.comparison.contenders import Contender, sweep
from workbench.evaluation.comparison.curves import as_columns, curve_sheets, mean_curves
from workbench.evaluation.comparison.design import Design
from workbench.evaluation.comparison.record import Comparison, Outcome
from workbench.evaluation.comparison.running import Workers, carry_out, plan
from workbench.evaluation.splits import Holdout
from workbench.progress import silent
from workbench.project.control import Control
from workbench.project.run import Run, train

QUICK = "neil:paper:generations=3"


def fit_with(**values):
    rows = [dict(zip(values, row, strict=True)) for row in zip(*values.values(), strict=True)]
    return Outcome(curves=as_columns([{"generation": at, **row} for at, row in enumerate(rows, 1)]))


def test_a_fit_that_ends_early_keeps_its_last_value():
    curve = mean_curves([fit_with(error=[4, 2]), fit_with(error=[6, 4, 0])])["error"]
    assert (list(curve.generations), list(curve.mean)) == ([1, 2, 3], [5, 3, 1])
    assert curve.deviation == pytest.approx([2**0.5] * 3)


def test_what_is_not_reported_is_absent_and_not_zero():
    curves = mean_curves([fit_with(a=[None, 2.0], b=[np.nan] * 2), fit_with(c=[1, 1]), Outcome()])
    assert list(curves) == ["a", "c"]
    assert (list(curves["a"].generations), list(curves["a"].mean)) == ([2], [2])
    assert np.isnan(curves["a"].deviation).all()


@pytest.mark.parametrize(("example", "method"), [("iris", "neil:generations=2"), ("mexican-hat", QUICK)])
def test_each_seed_is_the_run_that_it_would_be_alone(example, method, here):
    data, contender = EXAMPLES[example].load(silent), Contender.parse(method)
    holdout, sources = Holdout(holdout=0.4, split_seed=3, refit=False), {example: data}
    comparison = plan(sources, [contender], Design.over_seeds(2, 7, holdout))
    carry_out(comparison, sources, Workers())
    reopened = Comparison.from_json(json.loads(json.dumps(comparison.as_json(), allow_nan=False)))
    rows = [row for row in curve_sheets(reopened)[0].records() if row["seed"] == 8]
    train(run := Run(data, contender.recipe(8), holdout), Control())
    assert rows[0]["final_error"] == pytest.approx(run.error)
    final = reopened.trials[0].outcomes[0][1].figures["diversity"]
    assert final == pytest.approx(run.records[run.kept - 1]["diversity"], rel=1e-3)
    for row, record in zip(rows, run.early_records + run.records, strict=True):
        assert row["phase"] == record.pop("phase", None)
        assert {name: row[name] for name in record} == pytest.approx(record, rel=1e-4)


@pytest.mark.parametrize(
    ("base", "name", "values", "label"),
    [
        ("neil:radius=0", "radius", "0.4,0.8", "neil at radius=0.8"),
        ("neil:paper:radius=0:hidden=3", "radius", "0,0.8", "neil (paper, hidden=3) at radius=0.8"),
        ("gasen:hog=false", "hog", "false,true", "gasen at hog=True"),
    ],
)
def test_a_label_names_the_swept_setting_once(base, name, values, label):
    assert sweep(Contender.parse(base), name, values)[1][-1].label == label


def test_the_command_saves_every_seed_of_every_value(here, tmp_path, capsys):
    line = f"compare mexican-hat --methods {QUICK} --sweep radius=0,0.8 --seeds 2 --seed 5 --curves"
    assert run_command([*line.split(), str(tmp_path / "curves.csv")]) == 0
    assert "SD over seeds" in capsys.readouterr().out
    rows = list(csv.DictReader((tmp_path / "curves.csv").read_text("utf-8-sig").splitlines()))
    assert {(row["method"][-3:], row["seed"]) for row in rows} == {
        (v, s) for v in ("0.0", "0.8") for s in "56"
    }
    assert all(float(row["holdout_error"]) > 0 for row in rows)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("bel --seeds 0", "number of seeds"),
        ("bel --seeds 2 --folds 3", "use --repeats"),
        ("bel --seeds 2 --test-rows", "no test rows"),
        ("bel --split-seed 2", "goes with --seeds"),
        ("bel --curves out.csv", "only with --seeds"),
        ("forest --seeds 2 --curves out.csv", "no generations"),
        ("bel --seeds 2 --curves out.csv --table out.csv", "both name"),
    ],
)
def test_bad_options_are_refused_before_any_work(options, cause, here, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert (run_command(f"compare iris --methods {options}".split()), here) == (2, [])
    assert cause in capsys.readouterr().err
