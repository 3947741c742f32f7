"""The reading panel and the dialogs, by clicking."""

import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QApplication, QDialogButtonBox

from workbench.data.opening import Request, open_data
from workbench.errors import Option, options_of
from workbench.gui.reading import panel as panel_module
from workbench.gui.reading.dialogs import ReadDialog, UciDialog
from workbench.gui.reading.panel import ReadingPanel
from workbench.storage.repeat import arguments_for
from workbench.tables import uci

TEXT = "<b>Trial</b>\n\nx;z;k\n1,5;2;Yes\n-200;3;no\n2,5;1;yes\n3,5;4;no\n"


def choose(choice, value):
    choice.setCurrentIndex(choice.findData(value))
    choice.activated.emit(choice.currentIndex())


def open_button(dialog):
    return dialog.buttons.button(QDialogButtonBox.StandardButton.Open)


@pytest.fixture
def panel(qtbot, state, tmp_path):
    (tmp_path / "a.csv").write_text(TEXT)
    state.open_data(open_data(Request([tmp_path / "a.csv"])))
    panel = ReadingPanel(state)
    qtbot.addWidget(panel)
    panel.show()
    return panel


def test_the_guesses_and_the_skipped_lines_show(panel):
    shown = {name: choice.currentText() for name, choice in panel.form.choices.items() if choice.isVisible()}
    assert list(shown) == ["encoding", "separator", "decimal", "header"]
    assert (shown["separator"], panel.form.skip.text()) == ("semicolon (guessed)", "2 (guessed)")
    assert "<b>Trial</b>" in panel.notes.toPlainText()
    assert panel.lines.toPlainText().startswith(" 1 × <b>Trial</b>")


def test_the_names_and_the_rows_can_be_pointed_at(qtbot, panel, state, settle, tmp_path):
    (tmp_path / "b.csv").write_text("age,mass,k\nAlter,Masse,Art\n1,2,a\n3,4,b\n5,7,a\n8,9,b\n9,9,b\n")
    state.open_data(open_data(Request([tmp_path / "b.csv"])))
    panel.pages.setCurrentWidget(panel.picker)
    panel.resize(400, 700)

    def point(line, button):
        place = panel.lines.cursorRect(QTextCursor(panel.lines.document().findBlockByNumber(line - 1)))
        qtbot.mouseClick(panel.lines.viewport(), Qt.MouseButton.LeftButton, pos=place.center())
        button.click()
        settle(state)

    for line, button in ((2, panel.picker.names), (4, panel.picker.first), (6, panel.picker.last)):
        point(line, button)
    assert state.data.table.names == ("Alter", "Masse", "Art")
    assert state.data.table.columns[0].numbers.tolist() == [3, 5, 8]
    assert "".join(line[3] for line in panel.lines.toPlainText().split("\n")) == "×N×   ×"
    assert arguments_for(state.data)[-4:] == ["--names", "2", "--rows", "4-6"]
    point(1, panel.picker.first)
    assert "cannot start in line 1" in panel.form.refusal.text()
    with qtbot.waitSignal(panel.form.refused) as refused:
        point(3, panel.picker.last)
    assert refused.args == ["The last row (line 3) cannot be above the first (line 4)."]
    assert len(state.data) == 3


def test_notes_name_no_option_of_the_command_line(panel, state):
    assert any(Option("merge_labels", False) in options_of(note) for note in state.data.table.notes)
    assert "to keep them apart (see “Merge labels”)." in panel.notes.toPlainText()


def test_a_change_reads_again_and_can_be_undone(qtbot, panel, state, settle):
    qtbot.keyClicks(panel.form.missing, "-200")
    qtbot.keyClick(panel.form.missing, Qt.Key.Key_Return)
    settle(state)
    panel.form.switches["merge_labels"].click()
    settle(state)
    assert (state.data.table.columns[0].missing, len(state.data.target.classes)) == (1, 3)
    state.undo()
    assert len(state.data.target.classes) == 2
    assert panel.form.switches["merge_labels"].isChecked()
    qtbot.keyClick(panel.form.skip, Qt.Key.Key_Up)
    settle(state)
    assert (panel.form.skip.value(), state.data.table.named) == (3, False)


def test_a_failure_keeps_the_table(panel, state, settle, tmp_path):
    before = state.data
    (tmp_path / "a.csv").unlink()
    choose(panel.form.choices["header"], "no")
    settle(state)
    assert state.data is before
    assert "a.csv" in panel.problem.text()


def test_files_can_be_stacked_and_named_as_the_test_set(panel, state, settle, tmp_path, monkeypatch):
    monkeypatch.setattr(panel_module, "ask_open", lambda *_: [tmp_path / "a.csv"])
    sizes = []
    for button in (panel.stack, panel.test, panel.test):
        button.click()
        settle(state)
        sizes.append((len(state.data), 0 if state.data.test is None else state.data.test.sum()))
    assert sizes == [(8, 0), (12, 4), (8, 0)]


def test_an_example_shows_its_credit_and_no_options(panel, state):
    state.open_data(open_data(Request(["iris"])))
    assert "Fisher" in panel.notes.toPlainText()
    assert not panel.form.isVisible()


def test_an_ambiguous_paste_is_settled_in_the_dialog(window, settle):
    QApplication.clipboard().setText("x\tk\n1,250\ta\n2,500\tb\n")
    window.commands.paste.trigger()
    settle(window.state)
    dialog = window.findChild(ReadDialog)
    assert "'1,250'" in dialog.problem.text()
    assert not open_button(dialog).isEnabled()
    choose(dialog.form.choices["decimal"], "comma")
    settle(window.state)
    open_button(dialog).click()
    assert window.state.data.table.columns[0].numbers.tolist() == [1.25, 2.5]


def test_the_uci_dialog_opens_a_kept_set_without_the_network(qtbot, window, settle, monkeypatch):
    monkeypatch.setattr(uci, "_fetch", None)
    entry = uci.Entry(12, "Demo", "By a lab.", {}, ["12"])
    entry.path.parent.mkdir(parents=True)
    entry.path.write_text("x,k\n1.5,a\n2.5,b\n")
    entry.path.with_suffix(".json").write_text(json.dumps(vars(entry)))
    window.commands.open_uci.trigger()
    dialog = window.findChild(UciDialog)
    qtbot.keyClicks(dialog.key, "0")
    open_button(dialog).click()
    settle(window.state)
    assert "name or the number" in dialog.problem.text()
    dialog.kept.setCurrentRow(0)
    open_button(dialog).click()
    settle(window.state)
    assert window.state.data.name == "Demo"
