"""How soon the window shows, and how it behaves while training. It needs a screen, such as Xvfb's."""

import subprocess
import sys
import time
from statistics import median

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication

from benchmarks.report import TARGET_HEADER, at_least, at_most, print_table
from workbench.data.examples import EXAMPLES
from workbench.evaluation.fitting import Recipe
from workbench.gui.app import prepare, start
from workbench.methods.registry import METHODS
from workbench.progress import silent
from workbench.project.control import Control
from workbench.project.run import Run, train

REPEATS = 3
SECONDS = 4.0
CASES = (("neil", "mexican-hat"), ("ncl", "vehicle"), ("bel", "sonar"))
_BEAT = 0.005
_SHOW = """
import os
from PySide6.QtTest import QTest
{}
QTest.qWaitForWindowExposed(window)
window.repaint()
os._exit(0)
"""
LAUNCHES = {
    "workbench": "from workbench.gui import app; application = app.prepare(); window = app.start()",
    "one empty plot": "import pyqtgraph; window = pyqtgraph.plot()",
}


def launch_seconds(program):
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", _SHOW.format(program)], check=True)
    return time.perf_counter() - began


class Paints(QObject):
    count = 0

    def eventFilter(self, watched, event):
        self.count += event.type() == QEvent.Type.Paint
        return False


def wait(seconds=None, until=None):
    loop = QEventLoop()
    if until is None:
        QTimer.singleShot(round(1000 * seconds), loop.quit)
    else:
        until.connect(loop.quit)
    loop.exec()


def endless(key):
    """The defaults, but for a run that outlasts the measurement."""
    method = METHODS[key]
    limits = {
        name: spec for name, spec in method.settings.params().items() if name in ("generations", "patience")
    }
    return Recipe(method, method.settings(**{name: int(spec.high) for name, spec in limits.items()}))


def headless_seconds(data, recipe, generations):
    """The time from the first of these generations to the second, without a window."""
    times, control = [], Control()

    def watch(run):
        times.append(time.perf_counter())
        if len(times) == generations[1]:
            control.stop()

    train(Run(data, recipe), control, watch)
    return times[-1] - times[generations[0] - 1]


def live(window, key, example):
    state, recipe = window.state, endless(key)
    state.open_data(EXAMPLES[example].load(silent))
    state.set_recipe(recipe)
    window.commands.train.trigger()
    run = state.live_run
    wait(0.7)
    counters, beats = [], []
    for plot in window.pages["Train"].content.curves.values():
        counters.append(Paints())
        plot.canvas.widget.viewport().installEventFilter(counters[-1])
    heart = QTimer(interval=round(1000 * _BEAT), timerType=Qt.TimerType.PreciseTimer)
    heart.timeout.connect(lambda: beats.append(time.perf_counter()))
    heart.start()
    began, first = time.perf_counter(), len(run.records)
    wait(SECONDS)
    seconds, last = time.perf_counter() - began, len(run.records)
    refreshes = min(counter.count for counter in counters) / seconds
    heart.stop()
    if state.training is None:
        raise SystemExit(f"{key} ended before the measurement did.")
    began = time.perf_counter()
    window.commands.stop.trigger()
    while run.status == "running":
        QApplication.processEvents()
        time.sleep(0.001)
    stopping = time.perf_counter() - began
    wait(0.5)
    lag = np.quantile(np.diff(beats) - _BEAT, 0.99)
    return (
        refreshes,
        1000 * lag,
        headless_seconds(state.data, recipe, (first, last)) / seconds,
        1000 * stopping,
    )


def main():
    ours, empty = (median(map(launch_seconds, [program] * REPEATS)) for program in LAUNCHES.values())
    prepare()
    window = start()
    window.autosave.timer.blockSignals(True)  # no recovery copies of a benchmark's runs
    figures = {case: np.median([live(window, *case) for _ in range(REPEATS)], axis=0) for case in CASES}
    header = ("run", "refreshes a second", "lag, ms", "share of headless speed", "Stop, ms")
    rows = [(" on ".join(case), *(f"{value:.3g}" for value in row)) for case, row in figures.items()]
    print_table("The window while training", header, rows)
    refreshes, lag, share, stop = np.array(list(figures.values())).T
    targets = [
        at_most(f"seconds to show ({ours / empty:.2f} times an empty pyqtgraph window)", 1.5, ours),
        at_least("refreshes a second, slowest curve", 10, refreshes.min()),
        at_most("event-loop lag at the 99th percentile, ms", 50, lag.max()),
        at_least("share of headless speed", 0.8, share.min()),
        at_most("Stop, ms", 200, stop.max()),
    ]
    print_table("Window targets, worst of the runs", TARGET_HEADER, targets)
    window.state.jobs.end_all()


if __name__ == "__main__":
    main()
