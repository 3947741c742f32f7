"""Marking hard samples with the mouse."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt

from workbench.data.opening import reopen, request_for
from workbench.evaluation.fitting import Recipe
from workbench.gui.hard_soft.fit_view import HardSoftView
from workbench.gui.hard_soft.panel import SampleDialog
from workbench.gui.hard_soft.suggesting import SuggestDialog
from workbench.methods.hard_soft.declarations import METHOD
from workbench.storage.project_file import load_project, save_project

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def tab(window, qtbot, settle):
    window.opener.open(["four-hard-points"])
    settle(window.state)
    qtbot.wait(50)
    return window.pages["table"].content


@pytest.fixture
def mouse(tab, qtbot):
    """Press at the first of some places in the plot, go through the others, and let go."""
    canvas = tab.marking.content.scatter.canvas

    def along(*places):
        surface = canvas.widget.viewport()
        points = [canvas.widget.mapFromScene(canvas.view.mapViewToScene(QPointF(*at))) for at in places]
        qtbot.mousePress(surface, LEFT, pos=points[0])
        for point in points[1:]:
            qtbot.wait(15)  # pyqtgraph drops moves that come faster
            qtbot.mouseMove(surface, point)
        qtbot.mouseRelease(surface, LEFT, pos=points[-1])
        qtbot.wait(20)

    return along


def hard_rows(state):
    return np.flatnonzero(state.data.hard).tolist()


def test_a_lasso_selects_in_the_table_too_and_marks_can_be_undone(window, qtbot, tab, mouse):
    state = window.state
    mouse((4.75, 3), (5.25, 3), (5.25, 5), (4.75, 5), (4.75, 3.1))
    assert state.rows.tolist() == [48, 49, 50, 51, 52]
    assert sorted(index.row() for index in tab.rows.table.selectionModel().selectedRows()) == [
        48,
        49,
        50,
        51,
        52,
    ]
    qtbot.mouseClick(tab.marking.content.mark_hard, LEFT)
    assert hard_rows(state) == [48, 49, 50, 51, 52, 101, 102, 103, 104]
    state.undo()
    assert hard_rows(state) == [101, 102, 103, 104]
    state.redo()
    assert len(hard_rows(state)) == 9


def test_a_hard_sample_is_added_by_a_click_and_dragged(window, qtbot, tab, mouse):
    def last():
        return [column.numbers[-1] for column in window.state.data.table.columns[:2]]

    qtbot.mouseClick(tab.marking.content.click_in, LEFT)
    mouse((2, 5))
    assert (hard_rows(window.state)[-1], last()) == (105, pytest.approx([2, 5], abs=0.1))
    mouse((2, 5), (2.5, 5.2), (3, 5.5))
    assert (len(window.state.data), last()) == (106, pytest.approx([3, 5.5], abs=0.1))


def test_a_lasso_that_starts_on_a_hard_sample_selects_and_moves_nothing(window, tab, mouse):
    before = window.state.data
    x, y = (column.numbers[103] for column in before.table.columns[:2])
    mouse((x, y), (x, y - 1), (x + 0.55, y - 1), (x + 0.55, y))
    assert window.state.data is before
    assert 68 in window.state.rows


def test_a_result_typed_beside_a_suggestion_moves_the_fit_and_narrows_its_bars(window, qtbot, tab, settle):
    state, panel = window.state, tab.marking.content
    state.set_recipe(Recipe(METHOD, METHOD.settings(members=1, hidden=8, generations=8)))
    qtbot.keyClicks(panel.noise, "0\r")
    qtbot.mouseClick(panel.suggest, LEFT)
    settle(state)
    dialog = window.findChild(SuggestDialog)
    marks = next(series for series in panel.scatter.figure.series if series.label == "suggested")
    (x, *others), result = marks.x, round(marks.y[0] + 0.3, 3)
    assert (state.data.noise_level, len(others)) == (0, 2)
    qtbot.keyClicks(dialog.boxes[0][1], "much\r")
    qtbot.waitUntil(lambda: "takes a number" in dialog.problem.text())
    dialog.boxes[0][1].clear()
    qtbot.keyClicks(dialog.boxes[0][1], f"{result}\r")
    qtbot.waitUntil(lambda: bool(state.project.runs))
    settle(state)
    assert state.project.selected.model.predict([[x]])[0] == pytest.approx(result, abs=0.02)
    plot = window.findChild(HardSoftView).slice
    qtbot.waitUntil(lambda: "new measurement" in [series.label for series in plot.figure.series])
    shown = {series.label: series for series in plot.figure.series}
    widths = shown["90% uncertainty"].extra - shown["90% uncertainty"].y
    assert np.interp(x, shown["90% uncertainty"].x, widths) < 0.3 * widths.mean()
    assert shown["suggested"].x.tolist() == others
    dialog.close()


def test_a_typed_sample_is_refused_until_it_is_whole(window, qtbot, tab):
    qtbot.mouseClick(tab.marking.content.type_in, LEFT)
    dialog = window.findChild(SampleDialog)
    qtbot.keyClicks(dialog.boxes[0], "2.5")
    dialog.accept()
    assert "'pressure'" in dialog.problem.text()
    qtbot.keyClicks(dialog.boxes[1], "3.25")
    dialog.accept()
    assert window.state.data.outcomes[hard_rows(window.state)[-1]] == 3.25


def test_marks_survive_sorting_filtering_and_saving(window, qtbot, tab, tmp_path):
    state, rows = window.state, tab.rows
    rows.table.horizontalHeader().setSortIndicator(1, Qt.SortOrder.DescendingOrder)
    qtbot.waitUntil(lambda: rows.model.rows[0] == 103)
    rows.table.selectRow(1)
    qtbot.wait(20)
    qtbot.mouseClick(tab.marking.content.mark_hard, LEFT)
    expected = [int(state.data.outcomes[:101].argmax()), 101, 102, 103, 104]
    rows.search.setText("hard")
    qtbot.waitUntil(lambda: sorted(rows.model.rows) == expected)
    save_project(state.project, tmp_path / "marks.ewp")
    assert np.flatnonzero(load_project(tmp_path / "marks.ewp").data.hard).tolist() == expected


def test_the_band_follows_r_without_another_run(window, qtbot, tab, settle):
    state = window.state
    settings = METHOD.settings.preset("paper").changed({"generations": 4})
    state.set_recipe(Recipe(METHOD, settings))
    window.commands.train.trigger()
    settle(state)
    view = window.findChild(HardSoftView)

    def area():
        bands = [series for series in view.correction.figure.series if series.kind == "band"]
        return sum((band.extra - band.y).mean() for band in bands)

    qtbot.waitUntil(lambda: area() > 0)
    wide = area()
    view.reach.setValue(0)
    qtbot.waitUntil(lambda: 0 < area() < wide / 2)
    assert len(state.project.runs) == 1


def test_a_hard_file_is_kept_when_the_table_is_read_again(window, qtbot, settle, tmp_path):
    state, soft, hard = window.state, tmp_path / "soft.csv", tmp_path / "hard.csv"
    soft.write_text("x,y\n" + "".join(f"{n / 8},{n * n / 64 + 0.01}\n" for n in range(30)))
    hard.write_text("y,x\n1.5,1.1\n4.5,2.1\n")
    window.opener.open([soft])
    settle(state)
    window.pages["table"].content.marking.content.join([hard])
    settle(state)
    request = request_for(state.data)
    again = reopen(state.data, replace(request, options=request.options.changed({"missing": "unknown"})))
    assert np.flatnonzero(again.hard).tolist() == hard_rows(state) == [30, 31]


def test_the_tab_key_goes_down_the_settings(window, qtbot, tab):
    sidebar = window.sidebar
    sidebar.settings.toggle.click()
    sidebar.seed.setFocus()
    window.focusNextChild()
    assert window.focusWidget() is sidebar.form.editors["hidden"]
