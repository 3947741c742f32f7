"""How samples, the prior, the band and the fit look, wherever they are drawn."""

from collections.abc import Sequence

import numpy as np

from workbench.arrays import Array
from workbench.gui.hard_soft.sections import Section
from workbench.gui.plots.plot import Plot
from workbench.gui.theme import Colour
from workbench.model.uncertainty import DEFAULT_LEVEL

_LEVEL_COLOURS: tuple[Colour, ...] = ("faint", 2, 4, 5)


def draw_soft(plot: Plot, x: Array, y: Array, label: str = "soft", levels: Array | None = None) -> None:
    """The higher its level of fidelity, the larger a point."""
    if levels is None:
        plot.points(label, x, y, "faint", size=5, alpha=0.55)
        return
    for level in np.unique(levels).tolist():
        own, colour = levels == level, _LEVEL_COLOURS[level % len(_LEVEL_COLOURS)]
        plot.points(f"{label} {level + 1}", x[own], y[own], colour, size=min(5 + 2 * level, 11), alpha=0.7)


def draw_classes(plot: Plot, x: Array, y: Array, classes: Array, labels: Sequence[str], hard: bool) -> None:
    """In each class's colour, with hard samples in their usual shape."""
    for index, label in enumerate(labels):
        if (own := classes == index).any():
            look = {"size": 13, "style": "d"} if hard else {"size": 5, "alpha": 0.55}
            plot.points(f"{label}, hard" if hard else label, x[own], y[own], index, **look)


def draw_hard(plot: Plot, x: Array, y: Array, label: str = "hard") -> None:
    plot.points(label, x, y, 1, size=13, style="d")


def draw_band(plot: Plot, x: Array, band: tuple[Array, Array]) -> None:
    plot.band("band", x, *band, 2)
    # A band may be thinner than a line, so its edges are drawn too.
    plot.line("band edges", x, band, 2, size=1, in_legend=False)


def draw_suggested(plot: Plot, x: Array, y: Array) -> None:
    plot.points("suggested", x, y, 3, size=16, style="star")


def draw_prior(plot: Plot, section: Section) -> None:
    """With the fit's uncertainty if it has one, which dwarfs its band; or else with the paper's band."""
    if section.bars is not None:
        plot.band(f"{DEFAULT_LEVEL:.0%} uncertainty", section.axes[0], *section.bars, 0)
    elif section.band is not None:
        draw_band(plot, section.axes[0], section.band)
    plot.line("prior", section.axes[0], section.prior, "ink", size=1.2, style="dashed")
