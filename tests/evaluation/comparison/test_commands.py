import json

import pytest

from workbench.cli.main import run_command
from workbench.errors import TrainingError


@pytest.fixture
def command(capsys, here):
    def run(line, *more):
        code = run_command([*line.split(), *map(str, more)])
        return code, *capsys.readouterr()

    return run


def test_json_has_a_result_for_each_data_set_and_method(command):
    code, out, _ = command("compare iris wine --methods majority,linear --folds 3 --repeats 2 --json")
    report = json.loads(out)
    assert code == 0
    assert [(each["data"], each["method"], each["error"] < 0.1) for each in report["results"]] == [
        (data, method, method == "linear") for data in ("Iris", "Wine") for method in ("linear", "majority")
    ]
    assert len(report["results"][0]["folds"]) == 6
    assert report["ranking"]["mean_ranks"] == {"linear": 1, "majority": 2}


def test_files_of_one_name_stay_apart_and_tables_are_saved(command, tmp_path):
    paths = [tmp_path / folder / "data.csv" for folder in "ab"]
    for path in paths:
        path.parent.mkdir()
        path.write_text("x,y\n" + "".join(f"{n % 7}.5,{'pq'[n % 2] if n else 'rare'}\n" for n in range(30)))
    code, out, err = command("compare --methods linear --folds 5 --table", tmp_path / "out.md", *paths)
    assert code == 0
    assert " #2: 5-fold cross-validation" in out
    assert "class 'rare' (1 row)" in err
    assert (tmp_path / "out.md").read_text("utf-8").count("| linear |") == 2


def test_a_sweep_on_the_datas_own_test_rows(command):
    _, out, _ = command(
        "compare mexican-hat --methods bagging:steps=20 --sweep networks=2,3 --test-rows --json"
    )
    results = json.loads(out)["results"]
    assert sorted(each["settings"]["networks"] for each in results) == [2, 3]
    assert all(each["diversity"] > 0 and len(each["folds"]) == 1 for each in results)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("compare iris --methods nil", "no method 'nil'"),
        ("compare iris --methods ,", "at least one"),
        ("compare iris --methods bel --folds 1", "folds must be"),
        ("compare iris --methods bel --jobs -1", "jobs must be"),
        ("compare iris --methods bel,ncl --sweep population=2,3", "one method"),
        ("compare iris --methods bel --table out.doc", "out.doc"),
        ("compare mexican-hat --methods bel", "does not do regression"),
        ("reproduce nil", "no paper 'nil'"),
        ("reproduce bel --runs 0", "number of runs"),
        ("reproduce ncl --data nowhere", "no folder"),
    ],
)
def test_bad_input_exits_2_before_any_work(command, here, line, cause):
    code, _, err = command(line)
    assert (code, here) == (2, [])
    assert cause in err


def test_it_fails_when_every_fold_does(command, monkeypatch):
    def broken(*args, **options):
        raise TrainingError("It broke.")

    monkeypatch.setattr("workbench.evaluation.comparison.folds.fit", broken)
    code, _, err = command("compare iris --methods bel --folds 2")
    assert code == 2
    assert "Every fold failed. It broke." in err


def test_without_ears_only_the_published_figures_are_shown(command, here):
    code, out, err = command("reproduce gasen")
    assert (code, here) == (0, [])
    assert "Real ears are not bundled" in err
    assert "94.2%" in out
    assert "Not tested" in out


def test_reproduce_sets_our_figures_beside_the_published_ones(command):
    report = json.loads(command("reproduce neil --runs 1 --json")[1])
    ours = report["results"][0]
    assert (ours["method"], ours["published test MSE"], ours["fits"]) == ("neil", 0.06, 1)
    assert 0 < ours["test MSE"] < ours["training MSE"]
    assert report["claims"][0]["outcome"] == "too close to tell"
    assert "one run, so no test" in report["claims"][0]["evidence"]


def test_an_interrupt_says_how_to_resume(command, here, monkeypatch):
    def interrupt(self, text="", fraction=None):
        if len(here) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr("workbench.cli.output.ConsoleProgress.__call__", interrupt)
    code, _, err = command("compare wine --methods majority")
    assert code == 130
    assert "1 of 10 fits have finished. Run the same again to resume." in err
