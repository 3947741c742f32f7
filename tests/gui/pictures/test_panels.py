import csv
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent

from workbench.gui.pictures import identify
from workbench.gui.pictures.cropping import CropDialog
from workbench.gui.pictures.gallery import GalleryView
from workbench.gui.pictures.identify import IdentifyView
from workbench.gui.pictures.match_view import MatchCurveView
from workbench.gui.pictures.measures_view import MeasuresView
from workbench.gui.pictures.people import VerifyDialog
from workbench.gui.predict.tab import PredictTab
from workbench.gui.run_view import Frame
from workbench.gui.train.selection_view import SelectionView
from workbench.pictures.folder import load_images, synthetic_ears
from workbench.pictures.settings import PRETRAINED, PictureSettings
from workbench.project.project import Project

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture(scope="module")
def ears():
    whole = synthetic_ears()
    return replace(whole, pictures=whole.pictures[:36], features=PictureSettings(copies=3))


@pytest.fixture
def show(qtbot, state, ears):
    state.open_data(ears)

    def shown(kind):
        view = kind(state)
        qtbot.addWidget(view)
        view.resize(830, 600)
        view.show()
        return view

    return shown


def train(state, settle):
    state.train(state.data, state.project.recipe, state.project.holdout)
    settle(state)
    return state.project.selected


def click(qtbot, gallery, line, place, keys=Qt.KeyboardModifier.NoModifier):
    view = gallery.thumbnails
    qtbot.mouseClick(view.viewport(), LEFT, keys, view.visualRect(view.lines.index(line, place)).center())


def test_the_gallery_excludes_mirrors_and_relabels_what_is_selected(qtbot, show, state, ears):
    gallery = show(GalleryView)
    assert "synthetic" in gallery.notes.text()
    assert not gallery.exclude.isEnabled()
    click(qtbot, gallery, 1, 1)
    click(qtbot, gallery, 1, 2, Qt.KeyboardModifier.ShiftModifier)
    gallery.exclude.click()
    assert state.data.people["synthetic-02"] == [6, 9, 10, 11]
    assert gallery.exclude.text() == "Include"
    gallery.exclude.click()
    gallery.mirror.click()
    assert np.array_equal(state.data.pictures[7].pixels, ears.pictures[7].pixels[:, ::-1])
    gallery.person.setText("<b>Ann")
    qtbot.keyClick(gallery.person, Qt.Key.Key_Return)
    assert gallery.thumbnails.lines.lines[0] == ("<b>Ann", [7, 8])
    assert [(i.row(), i.column()) for i in gallery.thumbnails.selectedIndexes()] == [(0, 0), (0, 1)]
    state.undo()
    assert gallery.thumbnails.lines.lines[1] == ("synthetic-02", list(range(6, 12)))


def test_a_dragged_box_crops_the_picture(qtbot, show, state, settle, ears):
    gallery = show(GalleryView)
    click(qtbot, gallery, 0, 0)
    gallery.crop.click()
    settle(state)
    dialog = gallery.findChild(CropDialog)
    qtbot.mousePress(dialog.canvas, LEFT, pos=dialog.canvas.rect().center())
    qtbot.mouseMove(dialog.canvas, QPoint(1, 1))
    qtbot.mouseRelease(dialog.canvas, LEFT)
    dialog.accept()
    settle(state)
    np.testing.assert_allclose(state.data.pictures[0].crop, (0, 0, 0.5, 0.5), atol=0.011)
    assert state.data.pictures[0].pixels.size < 0.3 * ears.pictures[0].pixels.size


def test_grouping_split_and_skipped_files(show, state, ears, tmp_path):
    gallery = show(GalleryView)
    gallery.subjects["classes"].click()
    assert state.data.summary.endswith("6 classes.")
    gallery.first.setValue(2)
    assert state.data.test.sum() == 24
    gallery.grouping.setCurrentIndex(gallery.grouping.findData("first"))
    gallery.grouping.activated.emit(0)
    assert "at least two people" in gallery.problem.text()
    shutil.copy(ears.folder / ears.pictures[0].path, tmp_path)
    (tmp_path / "Thumbs.db").touch()
    state.open_data(load_images(tmp_path))
    assert gallery.pages.isTabVisible(2)
    assert gallery.skipped.toPlainText().startswith("Thumbs.db: not a picture")


def test_requested_rows_are_shown_alone_until_all_are_asked_for(show, state):
    gallery = show(GalleryView)
    state.select_rows(np.array([3, 20]), reveal=True)
    assert [rows for _, rows in gallery.thumbnails.lines.lines] == [[3], [20]]
    gallery.show_all.click()
    assert len(gallery.thumbnails.lines.lines) == 6
    assert state.rows.tolist() == [3, 20]


