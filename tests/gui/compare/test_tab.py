import time

import pytest
from PySide6.QtWidgets import QMenu, QMessageBox, QToolButton, QWidget

from workbench.data.examples import EXAMPLES
from workbench.evaluation.comparison import running
from workbench.evaluation.comparison.record import Outcome
from workbench.evaluation.fitting import Recipe
from workbench.evaluation.papers.catalogue import PAPERS
from workbench.evaluation.splits import Holdout
from workbench.gui.compare.papers import PaperDialog, fill_papers_menu
from workbench.gui.compare.setup import BEST, RUNS, SWEEP
from workbench.gui.compare.tab import CompareTab
from workbench.methods.registry import METHODS
from workbench.progress import silent
from workbench.project.project import Project


class FakePool:
    """Stands in for the workers, and hangs once it has given `limit` outcomes."""

    limit = None
    given = 0

    def __call__(self, sources, folds, jobs, progress):
        for fold in folds:
            while self.given == self.limit:
                progress()
                time.sleep(0.01)
            self.given += 1
            figures = {"error": 0.3 - 0.05 * fold.entry + 0.001 * fold.slot, "diversity": fold.entry}
            yield fold, Outcome(figures, 15, [[15], [12]])


@pytest.fixture
def pool(monkeypatch):
    monkeypatch.setattr(running, "run_locally", pool := FakePool())
    return pool


@pytest.fixture
def tab(qtbot, state, settle, pool):
    state.open_data(EXAMPLES["iris"].load(silent))
    tab = CompareTab(state)
    qtbot.addWidget(tab)
    tab.resize(830, 600)
    tab.show()
    settle(state)
    return tab


def test_pictures_get_few_folds_unless_the_user_chose(tab, state, settle):
    table, pictures, form = state.data, EXAMPLES["synthetic-ears"].load(silent), tab.setup.design
    for data, chosen, folds in ((pictures, 0, 3), (table, 0, 10), (pictures, 5, 5)):
        if chosen:
            form.show_settings(form.settings.changed({"folds": chosen}))
        state.open_data(data)
        settle(state)
        tab.setup.refresh()
        assert form.settings.folds == folds
    settle(state)


def offered(picks, text):
    picks.menu.aboutToShow.emit()
    menus = [picks.menu, *picks.menu.findChildren(QMenu)]
    return next(action for menu in menus for action in menu.actions() if action.text().startswith(text))


def methods_shown(tab):
    return [tab.results.table.item(row, 1).text().strip() for row in range(tab.results.table.rowCount())]


def test_one_button_gives_a_ranked_table_a_verdict_and_plots(tab, state, settle, tmp_path, monkeypatch):
    tab.start.click()
    settle(state)
    assert methods_shown(tab) == ["gradient-boosting", "forest", "linear", "gasen"]
    assert "gradient-boosting has the lowest error rate" in tab.results.verdict.text()
    assert len(tab.results.plots[0].figure.series[0].x) == 40
    assert state.project.modified
    assert not tab.resume.isVisible()
    monkeypatch.setattr("workbench.gui.compare.table.ask_save", lambda *args: tmp_path / "out.tex")
    tab.export.click()
    assert "forest" in (tmp_path / "out.tex").read_text("utf-8")
    tab.remove.click()
    assert not state.project.comparisons
    assert tab.setup.isVisible()


def test_what_is_unsuited_or_too_small_is_said_before_the_start(tab, state, settle):
    state.open_data(EXAMPLES["glass"].load(silent))
    settle(state)
    assert "'tableware' (9 rows)" in tab.setup.summary.text()
    unsuited = offered(tab.setup.methods, METHODS["hard-soft"].name)
    assert not unsuited.isEnabled()
    assert "no row is marked hard" in unsuited.toolTip()


def test_a_comparison_is_ready_whatever_is_open(tab, state, settle):
    state.open_project(Project())
    settle(state)
    assert "4 methods on Iris" in tab.setup.summary.text()
    state.open_data(EXAMPLES["four-hard-points"].load(silent))
    settle(state)
    assert [each.key for each in tab.setup.order().contenders] == [
        "hard-soft",
        "hard-only",
        "soft-only",
        "pooled",
    ]
    assert not tab.setup.problem.text()


