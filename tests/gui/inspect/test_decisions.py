import numpy as np
import pytest

import workbench
from workbench.evaluation.splits import Holdout
from workbench.gui.inspect.tab import InspectTab
from workbench.gui.report import saving
from workbench.project.project import default_recipe


@pytest.fixture
def tab(qtbot, state, settle, tmp_path):
    rng = np.random.default_rng(0)
    lines = [f"{x:.4f},{'<b>bad' if x + rng.normal(0, 0.7) > 1.3 else 'good'}" for x in rng.normal(size=240)]
    (tmp_path / "parts.csv").write_text("\n".join(["x,state", *lines]))
    tab = InspectTab(state)
    qtbot.addWidget(tab)
    tab.show()
    state.open_data(workbench.read(tmp_path / "parts.csv", target="state"))
    state.train(state.data, default_recipe(state.data), Holdout(refit=False))
    settle(state)
    tab.tabs.setCurrentWidget(tab.decisions)
    settle(state)
    return tab


def test_the_slider_counts_out_of_fold_rows_and_scores_held_out_ones_when_let_go(
    tab, state, settle, tmp_path, monkeypatch
):
    page, run = tab.decisions, state.project.selected
    assert page.label.currentText() == "<b>bad"
    found = int(page.cells[0][1].text())
    page.slider.setSliderDown(True)
    page.slider.setValue(page.slider.maximum() // 3)
    assert int(page.cells[0][1].text()) > found
    assert (page.cells[1][1].text(), run.model.threshold) == ("…", None)
    page.slider.setSliderDown(False)
    assert page.isVisible()
    settle(state)
    assert run.model.threshold.probability == page.threshold.value() < 0.1
    assert int(page.cells[1][1].text()) == tab.found.confusion[0, 0] == run.assessment.rare.found
    assert "by hand" in tab.card.warning.text()
    assert tab.found.columns(tab.found.worst)[2].name == "p(<b>bad)"

    page.cost.setValue(6)
    settle(state)
    assert page.threshold.value() == page.sweep.cheapest(6).probability == run.model.threshold.probability
    assert "by hand" not in run.summary
    monkeypatch.setattr(saving, "ask_save", lambda *_: tmp_path / "report.html")
    saving.save_run_report(None, state)
    settle(state)
    report = (tmp_path / "report.html").read_text("utf-8")
    assert all(text in report for text in ("a miss costs 6 false alarms", "Average precision"))
    assert "<b>bad" not in report

    page.cost.setValue(-1)
    page.reset.click()
    settle(state)
    assert (run.model.threshold, page.threshold.value()) == (None, 0.5)
