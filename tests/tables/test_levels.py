"""Which samples are hard, and the levels of fidelity below them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import workbench
from workbench.data.opening import reopen, request_for
from workbench.errors import DataError
from workbench.export.marked_table import save_marked_table
from workbench.project.project import Project
from workbench.storage.project_file import load_project, save_project
from workbench.storage.repeat import arguments_for
from workbench.tables.column import Column
from workbench.tables.hard_samples import add_sample, join_files, mark, remove_rows
from workbench.tables.levels import HARD, parsed, read_levels, spelt
from workbench.tables.table import Table


def read(sizes, order=()):
    column = Column.from_texts("source", np.repeat(list(sizes), list(sizes.values())).tolist())
    levels = read_levels(column, order)
    return levels.of(column)[np.cumsum(list(sizes.values())) - 1].tolist(), levels.by_counts


@pytest.mark.parametrize(
    ("sizes", "levels", "by_counts"),
    [
        ({"0": 5, "1.0": 50, "yes": 1, "": 2}, [0, HARD, HARD, 0], False),
        ({"Simulated": 5, "measured": 50, "Measured ": 1}, [0, HARD, HARD], False),
        ({"2": 5, "0": 50, "1": 60}, [HARD, 0, 1], False),
        ({"fine mesh": 20, "coarse mesh": 20, "experiment": 4}, [1, 0, HARD], False),
        ({"measured": 5, "": 50}, [HARD, 0], False),
        ({"simulated": 5, "": 50}, [0, 0], False),
        ({"B": 50, "A": 5}, [0, HARD], True),
        ({"not measured": 50, "measured": 5}, [0, HARD], True),
        ({"FEM 2D": 90, "FEM 3D": 14, "exp": 2}, [0, 1, HARD], True),
    ],
)
def test_labels_give_levels(sizes, levels, by_counts):
    assert read(sizes) == (levels, by_counts)


@pytest.mark.parametrize(
    "sizes",
    [
        {"A": 30, "B": 25},
        {"0": 5, "1": 20, "2": 90},
        {"low": 5, "high": 90},
        {"simulated": 90, "measured": 9, "mesured": 1},
        {"rig": 90, "simulated": 9},
    ],
)
def test_an_order_in_doubt_is_refused_with_a_way_to_state_it(sizes):
    with pytest.raises(DataError, match="does not show") as caught:
        read(sizes)
    _, order = parsed(caught.value.args[0].options[0].value, Table("t", ()))
    assert read(sizes, order)[0][list(sizes).index(order[-1])] == HARD


def test_labels_that_are_not_named_lie_below_those_that_are():
    assert read({"a": 1, "b": 2, "c": 3, "d": 4}, ["c", "a"]) == ([HARD, 0, 1, 0], False)
    with pytest.raises(DataError, match="no label 'e'"):
        read({"a": 1, "b": 2}, ["e"])


@given(st.lists(st.text('ab,="', min_size=1), min_size=1, max_size=3))
def test_any_labels_can_be_spelt(order):
    table = Table("t", (Column.from_numbers("x=1", [0]),))
    assert parsed(spelt("x=1", order), table) == ("x=1", tuple(order))


@pytest.fixture
def files(tmp_path):
    rows = {
        name: [f"{i * 0.37 % 1 + k / 100:.3f},{i / 7 + k:.3f}" for i in range(size)]
        for k, (name, size) in enumerate({"p": 12, "q": 9, "r": 8}.items())
    }
    for name, lines in rows.items():
        (tmp_path / f"{name}.csv").write_text("\n".join(["x,y", *lines]))
    every = [f"{name},{line}" for name, lines in rows.items() for line in lines]
    (tmp_path / "all.csv").write_text("\n".join(["from,x,y", *every]))
    return [tmp_path / f"{name}.csv" for name in ("all", *rows)]


def test_a_column_and_a_file_each_give_the_same_levels_and_keep_them(files, tmp_path):
    every, low, middle, high = files
    for data in (
        workbench.read(every, hard="from=p,q,r"),
        workbench.read(low, level_files=[middle], hard_file=high),
        join_files(join_files(workbench.read(low), [high]), [middle], hard=False),
    ):
        save_project(Project(data), tmp_path / "p.ewp")
        save_marked_table(data, tmp_path / "marked.csv")
        stored = load_project(tmp_path / "p.ewp").data
        for each in (
            data,
            stored,
            reopen(stored, request_for(stored)),
            workbench.read(tmp_path / "marked.csv"),
        ):
            assert each.levels.tolist() == [0] * 12 + [1] * 9 + [HARD] * 8
        assert {"from=p,q,r", "--level-file"} & set(arguments_for(stored))


def test_an_updated_level_file_replaces_its_rows_and_no_file_has_two_levels(files):
    _, low, middle, high = files
    data = workbench.read(low, level_files=[middle, high])
    middle.write_text("x,y\n0.5,7\n0.6,8\n")
    assert join_files(data, [middle], hard=False).levels.tolist() == [0] * 12 + [1] * 2 + [2] * 8
    with pytest.raises(DataError, match="two levels"):
        workbench.read(low, level_files=[high], hard_file=high)


def test_edits_keep_levels_and_labels(files):
    data = workbench.read(files[0], hard="from=p,q,r")
    edited = add_sample(mark(mark(data, np.array([0])), np.array([28]), hard=False), {1: "1", 2: "2"})
    assert "".join(edited.table.columns[0].texts()) == "r" + "p" * 11 + "q" * 9 + "r" * 7 + "qr"
    assert not remove_rows(data, np.flatnonzero(data.hard)).hard.any()
