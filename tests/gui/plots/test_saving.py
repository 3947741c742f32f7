import csv
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

from workbench.gui.plots import plot as plots
from workbench.gui.plots import save_dialog
from workbench.gui.theme import DARK, LIGHT, apply_theme


@pytest.fixture
def plot(qtbot):
    plot = plots.Plot("a<b", "A caption.", "=x", "y & z")
    qtbot.addWidget(plot)
    plot.name_ticks(x=["=1+1", "<i>"])
    with plot.drawing():
        plot.image("cells", [[3, 17], [25, 4]], style="counts")
        plot.line("line", [0, 1], [0.25, 0.75], 1, size=4)
        plot.points("points", [0], [1 / 3], 2, size=20)
        plot.bars("bars", [1], [0.2], 3, size=0.2)
        plot.band("band", [0, 1], [1, 1], [1.2, 1.3], 4)
        plot.rule("rule", 0.5)
    return plot


@pytest.fixture
def save(plot, tmp_path, monkeypatch):
    def save(name, title=None, unit="mm", **sizes):
        monkeypatch.setattr(save_dialog, "ask_save", lambda *_: tmp_path / name)
        plot.save_button.click()
        dialog = plot.findChildren(save_dialog.SaveDialog)[-1]
        dialog.unit.setCurrentText(unit)
        if title is not None:
            dialog.title.setText(title)
        for box, value in ({"across": 160, "up": 110, "points": 9} | sizes).items():
            getattr(dialog, box).setValue(value)
        dialog.confirm.click()
        return tmp_path / name

    return save


def test_a_png_is_large_on_white_and_has_every_colour_even_from_a_dark_window(save):
    apply_theme(DARK)
    try:
        image = Image.open(save("plot.png")).convert("RGB")
    finally:
        apply_theme(LIGHT)
    assert image.width >= 1800
    assert image.getpixel((2, 2)) == (255, 255, 255)
    for colour in LIGHT.series[:4]:
        assert (np.asarray(image) == list(bytes.fromhex(colour[1:]))).all(axis=2).sum() > 500


def test_an_svg_is_all_shapes_and_text(save):
    root = ElementTree.parse(save("plot.svg")).getroot()
    texts = {"".join(each.itertext()).strip() for each in root.iterfind(".//{*}text")}
    assert {"a<b", "=x", "y & z", "=1+1", "<i>", "17", "25"} <= texts
    assert root.find(".//{*}image") is None


def test_a_csv_has_the_numbers_in_full_and_no_formula(save):
    rows = list(csv.reader(save("plot.csv").read_text("utf-8-sig").splitlines()))
    assert rows[0] == ["series", "'=x", "y & z", "value"]
    assert ["points", "'=1+1", repr(1 / 3), ""] in rows
    assert ["cells", "<i>", "0.0", "17.0"] in rows
    assert ["band", "<i>", "1.0", "1.3"] in rows


def test_a_failure_to_save_is_shown(plot, save):
    assert not save("absent/plot.png").exists()
    assert "cannot be written" in plot.findChild(save_dialog.SaveDialog).problem.text()


def test_an_svg_needs_no_scaled_pens_and_keeps_fine_differences_between_large_values(plot, save):
    with plot.drawing():
        plot.line("line", 1e9 + np.arange(3), [1e6, 1e6 + 0.01, 1e6], 1)
    root = ElementTree.parse(save("plot.svg")).getroot()
    (path,) = (
        p
        for g in root.iterfind(".//{*}g")
        if g.get("stroke") == LIGHT.series[1]
        for p in g.findall("{*}path")
    )
    assert path.get("vector-effect", "none") == "none"
    x, y = np.array([point[1:].split(",") for point in path.get("d").split()], float).T
    assert np.diff(x).min() > 100
    assert y[0] - y[1] > 200


def test_names_that_would_collide_are_thinned_and_not_dropped(plot, save):
    plot.name_ticks(y=[f"class {number}" for number in range(100)])
    with plot.drawing():
        plot.points("points", range(100), range(100))
    assert 10 < save("plot.svg").read_text().count(">class ") < 50


def test_a_figure_takes_a_size_a_title_and_a_font_size(plot, save):
    assert Image.open(save("plot.png", unit="pixels", across=800, up=500)).size == (800, 500)
    box = re.search(
        rb"/MediaBox \[0 0 ([\d.]+) ([\d.]+)", save("a.pdf", unit="inches", across=4, up=3).read_bytes()
    )
    assert tuple(map(float, box.groups())) == (288, 216)

    def sizes(points):
        root = ElementTree.parse(save("plot.svg", "Figure 2", points=points)).getroot()
        return {"".join(t.itertext()).strip(): float(t.get("font-size")) for t in root.iterfind(".//{*}text")}

    small, large = sizes(9), sizes(18)
    for text in ("Figure 2", "=x", "=1+1", "cells"):
        assert large[text] == pytest.approx(2 * small[text])
    assert plot.figure.title == "a<b"
