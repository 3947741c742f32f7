"""The dialog that repeats a run over seeds, with or without a sweep of one setting."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QSpinBox, QWidget

from workbench.errors import WorkbenchError
from workbench.evaluation.comparison.contenders import Contender
from workbench.evaluation.comparison.design import Design
from workbench.evaluation.comparison.order import Order
from workbench.gui.compare.sweep_form import SweepForm
from workbench.gui.widgets import Text, column, named, row
from workbench.project.multi_target import AnyRun

_SEEDS = 10


class SeedsDialog(QDialog):
    def __init__(self, parent: QWidget, run: AnyRun) -> None:
        super().__init__(parent)
        self.run, self._base = run, Contender.of(run.recipe, run.data)
        self.setWindowTitle("Repeat over seeds")
        most = int(Design.params()["repeats"].high)
        self.seeds = named(QSpinBox(minimum=2, maximum=most, value=_SEEDS), "Seeds")
        self.sweep = SweepForm("Sweep one setting too", lambda: self._base)
        self.summary, self.problem = Text(look="faint"), Text(look="problem")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.start = buttons.addButton("Repeat", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        label = Text("Seeds")
        label.setBuddy(self.seeds)
        title = Text(f"Run {run.label}, on {run.data.name}", "bold")
        parts = title, row(label, self.seeds, None), self.sweep, self.summary, self.problem, None, buttons
        self.setLayout(column(*parts, margin=10))
        self.start.setDefault(True)
        self.resize(420, 240)
        self.seeds.valueChanged.connect(self._look_ahead)
        self.sweep.changed.connect(self._look_ahead)
        self._look_ahead()

    def order(self) -> Order:
        design = Design.over_seeds(self.seeds.value(), self.run.recipe.seed, self.run.holdout)
        swept, contenders = self.sweep.plan() if self.sweep.on.isChecked() else (None, [self._base])
        return Order([self.run.data], contenders, design, swept)

    def _look_ahead(self) -> None:
        summary = problem = ""
        try:
            order = self.order()
        except WorkbenchError as error:
            problem = str(error)
        else:
            fits = order.design.repeats * len(order.contenders) * len(self.run.parts)
            held = len(self.run.parts[0].split.test)
            rows = "the run's held-out rows" if held else "a new hold-out, since the run had none"
            summary = f"{fits:,} fits, from seed {order.design.seed} up, scored on {rows}."
        self.summary.say(summary)
        self.problem.say(problem)
        self.start.setEnabled(not problem)
