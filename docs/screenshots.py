"""Retake the manual's pictures and the README's animation: python docs/screenshots.py [SCENE...]

It needs no screen. All data is from the examples, or made up here.
"""

import os
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QAbstractButton, QTabBar
from scipy.spatial import KDTree

from workbench.bundled import RESOURCES
from workbench.gui.app import prepare
from workbench.gui.hard_soft.suggesting import SuggestDialog
from workbench.gui.theme import use_theme
from workbench.gui.window import Window
from workbench.project.project import Project

PICTURES = Path(__file__).parent / "pictures"
SIZE = (1280, 720)


def wait(seconds=0.3):
    loop = QEventLoop()
    QTimer.singleShot(round(1000 * seconds), loop.quit)
    loop.exec()


def in_few_colours(frames):
    """With one palette. The commonest colours stay exact, where Pillow alone would tint the white."""
    whole = Image.fromarray(np.vstack(frames))
    common = [colour for _, colour in sorted(whole.getcolors(2**24), reverse=True)[:40]]
    others = whole.quantize(215, Image.Quantize.FASTOCTREE).getpalette()[: 3 * 215]
    palette = np.vstack([common, np.reshape(others, (-1, 3))]).astype(np.uint8)
    for frame in frames:
        colours, places = np.unique(np.asarray(frame.convert("RGBX")).view(np.uint32), return_inverse=True)
        nearest = KDTree(palette).query(colours.view(np.uint8).reshape(-1, 4)[:, :3])[1]
        image = Image.fromarray(nearest.astype(np.uint8)[places].reshape(frame.size[::-1]))
        image.putpalette(palette.tobytes())
        yield image


class Studio:
    def __init__(self, folder):
        self.folder, self.window = Path(folder), Window()
        self.state = self.window.state
        self.window.showNormal()
        self.window.resize(*SIZE)

    def settle(self):
        wait()
        while self.state.jobs.running:
            wait()

    def open(self, name, text=None):
        self.window.opener.open([name if text is None else self.write(name, text)])
        self.settle()

    def write(self, name, text):
        (self.folder / name).write_text(text, "utf-8")
        return self.folder / name

    def train(self):
        self.window.commands.train.trigger()
        self.settle()

    def turn(self, *titles):
        """To a tab, and on to pages within it."""
        for title in titles:
            bars = [bar for bar in self.window.findChildren(QTabBar) if bar.isVisible()]
            bar, at = next((b, at) for b in bars for at in range(b.count()) if b.tabText(at) == title)
            bar.setCurrentIndex(at)
            self.settle()

    def press(self, text):
        buttons = self.window.tabs.findChildren(QAbstractButton)
        next(each for each in buttons if each.isVisible() and each.text().startswith(text)).click()
        self.settle()

    def frame(self):
        self.window.tabs.currentWidget().setFocus()
        self.state.say("")
        return Image.fromqpixmap(self.window.grab()).convert("RGB")

    def take(self, name, *titles):
        self.turn(*titles)
        self.settle()
        (few,) = in_few_colours([self.frame()])
        few.save(PICTURES / f"{name}.png", optimize=True)


def animation(studio):
    window, state = studio.window, studio.state
    studio.take("welcome")
    frames = [studio.frame()]
    window.welcome.cards[1].example.click()
    studio.settle()
    frames.append(studio.frame())
    state.set_pace(0.03)
    window.commands.step.trigger()
    run, control = state.live_run, state.training.control
    for generation in np.unique(np.geomspace(2, 320, 22).round()):
        control.pause(False)
        while len(run.records) < generation and run.in_training:
            wait(0.002)
        control.pause()
        wait(0.6)
        window.commands.pause.setText("&Pause")  # it is held only for the picture
        window.status.activity.hide()
        frames.append(studio.frame())
    state.set_pace(0)
    control.pause(False)
    studio.settle()
    frames.append(studio.frame())
    first, *rest = in_few_colours(frames)
    durations = [1800, 1000, *[220] * (len(frames) - 3), 3500]
    first.save(
        PICTURES / "run.gif", save_all=True, append_images=rest, duration=durations, loop=0, optimize=True
    )


def first_model(studio):
    studio.open("breast")
    studio.take("data")
    studio.train()
    studio.take("train")


def runs(studio):
    state = studio.state
    studio.open("glass")
    for seed in range(3):
        state.set_recipe(replace(state.project.recipe, seed=seed))
        studio.train()
        state.overlay(state.project.runs[-1], True)
    state.rename_run(state.project.runs[0], "First try")
    use_theme("dark")
    studio.take("runs")
    use_theme("light")


