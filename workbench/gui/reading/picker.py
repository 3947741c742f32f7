"""Pointing at a file's names, and at its first and last row of data."""

from PySide6.QtWidgets import QWidget

from workbench.gui.reading.form import FirstLines, ReadForm
from workbench.gui.widgets import Text, button, column, row


class LinePicker(QWidget):
    """The lines, and buttons that tell `form` what the selected ones are."""

    def __init__(self, form: ReadForm) -> None:
        super().__init__()
        self.form, self.lines = form, FirstLines()
        self.names = button("Names", self._names, "The line names the columns. Select several to join them.")
        self.first = button("First row", lambda: self._rows(0), "The data starts in this line.")
        self.last = button("Last row", lambda: self._rows(-1), "The data ends in this line.")
        guess = button("Guess", self._guess, "Guess the names and the rows again.")
        prompt = Text("Click a line, and say what it is. N marks the names, and × what is left out.", "faint")
        refusal = Text(look="problem")
        refusal.say("")
        form.refused.connect(refusal.say)
        buttons = row(self.names, self.first, self.last, guess)
        self.setLayout(column(prompt, buttons, (self.lines, 1), refusal, margin=2))

    def _names(self) -> None:
        if lines := self.lines.selected:
            self.form.choose("names", f"{lines[0]}-{lines[-1]}" if len(lines) > 1 else str(lines[0]))

    def _guess(self) -> None:
        for name in ("names", "rows"):
            self.form.choose(name, "")

    def _rows(self, end: int) -> None:
        if lines := self.lines.selected:
            ends = list(self.form.options.row_lines)
            ends[end] = lines[end]
            if 0 < ends[1] < ends[0]:
                self.form.refused.emit(
                    f"The last row (line {ends[1]}) cannot be above the first (line {ends[0]})."
                )
            else:
                self.form.choose("rows", "-".join(str(line or "") for line in ends))