def test_a_choice_stays_until_another_question_is_asked(tab, state, settle):
    methods = tab.setup.methods
    offered(methods, "Support vector").trigger()
    methods.lines["forest"].findChild(QToolButton).click()
    state.open_data(EXAMPLES["wine"].load(silent))
    assert [each.key for each in tab.setup.order().contenders] == [
        "gasen",
        "linear",
        "gradient-boosting",
        "svm",
    ]
    assert not tab.setup.questions[RUNS].isEnabled()
    tab.setup.questions[BEST].click()
    assert {each.key for each in tab.setup.order().contenders} == METHODS.keys() - {"hard-soft"}


def test_the_table_fills_and_a_stopped_comparison_resumes(tab, state, settle, pool, qtbot):
    pool.limit = 6
    tab.start.click()
    qtbot.waitUntil(lambda: bool(methods_shown(tab)) and pool.given == 6, timeout=60_000)
    tab.stop.click()
    settle(state)
    assert state.project.comparisons[0].done == 6
    assert "no verdict yet" in tab.results.verdict.text()
    pool.limit = None
    tab.resume.click()
    settle(state)
    assert pool.given == state.project.comparisons[0].done == 40


def test_another_project_ends_the_comparison(tab, state, settle, pool, qtbot):
    pool.limit = 1
    tab.start.click()
    qtbot.waitUntil(lambda: pool.given == 1, timeout=60_000)
    state.open_project(Project())
    settle(state)
    assert not state.project.modified
    assert tab.start.isVisible()


def test_earlier_settings_on_several_data_sets_get_mean_ranks(tab, state, settle):
    run = state.project.new_run(
        state.data, Recipe(METHODS["bel"], METHODS["bel"].settings(population=9)), Holdout()
    )
    state.runs_changed.emit()
    offered(tab.setup.methods, run.label).trigger()
    offered(tab.setup.data, "Wine").trigger()
    tab.start.click()
    settle(state)
    assert "bel (population=9)" in methods_shown(tab)
    tab.results.data.setCurrentIndex(2)
    tab.results.data.activated.emit(2)
    settle(state)
    assert "Friedman" in tab.results.verdict.text()
    assert tab.results.plots[1].figure.series[0].extra.shape == (5, 2)


def test_a_sweep_is_plotted_as_error_and_diversity(tab, state, settle):
    state.set_recipe(Recipe(METHODS["ncl"], METHODS["ncl"].settings()))
    sweep = tab.setup.sweep
    tab.setup.questions[SWEEP].click()
    sweep.setting.setCurrentIndex(sweep.setting.findData("penalty"))
    sweep.values.setText("0, 7")
    assert "from 0 to 1" in tab.setup.problem.text()
    sweep.values.setText("0:1:3")
    tab.start.click()
    settle(state)
    line = tab.results.plots[1].figure.series[0]
    assert (line.label, list(line.x), list(line.y)) == ("diversity", [0, 0.5, 1], [0, 1, 2])


def test_an_added_table_takes_part(tab, state, settle, tmp_path):
    (tmp_path / "more.csv").write_text("x,y\n" + "".join(f"{n % 7}.5,{'pq'[n % 2]}\n" for n in range(30)))
    tab.setup.add([tmp_path / "more.csv"])
    settle(state)
    assert "on 2 data sets" in tab.setup.summary.text()


def test_the_papers_menu_runs_a_protocol_and_names_what_is_missing(qtbot, state, settle, pool):
    window = QWidget()
    qtbot.addWidget(window)
    menu = QMenu(window)
    fill_papers_menu(menu, state)
    menu.actions()[list(PAPERS).index("ncl")].trigger()
    dialog = window.findChild(PaperDialog)
    assert "Not tested" in dialog.claims.text()
    dialog.start.click()
    settle(state)
    assert "Missing: Australian" in dialog.problem.text()
    assert "Not held" in dialog.claims.text()
    assert pool.given == (5 * 4 + 1) * 10


def test_closing_asks_after_a_save_during_a_comparison(
    window, iris, pool, qtbot, settle, tmp_path, monkeypatch
):
    monkeypatch.setattr(QMessageBox, "exec", lambda box: QMessageBox.StandardButton.Cancel)
    window.state.project.path, pool.limit = tmp_path / "work.ewp", 3
    window.show_tab("Compare")
    settle(window.state)
    window.pages["Compare"].content.start.click()
    qtbot.waitUntil(lambda: pool.given == 3)
    assert window.autosave.save()
    assert not window.close()
    pool.limit = None
    settle(window.state)
    assert not window.close()
    assert window.autosave.save()
    assert not window.state.project.modified
