import base64
import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from PySide6.QtSvg import QSvgRenderer

from workbench.data.opening import Request, open_data
from workbench.evaluation.comparison.contenders import Contender
from workbench.evaluation.comparison.design import Design
from workbench.evaluation.comparison.record import Outcome
from workbench.evaluation.comparison.running import by_name, plan
from workbench.evaluation.comparison.sheets import sheets
from workbench.evaluation.fitting import Recipe
from workbench.evaluation.splits import Holdout
from workbench.gui.hard_soft.score_view import LeaveOneOutView
from workbench.gui.inspect.tab import InspectTab
from workbench.gui.report import saving
from workbench.methods.registry import QUICK
from workbench.project.project import default_recipe

MARKUP = "<script>x</script>,b,y\n" + "\n".join(
    f"{i}.5,{i * 7 % 11},{('<b>&', '=1+1')[i % 20 > 9]}" for i in range(40)
)


@pytest.fixture
def tab(qtbot, state):
    tab = InspectTab(state)
    qtbot.addWidget(tab)
    tab.resize(830, 600)
    tab.show()
    return tab


@pytest.fixture
def trained(tab, state, settle):
    def train(*paths, seed=0, **request):
        state.open_data(open_data(Request(paths, **request)))
        state.train(state.data, replace(default_recipe(state.data), seed=seed), Holdout(refit=False))
        settle(state)
        return state.project.selected

    return train


@pytest.fixture
def report(state, settle, tmp_path, monkeypatch):
    def save(saver, *arguments):
        monkeypatch.setattr(saving, "ask_save", lambda *_: tmp_path / "report.html")
        saver(None, state, *arguments)
        settle(state)
        return (tmp_path / "report.html").read_text("utf-8")

    return save


def visit(tab, settle):
    for page in (tab.members, tab.inputs, tab.errors):
        tab.tabs.setCurrentWidget(page)
        settle(tab.state)
    return [*tab.errors.plots, *tab.members.plots, tab.inputs.plot]


def test_a_confusion_cell_opens_its_rows_whatever_data_is_open(tab, trained, state, settle):
    run = trained("iris", seed=1)  # which selects several members, so that every plot has something to draw
    assert all(plot.figure.series for plot in visit(tab, settle))
    assert 1 - np.trace(tab.found.confusion) / len(run.split.test) == pytest.approx(run.error)
    page, setosas = tab.errors, run.split.test[run.data.outcomes[run.split.test] == 0]
    page.plots[0].clicked.emit(0.2, -0.3)
    page.rows.reveal.click()
    np.testing.assert_array_equal(state.rows, setosas)

    state.open_data(open_data(Request(["wine"])))
    page.plots[0].clicked.emit(2, 2)
    listed = page.rows.table.results
    assert not page.rows.reveal.isEnabled()
    assert listed.columns[5].texts() == run.data.table.columns[0].take(listed.rows).texts()
    assert listed.rowCount() == tab.found.confusion[2, 2] > 0


def test_a_run_on_all_rows_has_nothing_to_inspect(tab, trained, state, settle):
    run = trained("mexican-hat")
    assert [plot.figure.title for plot in visit(tab, settle) if plot.figure.series][1] == "Residuals"
    state.train(run.data, run.recipe, Holdout(holdout=0))
    settle(state)
    assert "trained on all rows" in tab.placeholder.text()
    assert tab.placeholder.isVisible()


def test_the_tab_bar_follows_the_kind_of_run(tab, trained, state, settle):
    runs, bar = [trained("mexican-hat"), trained(pasted=MARKUP)], tab.tabs.tabBar()
    for run in runs * 2:
        state.select_run(run)
        settle(state)
        widths = [bar.tabRect(index).width() for index in range(bar.count())]
        assert bool(widths[1]) == (run is runs[1])
        assert bar.tabRect(bar.count() - 1).right() + 1 == sum(widths)


def test_members_are_counted_as_in_training(tab, state, settle):
    state.open_data(open_data(Request(["iris"])))
    state.train(state.data, Recipe(QUICK, QUICK.settings()), Holdout(refit=False))
    settle(state)
    tab.tabs.setCurrentWidget(tab.members)
    count = state.project.selected.detail.selected.sum()
    assert f"of {count}. A member is the mean of " in tab.members.plots[0].figure.caption


def test_pictures_are_listed_with_their_thumbnails(tab, state, settle, report):
    state.open_data(open_data(Request(["synthetic-ears"])).with_first(5).excluding(range(18, 102)))
    state.train(state.data, default_recipe(state.data), Holdout(refit=False))
    settle(state)
    assert visit(tab, settle)[-1].figure.series
    tab.errors.cells.setCurrentIndex(1)
    assert not tab.errors.rows.table.results.picture(0).isNull()
    tab.tabs.setCurrentWidget(tab.pages["pictures", "Match curve"])
    assert tab.pages["pictures", "Match curve"].content.isVisible()
    assert all(map(report(saving.save_run_report).count, ("rank 5", "DET curve")))


def test_hard_and_soft_samples_show_the_leave_one_out_score(tab, trained, report):
    run = trained("four-hard-points")
    assert tab.findChild(LeaveOneOutView).isVisible()
    assert run.own_score.title in report(saving.save_run_report)


class Tags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.names, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.names.add(tag)

    def handle_data(self, data):
        self.text += data


def figures(html):
    sources = re.findall(r'(?:src|href)="([^"]*)"', html)
    assert all(source.startswith("data:image/svg+xml;base64,") for source in sources)
    return [base64.b64decode(source.partition(",")[2]) for source in sources]


def test_a_runs_report_stands_alone_and_keeps_text_as_text(trained, report):
    run = trained(pasted=MARKUP)
    html = report(saving.save_run_report)
    page = Tags(html)
    assert not page.names & {"script", "b", "link"}
    for text in (
        "<script>x</script>",
        "<b>& (20)",
        *run.assessment.lines,
        run.recipe.method.citation,
        "Seed 0",
    ):
        assert text in page.text
    assert len(figures(html)) >= 9
    assert all(QSvgRenderer(figure).isValid() for figure in figures(html))


def test_a_comparisons_report_has_every_table_and_citation(report):
    sources = by_name(open_data(Request([name])) for name in ("iris", "wine"))
    contenders = [Contender.parse(key) for key in ("majority", "bel:generations=3")]
    comparison = plan(sources, contenders, Design(folds=2))
    assert "unfinished: 0 of 8" in report(saving.save_comparison_report, comparison)
    for trial in comparison.trials:
        for index, slots in trial.outcomes.items():
            slots[:] = [Outcome({"error": 0.5 / (1 + index + fold)}, 10, [[5, 5], [3, 4]]) for fold in (0, 1)]
    html = report(saving.save_comparison_report, comparison)
    text = Tags(html).text
    assert all(sheet.title in text and sheet.caption in text for sheet in sheets(comparison))
    assert contenders[1].recipe().method.citation in text
    assert "Pedregosa" in text
    assert len(figures(html)) == 6


def test_a_report_carries_the_datas_warnings(trained, report):
    trained(pasted="a,copy,y\n" + "\n".join(f"{i % 7},{2 * i}.5,{i}.25" for i in range(40)))
    assert "'copy' alone gives the answer away" in Tags(report(saving.save_run_report)).text
