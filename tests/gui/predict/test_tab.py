import csv

import pytest
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from workbench.data.opening import Request, open_data
from workbench.evaluation.splits import Holdout
from workbench.gui.predict import results
from workbench.gui.predict.tab import PredictTab
from workbench.project.project import default_recipe

TRAINING = "a,b,colour,y\n" + "\n".join(
    f"{i}.5,{100 + i % 7},{('red', 'blue')[i % 2]},{('<b>low', 'high')[i >= 15]}" for i in range(30)
)


@pytest.fixture
def tab(qtbot, state, settle):
    tab = PredictTab(state)
    qtbot.addWidget(tab)
    tab.show()
    assert tab.placeholder.isVisible()
    state.train(open_data(Request(pasted=TRAINING)), default_recipe(), Holdout(refit=False))
    settle(state)
    return tab


@pytest.fixture
def give(tab, settle, tmp_path):
    def give(text):
        (tmp_path / "new.csv").write_text(text)
        tab.open_paths([tmp_path / "new.csv"])
        settle(tab.state)
        return tab.pages["table"].content.file

    return give


def answers(page):
    model = page.table.model()
    return [model.data(model.index(line, 0)) for line in range(model.rowCount())]


def test_a_file_is_predicted_scored_and_saved(give, state, settle, tmp_path, monkeypatch):
    page = give("y,colour,b,a\nhigh,green,101,28\n<b>low,red,102,1")
    assert answers(page) == ["high", "<b>low"]
    assert "error rate 0.0%" in page.notes.toPlainText()
    assert "'green' was not seen in training (row 1)" in page.notes.toPlainText()
    monkeypatch.setattr(results, "ask_save", lambda *_: tmp_path / "out.csv")
    page.save.click()
    settle(state)
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["a"], row["prediction"]) for row in rows] == [("28", "high"), ("1", "<b>low")]


def test_a_missing_input_is_refused_until_its_column_is_chosen(give, state, settle):
    page = give("length,b,colour\n28,101,red")
    assert "lacks 1 input of the model: 'a'" in page.problem.text()
    assert "--" not in page.problem.text()
    assert not page.save.isEnabled()
    page.mapping.choose(0, 0)
    settle(state)
    assert answers(page) == ["high"]

    state.train(state.project.selected.data, default_recipe(), Holdout(holdout=0))
    assert page.prediction is None
    settle(state)
    assert page.prediction.model is state.project.model
    assert answers(page) == ["high"]


def test_doubtful_columns_wait_for_the_user(give, state, settle):
    page = give("101,28,red\n102,1,blue")
    assert page.prediction is None
    assert page.confirm.isVisible()
    page.mapping.choose(0, 1)
    settle(state)
    assert page.mapping.matching.inputs == (1, 0, 2)
    assert answers(page) == ["high", "<b>low"]


def test_an_unreadable_file_leaves_no_older_answers(give, tab, settle):
    QApplication.clipboard().setText("28\t101\tred")
    assert tab.paste()
    settle(tab.state)
    assert answers(tab.pages["table"].content.file) == ["high"]
    page = give("")
    assert "empty" in page.problem.text()
    assert (answers(page), page.prediction) == ([], None)


def test_training_rows_are_named_beside_the_score(give):
    assert "the model trained on" in give(TRAINING).notes.toPlainText().splitlines()[0]


def test_the_predictions_do_not_replace_their_file(give, state, settle, tmp_path, monkeypatch):
    page, asked = give(TRAINING), []
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "new"), ""))
    monkeypatch.setattr(QMessageBox, "exec", lambda box: asked.append(box.text()))
    page.save.click()
    settle(state)
    assert "one of the inputs" in asked[0]
    assert (tmp_path / "new.csv").read_text() == TRAINING


def test_a_value_comes_with_its_interval_at_the_chosen_level(give, tab, state, settle):
    state.train(open_data(Request(["mexican-hat"])), default_recipe(), Holdout(refit=False))
    settle(state)
    page, widths = give("x\n0.5\n"), []
    for level in (50, 99):
        tab.pages["table"].content.level.setValue(level)
        settle(state)
        found = page.prediction.prediction
        widths.append(found.high[0] - found.low[0])
        assert f"the {level}% prediction interval" in page.notes.toPlainText()
    assert 3 * widths[0] < widths[1]
