import numpy as np

from workbench.gui.predict.table import ResultModel, ResultTable
from workbench.tables.column import Column


def test_no_header_is_asked_for_a_column_that_has_gone(qtbot, monkeypatch):
    """The IndexError can crash PySide. It took two changes of content with no event between them."""
    gone = []

    def header(model, section, *_):
        gone.append(section >= model.columnCount())

    monkeypatch.setattr(ResultModel, "headerData", header)
    qtbot.addWidget(table := ResultTable("Results"))
    for size in (3, 0, 1, 0, 3, 2):
        table.show_results([Column("a", np.zeros(size))] * size)
    assert gone
    assert not any(gone)
