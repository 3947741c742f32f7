"""The one icon set: Phosphor, from QtAwesome."""

from functools import cache
from pathlib import Path

import qtawesome
from PySide6.QtGui import QIcon

from workbench.gui.theme import Colour, following


@cache
def _phosphor() -> qtawesome.IconicFont:
    """`qtawesome.icon` would first load and check all twelve of its fonts."""
    folder = Path(qtawesome.get_fonts_info()[0])
    font, names = (next(folder.glob(f"phosphor*.{suffix}")).name for suffix in ("ttf", "json"))
    return qtawesome.IconicFont(("ph", font, names))


@cache
def icon(name: str, colour: Colour = "ink") -> QIcon:
    """It follows the theme. `qta-browser` lists the names, under `ph`."""
    _phosphor().icon_cache.clear()  # it goes by a colour's present value
    colours = {"color": following(colour), "color_disabled": following("faint", 0.45)}
    return QIcon(_phosphor().icon(f"ph.{name}", scale_factor=1.14, **colours))
