"""The score shows while the refit goes on, and nothing hands out the wrong one of the two models."""

import threading
from dataclasses import replace

import pytest

from workbench.evaluation.fitting import Recipe
from workbench.evaluation.splits import Holdout
from workbench.methods.registry import METHODS


@pytest.fixture
def refitting(window, iris, qtbot):
    """The refit waits until the event is set."""
    method, go = METHODS["ncl"], threading.Event()

    def train(problem, settings, rng):
        while len(problem.y) == len(iris) and not go.wait(0.01):
            problem.progress()
        return method.train(problem, settings, rng)

    window.state.train(iris, Recipe(replace(method, train=train), method.settings(generations=4)), Holdout())
    qtbot.waitUntil(lambda: "refitting" in window.runs.table.topLevelItem(0).note, timeout=30_000)
    return go


def test_the_score_comes_first_and_the_refit_disturbs_nothing(window, refitting, settle, qtbot):
    tab, run = window.pages["Train"].content, window.state.live_run
    assert [each.label for each in tab.card.figures.shown[:2]] == ["Error rate", "95% range"]
    assert tab.card.figures.shown[0].text == f"{run.error:.1%}"
    assert not window.commands.export.isEnabled()
    tab.slider.setValue(2)
    refitting.set()
    settle(window.state)
    assert tab.slider.value() == 2
    assert "refitted on all 150 rows" in tab.card.details.text()
    assert window.state.project.model is run.refitted_model
    window.show_tab("Predict")
    assert "refitted on all 150 rows" in window.pages["Predict"].content.score.text()


def test_inspect_need_not_wait_and_stop_keeps_the_scored_model(window, refitting, settle, qtbot):
    window.show_tab("Inspect")
    tab, run = window.pages["Inspect"].content, window.state.live_run
    qtbot.waitUntil(lambda: tab.found is not None, timeout=30_000)
    window.commands.stop.trigger()
    settle(window.state)
    assert window.state.project.model is tab.found.model is run.scored_model
    assert "not refitted" in window.runs.table.topLevelItem(0).note
