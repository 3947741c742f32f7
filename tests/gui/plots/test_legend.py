import numpy as np

from workbench.gui.plots.legend import legend_html
from workbench.gui.plots.plot import Plot
from workbench.gui.theme import LIGHT


def test_counts_are_written_in_full(qtbot):
    qtbot.addWidget(plot := Plot())
    with plot.drawing():
        plot.image("rows", np.diag([2403, 7]), style="counts", levels=(0, 2403))
    assert legend_html(plot.figure, LIGHT).replace("&nbsp;", " ").endswith("rows, 0 to 2,403")
