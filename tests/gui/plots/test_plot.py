from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import Qt

from workbench.gui.plots.axis import round_values, spelt
from workbench.gui.plots.plot import Plot
from workbench.gui.theme import DARK, LIGHT


@pytest.fixture
def plot(qtbot):
    qtbot.addWidget(plot := Plot("Title", "A caption.", "x", "y"))
    plot.resize(420, 260)
    plot.show()
    return plot


def texts(plot, axis):
    for _ in range(3):
        plot.grab()
        plot.canvas.layout.activate()
    return plot.canvas.axes[axis].marks.texts


def test_ticks_are_round_distinct_and_without_exponents():
    rng = np.random.default_rng(0)
    for _ in range(300):
        span = 10 ** rng.uniform(-12, 14)
        low = span * rng.normal() * 10 ** rng.uniform(0, 5)
        values = round_values(low, low + span, rng.uniform(1, 8))
        assert 2 <= len(values) == len(set(spelt(values))) <= 9
        assert "e" not in "".join(spelt(values))


def test_a_line_that_is_flat_but_for_rounding_has_ticks(plot):
    with plot.drawing():
        plot.line("line", [0, 1], [0.3, 0.1 + 0.2])
    assert "0.30" in texts(plot, "left")


def test_every_class_is_named_and_a_heat_map_has_a_scale(plot):
    names = ["brick face", "cement", "foliage", "grass", "path", "sky", "window", "door", "roof", "car"]
    plot.name_ticks(names, names)
    with plot.drawing():
        plot.image("rows", np.diag(np.arange(10) * 267), style="counts")
    assert texts(plot, "left") == texts(plot, "bottom") == names
    assert (plot.canvas.scale.levels, plot.canvas.scale.width() > 20) == ((0, 2403), True)
    with plot.drawing():
        plot.line("line", [0, 1], [0, 1])
    assert plot.canvas.scale.maximumWidth() == 0


def test_both_axes_zoom_and_come_back_to_what_the_program_set(plot, qtbot):
    with plot.drawing():
        plot.line("line", [0, 10], [0, 5])
    view = plot.canvas.view
    view.setXRange(0, 20, padding=0)
    plot.grab()
    before = np.array(view.viewRange())
    assert not plot.reset_button.isVisible()
    qtbot.keyClick(plot.enlarge_button, "+")
    assert np.diff(view.viewRange()) == pytest.approx(0.8 * np.diff(before))
    assert plot.reset_button.isVisible()
    plot.reset_button.click()
    plot.grab()
    assert np.array(view.viewRange()) == pytest.approx(before)
    assert (view.autoRangeEnabled()[1], plot.reset_button.isVisible()) == (True, False)


def test_a_double_click_enlarges_and_escape_or_another_tab_puts_back(window, iris, qtbot):
    plot = window.pages["table"].content.columns.plot
    viewport, small = plot.canvas.widget.viewport(), plot.canvas.widget.width()
    for put_back in (
        lambda: qtbot.keyClick(plot.enlarge_button, Qt.Key.Key_Escape),
        lambda: window.show_tab("Train"),
    ):
        qtbot.mouseDClick(viewport, Qt.MouseButton.LeftButton)
        qtbot.mouseRelease(viewport, Qt.MouseButton.LeftButton)
        qtbot.waitUntil(lambda: plot.canvas.widget.width() > 1.5 * small)
        put_back()
        assert plot.enlarged is None
        assert plot.isAncestorOf(viewport)


def test_a_live_line_is_followed_by_the_axes(plot):
    for top in (5, 500):
        with plot.drawing(live=True):
            plot.line("line", [10, 11, 12, 13], [3, top, np.nan, 4])
            plot.line("nothing", [], [])
        plot.grab()
        (left, _), (low, high) = plot.canvas.view.viewRange()
        assert left > 9
        assert low < 3 < top < high < 1.2 * top


@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_six_classes_have_clearly_different_colours(theme):
    from skimage.color import rgb2lab

    lab = rgb2lab([theme.colour(at).getRgbF()[:3] for at in range(6)])
    assert min(np.linalg.norm(a - b) for a, b in combinations(lab, 2)) > 40
