import numpy as np
import pytest
from PySide6.QtCore import QItemSelectionModel, Qt
from PySide6.QtWidgets import QApplication, QTreeWidgetItem

from workbench.evaluation.comparison.sheets import Sheet
from workbench.gui.compare.table import SheetTable
from workbench.gui.inspect.rows import RowList
from workbench.gui.jobs import Jobs
from workbench.gui.predict.table import ResultTable
from workbench.gui.widgets import Text, flat_list
from workbench.tables.column import Column

ADD_ROW = QItemSelectionModel.SelectionFlag.Select | QItemSelectionModel.SelectionFlag.Rows


@pytest.fixture
def copied(qtbot):
    def copy(view, *keys):
        QApplication.clipboard().clear()
        for key in (*keys, Qt.Key.Key_C):
            qtbot.keyClick(view, key, Qt.KeyboardModifier.ControlModifier)
        qtbot.waitUntil(lambda: bool(QApplication.clipboard().text()), timeout=30_000)
        return QApplication.clipboard().text()

    return copy


def results(*columns):
    table = ResultTable("")
    table.show_results(columns, results=1)
    return table


def test_a_selection_is_copied_whole_and_text_stays_text(copied):
    table = results(
        Column.from_numbers("prediction", [2 / 3, 1, -4]), Column.from_texts("id", ["=A1", "b", "c\td"])
    )
    for line in (2, 0):
        table.selectionModel().select(table.model().index(line, 0), ADD_ROW)
    assert copied(table) == '0.6666666666666666\t\'=A1\n-4\t"c\td"'
    assert copied(table, Qt.Key.Key_A).splitlines()[::2] == ["prediction\tid", "1\tb"]


def test_a_large_selection_is_copied_by_a_job(copied, qtbot):
    table = results(Column.from_numbers("x", np.arange(60_000)))
    jobs = Jobs(table, print)
    with qtbot.waitSignal(jobs.changed):
        assert copied(table, Qt.Key.Key_A).splitlines()[1:] == list(map(str, range(60_000)))


def test_tables_of_items_copy_what_they_show(copied):
    sheet, tree = SheetTable(""), flat_list("")
    sheet.show_sheet(Sheet("", ["method", "rank"], [["ncl", "1"], ["bel", "2"]]))
    tree.setHeaderLabels(["method", "rank"])
    tree.addTopLevelItems([QTreeWidgetItem(["ncl", "1"]), QTreeWidgetItem(["bel", "2"])])
    assert copied(sheet, Qt.Key.Key_A) == copied(tree, Qt.Key.Key_A) == "method\trank\nncl\t1\nbel\t2"


def test_show_in_data_takes_the_chosen_rows(window, iris):
    rows = RowList(window.state, Text(), "")
    rows.rows = np.array([40, 7, 99])
    rows.table.show_results([Column.from_numbers("x", [1, 2, 3])])
    rows.reveal.click()
    assert window.state.rows.tolist() == [7, 40, 99]
    rows.table.selectRow(2)
    rows.reveal.click()
    assert window.state.rows.tolist() == [99]
