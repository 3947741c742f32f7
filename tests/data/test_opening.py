"""Requests, the examples and the `inspect` command."""

from dataclasses import replace

import pytest

from workbench.cli.main import run_command
from workbench.data.examples import EXAMPLES
from workbench.data.opening import Request, open_data, reopen, request_for
from workbench.errors import DataError
from workbench.storage.repeat import arguments_for
from workbench.tables.reading.options import ReadOptions

TEXT = "id,x,colour,k\n1,1.5,red,yes\n2,?,blue,no\n3,3.5,red,yes\n4,-200,blue,no\n"


@pytest.mark.parametrize(
    ("key", "rows", "inputs", "classes"),
    [
        ("iris", 150, 4, 3),
        ("wine", 178, 13, 3),
        ("breast", 699, 9, 2),
        ("diabetes", 768, 8, 2),
        ("glass", 214, 9, 6),
        ("heart", 270, 13, 2),
        ("image", 2310, 19, 7),
        ("ionosphere", 351, 34, 2),
        ("sonar", 208, 60, 2),
        ("vehicle", 846, 18, 4),
        ("mexican-hat", 800, 1, 0),
    ],
)
def test_the_examples_have_their_published_sizes(key, rows, inputs, classes):
    data = open_data(Request([key]))
    assert (len(data), len(data.having("input")), len(data.target.classes)) == (rows, inputs, classes)
    assert data.name == EXAMPLES[key].title


def test_a_file_hides_an_example_but_a_folder_without_pictures_does_not(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(TEXT, "wine")
    (tmp_path / "iris").mkdir()
    assert [len(open_data(Request([name]))) for name in ("wine", "iris", "Breast cancer")] == [4, 150, 699]


def test_stacked_files_are_matched_by_name(write, values):
    data = open_data(Request([write(TEXT), write("k;colour;x;id\nYES;red;0,5;5\nno;red;2;6\n", "more.csv")]))
    assert values(data)["x"] == [1.5, None, 3.5, -200, 0.5, 2]
    assert data.target.classes == ("no", "yes")
    with pytest.raises(DataError, match="has these columns: colour, id"):
        open_data(Request([write(TEXT), write("x,k\n1,yes\n2,no\n", "other.csv")]))


def test_a_test_file_with_a_stray_line_and_full_stops(write, inspect):
    train, test = write("1.5, a, no\n2.5, b, yes\n3, a, no\n"), write("|note 1\n1, b, yes.\n2, a, no.\n", "t")
    report = inspect(train, "--test", test)
    assert (report["rows"], report["test_rows"], report["classes"]) == (5, 2, {"no": 3, "yes": 2})


def test_a_hard_file_joins_the_soft_one(write):
    soft, hard = write("x,y,n\n1,2.5,0\n2,3.5,1\n4,1.5,1\n"), write("y,x\n3,1.5\n4,2.5\n", "hard.csv")
    data = open_data(Request([soft], target="y", roles={"n": "ignored"}, hard_file=hard))
    assert data.hard.tolist() == [False, False, False, True, True]


def test_reading_again_keeps_the_choices_that_still_apply(values):
    data = open_data(Request(pasted=TEXT)).with_roles({"colour": "target"})
    again = reopen(data, replace(request_for(data), options=ReadOptions(missing="-200")))
    assert (again.target.name, values(again)["x"]) == ("colour", [1.5, None, 3.5, None])
    assert reopen(data, replace(request_for(data), options=ReadOptions(header="no"))).roles[3] == "target"


def test_the_arguments_for_a_dataset_open_the_same_one(write, inspect):
    data = open_data(Request([write(TEXT)], ReadOptions(missing="-200", merge_labels=False)))
    data = data.with_roles({"id": "input", "colour": "target", "k": "ignored"}).with_kinds(
        {"id": "categorical"}
    )
    columns = inspect(*arguments_for(data))["columns"]
    assert [(c["role"], c["kind"]) for c in columns] == list(zip(data.roles, data.kinds, strict=True))
    assert columns[1]["missing"] == 2
    assert arguments_for(data.with_hard_flags([True, False, False, False])) is None


def test_inspect_prints_the_public_fields(write, inspect):
    report = inspect(write(TEXT))
    assert (report["rows"], report["task"], report["target"]) == (4, "classification", "k")
    assert report["classes"] == {"no": 2, "yes": 2}
    assert report["columns"][:2] == [
        {"name": "id", "role": "ignored", "kind": "numeric", "missing": 0},
        {"name": "x", "role": "input", "kind": "numeric", "missing": 1},
    ]
    assert report["reading"]["separator"] == "comma"
    assert inspect(write(TEXT), "--target", "2", "--separator", ",")["task"] == "regression"


def test_inspect_as_text_shows_the_guesses_and_the_notes(write, capsys):
    assert run_command(["inspect", str(write(TEXT))]) == 0
    out = capsys.readouterr().out
    assert all(part in out for part in ("4 rows", "separator comma", "Target: k", "'?' is read as missing"))


def test_inspect_takes_pictures(inspect):
    report = inspect("synthetic-ears", "--first", "4")
    assert (report["rows"], len(report["classes"]), report["test_rows"]) == (102, 17, 34)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["absent.csv"], "no file or folder 'absent.csv'"),
        (["irsi"], "The examples are iris"),
        (["iris", "--target", "9"], "Give a number from 1 to 5"),
        (["iris", "--target", "1", "--ignore", "1"], "both ignored and target"),
        (["iris", "--numeric", "species"], "'Iris-setosa' is not a number"),
        (["iris", "--skip", "x"], "whole number"),
        (["iris", "wine"], "cannot be stacked"),
        (["iris", "--first", "2"], "for image folders"),
    ],
)
def test_bad_input_exits_2_with_its_cause(capsys, arguments, cause):
    assert run_command(["inspect", *arguments]) == 2
    assert cause in capsys.readouterr().err
