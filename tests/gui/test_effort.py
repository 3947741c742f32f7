"""`auto` in the window: Effort, Train more and the map of descent."""

from PySide6.QtCore import Qt

from workbench.evaluation.fitting import Recipe
from workbench.gui.train.lineage_view import LineageView
from workbench.methods.registry import METHODS, find_method
from workbench.storage.project_file import load_project, save_project


def choose(state, key, **settings):
    state.set_recipe(Recipe(METHODS[key], METHODS[key].settings(**settings)))


def test_one_slider_sets_the_effort_of_a_method_that_has_one(window, iris):
    state, sidebar = window.state, window.sidebar
    choose(state, "auto")
    assert "generations" not in sidebar.form.editors
    sidebar.effort.slider.setValue(0)
    assert (state.project.recipe.settings.generations, sidebar.effort.count.text()) == (1, "1 generation")
    choose(state, "gasen")
    sidebar.effort.slider.setValue(0)
    assert sidebar.form.editors["generations"].value() == state.project.recipe.settings.generations == 1
    state.set_recipe(Recipe(bagging := find_method("bagging"), bagging.settings(), 7))
    assert not sidebar.effort.isVisible()
    assert sidebar.settings.toggle.text() == "Settings: 1 changed, seed 7"  # the fixture does not refit


def test_a_reopened_run_shows_its_descent_and_trains_more(window, iris, settle, qtbot, tmp_path):
    state, more = window.state, window.commands.more
    assert not more.isEnabled()
    choose(state, "auto", generations=3, steps=2)
    state.train(iris, state.project.recipe, state.project.holdout, stop_after=2)
    settle(state)
    save_project(state.project, tmp_path / "work.ewp")
    state.open_project(load_project(tmp_path / "work.ewp"))
    window.pages["Train"].content.refresh()
    view, lineage = window.findChild(LineageView), state.project.selected.detail
    drawn = {series.label: series for series in view.plot.figure.series}
    newborn = [each for each in lineage.individuals if each.born == 2]
    assert len(drawn["newborn"].x) == len(newborn)
    assert len(drawn["birth"].x) == 3 * sum(len(each.parents) for each in newborn)
    assert lineage.sentence in view.plot.figure.caption
    view.plot.clicked.emit(*view.places[-1])
    assert str(newborn[-1].recipe) in view.plot.figure.caption
    qtbot.keyClick(view, Qt.Key.Key_Right)
    assert str(lineage.individuals[0].recipe) in view.plot.figure.caption

    more.trigger()
    settle(state)
    assert [len(run.records) for run in state.project.runs] == [2, 3]
    choose(state, "gasen", generations=0, steps=2)
    window.commands.train.trigger()
    settle(state)
    assert not more.isEnabled()
    assert "gasen cannot go on" in more.toolTip()
