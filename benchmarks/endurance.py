"""A seeded random user works the window. Nothing may crash, hang, leak a thread or grow without end."""

import argparse
import faulthandler
import gc
import os
import random
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QFileDialog,
    QMessageBox,
    QSlider,
    QTabBar,
    QWidget,
)

from benchmarks.report import print_table
from workbench.gui.app import prepare
from workbench.gui.export_dialog import ExportDialog
from workbench.gui.plots.plot import Plot
from workbench.gui.theme import use_theme
from workbench.gui.window import TABS, Window

HANG_SECONDS = 120
DATA = ("iris", "wine", "breast", "mexican-hat", "four-hard-points", "hard-surface", "synthetic-ears")
Answer = QMessageBox.StandardButton


class User:
    """Menu commands, and clicks on whatever the present tab shows. Files go to `folder`."""

    def __init__(self, seed, folder):
        self.random, self.folder = random.Random(seed), Path(folder)
        self.window = Window()
        self.window.show()
        self.done = Counter()
        self.faults = []

    def work(self, count, look=lambda number: None):
        weights = {"open": 5, "change": 10, "train": 9, "pause": 3, "step": 3, "stop": 4, "compare": 1}
        weights |= {"undo": 4, "save": 2, "close": 1, "export": 2, "turn": 14, "click": 28, "run": 6}
        weights |= {"theme": 1, "rest": 7}
        dismisser = QTimer(interval=20)
        dismisser.timeout.connect(self._dismiss)
        dismisser.start()
        with ExitStack() as stack:
            for owner, name, stand_in in (
                (QFileDialog, "getSaveFileName", self._save_name),
                (QFileDialog, "getOpenFileNames", lambda *_: (self._some_files(), "")),
                (QFileDialog, "getExistingDirectory", lambda *_: ""),
                (
                    QMessageBox,
                    "exec",
                    lambda _: self.random.choice([Answer.Save, Answer.Discard, Answer.Cancel]),
                ),
                (
                    sys,
                    "excepthook",
                    lambda _, error, __: self._fault("".join(traceback.format_exception(error))),
                ),
            ):
                stack.enter_context(patch.object(owner, name, stand_in))
            self._listen()
            for number, name in enumerate(self.random.choices([*weights], [*weights.values()], k=count), 1):
                self.done[name] += 1
                getattr(self, name)()
                self._breathe(0.01)
                look(number)
            self._shut()
        dismisser.stop()

    def open(self):
        files = self._some_files() if self.random.random() < 0.3 else []
        self.window.opener.open(files or [self.random.choice(DATA)])
        self._breathe(0.1)

    def change(self):
        self._operate(self.window.sidebar)

    def train(self):
        self.window.commands.train.trigger()

    def pause(self):
        self.window.commands.pause.trigger()

    def step(self):
        self.window.commands.step.trigger()

    def stop(self):
        self.window.commands.stop.trigger()

    def compare(self):
        self.window.show_tab("Compare")
        self._breathe(0)
        self.window.pages["Compare"].content.start.click()

    def undo(self):
        self.random.choice([self.window.commands.undo, self.window.commands.redo]).trigger()

    def save(self):
        self.random.choice([self.window.commands.save, self.window.commands.save_as]).trigger()

    def export(self):
        self.window.commands.export.trigger()
        for dialog in self.window.findChildren(ExportDialog):
            if dialog.isVisible():
                self.random.choice([*dialog.choices.values()]).click()
                dialog.confirm.click()

    def close(self):
        if self.random.random() < 0.5:
            self.window.commands.new.trigger()
            return
        self._shut()
        self.window = Window()
        self.window.show()
        self._listen()

    def turn(self):
        self.window.show_tab(self.random.choice(TABS))

    def click(self):
        self._operate(self.window.tabs.currentWidget())

    def run(self):
        if self.random.random() < 0.6:
            self._operate(self.window.runs)
        else:
            self.random.choice(self.window.commands.on_run).trigger()

    def theme(self):
        use_theme(self.random.choice(["light", "dark"]))

    def rest(self):
        self._breathe(0.3)

    def _operate(self, part):
        kinds = (QAbstractButton, QAbstractItemView, QComboBox, QSlider, QTabBar, Plot)
        widgets = [w for w in part.findChildren(QWidget) if isinstance(w, kinds) and w.isVisible()]
        if not (widgets := [widget for widget in widgets if widget.isEnabled()]):
            return
        widget, pick = self.random.choice(widgets), self.random.randrange
        if isinstance(widget, QAbstractButton):
            widget.click()
        elif isinstance(widget, QComboBox):
            QTest.keyClick(widget, self.random.choice([Qt.Key.Key_Down, Qt.Key.Key_Up, Qt.Key.Key_End]))
        elif isinstance(widget, QSlider):
            widget.setValue(pick(widget.minimum(), widget.maximum() + 1))
        else:
            area = widget.canvas.widget if isinstance(widget, Plot) else widget
            area = area if isinstance(area, QTabBar) else area.viewport()
            point = QPoint(pick(max(1, area.width())), pick(max(1, min(area.height(), 200))))
            QTest.mouseClick(area, Qt.MouseButton.LeftButton, pos=point)

    def _save_name(self, parent, title, start, filters):
        return str(self.folder / f"file{self.random.randrange(3)}"), self.random.choice(filters.split(";;"))

    def _some_files(self):
        files = sorted(map(str, self.folder.glob("file*")))
        return [self.random.choice(files)] if files else []

    def _listen(self):
        def hear(text, problem):
            if "Unexpected failure" in text:
                self._fault(text)

        self.window.state.message.connect(hear)

    def _fault(self, text):
        self.faults.append(f"Action {self.done.total()}: {text}")

    def _dismiss(self):
        if widget := QApplication.activePopupWidget() or QApplication.activeModalWidget():
            widget.close()

    def _breathe(self, seconds):
        end = time.monotonic() + seconds
        while True:
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if time.monotonic() >= end:
                return
            time.sleep(0.002)

    def _shut(self):
        while not self.window.close():
            pass
        if any(job.isRunning() for job in self.window.state.jobs.running):
            self._fault("A job outlived the window.")
        self._breathe(0)
        self.window.deleteLater()
        self._breathe(0)


def footprint():
    """Megabytes, threads (with those that Qt and Arrow keep in their pools) and widgets, on Linux."""
    gc.collect()
    resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    return round(resident / 1e6), len([*Path("/proc/self/task").iterdir()]), len(QApplication.allWidgets())


def main():

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    faulthandler.enable()
    rows = []

    def look(number):
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        if number % (args.actions // 8 or 1) == 0:
            rows.append((number, *footprint(), len(user.faults)))

    with tempfile.TemporaryDirectory() as folder:
        for name in ("CACHE", "CONFIG", "DATA", "STATE"):
            os.environ[f"XDG_{name}_HOME"] = f"{folder}/{name}"
        os.environ["HF_HUB_OFFLINE"] = "1"
        prepare()
        user = User(args.seed, folder)
        user.work(args.actions, look)
    faulthandler.cancel_dump_traceback_later()
    rows.append(("closed", *footprint(), len(user.faults)))
    print_table("A random user", ("actions", "memory, MB", "threads", "widgets", "faults"), rows)
    print(*user.faults, sep="\n")
    sys.exit(bool(user.faults))


if __name__ == "__main__":
    main()
