"""Work is saved, asked about before it is lost, and recovered after a crash."""

import shutil

import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog, QMessageBox

from workbench.evaluation.fitting import Recipe
from workbench.gui import preferences
from workbench.gui.dialogs import ask_save
from workbench.gui.window import Window
from workbench.methods.registry import METHODS
from workbench.storage.project_file import load_project

Answer = QMessageBox.StandardButton


@pytest.fixture
def trained(window, settle, tmp_path):
    rows = np.random.default_rng(0).normal(size=(40, 2)).round(3)
    path = tmp_path / "first" / "rows.csv"
    path.parent.mkdir()
    path.write_text("a,b,y\n" + "".join(f"{a},{b},{a * b:.3f}\n" for a, b in rows))
    window.opener.open([path])
    settle(window.state)
    window.state.set_recipe(Recipe(METHODS["ncl"], METHODS["ncl"].settings(generations=3)))
    window.commands.train.trigger()
    settle(window.state)
    return path


@pytest.fixture
def answer(monkeypatch):
    def answer(button=Answer.Cancel, path=""):
        monkeypatch.setattr(QMessageBox, "exec", lambda box: button)
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))

    return answer


def test_a_moved_project_opens_without_its_data_file(window, trained, answer, settle, tmp_path):
    records = window.state.project.selected.records
    answer(path=trained.with_name("work"))
    window.commands.save.trigger()
    assert "unsaved" not in window.windowTitle()
    assert preferences.recent()[0].name == "work.ewp"
    window.commands.new.trigger()
    assert window.welcome.isVisible()

    moved = shutil.move(trained.with_name("work.ewp"), tmp_path)
    trained.unlink()
    window.opener.open([moved])
    settle(window.state)
    assert window.state.training is None
    assert window.state.project.selected.records == records
    assert window.pages["Train"].content.curves["error"].figure.series
    assert window.commands.export.isEnabled()


@pytest.mark.parametrize("button", [Answer.Cancel, Answer.Save])
def test_the_window_stays_open_until_the_work_is_safe(window, trained, answer, tmp_path, button):
    answer(button, tmp_path / "no such folder" / "work.ewp")
    assert not window.close()
    assert window.state.project.modified
    assert ("cannot be written" in window.status.message.text()) == (button == Answer.Save)


def test_marks_are_not_dropped_by_opening_other_data(window, trained, answer, settle, tmp_path):
    state = window.state
    state.edit(marked := state.data.with_hard_flags(np.arange(40) < 3))
    answer(Answer.Cancel)
    window.opener.open(["iris"])
    settle(state)
    assert state.data is marked

    answer(Answer.Save, tmp_path / "work.ewp")
    window.opener.open(["iris"])
    settle(state)
    assert (state.data.name, state.project.path) == ("Iris", None)  # so Save will not overwrite the marks
    assert (tmp_path / "work.ewp").exists()


def test_work_comes_back_after_a_crash(window, trained, qtbot, settle, answer):
    window.autosave.timer.start(0)
    qtbot.waitUntil(lambda: not window.autosave.timer.isActive())
    settle(window.state)
    second = Window()
    second.autosave.offer_recovery()
    assert second.autosave.banner.isHidden()  # the first window is still open

    window.autosave.recovery.release()  # as its death would
    second.autosave.offer_recovery()
    second.autosave.banner.buttons[0].click()
    settle(second.state)
    assert second.state.project.selected.scores == window.state.project.selected.scores
    assert second.state.project.modified

    answer(Answer.Discard)
    assert second.close()
    second.autosave.offer_recovery()
    assert second.autosave.banner.isHidden()
    second.deleteLater()


def test_a_second_window_is_told_and_saves_elsewhere(window, trained, answer, settle, tmp_path, monkeypatch):
    answer(path=tmp_path / "work.ewp")
    assert window.autosave.save()
    second = Window()
    second.opener.open([tmp_path / "work.ewp"])
    settle(second.state)
    second.state.remove_run(second.state.project.selected)
    window.commands.train.trigger()
    settle(window.state)
    assert window.autosave.save()

    assert not second.autosave.save()
    assert "changed by another window" in second.status.message.text()
    assert second.state.project.modified
    answer(Answer.Save)
    names = iter(["work.ewp", "mine.ewp"])
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / next(names)), ""))
    assert second.close()
    assert [len(load_project(tmp_path / name).runs) for name in ("work.ewp", "mine.ewp")] == [2, 0]
    second.deleteLater()


@pytest.mark.parametrize("finished", [False, True])
def test_closing_asks_after_a_save_during_a_run(window, trained, answer, settle, tmp_path, finished):
    window.commands.step.trigger()
    answer(path=tmp_path / "work.ewp")
    assert window.autosave.save()
    if finished:
        window.commands.pause.trigger()
        settle(window.state)
    assert not window.close()


@pytest.mark.parametrize("typed", ["rows.csv", "rows"])
def test_no_dialog_writes_over_the_open_data(window, trained, answer, typed):
    answer(Answer.Yes, trained.with_name(typed))
    assert ask_save(window.pages["Train"].content, "", "", {".csv": "Table"}) is None
    answer(Answer.Yes, trained.with_name("other"))
    assert ask_save(window.pages["Train"].content, "", "", {".csv": "Table"}).name == "other.csv"


def test_a_late_event_starts_no_job_in_a_closed_window(window, trained, answer):
    answer(Answer.Discard)
    assert window.close()
    job = window.state.jobs.start("Late", lambda control: None, print)
    assert not job.isRunning()
    assert not job.isFinished()
