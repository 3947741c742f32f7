"""The manual's pages, from the files that are installed with the program."""

import itertools
import re
from pathlib import Path

from markdown_it import MarkdownIt
from PySide6.QtCore import QEvent, QSignalBlocker, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QKeySequence, QPixmap, QShortcut, QTextCursor, QTextDocument
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QTextBrowser, QWidget

from workbench.bundled import MANUAL
from workbench.gui.theme import current_theme
from workbench.gui.widgets import column, icon_button, named, row
from workbench.source import Source

_FRONT = MANUAL.parent / "README.md"
_OF_TABS = {"Train": "first-model.md#2-train"}  # any other tab's page has its name
_OF_KINDS = {"pictures": {"Data": "images.md", "Predict": "images.md"}, "table": {"Data": "columns.md"}}
_MARGIN = 22
_STYLE = """
p, li {{ line-height: 125%; }}
h2 {{ margin-top: 22px; }}
a {{ color: {accent}; text-decoration: none; }}
pre, code, th {{ background-color: {window}; }}
pre {{ white-space: pre-wrap; }}
table {{ border-collapse: collapse; margin: 8px 0; }}
th, td {{ border: 1px solid {edge}; padding: 4px 8px; text-align: left; }}
img {{ max-width: 100%; }}
"""


def page_for(tab: str, data: Source | None) -> str:
    pages = _OF_TABS | ({"Data": "first-model.md"} if data is None else _OF_KINDS[data.kind])
    if data is not None and data.hard is not None:
        pages |= dict.fromkeys(("Data", "Train"), "hard-and-soft.md")
    return pages.get(tab, f"{tab.lower()}.md")


def as_html(text: str) -> str:
    """Headings get the anchors that they have on GitHub, which the pages' links use."""
    parser = MarkdownIt("commonmark").enable("table")
    tokens = parser.parse(text)
    for token, inside in itertools.pairwise(tokens):
        if token.type == "heading_open":
            token.attrSet("id", re.sub(r"[^\w\- ]", "", inside.content.lower()).replace(" ", "-"))
        elif inside.content.startswith("!["):
            token.attrSet("style", "line-height: 100%")  # or a picture gets a gap in proportion
    return str(parser.renderer.render(tokens, parser.options, {}))


class _Browser(QTextBrowser):
    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self._page = QUrl()  # `source` is still the last page while the next one's pictures load
        self.document().setDocumentMargin(_MARGIN)
        self.anchorClicked.connect(self.follow)

    def follow(self, link: QUrl) -> None:
        if (url := self.source().resolved(link)).isLocalFile():
            self.setSource(url, QTextDocument.ResourceType.HtmlResource)
        else:
            QDesktopServices.openUrl(url)

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        if kind == QTextDocument.ResourceType.ImageResource.value:
            return self._fitted(QPixmap(self._page.resolved(QUrl(name)).toLocalFile()))
        self._page = QUrl(name)
        path = Path(self._page.toLocalFile())
        self.document().setDefaultStyleSheet(_STYLE.format_map(_colours()))
        return as_html(path.read_text("utf-8") if path.is_file() else "This page is not installed.")

    def _fitted(self, picture: QPixmap) -> QPixmap:
        """Qt's own shrinking drops pixels, which makes the text in a screenshot illegible."""
        ratio, room = self.devicePixelRatio(), self.width() - 3 * _MARGIN
        width = round(ratio * min(picture.width(), room))
        fitted = (
            picture.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation) if picture else picture
        )
        fitted.setDevicePixelRatio(ratio)
        return fitted

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and not self.source().isEmpty():
            self.reload()


class Manual(QWidget):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("Manual – Ensemble Workbench")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.browser = named(_Browser(), "Page")
        self.search = named(QLineEdit(placeholderText="Search", clearButtonEnabled=True), "Search the manual")
        self.contents = named(QListWidget(), "Contents")
        self.contents.setWordWrap(True)
        self.contents.setFixedWidth(250)
        self.contents.setSpacing(1)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._texts = {path: path.read_text("utf-8") for path in _pages()}
        for path, text in self._texts.items():
            QListWidgetItem(text.partition("\n")[0].strip("# ").replace("`", ""), self.contents).setToolTip(
                path.stem
            )
        back = icon_button("arrow-left", "Back", self.browser.backward)
        forward = icon_button("arrow-right", "Forward", self.browser.forward)
        for step, available in (
            (back, self.browser.backwardAvailable),
            (forward, self.browser.forwardAvailable),
        ):
            step.setEnabled(False)
            available.connect(step.setEnabled)
        self.setLayout(
            row(column(row(back, forward, self.search), self.contents), (self.browser, 1), margin=8)
        )
        self.contents.currentRowChanged.connect(self._turn)
        self.browser.sourceChanged.connect(self._mark)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find)
        QShortcut(QKeySequence.StandardKey.Find, self, self.search.setFocus)
        QShortcut(QKeySequence.StandardKey.Cancel, self, self.close)
        self.resize(self.screen().availableSize().boundedTo(parent.size()) * 0.9)

    def open(self, page: str) -> None:
        """`page` may end in an anchor."""
        self.search.clear()
        self.showNormal() if self.isMinimized() else self.show()
        self.browser.follow(QUrl.fromLocalFile(f"{MANUAL}/").resolved(QUrl(page)))
        self.browser.setFocus()
        self.raise_()
        self.activateWindow()

    def _turn(self, at: int) -> None:
        if at >= 0:
            self.browser.follow(QUrl.fromLocalFile(list(self._texts)[at]))
            self.browser.find(self.search.text())

    def _mark(self, url: QUrl) -> None:
        pages, path = list(self._texts), Path(url.toLocalFile())
        with QSignalBlocker(self.contents):
            self.contents.setCurrentRow(pages.index(path) if path in pages else -1)

    def _filter(self, words: str) -> None:
        for at, text in enumerate(self._texts.values()):
            self.contents.setRowHidden(at, words.casefold() not in " ".join(text.casefold().split()))

    def _find(self) -> None:
        """The next place on this page, and then on the next page that is listed."""
        listed = [at for at in range(self.contents.count()) if not self.contents.isRowHidden(at)]
        if listed and not self.browser.find(self.search.text()):
            self.browser.moveCursor(QTextCursor.MoveOperation.Start)
            self.contents.setCurrentRow(
                next((at for at in listed if at > self.contents.currentRow()), listed[0])
            )


def _pages() -> list[Path]:
    """In the order in which the front page last links to them, which is that of its table of contents."""
    front = _FRONT.read_text("utf-8")

    def place(page: Path) -> tuple[int, bool, int, Path]:
        found = front.rfind(f"({page.relative_to(MANUAL.parent).as_posix()})")
        return len(page.parts), found < 0, found, page

    return [_FRONT, *sorted(MANUAL.rglob("*.md"), key=place), MANUAL.parent / "CHANGELOG.md"]


def _colours() -> dict[str, str]:
    theme = current_theme()
    return {"accent": theme.accent, "window": theme.window, "edge": theme.edge}
