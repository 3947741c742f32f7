"""Pause, single step, slow down and stop work that runs in another thread."""

import threading
import time

from workbench.progress import Cancelled, Progress, silent


class Control:
    """The worker calls this as its `Progress`, and `wait_turn` between generations. Any thread may steer."""

    def __init__(self, echo: Progress = silent) -> None:
        self._echo = echo
        self.text = ""
        self.fraction: float | None = None
        self.paused = False
        self.stopped = False
        self.abandoned = False
        self.idle_seconds = 0.0  # spent paused
        self._interval = 0.0
        self._steps = 0
        self._turn_began = time.monotonic()
        self._changed = threading.Condition()

    def __call__(self, text: str = "", fraction: float | None = None) -> None:
        if self.stopped:
            raise Cancelled
        if text:
            self.text, self.fraction = text, fraction
        elif fraction is not None:
            self.fraction = fraction
        self._echo(text, fraction)

    def after_stop(self, text: str) -> Progress:
        """Progress for wrapping up, which `stop` lets finish unless it abandons the work."""
        self.text, self.fraction = text, None

        def progress(text: str = "", fraction: float | None = None) -> None:
            if self.abandoned:
                raise Cancelled
            self.fraction = fraction

        return progress

    def wait_turn(self) -> None:
        """Return when the next generation may start."""
        with self._changed:
            while not self.stopped:
                now = time.monotonic()
                if self._steps:
                    self._steps -= 1
                    break
                if self.paused:
                    self._changed.wait()
                    self.idle_seconds += time.monotonic() - now
                elif now < self._turn_began + self._interval:
                    self._changed.wait(self._turn_began + self._interval - now)
                else:
                    break
        self._turn_began = time.monotonic()
        self()

    def pause(self, paused: bool = True) -> None:
        with self._changed:
            self.paused, self._steps = paused, 0
            self._changed.notify_all()

    def step(self) -> None:
        """Allow one more generation, and stay paused."""
        with self._changed:
            self.paused = True
            self._steps += 1
            self._changed.notify_all()

    def pace(self, seconds: float) -> None:
        """Let each generation take at least this long."""
        with self._changed:
            self._interval = seconds
            self._changed.notify_all()

    def stop(self, abandon: bool = False) -> None:
        with self._changed:
            self.stopped, self.abandoned = True, abandon or self.abandoned
            self._changed.notify_all()
