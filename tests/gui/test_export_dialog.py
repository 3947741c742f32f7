import pytest
from PySide6.QtWidgets import QFileDialog, QMessageBox

from workbench.gui.export_dialog import ExportDialog


@pytest.fixture
def dialog(qtbot, state, settle, make_model):
    dialog = ExportDialog(None, state, make_model())
    dialog.open()
    settle(state)
    return dialog


@pytest.mark.parametrize(
    ("typed", "written"),
    [("kiln", ["kiln.py"]), ("kiln.C", ["kiln.C"]), ("rate 0.5", ["rate 0.5.py"]), ("kiln.xls", [])],
)
def test_the_ending_chooses_the_format_or_is_refused(dialog, settle, monkeypatch, tmp_path, typed, written):
    said, state = [], dialog.state
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / typed), ""))
    monkeypatch.setattr(QMessageBox, "exec", lambda box: said.append(box.text()))
    assert all(size.text().endswith("kB") for size in dialog.sizes.values())
    dialog.choices[".py"].click()
    dialog.confirm.click()
    assert dialog.isVisible() == (not written)
    dialog.close()
    settle(state)
    assert [path.name for path in tmp_path.iterdir()] == written
    assert ["must end in" in text for text in said] == [True] * (not written)
    if typed == "kiln.C":
        assert "void kiln_predict(" in (tmp_path / typed).read_text()


def test_a_format_that_cannot_hold_the_model_is_greyed_with_the_reason(
    qtbot, state, settle, make_model, monkeypatch
):
    monkeypatch.setattr("workbench.export.excel.model.CELLS", 100)
    dialog = ExportDialog(None, state, make_model())
    settle(state)
    assert [key for key, choice in dialog.choices.items() if not choice.isEnabled()] == [".xlsx"]
    assert "too large" in dialog.remarks[".xlsx"].text()
    dialog.close()
