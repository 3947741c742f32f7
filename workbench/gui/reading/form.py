"""The reading options, each showing what was guessed."""

from collections.abc import Mapping

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QFontDatabase, QPalette, QTextCursor, QTextFormat
from PySide6.QtWidgets import QCheckBox, QFormLayout, QLineEdit, QPlainTextEdit, QSpinBox, QTextEdit, QWidget

from workbench.errors import SettingError
from workbench.gui.forms import Choice
from workbench.gui.widgets import Text, named
from workbench.params import Value
from workbench.tables.dates import ORDERS
from workbench.tables.reading.options import Findings, ReadOptions

_CHOICES = {
    "encoding": {
        "utf-8": "UTF-8",
        "utf-8-sig": "UTF-8 with a mark",
        "utf-16": "UTF-16",
        "cp1252": "Western (Windows-1252)",
        "gb18030": "Chinese (GBK)",
        "cp950": "Chinese (Big5)",
        "cp932": "Japanese (Shift JIS)",
        "cp949": "Korean (Windows-949)",
        "cp1250": "Central European (1250)",
        "cp1251": "Cyrillic (Windows-1251)",
        "cp1253": "Greek (Windows-1253)",
        "cp1254": "Turkish (Windows-1254)",
        "mac-roman": "Western (Mac)",
    },
    "separator": {
        "comma": "comma",
        "semicolon": "semicolon",
        "tab": "tab",
        "spaces": "spaces",
        "aligned": "two or more spaces",
        "tabs": "one or more tabs",
        "bar": "bar |",
        "colon": "colon",
        "wide-comma": "full-width comma",
        "none": "none: one column",
    },
    "decimal": {"point": "point, 1.5", "comma": "comma, 1,5"},
    "date_order": ORDERS,
    "header": {"yes": "names the columns", "no": "is data"},
}
_LABELS = {"header": "Top row"}


class _SkipBox(QSpinBox):
    """Its lowest value stands for the guess, and a step goes on from what was guessed."""

    guess = 0

    def stepEnabled(self) -> QSpinBox.StepEnabledFlag:
        return self.StepEnabledFlag.StepUpEnabled | self.StepEnabledFlag.StepDownEnabled

    def stepBy(self, steps: int) -> None:
        self.setValue(steps + (self.guess if self.value() < 0 else self.value()))


class ReadForm(QWidget):
    changed = Signal(object)  # the new ReadOptions
    refused = Signal(str)  # why a choice was not taken, or nothing

    def __init__(self) -> None:
        super().__init__()
        self.options = ReadOptions()
        self.choices = {name: Choice(12) for name in ("sheet", *_CHOICES)}
        for name, choice in self.choices.items():
            choice.activated.connect(lambda _, name=name: self.choose(name, self.choices[name].currentData()))
        self.skip = _SkipBox()
        self.skip.setRange(-1, int(ReadOptions.params()["skip"].high))
        self.skip.setKeyboardTracking(False)
        self.skip.valueChanged.connect(lambda value: self.choose("skip", value))
        self.lines = {"names": QLineEdit(), "rows": QLineEdit()}
        for name, field in self.lines.items():
            field.editingFinished.connect(
                lambda name=name: self.choose(name, self.lines[name].text().strip())
            )
        self.refusal = Text(look="problem")
        self.missing = QLineEdit(placeholderText="such as -200, unknown")
        self.missing.editingFinished.connect(lambda: self.choose("missing", self.missing.text().strip()))
        self.switches = {
            "usual_missing": QCheckBox("?, N/A, NaN and the like are missing"),
            "zero_dash": QCheckBox("A lone - among numbers is 0"),
            "merge_labels": QCheckBox("Merge labels such as Yes and yes"),
        }
        for name, switch in self.switches.items():
            switch.clicked.connect(lambda on, name=name: self.choose(name, on))
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setVerticalSpacing(3)
        self._editors: dict[str, QWidget] = {
            **self.choices,
            "skip": self.skip,
            **self.lines,
            "missing": self.missing,
        }
        for name, editor in (self._editors | self.switches).items():
            spec = ReadOptions.params()[name]
            named(editor, spec.label, spec.help)
            if name in self.switches:
                self._form.addRow(editor)
            else:
                self._form.addRow(Text(_LABELS.get(name, spec.label), wrap=False), editor)
        self._form.addRow(self.refusal)
        self._refuse("")

    def show_options(
        self, options: ReadOptions, found: Findings, failed: bool = False, dated: bool = False
    ) -> None:
        """Options that this kind of file lacks are hidden. After a failure, those not reached are kept."""
        self.options = options
        for name in self.choices:
            self._fill(name, _CHOICES.get(name) or {sheet: sheet for sheet in found.sheets}, found)
        self.skip.guess = int(found.used.get("skip", 0))
        with QSignalBlocker(self.skip):
            self.skip.setSpecialValueText(_guessed(found.used.get("skip") if options.skip < 0 else None))
            self.skip.setValue(options.skip)
        for name, field in self.lines.items():
            field.setText(getattr(options, name))
            field.setPlaceholderText(_guessed(None if field.text() else found.used.get(name) or None))
        self._refuse("")
        self.missing.setText(options.missing)
        for name, switch in self.switches.items():
            switch.setChecked(getattr(options, name))
        foreign = {"date_order", *(("encoding", "separator") if found.sheets else ("sheet",))}
        for name, editor in self._editors.items():
            shown = (
                name == "missing"
                or (name == "date_order" and dated)
                or name in found.used
                or (failed and name not in foreign)
            )
            self._form.setRowVisible(editor, shown)

    def _fill(self, name: str, titles: Mapping[str, str], found: Findings) -> None:
        choice, given, default = self.choices[name], getattr(self.options, name), getattr(ReadOptions, name)
        used = str(found.used.get(name, "")) if given == default else ""
        choice.clear()
        choice.addItem(_guessed(titles.get(used, used) or None), default)
        for value, title in {**titles, given: titles.get(given, given)}.items():
            if value != default:
                choice.addItem(title, value)
        choice.setCurrentIndex(choice.findData(given))

    def choose(self, name: str, value: Value) -> None:
        """The line of the names replaces the header and the lines to skip, and the reverse."""
        if value == getattr(self.options, name):
            return
        lapsed: dict[str, Value] = {"names": ""} if name in ("skip", "header") else {}
        lapsed |= {"skip": -1, "header": "auto"} if name == "names" else {}
        try:
            self.options = self.options.changed(lapsed | {name: value})
        except SettingError as error:
            self._refuse(str(error))
            return
        self._refuse("")
        if name in self.lines:
            self.lines[name].setText(str(value))
        self.changed.emit(self.options)

    def _refuse(self, message: str) -> None:
        self.refusal.say(message[:1].upper() + message[1:])
        self._form.setRowVisible(self.refusal, bool(message))
        self.refused.emit(self.refusal.text())


