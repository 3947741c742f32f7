"""No output destroys an input, and a model replaces only its like."""

import os
from pathlib import Path

import pytest

import workbench
from workbench.cli.main import run_command
from workbench.errors import FileError
from workbench.export.workbook import save_workbook
from workbench.project.project import Project
from workbench.storage.project_file import save_project


@pytest.fixture(scope="module")
def model():
    return workbench.train(workbench.read("iris"), "ncl", settings={"generations": 1}).model


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, model):
    monkeypatch.chdir(tmp_path)
    for name in ("d.csv", "e.csv", "~old.csv"):
        Path(name).write_text("x,y\n" + "".join(f"{i * 0.37 % 1:.2f},{i / 7:.3f}\n" for i in range(30)))
    Path("analysis.py").write_text("print('mine')\n")
    Path("mine.c").write_text("int mine;\n")
    save_workbook("mine.xlsx", ["x"], [[1]], 1)
    Path("notes").write_text("mine")
    save_project(Project(), "project.ewm")
    workbench.save(model, "m.ewm")


def contents():
    return {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    "line",
    [
        "compare d.csv --methods linear --table ./d.csv",
        "compare iris d.csv --methods linear --table out.md --table d.csv",
        "compare d.csv --methods linear --test e.csv --table e.csv",
        "compare d.csv --methods linear --stack e.csv --table e.csv",
        "compare d.csv --methods linear --hard-file e.csv --table e.csv",
        "train d.csv --test e.csv --out e.csv",
        "compare ~old.csv --methods linear --table ~old.csv",
        "train ~old.csv --out ~old.csv",
        "export m.ewm m.ewm",
    ],
)
def test_a_command_refuses_to_write_over_its_input(line, capsys):
    before = contents()
    assert run_command(line.split()) == 2
    assert "one of the inputs" in capsys.readouterr().err
    assert contents() == before


@pytest.mark.parametrize("name", ["mine.c", "mine.xlsx", "analysis.py", "notes", "project.ewm"])
def test_a_model_never_replaces_a_file_of_another_kind(model, name):
    before = contents()
    with pytest.raises(FileError, match="is not replaced"):
        workbench.save(model, name)
    assert run_command(["export", "m.ewm", name]) == run_command(["train", "iris", "--out", name]) == 2
    assert contents() == before


@pytest.mark.parametrize("name", ["d.csv", "m.xls", "m.cpp", "m.h5"])
def test_an_ending_that_names_no_format_is_refused(model, name):
    before = contents()
    with pytest.raises(FileError, match="must end in"):
        workbench.save(model, name)
    assert run_command(["export", "m.ewm", name]) == run_command(["train", "iris", "--out", name]) == 2
    assert contents() == before


@pytest.mark.skipif(os.name != "posix", reason="needs links")
@pytest.mark.parametrize("name", ["link.ewm", "link.onnx"])
def test_nor_through_a_link(model, name):
    Path(name).symlink_to("d.csv")
    with pytest.raises(FileError, match="is not replaced"):
        workbench.save(model, name)


@pytest.mark.parametrize("name", ["a.ewm", "a.onnx", "a.py", "a.c", "a.xlsx", "a"])
def test_a_model_replaces_an_empty_file_and_its_like(model, name):
    Path(name).touch()
    workbench.save(model, name)
    os.utime(name, (0, 0))
    workbench.save(model, name)
    assert Path(name).stat().st_mtime > 0
