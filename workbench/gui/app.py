"""Start the window."""

import gc
import signal
import sys
import traceback
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from workbench.bundled import RESOURCES
from workbench.errors import explain
from workbench.gui import preferences
from workbench.gui.theme import choose_font, use_theme
from workbench.gui.window import Window


def prepare() -> QApplication:
    application = QApplication(sys.argv[:1])
    _collect_on_this_thread(application)
    QApplication.setApplicationName("Ensemble Workbench")
    QApplication.setDesktopFileName("ensemble-workbench")
    QApplication.setWindowIcon(QIcon(str(RESOURCES / "icon.png")))
    QApplication.setStyle("Fusion")
    choose_font()
    use_theme(preferences.theme())
    return application


def _collect_on_this_thread(application: QApplication) -> None:
    """Left to itself, Python's collector also runs in workers, where destroying a Qt object crashes.

    pyqtgraph has such a timer too, but the welcome page should not wait for pyqtgraph's import.
    """

    def collect() -> None:
        for generation, threshold in enumerate(gc.get_threshold()):
            if gc.get_count()[generation] <= threshold:
                break
            gc.collect(generation)

    gc.disable()
    timer = QTimer(application, interval=1000)
    timer.timeout.connect(collect)
    timer.start()


def start(path: str | None = None) -> Window:
    """Show the window, and open `path` once the event loop runs."""
    window = Window()
    window.show()
    QTimer.singleShot(0, window.autosave.offer_recovery)
    if path is not None:
        QTimer.singleShot(0, lambda: window.opener.open([path]))
    return window


def run_window(path: str | None) -> int:
    application = prepare()
    window = start(path)

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        traceback.print_exception(error)
        window.state.complain(explain(error))

    sys.excepthook = report
    signal.signal(signal.SIGINT, lambda *_: window.close())
    return application.exec()
