"""A seeded random user works the window. Nothing may crash, hang, leak a thread or grow without end."""

import argparse
import faulthandler
import gc
import os
import random
import shutil
import socket
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import ExitStack
from itertools import cycle
from pathlib import Path
from unittest.mock import patch

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit, QMenu, QMessageBox, QTabWidget

from benchmarks.controls import allowed, controls, kind_of, operate, type_into
from benchmarks.report import print_table
from workbench.bundled import RESOURCES
from workbench.data.examples import EXAMPLES
from workbench.data.opening import Request
from workbench.evaluation.fitting import Recipe
from workbench.gui.app import prepare
from workbench.gui.plots.enlarged import Enlarged
from workbench.gui.theme import use_theme
from workbench.gui.window import TABS, Window
from workbench.methods.registry import QUICK

HANG_SECONDS = 120
WEIGHTS = {"open": 2, "change": 6, "train": 4, "pause": 1, "step": 1, "stop": 3, "compare": 0.5, "undo": 2}
WEIGHTS |= {"save": 1, "close": 0.3, "export": 1, "turn": 12, "click": 48, "run": 5, "rename": 1, "menu": 4}
WEIGHTS |= {"theme": 0.3, "resize": 0.5, "rest": 4, "model": 0.6, "help": 0.4}
_PLAIN = ("synthetic-ears", "heart", "mexican-hat")  # without hard samples
_EARS = RESOURCES / "synthetic-ears"
Answer = QMessageBox.StandardButton