def _guessed(value: object) -> str:
    return "Guess" if value is None else f"{value} (guessed)"


class FirstLines(QPlainTextEdit):
    """How the file begins and ends, with line numbers. A click selects a whole line."""

    def __init__(self) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True)
        flags = Qt.TextInteractionFlag
        self.setTextInteractionFlags(flags.TextSelectableByMouse | flags.TextSelectableByKeyboard)
        self.setAccessibleName("The first and last lines of the file")
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.setPlaceholderText("There are no lines to show.")
        self._numbers: list[int] = []  # of each line that is shown; 0 for the dots between the two ends
        self.cursorPositionChanged.connect(self._highlight)

    @property
    def selected(self) -> list[int]:
        return [number for block in self._blocks() for number in self._numbers[block : block + 1] if number]

    def show_lines(self, found: Findings) -> None:
        names = ReadOptions(names=str(found.used.get("names", ""))).name_lines
        first, _, last = str(found.used.get("rows", f"{int(found.used.get('skip', 0)) + 1}-")).partition("-")
        lines, digits = found.numbered_lines, max(2, len(str(found.length)))
        if found.length > len(lines):
            lines.insert(len(found.lines), (0, ""))

        def shown(number: int, text: str) -> str:
            data = int(first) <= number <= int(last or number)
            mark = "N" if number in names else " " if data else "×"
            return f"{number:>{digits}} {mark} {' '.join(text.splitlines())}" if number else "…"

        block, scrolled = self.textCursor().blockNumber(), self.verticalScrollBar().value()
        self._numbers = [number for number, _ in lines]
        self.setPlainText("\n".join(shown(*line) for line in lines))
        self.setTextCursor(QTextCursor(self.document().findBlockByNumber(min(block, self.blockCount() - 1))))
        self.verticalScrollBar().setValue(scrolled)
        self._highlight()

    def _blocks(self) -> range:
        cursor, find = self.textCursor(), self.document().findBlock
        return range(
            find(cursor.selectionStart()).blockNumber(), find(cursor.selectionEnd()).blockNumber() + 1
        )

    def _highlight(self) -> None:
        marks = []
        for block in self._blocks() if self._numbers else ():
            mark = QTextEdit.ExtraSelection()
            mark.cursor = QTextCursor(self.document().findBlockByNumber(block))
            colour = self.palette().color(QPalette.ColorGroup.Active, QPalette.ColorRole.Highlight)
            colour.setAlpha(90)
            mark.format.setBackground(colour)
            mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
            marks.append(mark)
        self.setExtraSelections(marks)