def inspect(studio):
    studio.open("heart")
    studio.train()
    studio.take("inspect-errors", "Inspect", "Errors")
    studio.take("inspect-members", "Members")
    header, *lines = (RESOURCES / "tables" / "heart.csv").read_text("utf-8").splitlines()
    rows = [line.split(",")[:-1] for line in (header, *lines[:30])]
    rows[3][4], rows[6][3] = "3210", ""
    studio.turn("Predict")
    patients = studio.write("patients.csv", "\n".join(map(",".join, rows)))
    studio.window.pages["Predict"].content.open_paths([patients])
    studio.take("predict")


def decisions(studio):
    rng = np.random.default_rng(0)
    heat, shake, age = rng.normal((60, 4, 900), (8, 1, 250), (1500, 3)).T
    risk = (heat - 60) / 8 + (shake - 4) + (age - 900) / 500 + rng.normal(0, 0.7, 1500)
    states = np.where(risk > np.quantile(risk, 0.95), "fails", "runs")
    rows = map("{:.1f},{:.2f},{:.0f},{}".format, heat, shake, age, states)
    studio.open("pumps.csv", "\n".join(["temperature,vibration,hours,class", *rows]))
    studio.train()
    studio.take("decisions", "Inspect", "Decisions")


def explore(studio):
    rng = np.random.default_rng(0)
    cement, heat, days, sand = rng.uniform((250, 10, 3, 30), (450, 60, 90, 50), (400, 4)).T
    water, curing = cement * rng.normal(0.5, 0.05, 400), rng.choice(["air", "mist", "steam"], 400)
    strength = cement / 7 - water / 6 + 6 * np.log(days) - (heat - 35) ** 2 / 60 + 5 * (curing == "steam")
    cost = cement / 8 + days / 6 + heat / 8 + 4 * (curing != "air")
    noisy = (each + rng.normal(0, size, 400) for each, size in ((strength, 1.5), (cost, 0.7)))
    form = "{:.0f},{:.0f},{:.1f},{:.1f} °C,{:.0f},{},{:.1f},{:.1f}".format
    rows = map(form, cement, water, sand, heat, days, curing, *noisy)
    studio.open("mixes.csv", "\n".join(["cement,water,sand,temperature,days,curing,strength,cost", *rows]))
    studio.state.choose_target(6, 7)
    studio.train()
    studio.take("explore", "Explore")
    questions = studio.window.pages["Explore"].content.questions
    questions.number.setValue(3)
    studio.take("explore-why", "Why")
    studio.turn("What is best")
    questions.pages["What is best"].content.wishes.goal_rows[1].sense.setCurrentText("Minimise")
    studio.take("explore-best")


def reading(studio):
    rng = np.random.default_rng(0)
    rows = (
        f"{c:.1f};{w:.2f};{d:.0f};{c / 9 - 30 * w + d / 4 + 12:.1f}"
        for c, w, d in rng.uniform((250, 0.35, 3), (450, 0.65, 90), (60, 3))
    )
    lines = ["Concrete tests, spring series", "", "cement;water ratio;days;strength", *rows]
    studio.open("concrete.csv", "\n".join([*lines[:3], *(line.replace(".", ",") for line in lines[3:])]))
    studio.take("reading", "Reading")


def compare(studio):
    studio.open("wine")
    studio.turn("Compare")
    studio.window.pages["Compare"].content.start.click()
    studio.take("compare")


def hard_and_soft(studio):
    studio.open("four-hard-points")
    studio.take("marks-data")
    studio.train()
    studio.press("Su&ggest")
    studio.window.findChild(SuggestDialog).close()
    studio.take("marks-train")
    studio.take("marks-score", "Inspect")


def ears(studio):
    studio.open("synthetic-ears")
    studio.take("images-gallery")
    studio.take("images-features", "Features")
    studio.train()
    studio.take("images-train")
    studio.take("images-match", "Inspect", "Match curve")
    studio.take("images-measures", "Inspect", "Verification and strangers")
    studio.turn("Predict")
    studio.window.pages["Predict"].content.open_paths([RESOURCES / "synthetic-ears" / "synthetic-03_5.jpg"])
    studio.take("images-identify")


SCENES = (animation, first_model, runs, inspect, decisions, explore, reading, compare, hard_and_soft, ears)


def main():
    with tempfile.TemporaryDirectory() as folder:
        for name in ("CONFIG", "DATA", "STATE"):
            os.environ[f"XDG_{name}_HOME"] = f"{folder}/{name}"
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
        prepare()
        use_theme("light")
        for scene in SCENES:
            if scene.__name__ in sys.argv[1:] or not sys.argv[1:]:
                studio = Studio(folder)
                scene(studio)
                studio.state.open_project(Project())  # or closing would ask about unsaved work
                studio.window.close()


if __name__ == "__main__":
    main()
