"""Where each command sits in the menus and on the tool bar."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMainWindow, QMenu, QMessageBox, QToolBar, QToolButton

from workbench.data.examples import EXAMPLES
from workbench.gui import preferences
from workbench.gui.commands import Commands
from workbench.gui.icons import icon
from workbench.gui.theme import use_theme
from workbench.gui.widgets import no_mnemonic, primary, tip
from workbench.methods.registry import METHODS
from workbench.version import __version__

_THEMES = {"": "&System theme", "light": "&Light", "dark": "&Dark"}
_ICONS = {
    "new": "house",
    "open": "folder-open",
    "open_folder": "image",
    "save": "floppy-disk",
    "export": "export",
    "undo": "arrow-u-up-left",
    "redo": "arrow-u-up-right",
    "paste": "clipboard-text",
    "pause": "pause",
    "step": "skip-forward",
    "stop": "stop",
    "more": "fast-forward",
    "rename": "pencil-simple",
    "repeat": "repeat",
    "seeds": "dice-five",
    "report": "file-text",
    "remove": "trash",
}


def add_menus(
    window: QMainWindow, do: Commands, tabs: Mapping[str, Callable[[], None]], manual: Callable[[], None]
) -> None:
    recent = QMenu("Open &recent", window)
    recent.aboutToShow.connect(partial(_list_recent, recent, do))
    opening = (do.new, do.open, do.open_folder, do.open_uci, recent, _examples(window, do))
    turning = [do.action(name, show, f"Ctrl+{at}") for at, (name, show) in enumerate(tabs.items(), 1)]
    menus: dict[str, Iterable[QAction | QMenu | None]] = {
        "&File": (*opening, None, do.save, do.save_as, do.export, None, do.quit),
        "&Edit": (do.undo, do.redo, None, do.paste),
        "&Run": (do.train, do.pause, do.step, do.stop, do.more, None, *do.on_run),
        "&Papers": (),
        "&View": (*turning, None, *_themes(window, do)),
        "He&lp": (
            do.action("&Manual for this tab", manual, "F1"),
            do.action("&About and credits", partial(_about, window)),
        ),
    }
    for title, items in menus.items():
        menu = window.menuBar().addMenu(title)
        if not items:
            menu.aboutToShow.connect(partial(_list_papers, menu, do))
        for item in items:
            if item is None:
                menu.addSeparator()
            else:
                menu.addAction(item.menuAction() if isinstance(item, QMenu) else item)


def add_toolbar(window: QMainWindow, do: Commands) -> None:
    bar = QToolBar(movable=False)
    bar.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
    bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    bar.setIconSize(QSize(22, 16))
    for name, picture in _ICONS.items():
        getattr(do, name).setIcon(icon(picture))
    examples = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
    examples.setText("Examples")
    examples.setIcon(icon("squares-four"))
    examples.setToolButtonStyle(bar.toolButtonStyle())
    examples.setMenu(_examples(window, do))
    bar.addAction(do.open)
    bar.addWidget(examples)
    for group in ([do.train, do.pause, do.step, do.stop, do.more], [do.export, do.save]):
        bar.addSeparator()
        bar.addActions(group)
    do.train.setIcon(icon("play-fill", "paper"))
    do.train.setIconVisibleInMenu(False)
    primary(bar.widgetForAction(do.train))
    window.addToolBar(bar)


def _examples(window: QMainWindow, do: Commands) -> QMenu:
    menu = QMenu("&Examples", window, toolTipsVisible=True)
    for example in EXAMPLES.values():
        opens = partial(do.opener.open, [example.key])
        menu.addAction(do.action(example.title, opens, help=f"{example.description}\n{example.credit}"))
    return menu


def _list_recent(menu: QMenu, do: Commands) -> None:
    menu.clear()
    for path in preferences.recent():
        menu.addAction(no_mnemonic(str(path)), partial(do.opener.open, [path]))
    if menu.isEmpty():
        menu.addAction("Nothing yet").setEnabled(False)


def _list_papers(menu: QMenu, do: Commands) -> None:
    """Filled when first shown, so that the window need not wait for the comparison code."""
    from workbench.gui.compare.papers import fill_papers_menu

    if menu.isEmpty():
        fill_papers_menu(menu, do.state)


def _themes(window: QMainWindow, do: Commands) -> list[QAction]:
    def choose(name: str) -> None:
        preferences.set_theme(name)
        use_theme(name)

    group = QActionGroup(window)
    for name, text in _THEMES.items():
        action = group.addAction(do.action(text, partial(choose, name)))
        action.setCheckable(True)
        action.setChecked(name == preferences.theme())
    return group.actions()


def _about(window: QMainWindow) -> None:
    box = QMessageBox(window)
    box.setWindowTitle("About")
    box.setText(f"Ensemble Workbench {__version__}, under the MIT licence. It implements these papers.")
    box.setInformativeText(tip("\n\n".join(method.citation for method in METHODS.values())))
    box.setDetailedText("\n\n".join(f"{example.title}: {example.credit}" for example in EXAMPLES.values()))
    box.exec()
    box.deleteLater()
