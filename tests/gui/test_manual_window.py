import pytest
from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QKeySequence, QTextDocument

from workbench.bundled import MANUAL
from workbench.data.examples import EXAMPLES
from workbench.gui.manual import Manual, as_html, page_for
from workbench.gui.window import TABS
from workbench.progress import silent


@pytest.mark.parametrize("example", ["", "iris", "four-hard-points"])
def test_every_tab_has_a_page(example):
    data = EXAMPLES[example].load(silent) if example else None
    for tab in TABS:
        name, _, anchor = page_for(tab, data).partition("#")
        assert f'id="{anchor}' + '"' * bool(anchor) in as_html((MANUAL / name).read_text("utf-8"))


def test_f1_opens_the_tabs_page_with_its_links_and_pictures(window, qtbot):
    window.show_tab("Compare")
    next(a for a in window.findChildren(QAction) if a.shortcut() == QKeySequence("F1")).trigger()
    manual = window.findChild(Manual)
    browser = manual.browser
    assert (
        manual.contents.currentItem().text() == browser.toPlainText().splitlines()[0] == "Comparing methods"
    )
    assert browser.loadResource(QTextDocument.ResourceType.ImageResource.value, QUrl("pictures/compare.png"))
    browser.anchorClicked.emit(QUrl("methods/engine.md#baselines"))
    qtbot.waitUntil(lambda: browser.verticalScrollBar().value() > 0)
    browser.anchorClicked.emit(QUrl("../settings.md"))
    assert browser.toPlainText().startswith("Settings")
    browser.backward()
    assert manual.contents.currentItem().text() == "What the methods share"
    manual.search.setText("Dask Scheduler")
    manual.search.returnPressed.emit()
    assert browser.textCursor().selectedText().lower() == "dask scheduler"
    manual.close()
