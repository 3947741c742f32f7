"""Keeps a view's band up with the hard flags and with r, without holding up the window."""

from collections.abc import Callable

from workbench.gui.hard_soft.sections import Outlook, outlook
from workbench.gui.state import State
from workbench.methods.hard_soft.method import Detail
from workbench.project.run import Run
from workbench.source import Source


class Preview:
    """One band is worked out at a time and none is cancelled, so that it moves even during a drag."""

    def __init__(self, state: State, redraw: Callable[[], object]) -> None:
        self._state, self._redraw = state, redraw
        self._shown: Outlook | None = None
        self._made_from: tuple[object, ...] = ()
        self._busy = False

    def of(self, run: Run, detail: Detail | None, data: Source | None, banded: bool = True) -> Outlook | None:
        """At once, though perhaps for earlier flags or without its band: `redraw` is then called later."""
        settings = self._state.project.recipe.settings
        made_from = detail, run.model and run.model.interval, data, settings, banded
        if made_from == self._made_from:
            return self._shown
        wanted = outlook(run, detail, data, settings)
        if wanted is None or wanted.band is not None or not banded:
            self._shown, self._made_from = wanted, made_from
            return wanted
        if self._shown is None or self._shown.prior is not wanted.prior:
            self._shown, self._made_from = wanted, ()
        if not self._busy:
            self._start(wanted, made_from)
        return self._shown

    def _start(self, wanted: Outlook, made_from: tuple[object, ...]) -> None:
        def done(found: Outlook) -> None:
            self._shown, self._made_from, self._busy = found, made_from, False
            self._redraw()

        def failed(reason: str) -> None:
            self._state.complain(reason)
            done(wanted)

        def ended() -> None:
            if job.control.abandoned:  # as when another project is opened
                self._busy = False

        self._busy = True
        job = self._state.jobs.start("", wanted.with_band, done, failed)
        job.ended.connect(ended)
