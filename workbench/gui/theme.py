"""Light and dark colours, and the type scale. The first six series stay apart for colour-blind readers."""

from dataclasses import dataclass
from string import Template
from typing import Literal, TypeAlias

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QFontInfo, QPalette
from PySide6.QtWidgets import QApplication

from workbench.bundled import RESOURCES

# A series number, or a role.
Colour: TypeAlias = int | Literal["ink", "faint", "problem", "warning", "accent", "paper", "line", "tint"]
Look: TypeAlias = Literal["small", "plain", "faint", "problem", "bold", "heading", "figure", "title"]

_STYLE = RESOURCES / "style"
_TYPE_SCALE = {"small": 0.92, "heading": 1.2, "figure": 1.9, "title": 2.2}
_HEAVY = ("bold", "heading", "figure", "title")
_NARROWER_FONTS = ("Inter", "Noto Sans", "Cantarell", "Ubuntu", "Liberation Sans")
_FOLLOWERS: dict[tuple[Colour, float], QColor] = {}


@dataclass(frozen=True)
class Theme:
    window: str
    paper: str
    button: str
    line: str  # between things
    edge: str  # around a control
    ink: str
    faint: str
    problem: str
    warning: str
    cream: str  # behind a warning
    tint: str  # a little of the accent, behind what is chosen
    series: tuple[str, ...]

    @property
    def accent(self) -> str:
        return self.series[0]

    def colour(self, colour: Colour, alpha: float = 1.0) -> QColor:
        name = self.series[colour % len(self.series)] if isinstance(colour, int) else getattr(self, colour)
        result = QColor(name)
        result.setAlphaF(alpha)
        return result


LIGHT = Theme(
    window="#f2f5fb",
    paper="#ffffff",
    button="#ffffff",
    line="#e0e6f1",
    edge="#c3ccdd",
    ink="#16213a",
    faint="#5a6782",
    problem="#b3261e",
    warning="#8a5200",
    cream="#fff4dc",
    tint="#e2ebff",
    series=(
        *("#2563eb", "#e8690b", "#009e73", "#c2408f", "#e0b400", "#4cc3e8"),
        *("#4b2a8a", "#7a4a21", "#9fd68a", "#f59ab5"),
    ),
)
DARK = Theme(
    window="#10151f",
    paper="#19202e",
    button="#232c3e",
    line="#2a3447",
    edge="#43506a",
    ink="#e8edf7",
    faint="#9aa8c2",
    problem="#ff8a80",
    warning="#ffc861",
    cream="#372d18",
    tint="#223a66",
    series=(
        *("#5b9bff", "#ff8a2b", "#12b886", "#e0559f", "#f7ea5e", "#b5f0ff"),
        *("#8a4fe0", "#b08968", "#8ce05a", "#ffc2d4"),
    ),
)


def current_theme() -> Theme:
    return DARK if QApplication.palette().color(QPalette.ColorRole.Window).lightness() < 128 else LIGHT


def following(colour: Colour, alpha: float = 1.0) -> QColor:
    """One object, which is changed in place whenever the theme is."""
    return _FOLLOWERS.setdefault((colour, alpha), current_theme().colour(colour, alpha))


def font_for(look: Look) -> QFont:
    font = QApplication.font()
    font.setPointSizeF(QFontInfo(font).pointSizeF() * _TYPE_SCALE.get(look, 1))
    if look in _HEAVY:
        font.setWeight(QFont.Weight.DemiBold)
    return font


def choose_font() -> None:
    """The desktop's font stays. Without one, Qt falls back on DejaVu, which is too wide for small plots."""
    font = QApplication.font()
    if QFontInfo(font).family() == "DejaVu Sans":
        font.setFamily(next(filter(QFontDatabase.hasFamily, _NARROWER_FONTS), font.family()))
        QApplication.setFont(font)


def use_theme(name: str) -> None:
    """`light`, `dark`, or empty for that of the system."""
    dark = name == "dark" if name else QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    apply_theme(DARK if dark else LIGHT)


def apply_theme(theme: Theme) -> None:
    """Widgets that paint themselves follow by handling `QEvent.Type.PaletteChange`."""
    for key, follower in _FOLLOWERS.items():
        follower.setRgba(theme.colour(*key).rgba())
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.button), QColor(theme.window))
    for colour, roles in (
        (theme.paper, (role.Base, role.ToolTipBase, role.HighlightedText)),
        (theme.window, (role.AlternateBase,)),
        (theme.ink, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (theme.faint, (role.PlaceholderText,)),
        (theme.problem, (role.BrightText,)),
        (theme.accent, (role.Highlight, role.Link, role.Accent)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, theme.colour("faint", 0.6))
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    # Without this, a widget under a style sheet keeps the palette that it was born with.
    application.setAttribute(Qt.ApplicationAttribute.AA_UseStyleSheetPropagationInWidgetStyles)
    application.setPalette(palette)
    names = {
        "accent": theme.accent,
        "folder": _STYLE.as_posix(),
        "shade": "dark" if theme is DARK else "light",
    }
    sheet = Template((_STYLE / "window.qss").read_text("utf-8")).substitute(vars(theme) | names)
    if sheet != application.styleSheet():
        application.setStyleSheet(sheet)
