"""The question of day and month, and dates on axes."""

import pytest

from workbench.data.opening import Request, open_data
from workbench.gui.data.tab import TableTab
from workbench.gui.plots.axis import DateTicks
from workbench.gui.plots.plot import Plot
from workbench.storage.project_file import load_project, save_project


def test_the_order_is_asked_for_and_saved(qtbot, state, tmp_path):
    (tmp_path / "a.csv").write_text("day,y\n" + "".join(f"01/{n:02}/2024,{n * 1.5}\n" for n in range(1, 13)))
    state.open_data(open_data(Request([tmp_path / "a.csv"], target="y")))
    tab = TableTab(state)
    qtbot.addWidget(tab)
    tab.show()
    assert [each.text() for each in tab.question.buttons] == ["Day first", "Month first"]
    tab.question.buttons[1].click()
    qtbot.waitUntil(lambda: not tab.question.isVisible())
    save_project(state.project, tmp_path / "a.ewp")
    data = load_project(tmp_path / "a.ewp").data
    assert not data.obstacle
    assert data.values(0).tolist() == list(range(19723, 19735))


@pytest.mark.parametrize(
    ("low", "high", "form", "shown"),
    [
        (-4000, 15000, "", "1980"),
        (19700, 20000, "", "2024-07"),
        (19723, 19724.5, "", "2024-01-02"),
        (0, 1, "time", "12:00"),
    ],
)
def test_an_axis_shows_round_dates(qtbot, low, high, form, shown):
    qtbot.addWidget(plot := Plot())
    plot.name_ticks(DateTicks(form))
    with plot.drawing():
        plot.line("line", [low, high], [0, 1])
    plot.resize(650, 300)
    plot.show()
    plot.grab()
    assert shown in plot.canvas.axes["bottom"].marks.texts
