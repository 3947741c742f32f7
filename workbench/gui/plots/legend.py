"""A legend as a line of text, which covers no data however small the plot is."""

import html

from workbench.gui.plots.canvas import colour_scale, levels
from workbench.gui.plots.series import Figure, Series
from workbench.gui.theme import Theme

_MOST_ENTRIES = 12
_GLYPHS = {"dashed": "┅", "line": "━", "rule": "┃", "ring": "○", "bars": "■", "band": "■"}
_GLYPHS |= {"o": "●", "s": "■", "t1": "▲", "t": "▼", "d": "◆", "x": "×", "+": "+", "star": "★"}


def legend_html(figure: Figure, theme: Theme) -> str:
    shown = {series.label: series for series in figure.series if series.in_legend}
    entries = [_entry(series, theme) for series in shown.values()]
    if len(entries) > _MOST_ENTRIES:
        entries[_MOST_ENTRIES - 1 :] = [f"and {len(entries) - _MOST_ENTRIES + 1} more"]
    return "&nbsp;&nbsp; ".join(entries)


def _entry(series: Series, theme: Theme) -> str:
    label = html.escape(series.label[:40]).replace(" ", "&nbsp;")
    if series.kind == "image":
        low, high = levels(series)
        scale = "".join(_glyph("█", colour.name()) for colour in colour_scale(series, theme))
        return f"{scale}&nbsp;{label},&nbsp;{_number(low)}&nbsp;to&nbsp;{_number(high)}"
    glyph = "┆" if series.kind == "rule" and series.style else _GLYPHS.get(series.style or series.kind, "●")
    return f"{_glyph(glyph, theme.colour(series.colour).name())}&nbsp;{label}"


def _number(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e9 else f"{value:.3g}"


def _glyph(glyph: str, colour: str) -> str:
    return f'<span style="color:{colour}">{glyph}</span>'
