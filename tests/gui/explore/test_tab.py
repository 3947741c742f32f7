import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from workbench.gui.explore.tab import ExploreTab


@pytest.fixture
def tab(qtbot, state, settle, kiln):
    tab = ExploreTab(state)
    qtbot.addWidget(tab)
    tab.resize(800, 600)
    tab.show()
    assert tab.placeholder.isVisible()
    state.open_model(kiln.model)
    settle(state)
    return tab


@pytest.fixture
def page(tab, settle):
    def turn_to(title):
        tab.questions.tabs.setCurrentWidget(lazy := tab.questions.pages[title])
        settle(tab.state)
        return lazy.content

    return turn_to


def test_dragging_and_typing_move_every_curve(tab, page, qtbot):
    what_if, present, header = page("What if"), tab.questions.present, tab.questions.header
    clay, heat = what_if.cards[0], what_if.cards[3]
    assert what_if.listed[0] is clay
    before, answer = heat.view.curve.responses[0].value, header.answers[0].text
    qtbot.mouseClick(clay.view, Qt.MouseButton.LeftButton, pos=QPoint(round(float(clay.view.place(55))), 30))
    assert (clay.editor.text(), present.row[:3].sum()) == ("55", 100)
    assert (heat.view.curve.responses[0].value > before + 3).all()
    assert header.answers[0].text != answer
    assert "strength: " in heat.view.read_out(200)

    for text, warning in (
        ("900", "heat far outside its range"),
        ("?", "heat missing"),
        ("hot", "heat missing"),
    ):
        heat.editor.selectAll()
        qtbot.keyClicks(heat.editor, f"{text}\r")
        assert warning in header.warning.text
        assert not tab.grab().isNull()
    assert "'hot' is not a number" in what_if.problem.text()
    qtbot.keyClick(heat.view, Qt.Key.Key_End)
    assert present.row[3] == present.space.high[3]


def test_a_row_of_the_data_is_explained_for_each_target(tab, page, kiln, state, settle):
    tab.start_from(kiln.data.table, 4)
    raw = kiln.data.samples(kiln.model.parts[0].schema, np.array([4])).x
    assert "actual: " in tab.questions.header.details[0].text
    assert page("Why").found.value == pytest.approx(kiln.model.parts[0].prediction(raw).value)
    state.show_target(2)
    settle(state)
    why = page("Why")
    assert why.found.value == pytest.approx(kiln.model.parts[2].prediction(raw).probabilities.max())
    assert f"fuel = {kiln.data.table.columns[4].text(4)}" in why.plot.figure.ticks["left"]


def test_a_click_on_the_map_moves_the_row(tab, page):
    map_page = page("Map")
    assert any(series.label.startswith("contours") for series in map_page.plot.figure.series)
    map_page.plot.clicked.emit(40.2, 222.2)
    assert tab.questions.present.row[[0, 3]].tolist() == [40, 222.2]


def test_rival_goals_give_a_curve_and_an_answer_becomes_the_row(tab, page, state, settle):
    best = page("What is best")
    best.wishes.goal_rows[1].sense.setCurrentText("Minimise")
    best.wishes.fixed[3].setChecked(True)
    settle(state)
    assert best.plot.figure.title == "Trade-off"
    assert set(best.found.rows[:, 3]) == {tab.questions.present.row[3]}
    best.table.selectRow(1)
    np.testing.assert_array_equal(tab.questions.present.row, best.found.rows[1])
    best.wishes.ranges[0][0].setText("much")
    best.invalidate()
    assert (best.found, best.save.isEnabled()) == (None, False)


def test_inspect_shows_directions_and_hands_a_row_over(window, iris, settle):
    state = window.state
    state.train(iris, state.project.recipe, state.project.holdout)
    settle(state)
    window.show_tab("Inspect")
    settle(state)
    inspect = window.pages["Inspect"].content
    inspect.tabs.setCurrentWidget(inspect.inputs)
    settle(state)
    assert "higher: raises p(Iris-virginica)" in [
        series.label for series in inspect.inputs.plot.figure.series
    ]
    inspect.errors.rows.explore.click()
    settle(state)
    assert window.tabs.currentWidget() is window.pages["Explore"]
    expected = iris.samples(state.project.model.schema, inspect.errors.rows.rows[:1]).x[0]
    np.testing.assert_array_equal(window.pages["Explore"].content.questions.present.row, expected)
