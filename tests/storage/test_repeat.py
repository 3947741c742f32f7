"""A copied command and a copied script give the run's model, whatever the user did to the data."""

import runpy
import shlex
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

import workbench
from workbench.cli.main import run_command
from workbench.data.opening import Request, open_data
from workbench.errors import DataError, SettingError
from workbench.pictures.image_set import SYNTHETIC_EARS
from workbench.project.control import Control
from workbench.project.project import Project
from workbench.project.run import Run, train
from workbench.storage import repeat
from workbench.storage.model_file import model_content
from workbench.storage.project_file import save_project
from workbench.storage.repeat import repeat_texts, stored_run

BRIEF = {"generations": 3}
NAMES = ["it's $(touch made)", "-dash; `x`", '"""\\', "2", "目标 {0}"]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")


@pytest.fixture
def table(tmp_path):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(40, 2)).round(3)
    x[::9, 1] = -200
    rows = zip(*x.T, rng.integers(3, size=40), rng.normal(size=40).round(3), np.sin(x[:, 0]), strict=True)
    header = ['"' + name.replace('"', '""') + '"' for name in NAMES]
    path = tmp_path / "my 'data' & co.csv"
    path.write_text("\n".join("\t".join(map(str, row)) for row in [header, *rows]), "utf-8")
    return path


@pytest.fixture
def ears(tmp_path):
    (tmp_path / "ears").mkdir()
    for picture in SYNTHETIC_EARS.glob("synthetic-0[12]_*"):
        shutil.copy(picture, tmp_path / "ears")
    return workbench.read_pictures(tmp_path / "ears", first=3, preset="paper", zernike_order=3)


@pytest.fixture
def saved(tmp_path):
    def save(run):
        save_project(Project(run.data, runs=[run]), tmp_path / "it's work.ewp")
        return tmp_path / "it's work.ewp"

    return save


@pytest.fixture
def check(tmp_path):
    def both_give(run, texts):
        words = shlex.split(texts.command)
        assert run_command(words[words.index("train") :]) == 0
        (out,) = (tmp_path / "elsewhere").iterdir()
        np.testing.assert_equal(model_content(workbench.load(out)), model_content(run.model))
        from_command = out.read_bytes()
        out.unlink()
        (tmp_path / "script.py").write_text(texts.script, "utf-8")
        assert runpy.run_path(tmp_path / "script.py")["run"].scores == run.scores
        assert out.read_bytes() == from_command

    return both_give


def test_an_example_with_settings(check):
    settings = BRIEF | {"hidden": 4}
    run = workbench.train(
        workbench.read("iris"), "neil", preset="paper", settings=settings, seed=9, holdout=0.4, split_seed=2
    )
    texts = repeat_texts(run)
    assert " train iris " in texts.command
    check(run, texts)


def test_a_file_with_chosen_roles_kinds_and_reading_options(table, check):
    data = workbench.read(table, missing="-200", merge_labels=False)
    data = data.with_roles({0: "target", 3: "ignored"}).with_kinds({2: "categorical"})
    run = workbench.train(data, "ncl", settings=BRIEF)
    check(run, repeat_texts(run))


@pytest.mark.skipif(not shutil.which("sh"), reason="needs a POSIX shell")
def test_a_shell_reads_names_as_text(table, tmp_path):
    data = workbench.read(table).with_roles({0: "target", 1: "ignored", 2: "ignored"})
    command = repeat_texts(Run(data, Project().recipe)).command
    printed = subprocess.check_output(["sh", "-c", f"printf '%s\\n' {command}"], encoding="utf-8")
    assert {str(table), NAMES[0], f"--ignore={NAMES[1]}", NAMES[2]} <= set(printed.splitlines())
    assert not list((tmp_path / "elsewhere").iterdir())


def test_powershell_words():
    words = ["--set", "a=1", "it's", "‘$x’", "@all", ""]
    quoted = ["--set", "'a=1'", "'it''s'", "'‘‘$x’’'", "'@all'", "''"]
    assert list(map(repeat._powershell_word, words)) == quoted


@pytest.mark.parametrize("from_project", [False, True])
def test_a_stopped_run_ends_where_it_was_stopped(table, saved, check, from_project):
    whole = workbench.train(workbench.read(table), "ncl", settings={"generations": 6})
    run, control = Run(whole.data, whole.recipe), Control()
    train(run, control, lambda run: len(run.records) == 2 and control.stop())
    assert run.scores != whole.scores
    if from_project:
        table.unlink()
    check(run, repeat_texts(run, saved(run)))


def test_marks_made_in_the_window_need_the_project(table, saved, check):
    data = workbench.read(table).with_hard_flags(np.arange(40) < 3)
    run = workbench.train(data, preset="paper", settings=BRIEF | {"members": 1})
    assert run.recipe.method.key == "hard-soft"
    assert repeat_texts(run) is None
    check(run, repeat_texts(run, saved(run)))


def test_a_file_that_has_changed_is_not_named(table, saved, check):
    run = workbench.train(workbench.read(table), "ncl", settings=BRIEF)
    table.write_text(table.read_text("utf-8").replace("-200", "-201", 1), "utf-8")
    assert repeat_texts(run) is None
    check(run, repeat_texts(run, saved(run)))


def test_pasted_rows_and_control_characters_need_the_project(table):
    text = table.read_text("utf-8")
    assert repeat_texts(Run(open_data(Request(pasted=text)), Project().recipe)) is None
    path = table.rename(table.with_name("a\x1b[201~.csv"))
    assert repeat_texts(Run(workbench.read(path), Project().recipe)) is None


def test_pictures(ears, check):
    run = workbench.train(ears, "bel", settings=BRIEF)
    check(run, repeat_texts(run))


def test_corrected_pictures_need_the_project_and_all_of_their_files(ears, saved, check):
    run = workbench.train(ears.mirrored([1]).excluding([2]), "bel", settings=BRIEF)
    assert repeat_texts(run) is None
    path = saved(replace(run, number=4))
    check(run, repeat_texts(replace(run, number=4), path))

    with pytest.raises(SettingError, match=r"no run 1\. Its runs are 4\. bel"):
        stored_run(path, 1)
    (ears.folder / ears.pictures[0].path).unlink()
    with pytest.raises(DataError, match="1 of its pictures"):
        stored_run(path, 4)
