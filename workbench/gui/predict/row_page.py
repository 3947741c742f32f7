"""Predict one row as it is typed."""

from dataclasses import replace
from itertools import pairwise

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QScrollArea, QWidget

from workbench.arrays import Array
from workbench.errors import WorkbenchError
from workbench.evaluation.multi_target import AnyPredicted, predict_all
from workbench.evaluation.prediction import PredictedTable, raw_matrix
from workbench.gui.forms import Choice
from workbench.gui.plots.plot import Plot
from workbench.gui.predict.results import save_prediction
from workbench.gui.state import State
from workbench.gui.widgets import Placeholder, Text, button, column, named, panel, row
from workbench.model.model import Model
from workbench.model.multi_target import AnyModel
from workbench.model.prediction import Prediction
from workbench.model.schema import Input
from workbench.tables.column_kinds import COLUMN_KINDS
from workbench.tables.matching.new_rows import typed_row
from workbench.text import listed

MOST_FIELDS = 200
_MOST_BARS = 8


class RowPage(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self.prediction: AnyPredicted | None = None
        self.fields: dict[str, QLineEdit] = {}
        self._model: AnyModel | None = None
        self._shown = 0  # the part that is plotted
        self._form = QScrollArea(widgetResizable=True)
        self._typing = QTimer(self, singleShot=True, interval=150)
        self._typing.timeout.connect(self.answer_row)
        self.answer, self.spread, self.notes = Text(look="bold"), Text(), Text(look="problem")
        self.others = Text()
        font = self.answer.font()
        font.setPointSizeF(font.pointSizeF() * 1.4)
        self.answer.setFont(font)
        self.plot = Plot("Prediction")
        self.save = button("Save row…", self._save, "Save the row and its prediction as CSV or xlsx.")
        result = column(
            row((self.answer, 1), self.save), self.spread, self.others, self.notes, (self.plot, 1)
        )
        self.setLayout(row((self._form, 2), (panel(result), 3), margin=4))

    def show_model(self, model: AnyModel | None, shown: int = 0) -> None:
        """What was typed stays, for the inputs that the new model has too."""
        if model is None or (model, shown) == (self._model, self._shown):
            return
        typed = {name: field.text() for name, field in self.fields.items()}
        self._model, self._shown, self.fields = model, shown, {}
        if len(model.schema.inputs) > MOST_FIELDS:
            self._form.setWidget(Placeholder(f"The form takes up to {MOST_FIELDS} inputs. Use a file."))
        else:
            form = QFormLayout()
            editors = [self._editor(item, typed.get(item.name, "")) for item in model.schema.inputs]
            for item, editor in zip(model.schema.inputs, editors, strict=True):
                form.addRow(Text(item.name[:40]), editor)
            self._form.setWidget(panel(form))
            for before, after in pairwise([self._form, *editors, self.save]):
                QWidget.setTabOrder(before, after)
        self.answer_row()

    def answer_row(self) -> None:
        model, texts = self._model, {name: field.text().strip() for name, field in self.fields.items()}
        self.prediction = None
        self.save.setEnabled(False)
        self.answer.setText("No prediction yet")
        self.spread.say("")
        self.others.say("")
        self.notes.say("")
        if model is None or not texts or not all(texts.values()):
            blank = listed([name for name, text in texts.items() if not text], 5)
            self.plot.show_nothing(
                f"Fill in {blank}.\nType ? for a value that is unknown." if blank else "No row."
            )
            return
        try:
            matching = typed_row(list(texts.values()), model.schema)
            self.prediction = predict_all(model, matching)
        except WorkbenchError as error:
            self.notes.say(str(error)[:])  # without options: this page has none
            self.plot.show_nothing("Correct the row.")
            return
        self.save.setEnabled(True)
        self.notes.say("\n".join(self.prediction.notes[:5]).replace(" (row 1)", "").replace(" in row 1", ""))
        parts = self.prediction.parts
        self.others.say("\n".join(_brief(part) for part in parts if part is not parts[self._shown]))
        model, found = parts[self._shown].model, parts[self._shown].prediction
        assert found.disagreement is not None
        if found.probabilities is None:
            members = model.outputs(raw_matrix(replace(matching, schema=model.schema))[0])[:, 0, 0]
            self._show_value(model, found, members)
        else:
            self._show_class(
                model, found.ranking[0, :_MOST_BARS], found.probabilities[0], found.disagreement[0]
            )

    def _editor(self, item: Input, text: str) -> QWidget:
        editor: Choice | QLineEdit
        if item.kind == "categorical":
            editor = Choice()
            editor.setEditable(True)
            editor.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
            editor.addItems(item.categories)
            editor.setCurrentIndex(-1)
            field = editor.lineEdit()
            assert field is not None
            field.setPlaceholderText(listed(item.categories, 3))
        else:
            editor = field = QLineEdit(placeholderText=COLUMN_KINDS[item.kind].span(item))
        field.setText(text)
        field.textChanged.connect(lambda: self._typing.start())
        self.fields[item.name] = field
        return named(editor, item.name, f"{item.name}: {field.placeholderText()} in training.")

    def _show_class(self, model: Model, order: Array, scores: Array, disagreement: float) -> None:
        target, voting = model.schema.target, model.ensemble.rule == "vote"
        self.answer.setText(f"{target.name}: {target.classes[order[0]]}")
        self.spread.say(f"{disagreement:.0%} of the ensemble would give another label.")
        rule = f"The label is the class with the most {'votes' if voting else 'probability'}"
        self.plot.describe(
            title="Classes",
            caption=f"{model.threshold.describe(target) if model.threshold else rule}.",
            x_label="share of the votes" if voting else "probability",
            y_label=target.name,
        )
        self.plot.name_ticks(y=[target.labels[index] for index in order[::-1]])
        with self.plot.drawing():
            for place, share in enumerate(scores[order[::-1]]):
                self.plot.line("", (0, share), (place, place), size=3, in_legend=False)
            self.plot.points("ensemble", scores[order[::-1]], range(len(order)), size=12)
            if model.threshold:
                self.plot.rule("threshold", model.threshold.probability, 1, style="dashed")
        self.plot.canvas.view.setRange(xRange=(0, 1), yRange=(-0.5, len(order) - 0.5))

    def _show_value(self, model: Model, found: Prediction, values: Array) -> None:
        value = found.value[0]
        self.answer.setText(f"{model.schema.target.name}: {value:.6g}")
        bounds = [side[0] for side in (found.low, found.high) if side is not None]
        name = f"{model.interval.level:.0%} interval" if model.interval else ""
        self.spread.say(f"{name}: {bounds[0]:.4g} to {bounds[1]:.4g}" if bounds else model.no_interval)
        self.plot.describe(
            title="Members",
            caption="The interval also allows for the noise, which the members cannot show.",
            x_label=model.schema.target.name,
            y_label="member",
        )
        self.plot.name_ticks()
        with self.plot.drawing():
            self.plot.points("member", values, range(1, len(values) + 1))
            self.plot.rule("ensemble", value, 1, size=2)
            if bounds:
                self.plot.line(name, bounds, (0, 0), 2, size=4)
        self.plot.canvas.view.enableAutoRange()

    def _save(self) -> None:
        self.answer_row()  # the last key may be newer than the answer
        save_prediction(self, self.state, self.prediction)


def _brief(predicted: PredictedTable) -> str:
    target, found = predicted.model.schema.target, predicted.prediction
    if target.classes:
        return f"{target.name}: {target.classes[found.value[0]]}"
    bounds = " to ".join(f"{side[0]:.4g}" for side in (found.low, found.high) if side is not None)
    return f"{target.name}: {found.value[0]:.6g}" + f" ({bounds})" * bool(bounds)
