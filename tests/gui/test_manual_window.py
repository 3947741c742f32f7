from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QKeySequence, QTextDocument

from workbench.gui.manual import Manual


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
