from workbench.data.opening import Request, open_data
from workbench.evaluation.fitting import Recipe
from workbench.gui.result_card import ResultCard
from workbench.methods.registry import find_method

UNCLEAR = "result,cost,site,spare\n" + "\n".join(
    f"{('held', 'broke')[i % 2]},{i * 37 % 101}.5,{('North', 'South', 'East')[i % 3]}," for i in range(30)
)


def test_the_target_is_chosen_in_the_sidebar(window, settle):
    state, choice = window.state, window.sidebar.target
    state.open_data(open_data(Request(pasted=UNCLEAR)))
    assert (choice.isVisible(), choice.currentIndex()) == (True, -1)
    assert [choice.model().item(at).isEnabled() for at in range(4)] == [True, True, True, False]
    choice.activated.emit(1)
    assert (state.data.target.name, choice.currentText()) == ("cost", "cost")
    state.undo()
    assert choice.currentIndex() == -1
    settle(state)


def test_what_to_score_on_is_asked_and_one_click_on_the_result_changes_it(window, settle):
    rows = (f"{day},{chick},{day * (5 + chick * 7 % 11)}.5" for chick in range(1, 13) for day in range(6))
    state, score_on = window.state, window.sidebar.score_on
    state.open_data(open_data(Request(pasted="\n".join(["day,chick,weight", *rows]), target="weight")))
    assert (score_on.choice.currentIndex(), "'chick'" in score_on.question.text()) == (-1, True)
    score_on.choice.textActivated.emit("New chicks")
    state.train(
        state.data, Recipe(method := find_method("network"), method.settings()), state.project.holdout
    )
    settle(state)
    assert "3 chicks that it never saw" in state.project.selected.summary
    card = window.findChild(ResultCard)
    card.refresh()
    card.rescore.click()
    settle(state)
    assert "18 held-out rows" in state.project.selected.summary
    assert score_on.choice.currentText() == "Random rows"
