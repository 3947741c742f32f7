"""The population on a plane, where niches show as clusters."""

from workbench.evaluation.niches import lay_out, niches
from workbench.gui.plots.plot import Plot
from workbench.gui.run_view import Frame, RunView
from workbench.gui.state import State
from workbench.gui.widgets import column

_COLOURS = 7


class PopulationView(RunView):
    title = "Population"

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.plot = Plot("Population", "", "main direction of difference", "second direction")
        self.setLayout(column(self.plot))

    def suits(self, frame: Frame) -> bool:
        return frame.generation is not None and frame.generation.population is not None

    def show_frame(self, frame: Frame) -> None:
        assert frame.generation is not None
        population = frame.generation.population
        assert population is not None
        (x, y), niche = lay_out(population).T, niches(population)
        count = int(niche.max()) + 1
        found = {0: "no niche", 1: "1 niche"}.get(count, f"{count} niches")
        self.plot.describe(caption=f"Similar individuals lie close and share a colour: {found}.")
        with self.plot.drawing(frame.live):
            self.plot.points("alone", x[niche < 0], y[niche < 0], "faint", size=5)
            for colour in range(_COLOURS):
                own = (niche >= 0) & (niche % _COLOURS == colour)
                self.plot.points(
                    "in a niche", x[own], y[own], colour, size=8, alpha=0.8, in_legend=not colour
                )
            if population.members is not None:
                chosen = population.members
                self.plot.points("member", x[chosen], y[chosen], "ink", size=12, style="ring", alpha=0.7)
