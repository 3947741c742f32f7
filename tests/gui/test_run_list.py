from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit

from workbench.data.opening import Request, open_data
from workbench.evaluation.fitting import Recipe
from workbench.evaluation.splits import Holdout
from workbench.gui.run_list import MARK, NAME, NUMBER, SCORE
from workbench.methods.registry import find_method
from workbench.storage.project_file import load_project, save_project


def test_runs_say_what_they_were_scored_on_and_another_split_is_no_change_of_data(window, settle, tmp_path):
    rows = (f"{day},{chick},{day * (5 + chick * 7 % 11)}.5" for chick in range(1, 13) for day in range(6))
    state, method = window.state, find_method("network")
    state.open_data(open_data(Request(pasted="\n".join(["day,chick,weight", *rows]), target="weight")))
    state.set_recipe(Recipe(method, method.settings()), Holdout(refit=False))

    def notes():
        return [window.runs.rows[run].note for run in state.project.runs]

    for way in ("New chicks", "Random rows"):
        window.sidebar.score_on.choice.textActivated.emit(way)
        state.train(state.data, state.project.recipe, state.project.holdout)
        settle(state)
    assert notes() == ["on new chicks", "on random rows"]
    save_project(state.project, tmp_path / "a.ewp")
    state.open_project(load_project(tmp_path / "a.ewp"))
    assert notes() == ["on new chicks", "on random rows"]
    state.edit(state.data.with_roles({"day": "ignored"}))
    assert window.runs.rows[state.project.runs[1]].toolTip(MARK) == "Data changed since this run"
    settle(state)


def test_runs_are_told_apart_sorted_and_renamed(window, iris, settle, qtbot, tmp_path):
    state, method, table = window.state, find_method("ncl"), window.runs.table
    for seed in range(3):
        state.train(iris, Recipe(method, method.settings(generations=1, steps=1), seed), Holdout(refit=False))
        settle(state)
    runs = state.project.runs
    assert [window.runs.rows[run].note[:6] for run in runs] == ["seed 0", "seed 1", "seed 2"]
    table.sortByColumn(SCORE, Qt.SortOrder.DescendingOrder)
    assert [table.topLevelItem(at).run.error for at in range(3)] == sorted(run.error for run in runs)[::-1]

    window.runs.rows[runs[0]].setCheckState(NUMBER, Qt.CheckState.Checked)
    window.commands.rename.trigger()
    editor = table.findChild(QLineEdit)
    qtbot.keyClicks(editor, "<b>best")
    qtbot.keyClick(editor, Qt.Key.Key_Return)
    qtbot.waitUntil(lambda: runs[2].name == "<b>best")
    curves = window.pages["Train"].content.curves["error"].figure.series
    assert [(each.label, each.colour) for each in curves[:2]] == [("3. <b>best", 2), ("1. ncl, seed 0", 0)]
    save_project(state.project, tmp_path / "a.ewp")
    state.open_project(load_project(tmp_path / "a.ewp"))
    assert window.runs.rows[state.project.runs[2]].text(NAME) == "<b>best"
    settle(state)