def test_feature_settings_change_the_data_and_its_basis(show, state, settle):
    gallery = show(GalleryView)
    gallery.pages.setCurrentWidget(features := gallery.features)
    features.form.editors["basis_images"].setValue(4)
    features.pretrained.activated.emit(1)
    settle(state)
    assert state.data.features.pretrained == PRETRAINED
    assert len(features.basis.parts) == 4
    assert features.rebuilt.image is not None
    state.open_data(replace(state.data, pictures=state.data.pictures[:1]))
    settle(state)
    assert features.parts.image is None


def test_a_dropped_picture_is_identified_and_the_results_saved(window, ears, settle, tmp_path, monkeypatch):
    window.state.open_data(ears)
    train(window.state, settle)
    drop = QMimeData()
    drop.setUrls([QUrl.fromLocalFile(ears.folder / f"synthetic-{n}.jpg") for n in ("02_4", "15_1", "gone")])
    window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, drop, LEFT, Qt.KeyboardModifier.NoModifier)
    )
    settle(window.state)
    view = window.findChild(IdentifyView)
    assert view.verdict.text() == "synthetic-02"
    assert all(card.isVisible() and card.portrait.image is not None for card in view.cards)
    for line, verdict in ((1, "No confident match"), (2, "Skipped"), (0, "synthetic-02")):
        view.files.setCurrentRow(line)
        assert view.verdict.text() == verdict
    view.mirror.click()
    settle(window.state)
    assert view.verdict.text() == "No confident match"
    view.both_ways.click()
    settle(window.state)
    assert (view.verdict.text(), view.found.mirrored[0]) == ("synthetic-02", True)
    view.people.change([ears.folder / f"synthetic-15_{n}.jpg" for n in (2, 3)], "Ann")
    settle(window.state)
    back = window.findChild(PredictTab).back
    assert not back.isVisible()
    window.state.select_run(window.state.project.runs[0])
    settle(window.state)
    assert back.isVisible()
    back.click()
    settle(window.state)
    view.files.setCurrentRow(1)
    settle(window.state)
    assert (view.verdict.text(), view.cards[0].portrait.image is None) == ("Ann", False)
    view.compare.click()
    dialog = view.findChild(VerifyDialog)
    for side in (0, 1):
        dialog.open_path(side, ears.folder / f"synthetic-12_{side + 1}.jpg")
    settle(window.state)
    assert dialog.verdict.text() == "The same person"
    dialog.reject()
    monkeypatch.setattr(identify, "ask_save", lambda *_: tmp_path / "out.csv")
    view.save.click()
    settle(window.state)
    rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert [row["file"] for row in rows] == ["synthetic-02_4.jpg", "synthetic-15_1.jpg"]


def test_a_model_without_its_folder_shows_names_only(show, state, settle, ears):
    view = show(IdentifyView)
    state.open_project(Project(opened_model=train(state, settle).model))
    view.open_paths([ears.folder / "synthetic-03_4.jpg"])
    settle(state)
    assert view.cards[0].name.text() == "1. synthetic-03"
    assert all(card.portrait.image is None for card in view.cards)
    state.open_data(ears)
    settle(state)
    assert view.cards[0].portrait.image is not None
    view.open_paths([ears.folder / "gone.png"])
    settle(state)
    assert "gone.png: not found" in view.problem.text()
    assert view.found is None


def test_the_match_curve_and_the_selection_show_the_run(qtbot, show, state, settle):
    curves, measures, selection = show(MatchCurveView), show(MeasuresView), show(SelectionView)
    run = train(state, settle)
    assert [series.label for series in curves.plot.figure.series] == [
        "one network",
        "whole bag",
        "selected ensemble",
        "similarity alone",
    ]
    assert curves.cells[3][2].text() == f"{1 - run.error:.1%}"
    assert [len(plot.figure.series) for plot in measures.plots] == [2, 2, 2]
    before = run.model.match_threshold
    measures.strangers.slider.setValue(0)
    qtbot.waitUntil(lambda: run.model.match_threshold > before)
    settle(state)
    assert f"{run.model.match_threshold:.3f}" in measures.note.text()
    assert not selection.suits(Frame(run, run.model.ensemble, None, live=False))
    selection.show_frame(Frame(run, run.model.ensemble, run.best, live=False))
    matrix, kept, _ = selection.plot.figure.series
    assert np.array_equal(matrix.extra, run.best.detail.correlation)
    assert kept.x.tolist() == np.flatnonzero(run.best.detail.selected).tolist()
