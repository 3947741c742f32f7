"""How the candidates' errors go together, and which of them genetic selection keeps."""

import numpy as np

from workbench.gui.plots.plot import Plot
from workbench.gui.run_view import Frame, RunView
from workbench.gui.state import State
from workbench.gui.widgets import column
from workbench.methods.gasen import Selection


class SelectionView(RunView):
    title = "Selection"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.plot = Plot("Error correlation", "", "candidate")
        self.setLayout(column(self.plot))

    def suits(self, frame: Frame) -> bool:
        return frame.generation is not None and isinstance(frame.generation.detail, Selection)

    def show_frame(self, frame: Frame) -> None:
        assert frame.generation is not None
        selection: Selection = frame.generation.detail
        kept, count = selection.selected, len(selection.selected)
        places, size = np.arange(count), int(np.clip(120 / count, 4, 11))
        names = [str(place + 1) for place in places]
        sorts = [f"{place}: {sort}" for place, sort in enumerate(selection.names, 1)]
        mixed = len(set(selection.names)) > 1
        self.plot.name_ticks(names, sorts if mixed else names)
        self.plot.describe(
            caption=f"Brighter pairs err more alike. {kept.sum()} of {count} are in the ensemble.",
            y_label="candidate, weight decay" if mixed and selection.bag.rule != "product" else "candidate",
        )
        with self.plot.drawing(frame.live):
            self.plot.image("mean product of errors", selection.correlation)
            # The marks stand in a line above the matrix, each over its candidate's column.
            above = np.full(count, count - 0.5 + max(0.6, count / 14))
            self.plot.points("in the ensemble", places[kept], above[kept], 2, size=size)
            self.plot.points("left out", places[~kept], above[~kept], "faint", size=size, style="x")
