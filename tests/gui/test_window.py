"""The main job, by clicking: open, train, watch, stop, export."""

import runpy

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox, QToolBar

import workbench
from workbench.evaluation.fitting import Recipe
from workbench.evaluation.scores import error
from workbench.gui.export_dialog import ExportDialog
from workbench.gui.run_list import MARK, NUMBER, SCORE
from workbench.methods.registry import METHODS

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def cells(tmp_path):
    """No header, an ID column, some `?` cells, and classes coded 2 and 4."""
    rng = np.random.default_rng(0)
    lines = []
    for number in range(160):
        sick = number % 3 == 0
        grades = [str(grade) for grade in (rng.integers(1, 6, 4) + 4 * sick)]
        grades[2] = "?" if number % 20 == 7 else grades[2]
        lines.append(",".join([str(rng.integers(1_000_000, 1_400_000)), *grades, "4" if sick else "2"]))
    path = tmp_path / "cells.data"
    path.write_text("\n".join(lines))
    return path


@pytest.fixture
def press(window, qtbot):
    def press(action):
        button = window.findChild(QToolBar).widgetForAction(action)
        assert button.isEnabled(), action.text()
        qtbot.mouseClick(button, LEFT)

    return press


@pytest.fixture
def export(window, press, settle, monkeypatch):
    def export(path):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
        press(window.commands.export)
        window.findChildren(ExportDialog)[-1].confirm.click()
        settle(window.state)
        return path

    return export


def choose(window, key, **settings):
    window.state.set_recipe(Recipe(METHODS[key], METHODS[key].settings(**settings)))


def generations(qtbot, run, count):
    qtbot.waitUntil(lambda: len(run.records) >= count, timeout=30_000)


def test_a_raw_table_becomes_a_model_that_predicts_without_the_workbench(
    window, cells, press, export, settle, monkeypatch, tmp_path, qtbot
):
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(cells)], ""))
    press(window.commands.open)
    settle(window.state)
    columns = window.pages["table"].content.columns.list
    assert [columns.topLevelItem(j).text(1) for j in (0, 1, 5)] == ["ignored", "input", "target"]

    press(window.commands.train)
    settle(window.state)
    tab = window.pages["Train"].content
    assert tab.isVisible()
    window.showNormal()
    for height, third in ((1000, ["diversity"]), (700, [])):
        window.resize(1280, height)
        qtbot.waitUntil(lambda third=third: len(tab.curves) == 2 + len(third))
        tab.quantity.setCurrentIndex(tab.quantity.count() - 1)
        assert list(tab.curves) == ["error", *third, "concentration"]
    assert {"training", "held-out"} <= {series.label for series in tab.curves["error"].figure.series}
    assert window.runs.table.topLevelItem(0).text(SCORE) == f"{window.state.project.selected.error:.1%}"

    predict = runpy.run_path(export(tmp_path / "model.py"))["predict"]
    assert list(predict({"x2": [1, 9], "x3": [2, 8], "x4": [None, 9], "x5": [1, 9]})) == ["2", "4"]


def test_two_clicks_train_an_example(window, qtbot, press, settle):
    qtbot.mouseClick(window.welcome.cards[0], LEFT)
    settle(window.state)
    press(window.commands.train)
    settle(window.state)
    assert window.state.project.selected.error < 0.2


def test_pause_step_and_stop_export_the_selected_run(window, qtbot, iris, press, export, settle, tmp_path):
    state = window.state
    choose(window, "ncl", generations=3)
    press(window.commands.train)
    settle(state)
    choose(window, "neil", generations=5000)
    press(window.commands.step)
    run = state.live_run
    generations(qtbot, run, 1)
    assert not window.commands.export.isEnabled()  # and so cannot give the older run
    press(window.commands.step)
    generations(qtbot, run, 2)
    qtbot.wait(60)
    assert len(run.records) == 2
    assert "Resume" in window.commands.pause.text()
    press(window.commands.pause)
    generations(qtbot, run, 4)
    press(window.commands.stop)
    settle(state)

    model = workbench.load(export(tmp_path / "model.ewm"))
    held = run.split.samples(run.data)[1]
    assert (run.status, model.origin["method"]) == ("stopped", "neil")
    assert error(model.prediction(held.x), held.y) == run.records[run.kept - 1]["holdout_error"]

    window.commands.repeat.trigger()
    settle(state)
    assert np.array_equal(state.project.model.predict_proba(held.x), model.predict_proba(held.x))


@pytest.mark.parametrize("paused", [False, True])
def test_closing_ends_a_run(window, qtbot, iris, monkeypatch, paused):
    choose(window, "neil", generations=5000)
    (window.commands.step if paused else window.commands.train).trigger()
    job = window.state.training
    generations(qtbot, window.state.live_run, 1)
    monkeypatch.setattr(QMessageBox, "exec", lambda box: QMessageBox.StandardButton.Discard)
    assert window.close()
    assert job.isFinished()


