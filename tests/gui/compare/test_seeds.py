import pytest

from workbench.evaluation.comparison import running
from workbench.evaluation.comparison.folds import run_fold
from workbench.evaluation.fitting import Recipe
from workbench.evaluation.splits import Holdout
from workbench.gui.compare.seeds import SeedsDialog
from workbench.gui.plots.saving import save_figure
from workbench.methods.registry import METHODS


@pytest.fixture
def repeat(window, iris, settle, monkeypatch):
    """Presses the button under the runs, answers the dialog, and gives the results."""

    def here(sources, folds, jobs, progress):
        return ((fold, run_fold(sources[fold.trial], fold)) for fold in folds)

    def press(values=""):
        def answer(dialog):
            dialog.seeds.setValue(2)
            dialog.sweep.on.setChecked(bool(values))
            dialog.sweep.setting.setCurrentIndex(dialog.sweep.setting.findData("radius"))
            dialog.sweep.values.setText(values)
            return dialog.start.isEnabled()

        monkeypatch.setattr(SeedsDialog, "exec", answer)
        window.runs.buttons[window.commands.seeds].click()
        settle(window.state)
        return window.pages["Compare"].content.results

    monkeypatch.setattr(running, "run_locally", here)
    settings = METHODS["neil"].settings.preset("paper").changed({"generations": 3})
    window.state.train(window.state.data, Recipe(METHODS["neil"], settings), Holdout(refit=False))
    settle(window.state)
    return press


def labels(plot, kind):
    return [series.label for series in plot.figure.series if series.kind == kind]


def test_a_run_is_repeated_as_mean_curves_with_bands(repeat, tmp_path):
    error, diversity, concentration = repeat().curves
    assert error.isVisible()
    assert labels(error, "line")[:2] == ["training", "held-out"]
    for plot in (error, diversity, concentration):
        assert len(labels(plot, "band")) == len(labels(plot, "line")) > 0
    save_figure(error.figure, tmp_path / "error.csv")
    assert "held-out, fit 2" in (tmp_path / "error.csv").read_text("utf-8")


def test_the_curves_are_saved_and_reported(repeat, window, qtbot, tmp_path, monkeypatch):
    repeat()
    monkeypatch.setattr("workbench.gui.report.saving.ask_save", lambda *args: tmp_path / "report.html")
    monkeypatch.setattr("workbench.gui.compare.tab.ask_save", lambda *args: tmp_path / "curves.csv")
    tab = window.pages["Compare"].content
    for button, name, text in (
        (tab.report, "report.html", "Mean of 2 seeds"),
        (tab.curves, "curves.csv", "seed"),
    ):
        button.click()
        qtbot.waitUntil((tmp_path / name).exists, timeout=60_000)
        assert text in (tmp_path / name).read_text("utf-8")


def test_a_sweep_overlays_them_and_a_bad_one_cannot_start(repeat):
    assert repeat("nonsense").comparison is None
    results = repeat("0, 0.8")
    assert all(labels(plot, "line") == ["0.0", "0.8"] for plot in results.curves)
    (dots,) = (each for each in results.plots[0].figure.series if each.label == "a fit")
    assert list(dots.x) == [0, 0, 0.8, 0.8]
