"""Run folds in processes of this machine.

The standard executor will not do: it cannot end a running task, and one lost worker breaks it.
"""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from multiprocessing.connection import Connection, wait

from workbench.engine.processes import ONE_THREAD
from workbench.errors import TrainingError
from workbench.evaluation.comparison.folds import Fold, run_fold
from workbench.evaluation.comparison.record import Outcome
from workbench.progress import Progress
from workbench.source import Source

MAX_JOBS = 60  # Windows cannot wait for many more pipes at once
WORKER_LOST = "The worker ended without a result, and so did the next. Memory may have run out."


@contextmanager
def _one_thread_each() -> Iterator[None]:
    """For processes started meanwhile. They load NumPy before any code here runs, and BLAS reads these then.

    `run_fold` cannot limit Apple's BLAS, nor a library that a method loads later.
    """
    before = {name: os.environ[name] for name in ONE_THREAD if name in os.environ}
    os.environ.update(ONE_THREAD)
    try:
        yield
    finally:
        for name in ONE_THREAD:
            os.environ.pop(name, None)
        os.environ.update(before)


class _Worker:
    """It has one fold at a time, and is sent each data set once."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")  # forking a process with threads is not safe
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(far_end,), daemon=True)
        with _one_thread_each():
            self.process.start()
        far_end.close()
        self.fold: Fold | None = None
        self._has: set[int] = set()

    def give(self, fold: Fold, data: Source) -> None:
        self.fold = fold
        self.pipe.send((fold, None if fold.trial in self._has else data))
        self._has.add(fold.trial)

    def end(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


def run_locally(
    sources: Sequence[Source], folds: Sequence[Fold], jobs: int, progress: Progress
) -> Generator[tuple[Fold, Outcome], None, None]:
    """Outcomes as they come. Closing the generator kills the workers, whatever they are doing."""
    waiting, retried, false_starts = deque(folds), [], 0
    workers: list[_Worker] = []
    try:
        while waiting or workers:
            progress()
            if len(workers) < jobs and sum(worker.fold is None for worker in workers) < len(waiting):
                workers.append(_Worker())
                continue
            ready = wait([worker.pipe for worker in workers], timeout=0.1)
            for worker in [worker for worker in workers if worker.pipe in ready]:
                try:
                    outcome = worker.pipe.recv()  # None from a worker that has just started
                    fold, worker.fold = worker.fold, None
                    if fold:
                        yield fold, outcome
                    if waiting:
                        worker.give(waiting[0], sources[waiting.popleft().trial])
                        continue
                except (EOFError, OSError):
                    if worker.fold is None:
                        false_starts += 1
                        if false_starts > jobs:
                            raise TrainingError("The worker processes could not be started.") from None
                    elif worker.fold in retried:
                        yield worker.fold, Outcome(failure=WORKER_LOST)
                    else:
                        retried.append(worker.fold)
                        waiting.appendleft(worker.fold)
                workers.remove(worker)
                worker.end()
    finally:
        for worker in workers:
            worker.end()


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the whole group; the parent acts on it
    threading.Thread(target=_follow_parent, daemon=True).start()
    sources: dict[int, Source] = {}
    outcome = None
    try:
        while True:
            pipe.send(outcome)
            fold, data = pipe.recv()
            outcome = run_fold(sources.setdefault(fold.trial, data), fold)
    except (EOFError, OSError):  # the parent has gone
        return


def _follow_parent() -> None:
    """A parent that is killed cannot end its workers, so they watch for that themselves."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
