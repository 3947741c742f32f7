from workbench.data.opening import Request, open_data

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
