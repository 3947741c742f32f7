import sys

import pytest

from workbench.export.report_parts import comparison_sections, run_sections
from workbench.gui.run_view import RunView
from workbench.gui.window import TABS


@pytest.fixture
def complaints(window):
    found = []
    window.state.message.connect(lambda text, bad: found.extend([text] * bad))
    return found


def choose(window, key):
    window.sidebar.method.activated.emit(window.sidebar.method.findText(f"Plug-in: {key}"))


def train(window, settle, key):
    choose(window, key)
    window.commands.train.trigger()
    settle(window.state)
    return [view.title for view in window.findChildren(RunView) if view.isVisible()]


def test_a_plug_in_brings_its_view_and_a_broken_one_a_message(plug_in, window, settle, complaints):
    window.opener.open(["mexican-hat"])
    settle(window.state)
    assert "tiny_methods" not in sys.modules
    choose(window, "absent")
    assert "cannot be loaded" in complaints.pop()
    assert window.state.project.recipe.method.key == "gasen"

    assert "Slopes" in train(window, settle, "line")
    assert not complaints
    assert len(train(window, settle, "blind-line")) == 2  # the usual fit stands in
    window.show_tab("Inspect")
    settle(window.state)
    assert window.pages["Inspect"].content.found is not None
    assert ["cannot be shown" in text for text in complaints] == [True, True]


def test_a_project_without_its_plug_in_shows_on_every_tab(orphan, window, settle, complaints):
    window.opener.open([str(orphan[1])])
    settle(window.state)
    for name in TABS:
        window.show_tab(name)
        settle(window.state)
    project = window.state.project
    assert "length" in window.pages["Train"].content.curves
    assert "not installed" in window.sidebar.problem.text()
    assert "share" in str(run_sections(project.selected, []))
    assert "rounds=3" in str(comparison_sections(project.comparisons[0], []))
    assert not complaints
    window.commands.repeat.trigger()
    assert "not installed" in complaints.pop()
    assert len(project.runs) == 1