def test_a_failure_is_one_message_and_leaves_earlier_runs(window, iris, settle, monkeypatch):
    choose(window, "ncl", generations=2)
    window.commands.train.trigger()
    settle(window.state)
    monkeypatch.setattr("workbench.evaluation.fitting._is_finite", lambda ensemble: False)
    window.commands.train.trigger()
    settle(window.state)
    first, second = window.state.project.runs
    assert "diverged" in window.status.message.text()
    assert (first.status, second.status) == ("finished", "failed")
    assert not window.commands.export.isEnabled()
    window.runs.table.setCurrentItem(window.runs.rows[first])
    assert window.state.project.model is first.model


def test_runs_replay_and_overlay_and_say_when_they_are_stale(window, iris, settle):
    for count in (4, 6):
        choose(window, "ncl", generations=count)
        window.commands.train.trigger()
        settle(window.state)
    tab, runs = window.pages["Train"].content, window.runs.table
    runs.topLevelItem(0).setCheckState(NUMBER, Qt.CheckState.Checked)
    tab.slider.setValue(1 + (window.state.project.selected.kept == 1))
    assert {"1. ncl, generations=4", "replayed"} <= {
        series.label for series in tab.curves["error"].figure.series
    }
    assert "Settings changed" in runs.topLevelItem(0).toolTip(MARK)
    assert "changed" not in runs.topLevelItem(1).toolTip(MARK)
    window.state.edit(iris.with_roles({0: "ignored"}))
    assert "Data changed" in runs.topLevelItem(1).toolTip(MARK)
    window.commands.undo.trigger()
    assert "changed" not in runs.topLevelItem(1).toolTip(MARK)


def test_only_runs_on_the_same_data_and_target_are_overlaid(window, iris, settle):
    for data in (iris.with_roles({4: "input", 0: "target"}), iris.with_roles({0: "ignored"}), iris):
        window.state.edit(data)
        choose(window, "ncl", generations=2, steps=2)
        window.commands.train.trigger()
        settle(window.state)
    runs = window.runs.table
    for index in (0, 1):
        runs.topLevelItem(index).setCheckState(NUMBER, Qt.CheckState.Checked)
    curves = window.pages["Train"].content.curves
    for plot in curves.values():
        assert {"1. ncl", "2. ncl"} & {series.label for series in plot.figure.series} == {"2. ncl"}
    assert ["not overlaid" in runs.topLevelItem(index).note for index in range(3)] == [True, False, False]
    runs.topLevelItem(1).setCheckState(NUMBER, Qt.CheckState.Unchecked)
    (curve,) = (series for series in curves["error"].figure.series if series.label == "out-of-fold")
    assert curve.x[[0, -1]].tolist() == [0, 2]


@pytest.mark.parametrize(("typed", "trained"), [("3", [3]), ("-3", [])])
def test_a_value_that_is_still_being_typed_is_used_or_refused(window, qtbot, iris, settle, typed, trained):
    choose(window, "ncl")
    editor = window.sidebar.form.editors["generations"]
    window.sidebar.settings.toggle.click()
    window.activateWindow()
    editor.setFocus()
    qtbot.waitUntil(editor.hasFocus)
    editor.selectAll()
    qtbot.keyClicks(editor, typed)
    window.commands.train.trigger()
    settle(window.state)
    assert [run.recipe.settings.generations for run in window.state.project.runs] == trained


def test_many_columns_are_retyped_at_once(window, qtbot, cells, settle):
    window.opener.open([cells])
    settle(window.state)
    columns = window.pages["table"].content.columns
    for index in (1, 2, 3):
        columns.list.topLevelItem(index).setSelected(True)
    qtbot.mouseClick(columns.buttons["categorical"], LEFT)
    assert window.state.data.kinds[1:5] == ("categorical",) * 3 + ("numeric",)


def test_an_unsuited_method_is_greyed_with_the_reason(window, iris):
    item = window.sidebar.method.model().item(list(METHODS).index("hard-soft"))
    assert not item.isEnabled()
    assert "no row is marked hard" in item.text()


def test_a_table_can_be_dropped_or_pasted(window, cells, settle):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(str(cells))])
    none = Qt.KeyboardModifier.NoModifier
    window.dropEvent(QDropEvent(QPointF(5, 5), Qt.DropAction.CopyAction, dropped, LEFT, none))
    settle(window.state)
    assert len(window.state.data) == 160
    QApplication.clipboard().setText("<b>a</b>\tkind\n1.5\tx\n2.5\ty\n0.5\tx\n")
    window.commands.paste.trigger()
    settle(window.state)
    assert window.state.data.table.names == ("<b>a</b>", "kind")


def test_each_welcome_card_opens_its_job(window, settle):
    assert not window.grab().isNull()  # paints the pictures
    opened = []
    for card in window.welcome.cards:
        card.example.click()
        settle(window.state)
        opened.append((window.state.data.name, window.state.project.recipe.label))
    assert [name for name, _ in opened] == ["Iris", "Mexican hat", "Four hard points", "synthetic-ears"]
    assert [label for _, label in opened[1:3]] == ["neil (paper)", "hard-soft"]
