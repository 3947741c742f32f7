"""Marks, two files, and what is said of them before training."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.data.opening import Request, open_data
from workbench.errors import DataError
from workbench.evaluation.fitting import task_obstacle
from workbench.export.marked_table import save_marked_table
from workbench.methods.hard_soft.checks import hard_sample_warnings
from workbench.methods.hard_soft.declarations import METHOD
from workbench.methods.hard_soft.examples import four_points
from workbench.methods.hard_soft.picking import inside
from workbench.progress import silent
from workbench.project.project import Project
from workbench.storage.project_file import load_project, save_project
from workbench.tables.hard_samples import add_sample, join_files, mark, remove_rows
from workbench.tables.packing import pack, unpack


def opened(path, **request):
    return open_data(Request((path,), **request), silent)


@pytest.fixture
def with_hard_file(tmp_path):
    def both(text):
        soft, hard = tmp_path / "soft.csv", tmp_path / "hard.csv"
        soft.write_text(
            "a,b,y\n" + "".join(f"{i * 0.37 % 1:.2f},{i * 0.61 % 1:.2f},{i / 7:.3f}\n" for i in range(30))
        )
        hard.write_text(text)
        return opened(soft, target="y", hard_file=hard)

    return both


def test_a_hard_file_is_matched_by_name(with_hard_file):
    data = with_hard_file("Y,note,b,a\n9.5,x,0.25,0.75\n8.5,z,0.35,0.65\n")
    assert np.flatnonzero(data.hard).tolist() == [30, 31]
    assert [column.numbers[30] for column in data.table.columns[:3]] == [0.75, 0.25, 9.5]
    assert data.roles[data.table.find("note")] == "ignored"


def test_an_updated_hard_file_replaces_its_rows(with_hard_file, tmp_path):
    data = with_hard_file("a,b,y\n0.1,0.2,10\n0.3,0.4,11\n")
    (tmp_path / "hard.csv").write_text("a,b,y\n0.1,0.2,20\n0.3,0.4,21\n0.5,0.6,22\n")
    data = join_files(data, [tmp_path / "hard.csv"])
    assert (len(data), data.outcomes[data.hard].tolist(), data.edited) == (33, [20, 21, 22], False)


def test_it_does_so_after_edits_a_save_and_a_move_and_leaves_other_samples(with_hard_file, tmp_path):
    data = with_hard_file("a,b,y\n0.1,0.2,10\n0.3,0.4,11\n")
    for name, y in (("other", 12), ("moved", 20)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "hard.csv").write_text(f"a,b,y\n0.7,0.8,{y}\n")
    data = add_sample(join_files(data, [tmp_path / "other/hard.csv"]), {0: "1", 1: "1", 2: "13"})
    save_project(Project(mark(remove_rows(data, np.array([0, 30])), np.array([6]))), tmp_path / "p.ewp")
    (tmp_path / "hard.csv").unlink()
    data = load_project(tmp_path / "p.ewp").data
    data = join_files(data, [tmp_path / "other/hard.csv", tmp_path / "moved/hard.csv"])
    assert (len(data), data.outcomes[data.hard].tolist()) == (32, [1, 13, 12, 20])


def test_rows_that_cannot_be_replaced_are_not_doubled(with_hard_file, tmp_path):
    data = with_hard_file("a,b,y\n0.1,0.2,10\n")
    with pytest.raises(DataError, match="has those rows already"):
        join_files(data, [tmp_path / "soft.csv"])
    with pytest.raises(DataError, match="does not say which"):
        join_files(unpack(*pack(data)), [tmp_path / "hard.csv"])


def test_a_hard_file_that_lacks_an_input_is_refused(with_hard_file):
    with pytest.raises(DataError, match=r"lacks columns.*'b'.*'c' instead"):
        with_hard_file("a,c,y\n0.1,0.2,0.3\n0.4,0.5,0.6\n")


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_marked_table_opens_with_the_same_marks(tmp_path, suffix):
    data = mark(mark(four_points(), np.array([3, 50])), np.array([102]), hard=False)
    save_marked_table(data, tmp_path / f"marked{suffix}")
    again = opened(tmp_path / f"marked{suffix}")
    assert np.flatnonzero(again.hard).tolist() == [3, 50, 101, 103, 104]
    assert np.array_equal(again.outcomes, data.outcomes)


@given(st.sets(st.integers(0, 104), max_size=50))
def test_marks_stay_with_their_rows_when_others_go(gone):
    data, rows = four_points(), np.array(sorted(gone), int)
    left = remove_rows(data, rows)
    assert np.array_equal(
        left.outcomes[left.hard], np.delete(data.outcomes, rows)[np.delete(data.hard, rows)]
    )


@pytest.mark.parametrize(
    ("texts", "cause"), [({0: "2"}, "value for 'pressure'"), ({0: "fast", 1: "2"}, "'fast'")]
)
def test_a_typed_sample_must_be_whole(texts, cause):
    with pytest.raises(DataError, match=cause):
        add_sample(four_points(), texts)


@pytest.mark.parametrize(
    ("sample", "warning"),
    [(("3.5", "5"), "rows 103.*106 contradict"), (("900", "5"), "row 106.*far outside")],
)
def test_doubtful_hard_samples_are_named(sample, warning):
    assert not hard_sample_warnings(four_points())
    (found,) = hard_sample_warnings(add_sample(four_points(), dict(enumerate(sample))))
    assert re.search(warning, found)


@pytest.mark.parametrize(
    ("task", "marks", "cause"),
    [
        ("regression", [False, False], "no row is marked hard"),
        ("regression", [True, True], "needs soft samples"),
    ],
)
def test_data_that_does_not_suit_is_explained(task, marks, cause):
    assert cause in task_obstacle(METHOD, task, np.array(marks))


def test_a_lasso_takes_what_it_encloses_and_not_its_hollow():
    cup = np.array([[0, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]], float)
    points = np.array([[0.5, 2], [1.5, 2], [2.5, 2], [1.5, 0.5], [4, 1], [np.nan, 1]])
    assert inside(points, cup).tolist() == inside(points, cup[::-1]).tolist() == [0, 2, 3]