class User:
    """Menu commands, and whatever controls are in view, the least used first. Files go to `folder`."""

    def __init__(self, seed, folder):
        self.random, self.folder = random.Random(seed), Path(folder)
        self.window = Window()
        self.window.show()
        self.done = Counter()
        self.used = {}  # how often each kind of control that came into view was worked
        self.faults = []
        self._working = False
        tabs, examples = ("Predict", "Explore", "Inspect"), (*_PLAIN, "four-hard-points")
        self._visits = cycle([(example, tab) for tab in tabs for example in examples])

    def work(self, count, look=lambda number: None, weights=WEIGHTS):
        self._working = True
        self._attend()
        with ExitStack() as stack:
            for owner, name, stand_in in (
                (QFileDialog, "getSaveFileName", self._save_name),
                (QFileDialog, "getOpenFileNames", lambda *_: (self._some_files(), "")),
                (QFileDialog, "getExistingDirectory", self._some_folder),
                (QDesktopServices, "openUrl", lambda _: True),
                (socket.socket, "connect", _offline),
                (socket, "getaddrinfo", _offline),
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
        self._working = False

    def open(self):
        files = self._some_files() if self.random.random() < 0.3 else []
        self.window.opener.open(files or [self.random.choice(self._examples())])
        self._breathe(0.1)

    def change(self):
        self._operate(self.window.sidebar)

    def train(self):
        self.window.commands.train.trigger()

    def model(self):
        """Train on each sort of data in turn, and look through a tab that needs the model."""
        example, tab = next(self._visits)
        self.stop()
        self.window.opener.request(
            Request((example,)), Recipe(QUICK, QUICK.settings()) if example in _PLAIN else None
        )
        self._rest_while_busy()
        self.train()
        self._rest_while_busy()
        self.window.show_tab(tab)
        for _ in range(20):
            self._breathe(0.05)
            self.click()

    def help(self):
        (manual,) = (each for each in _leaves(self.window.menuBar()) if each.shortcut().toString() == "F1")
        manual.trigger()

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

    def close(self):
        if self.random.random() < 0.5:
            self.window.commands.new.trigger()
            return
        self._shut()
        self.window = Window()
        self.window.show()
        self._listen()

    def turn(self):
        """To another tab, or to another page within the present one."""
        inner = [each for each in self.window.tabs.findChildren(QTabWidget) if each.isVisible()]
        tabs = self.random.choice([self.window.tabs, *inner])
        if tabs is self.window.tabs:
            self.window.show_tab(self.random.choice(TABS))
        elif shown := [at for at in range(tabs.count()) if tabs.isTabVisible(at) and tabs.isTabEnabled(at)]:
            tabs.setCurrentIndex(self.random.choice(shown))

    def click(self):
        """In whatever lies on top: a further window such as the manual, an enlarged plot, or the tab."""
        windows = [
            each for each in QApplication.topLevelWidgets() if each.parent() or isinstance(each, QDialog)
        ]
        covers = [each for each in (*windows, *self.window.findChildren(Enlarged)) if each.isVisible()]
        if not covers:
            self._operate(self.window.tabs.currentWidget())
        elif self.random.random() < 0.7:
            self._operate(covers[0])
        elif covers[0].isWindow():
            covers[0].close()
        else:
            QTest.keyClick(covers[0], Qt.Key.Key_Escape)

    def menu(self):
        self._choose_from(self.window.menuBar())

    def rename(self):
        self.window.commands.rename.trigger()
        for editor in self.window.runs.findChildren(QLineEdit):
            type_into(editor, self.random)

    def resize(self):
        self.window.showNormal()
        self.window.resize(*self.random.choice([(1280, 720), (1920, 1080), (1000, 640)]))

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
        widgets = controls(part)
        self.random.shuffle(widgets)
        if widgets:
            operate(self._least_used({kind_of(widget): widget for widget in widgets}), self.random)

    def _choose_from(self, menu):
        do = self.window.commands
        actions = [each for each in _leaves(menu) if each not in (do.quit, do.new)]
        if actions:
            self._least_used(
                {f"Menu: {each.text()[:24].strip('0123456789. ')}": each for each in actions}
            ).trigger()

    def _least_used(self, offered):
        weights = [(1 + self.used.setdefault(kind, 0)) ** -2 for kind in offered]
        (kind,) = self.random.choices(list(offered), weights)
        self.used[kind] += 1
        return offered[kind]

    def _examples(self):
        """A few of the many tables of classes, and all the others."""
        others = [key for key in EXAMPLES if not (RESOURCES / "tables" / f"{key}.csv").exists()]
        return ["iris", "wine", "breast", "glass", *others, "mexican-hat", *["synthetic-ears"] * 2]

    def _save_name(self, parent, title, start, filters):
        return str(self.folder / f"file{self.random.randrange(3)}"), self.random.choice(filters.split(";;"))

    def _some_files(self):
        if (data := self.window.state.data) and data.kind == "pictures" and self.random.random() < 0.8:
            return self.random.sample(sorted(map(str, _EARS.iterdir())), self.random.choice([1, 2, 3]))
        files = sorted(map(str, [*self.folder.glob("file*"), RESOURCES / "tables" / "iris.csv"]))
        return [self.random.choice(files)]

    def _some_folder(self, *_):
        """One with a person to enrol, or none."""
        person = self.folder / "people" / "newcomer"
        person.mkdir(parents=True, exist_ok=True)
        for path in sorted(_EARS.iterdir())[:3]:
            shutil.copy(path, person)
        return self.random.choice(["", str(person), str(person.parent)])

    def _listen(self):
        def hear(text, problem):
            if "Unexpected failure" in text:
                self._fault(text)

        self.window.state.message.connect(hear)

    def _fault(self, text):
        if not any(each.endswith(text) for each in self.faults):
            self.faults.append(f"Action {self.done.total()}: {text}")

    def _attend(self):
        """Work menus and dialogs. A dialog may wait inside this call, so the next is booked first."""
        if not self._working:
            return
        QTimer.singleShot(20, self._attend)
        if popup := QApplication.activePopupWidget():
            popup.close()
            if isinstance(popup, QMenu):
                self._choose_from(popup)
        elif dialog := QApplication.activeModalWidget():
            if self.random.random() < 0.9:
                self._operate(dialog)
            else:
                dialog.close()

    def _rest_while_busy(self):
        end = time.monotonic() + 15
        while self.window.state.jobs.running and time.monotonic() < end:
            self._breathe(0.05)

    def _breathe(self, seconds):
        end = time.monotonic() + seconds
        while True:
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            if time.monotonic() >= end and not QApplication.activeModalWidget():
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


def _leaves(menu):
    """The commands that a user could reach through it."""
    for action in menu.actions():
        if not (action.text() and action.isEnabled() and allowed(action.text())):
            continue
        if submenu := QMenu.menuInAction(action):
            submenu.aboutToShow.emit()
            yield from _leaves(submenu)
        else:
            yield action


def _offline(*_, **__):
    raise OSError("There is no network in this benchmark.")


def footprint():
    """Megabytes, threads (with those that Qt and Arrow keep in their pools) and widgets, on Linux."""
    gc.collect()
    resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    return round(resident / 1e6), len([*Path("/proc/self/task").iterdir()]), len(QApplication.allWidgets())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--controls", action="store_true", help="list how often each was worked")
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
    unused = [kind for kind, count in user.used.items() if not count]
    print(f"Of {len(user.used)} kinds of control that came into view, {len(unused)} were not worked.")
    if args.controls:
        print(*(f"{count:5} {kind}" for kind, count in sorted(user.used.items())), sep="\n")
    print(*user.faults, sep="\n")
    sys.exit(bool(user.faults))


if __name__ == "__main__":
    main()
