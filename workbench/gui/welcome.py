"""With nothing open: a place to drop files, the examples and the recent files."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QHeaderView, QTreeWidget, QTreeWidgetItem

from workbench.data.examples import EXAMPLES
from workbench.gui import preferences
from workbench.gui.opening import Opener
from workbench.gui.state import State
from workbench.gui.widgets import Text, View, button, column, flat_list, row, tip


class Welcome(View):
    def __init__(self, state: State, opener: Opener) -> None:
        super().__init__(state.data_changed)
        self._opener = opener
        invitation = Text("Drop a table, a folder of pictures, a model or a project here", "bold")
        kinds = Text("CSV, Excel, OpenDocument, SPSS, Stata, SAS, MATLAB, Parquet, ARFF and more", "faint")
        for text in (invitation, kinds):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = (button("Open a file…", opener.ask_files), button("Open pictures…", opener.ask_folder))
        target = QFrame(frameShape=QFrame.Shape.StyledPanel)
        target.setLayout(column(invitation, kinds, row(None, *buttons, None), margin=18))
        self.examples, self.recent = self._list("Examples"), self._list("Recent files")
        for example in EXAMPLES.values():
            self._add(self.examples, example.key, example.title, example.description, example.credit)
        self._recent_title = Text("Recent files", "bold")
        examples = (Text("Or click an example, then press Train", "bold"), (self.examples, 3))
        self.setLayout(column(target, *examples, self._recent_title, (self.recent, 1), margin=10))

    def refresh(self) -> None:
        self.recent.clear()
        for path in preferences.recent():
            self._add(self.recent, str(path), path.name, str(path.parent))
        for widget in (self._recent_title, self.recent):
            widget.setVisible(self.recent.topLevelItemCount() > 0)

    def _list(self, name: str) -> QTreeWidget:
        tree = flat_list(name)
        tree.setColumnCount(2)
        tree.setHeaderHidden(True)
        tree.header().setSectionResizeMode(0, QHeaderView.ResizeMode.ResizeToContents)
        tree.setAlternatingRowColors(True)
        tree.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        tree.itemClicked.connect(self._open)
        tree.itemActivated.connect(self._open)
        return tree

    @staticmethod
    def _add(tree: QTreeWidget, name: str, title: str, detail: str, credit: str = "") -> None:
        item = QTreeWidgetItem(tree, [f"{title}   ", detail])
        item.setSizeHint(1, QSize(0, tree.fontMetrics().height() + 8))
        item.setData(0, Qt.ItemDataRole.UserRole, name)
        for at in range(2):
            item.setToolTip(at, tip(f"{detail}\n{credit}".strip()))

    def _open(self, item: QTreeWidgetItem) -> None:
        self._opener.open([item.data(0, Qt.ItemDataRole.UserRole)])
