"""The slider for the share of strangers let through. It sets the threshold of the model that is in use."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QSlider

from workbench.gui.state import State
from workbench.gui.widgets import Text, View, named, row
from workbench.model.model import Model

_RATES = np.array([0.1, 0.2, 0.5, 1, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 40, 50]) / 100


class StrangerSlider(View):
    def __init__(self, state: State) -> None:
        super().__init__(state.model_changed)
        self.state = state
        help = "Estimated from the training pictures. A lower share turns more known people away too."
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Strangers let through", help)
        self.slider.setRange(0, len(_RATES) - 1)
        self.slider.setPageStep(2)
        self.slider.setFixedWidth(180)
        self._resting = QTimer(self, singleShot=True, interval=250)
        self._resting.timeout.connect(self._apply)
        state.model_changed.connect(self._resting.stop)  # the move was meant for the last model
        self.slider.valueChanged.connect(self._move)
        self.reading = Text(wrap=False)
        self.setLayout(row(Text("Strangers let through", wrap=False), self.slider, (self.reading, 1)))

    def refresh(self) -> None:
        model = self.state.project.model
        test = model.open_set if model else None
        self.slider.setEnabled(test is not None and not test.no_rate)
        self.reading.setText("unknown" if test else "")
        self.setToolTip(test.no_rate if test else "")
        if test and not test.no_rate:
            with QSignalBlocker(self.slider):
                self.slider.setValue(int(np.abs(_RATES - test.rate).argmin()))
            self._show_rate(test.rate)

    def _show_rate(self, rate: float) -> None:
        self.reading.setText(f"{100 * rate:.3g}%, estimated")

    def _move(self, place: int) -> None:
        self._show_rate(_RATES[place])
        self._resting.start()

    def _apply(self) -> None:
        project, rate = self.state.project, float(_RATES[self.slider.value()])

        def changed(model: Model | None) -> Model | None:
            return model.at_stranger_rate(rate) if model and not model.people_test.no_rate else model

        if run := project.selected:
            models = {name: changed(getattr(run, name)) for name in ("scored_model", "refitted_model")}
            self.state.change_run(run, models)
        elif model := changed(project.model):
            project.modified = True
            self.state.open_model(model)
