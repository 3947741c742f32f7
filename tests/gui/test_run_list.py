from workbench.data.opening import Request, open_data
from workbench.evaluation.fitting import Recipe
from workbench.evaluation.splits import Holdout
from workbench.methods.registry import find_method
from workbench.storage.project_file import load_project, save_project


def test_runs_say_what_they_were_scored_on_and_another_split_is_no_change_of_data(window, settle, tmp_path):
    rows = (f"{day},{chick},{day * (5 + chick * 7 % 11)}.5" for chick in range(1, 13) for day in range(6))
    state, method = window.state, find_method("network")
    state.open_data(open_data(Request(pasted="\n".join(["day,chick,weight", *rows]), target="weight")))
    state.set_recipe(Recipe(method, method.settings()), Holdout(refit=False))

    def notes():
        return [window.runs.list.item(at).text().splitlines()[2:] for at in range(2)]

    for way in ("New chicks", "Random rows"):
        window.sidebar.score_on.choice.textActivated.emit(way)
        state.train(state.data, state.project.recipe, state.project.holdout)
        settle(state)
    assert notes() == [["on new chicks"], ["on random rows"]]
    save_project(state.project, tmp_path / "a.ewp")
    state.open_project(load_project(tmp_path / "a.ewp"))
    assert notes() == [["on new chicks"], ["on random rows"]]
    state.edit(state.data.with_roles({"day": "ignored"}))
    assert notes()[1] == ["on random rows", "data changed since"]
    settle(state)
