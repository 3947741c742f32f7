"""A legend as a line of text, which covers no data however small the plot is."""

import html

from workbench.gui.plots.series import Figure, Series
from workbench.gui.theme import Theme

_MOST_ENTRIES = 30
_GLYPHS = {"dashed": "┅", "line": "━", "rule": "┃", "ring": "○", "bars": "■", "band": "■"}
_GLYPHS |= {"o": "●", "s": "■", "t1": "▲", "t": "▼", "d": "◆", "x": "×", "+": "+", "star": "★"}


def legend_html(figure: Figure, theme: Theme) -> str:
    """A heat map has a colour scale in its place."""
    shown = {each.label: each for each in figure.series if each.in_legend and each.kind != "image"}
    entries = [_entry(series, theme) for series in shown.values()]
    if len(entries) > _MOST_ENTRIES:
        entries[_MOST_ENTRIES - 1 :] = [f"and {len(entries) - _MOST_ENTRIES + 1} more"]
    return "&nbsp;&nbsp; ".join(entries)


def _entry(series: Series, theme: Theme) -> str:
    label = series.label if len(series.label) <= 44 else f"{series.label[:24]}…{series.label[-19:]}"
    label = html.escape(label).replace(" ", "&nbsp;")
    glyph = "┆" if series.kind == "rule" and series.style else _GLYPHS.get(series.style or series.kind, "●")
    mark = f'<span style="color:{theme.colour(series.colour).name()}">{glyph}</span>'
    return f'<span style="white-space:nowrap">{mark}&nbsp;{label}</span>'
