import gc

import pytest
from PySide6.QtWidgets import QMessageBox

from workbench.evaluation.splits import Holdout
from workbench.gui.state import State


@pytest.fixture(autouse=True)
def collect_on_this_thread():
    """As in the program, the collector must not run in a worker, where it would destroy Qt objects."""
    gc.disable()
    yield
    gc.collect(1)
    gc.enable()


@pytest.fixture
def state(qtbot):
    state = State()
    yield state
    state.jobs.end_all()
    qtbot.waitUntil(lambda: not state.jobs.running)


@pytest.fixture
def settle(qtbot):
    """Wait until a state's background jobs have ended."""
    return lambda state: qtbot.waitUntil(lambda: not state.jobs.running, timeout=60_000)


@pytest.fixture
def window(qtbot, monkeypatch):
    from workbench.gui.window import Window

    window = Window()
    window.show()
    yield window
    monkeypatch.setattr(QMessageBox, "exec", lambda box: QMessageBox.StandardButton.Discard)
    assert window.close()
    assert not any(job.isRunning() for job in window.state.jobs.running)
    window.deleteLater()
    qtbot.wait(1)


@pytest.fixture
def iris(window, settle):
    """The example, open in the window. Its runs go without a refit, to be quick."""
    window.opener.open(["iris"])
    settle(window.state)
    window.state.set_recipe(window.state.project.recipe, Holdout(refit=False))
    return window.state.data
