import numpy as np

from workbench.evaluation.fitting import Recipe
from workbench.gui.report import saving
from workbench.methods.registry import METHODS


def test_both_targets_are_offered_trained_shown_in_turn_and_reported(window, settle, tmp_path, monkeypatch):
    rows = [f"{a},{b},{a + b},{a * b}" for a, b in np.random.default_rng(0).normal(size=(40, 2))]
    (tmp_path / "t.csv").write_text("\n".join(["a,b,Y1,Y2", *rows]))
    state = window.state
    window.opener.open([tmp_path / "t.csv"])
    settle(state)
    both = window.pages["table"].content.question.buttons[-1]
    assert both.text() == "Both"
    both.click()
    state.set_recipe(Recipe(METHODS["ncl"], METHODS["ncl"].settings(generations=2)))
    window.commands.train.trigger()
    settle(state)
    (run,) = state.project.runs
    window.show_tab("Inspect")
    assert window.chooser.isVisible()
    window.chooser.choice.activated.emit(1)
    settle(state)
    assert window.pages["Inspect"].content.found.model is run.parts[1].scored_model
    window.show_tab("Explore")
    settle(state)
    header = window.pages["Explore"].content.questions.header
    assert {"Y1", "Y2"} <= {line.text for line in header.findChildren(type(header.origin))}
    monkeypatch.setattr(saving, "ask_save", lambda *_: tmp_path / "report.html")
    window.commands.report.trigger()
    settle(state)
    report = (tmp_path / "report.html").read_text("utf-8")
    assert all(f"{title}: {name}" in report for title in ("Result", "Errors") for name in ("Y1", "Y2"))
