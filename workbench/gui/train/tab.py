"""Curves on the left, pictures on the right, and a slider through the generations below."""

from collections.abc import Sequence
from functools import cache
from itertools import count, cycle

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSlider, QTabBar, QTabWidget

from workbench.gui.forms import Choice
from workbench.gui.icons import icon
from workbench.gui.result_card import ResultCard
from workbench.gui.run_view import Frame, RunView, declared_view
from workbench.gui.state import State
from workbench.gui.train.curves import CurvePlot, quantities
from workbench.gui.train.fit_view import FitView
from workbench.gui.train.population_view import PopulationView
from workbench.gui.widgets import (
    Counter,
    Placeholder,
    View,
    button,
    column,
    named,
    panel,
    row,
    set_tab_visible,
    stacked,
)
from workbench.project.result import position
from workbench.project.run import Run

# Training loses about the share of time that drawing takes, so a tick draws one curve, and seldom more.
_TICK_MS = 32
_TICKS_APART = 11  # between two pictures, at full speed
_MOST_CURVES = 3
_LINES_A_CURVE = 13  # of text: the least height at which a curve can be read
_SPEEDS = {"Full speed": 0.0, "50 a second": 0.02, "10 a second": 0.1, "2 a second": 0.5}


class TrainTab(View):
    def __init__(self, state: State) -> None:
        super().__init__(state.model_changed, state.overlay_changed, state.data_changed)
        self.state = state
        self.curves: dict[str, CurvePlot] = {}
        self._plots = [CurvePlot() for _ in range(_MOST_CURVES)]
        self._own_view = cache(lambda name: declared_view(name, RunView, state))
        self._fit_views: list[RunView] = [FitView(state)]
        self._other_views: list[RunView] = [PopulationView(state)]
        self._others = QTabWidget(tabBarAutoHide=True, documentMode=True)
        for view in self._other_views:
            self._others.addTab(view, view.title)
        self._others.currentChanged.connect(self._draw_other)
        self.quantity = named(QTabBar(expanding=False), "Quantity in the last plot")
        self.quantity.setObjectName("title")
        self.quantity.setElideMode(Qt.TextElideMode.ElideRight)
        self.quantity.setUsesScrollButtons(False)
        self.quantity.currentChanged.connect(self._rearrange)
        self._plots[-1].head.insertWidget(0, self.quantity)

        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Generation")
        self.slider.valueChanged.connect(self._scrub)
        self.play = button("Replay", self._toggle_replay, "Play the run again, generation by generation.")
        self.speed = Choice(10, "Speed", "Generations a second, in training and in replay.")
        self.speed.addItems(list(_SPEEDS))
        self.speed.currentTextChanged.connect(lambda text: state.set_pace(_SPEEDS[text]))
        self.position, self.card = Counter(), ResultCard(state)

        self._pictures = column((self._fit_views[0], 1), (self._others, 1))
        self._halves = plots = row(
            (panel(column(*((plot, 1) for plot in self._plots))), 1), (panel(self._pictures), 1)
        )
        controls = row(self.play, (self.slider, 1), self.position, self.speed)
        self.placeholder = Placeholder(picture="chart-line-up")
        self._pages = stacked(self.placeholder, panel(column(self.card, (plots, 1), controls)))
        self.setLayout(column(self._pages, margin=8))

        self._ticks = count()
        self._extras = cycle((self._draw_fit, self._draw_other, self._arrange))
        self._ticker = QTimer(self, interval=_TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._ticker.timeout.connect(self._tick)
        self._player = QTimer(self)
        self._player.timeout.connect(self._advance)
        self._drawn: dict[object, int] = {}  # how many generations each live plot last showed
        self._shown: list[object] = []
        self._overlaid: list[Run] = []

    @property
    def run(self) -> Run | None:
        return self.state.project.selected

    @property
    def live(self) -> bool:
        run, whole = self.run, self.state.live_run
        return run is not None and whole is not None and run in whole.parts and not run.refit_began

    def refresh(self) -> None:
        run = self.run
        names = [each.label for each in self.state.project.runs if each.parts[0].name]
        shown: list[object] = [
            run,
            run and run.scored_model,
            self.live,
            names,
            self.state.data is None,
            *self.state.overlaid,
        ]
        if shown == self._shown:  # a refit has ended, which leaves the slider, the replay and the zoom alone
            return
        if self._shown[:1] != [run]:
            for plot in self.curves.values():
                plot.canvas.view.reset()
        self._stop_replay()
        self._drawn.clear()
        ticked = map(self.state.project.shown_part, self.state.overlaid)
        self._overlaid = [other for other in ticked if run and other is not run and run.shares_axes(other)]
        self._set_slider(self.run.kept if self.run else 0)
        self._arrange()
        if self.live:
            self._ticker.start()
        else:
            self._ticker.stop()
            self._draw_all()
        self._shown = shown

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.curves and self._room(event.oldSize().height()) != self._room(self.height()):
            self._rearrange()

    def _room(self, height: int) -> int:
        """For how many curves. The result's card and the slider take about the room of one."""
        return 2 if height < (_MOST_CURVES + 0.8) * _LINES_A_CURVE * self.fontMetrics().height() else 3

    def _rearrange(self) -> None:
        self._drawn.clear()
        self._arrange()
        self._draw_all()

    def _arrange(self) -> None:
        """Show the plots that the run has something for."""
        run, frame = self.run, self._frame()
        replayable = run is not None and not self.live and bool(run.records) and run.scored_model is not None
        self.slider.setEnabled(replayable)
        self.play.setEnabled(replayable)
        self._pages.setCurrentIndex(frame is not None)
        if run is None or frame is None:
            nothing = "Press Train (F5) to train an ensemble, and watch it here generation by generation."
            if self.state.data is None:
                nothing = "Open a table or an example in the Data tab, then press Train (F5)."
            self.placeholder.setText("Starting…" if self.live else run.summary if run else nothing)
            return
        self._show_curves(quantities(run))
        self._show_views(frame)

    def _show_curves(self, names: Sequence[str]) -> None:
        """The last plot has a tab for each quantity that there is no other room for."""
        fixed = min(self._room(self.height()), len(names)) - 1
        spare, tabs = [name.capitalize() for name in names[fixed:]], self.quantity
        if spare != [tabs.tabText(at) for at in range(tabs.count())]:
            with QSignalBlocker(tabs):
                while tabs.count():
                    tabs.removeTab(0)
                for name in spare:
                    tabs.addTab(name)
        tabs.setVisible(len(spare) > 1)
        self._plots[-1].title.setVisible(len(spare) == 1)
        curves = dict(zip(names[:fixed], self._plots, strict=False))
        curves[names[fixed + tabs.currentIndex()]] = self._plots[-1]
        if curves != self.curves:
            self.curves = curves
            self._drawn.clear()
            for name, plot in curves.items():
                plot.show_quantity(name)
            for plot in self._plots:
                plot.setVisible(plot in curves.values())

    def _show_views(self, frame: Frame) -> None:
        method = frame.run.method
        fit, detail = self._own_view(method.fit_view), self._own_view(method.detail_view)
        if fit is not None and fit not in self._fit_views:
            self._fit_views.append(fit)
            self._pictures.insertWidget(0, fit, 1)
        if detail is not None and detail not in self._other_views:
            self._other_views.insert(0, detail)
            with QSignalBlocker(self._others):
                self._others.setCurrentIndex(self._others.insertTab(0, detail, detail.title))
        chosen = fit if fit is not None and fit.suits(frame) else self._fit_views[0]
        # What a method draws itself is what its user came for.
        self._halves.setStretch(0, 2 if chosen is fit else 3)
        self._halves.setStretch(1, 3)
        for view in self._fit_views:
            view.setVisible(view is chosen)
        usual = self._other_views[-1]
        wanted = (detail,) if detail is not None and detail.title == usual.title else (detail, usual)
        suited = [view in wanted and view.suits(frame) for view in self._other_views]
        for index, shown in enumerate(suited):
            set_tab_visible(self._others, index, shown)
        if any(suited) and not suited[self._others.currentIndex()]:
            self._others.setCurrentIndex(suited.index(True))
        self._others.tabBar().setVisible(sum(suited) > 1)
        self._others.setVisible(any(suited))

    def _frame(self) -> Frame | None:
        run = self.run
        if run is None or run.scored_model is None or not run.records:
            return None
        found = run.replay.at(len(run.records) if self.live else self.slider.value())
        if found is None:
            return Frame(run, run.scored_model.ensemble, None, live=False)
        hurried = self.live or self._player.isActive() or self.slider.isSliderDown()
        return Frame(run, found[1].ensemble, found[1], hurried)

    def _tick(self) -> None:
        if not self.isVisible() or self.run is None:
            return
        if self._pages.currentIndex() == 0:
            self._arrange()
        tick, job = next(self._ticks), self.state.training
        self._draw_curve(tick % _MOST_CURVES)
        hurried = job is not None and not job.control.paused and not self.state.pace
        if tick % (_TICKS_APART if hurried else 2) == 0:
            next(self._extras)()

    def _is_news(self, plot: object) -> bool:
        """False for a live plot that is up to date, as when the run is paused."""
        done = len(self.run.records) if self.run else 0
        news, self._drawn[plot] = self._drawn.get(plot) != done, done
        return news or not self.live

    def _draw_all(self) -> None:
        for index in range(_MOST_CURVES):
            self._draw_curve(index)
        self._draw_fit()
        self._draw_other()

    def _draw_curve(self, index: int) -> None:
        run, plots = self.run, list(self.curves.values())
        if run is None or not run.records or index >= len(plots) or not self._is_news(plots[index]):
            return
        others = self._overlaid
        if index == 0:
            self._follow(run, others)
        cursor = 0 if self.live or self.slider.value() == run.kept else self.slider.value()
        plots[index].show_run(run, others, cursor, self.live or self._player.isActive())

    def _follow(self, run: Run, others: Sequence[Run]) -> None:
        """Keep the slider and the generation axis up with the run."""
        if self.live:
            self._set_slider(len(run.records))
        end = max(run.total if self.live else 0, *(len(each.records) for each in (run, *others)))
        if self._drawn.get("axis") != end:
            self._drawn["axis"] = end
            for plot in self.curves.values():
                plot.canvas.view.setXRange(0, end, padding=0.02)

    def _draw_fit(self) -> None:
        self._draw_view(next((view for view in self._fit_views if not view.isHidden()), None))

    def _draw_other(self) -> None:
        if not self._others.isHidden():
            self._draw_view(self._other_views[self._others.currentIndex()])

    def _draw_view(self, view: RunView | None) -> None:
        frame = self._frame()
        if view is not None and frame is not None and view.suits(frame) and self._is_news(view):
            view.show_frame(frame)

    def _set_slider(self, generation: int) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setRange(1, max(1, len(self.run.records) if self.run else 1))
            self.slider.setValue(generation)
        self._show_position()

    def _show_position(self) -> None:
        run, number = self.run, self.slider.value()
        if run is None or not run.records:
            self.position.setText("")
            return
        text = position(run, number, self.live)
        found = run.replay.at(number)
        pictured = found[0] if found else run.kept
        if pictured and pictured != number and not self.live:
            text += f" (the right side shows {position(run, pictured).partition(' of ')[0]})"
        self.position.setText(text)

    def _scrub(self) -> None:
        self._show_position()
        if frame := self._frame():
            self._show_views(frame)
        self._draw_all()

    def _toggle_replay(self) -> None:
        if self._player.isActive():
            self._stop_replay()
            self._draw_all()
            return
        self.play.setText("Halt")
        self.play.setIcon(icon("pause"))
        self._player.start(max(50, round(1000 * self.state.pace)))
        self.slider.setValue(1)

    def _advance(self) -> None:
        seconds = self._player.interval() / 1000
        # At full speed, a replay takes about five seconds however long the run was.
        stride = seconds / self.state.pace if self.state.pace else self.slider.maximum() * seconds / 5
        if self.slider.value() == self.slider.maximum():
            self._toggle_replay()
        else:
            self.slider.setValue(self.slider.value() + max(1, round(stride)))

    def _stop_replay(self) -> None:
        self._player.stop()
        self.play.setText("Replay")
        self.play.setIcon(icon("play"))
