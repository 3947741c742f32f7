"""Share tasks with worker processes. Small gradient steps hold the interpreter, so threads gain little.

`multiprocessing` would run a user's script again in each worker, unless it guards its main part.
"""

import atexit
import importlib
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

from workbench.progress import Progress

T = TypeVar("T")
U = TypeVar("U")

WORKER_WORD = ":training-worker:"
ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_IDLE_SECONDS = 300

# What starts a worker. Where Python is embedded in another program, there is nothing to start.
_IS_PYTHON = Path(sys.executable or "").name.lower().startswith("python") and not hasattr(sys, "frozen")
program = [sys.executable, "-P", "-m", "workbench"] if _IS_PYTHON else []


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Worker:
    def __init__(self, modules: Sequence[str]) -> None:
        self.process: Any = subprocess.Popen(
            [*program, WORKER_WORD, *modules],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self.started, self.has_work = threading.Event(), False
        threading.Thread(target=self._await_start, daemon=True).start()

    def _await_start(self) -> None:
        # What a site's start-up code prints comes before the word.
        with suppress(ValueError):  # the pipe is closed
            if any(line.endswith(f"{WORKER_WORD}\n".encode()) for line in self.process.stdout):
                self.started.set()

    def send(self, message: object) -> None:
        pickle.dump(message, self.process.stdin, pickle.HIGHEST_PROTOCOL)
        self.process.stdin.flush()

    def end(self) -> None:
        self.process.kill()
        with suppress(OSError), self.process:
            pass


# Kept for the next fit, since one is slow to start. They go by process ID, so that a fork has its own.
_idle: defaultdict[int, deque[_Worker]] = defaultdict(deque)


@atexit.register
def end_workers() -> None:
    for worker in _idle.pop(os.getpid(), ()):
        worker.end()


class Workers(Generic[T, U]):
    """Each does what `work` does, which must depend on nothing but itself and the task."""

    def __init__(self, work: Callable[[T], U], count: int, *modules: str) -> None:
        """A worker imports `work`'s module and these before it takes a task, so that none waits for them."""
        self._work, self._count, self._modules = work, count, (work.__module__, *modules)
        self._workers: list[_Worker] = []

    def __enter__(self) -> "Workers[T, U]":
        with suppress(IndexError):
            while len(self._workers) < self._count:
                if (worker := _idle[os.getpid()].pop()).process.poll() is None:
                    self._workers.append(worker)
                else:
                    worker.end()
        with suppress(OSError):  # as under a limit on processes
            while program and len(self._workers) < self._count:
                self._workers.append(_Worker(self._modules))
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            with suppress(OSError):
                if worker.has_work:
                    worker.has_work = False
                    worker.send(None)
        _idle[os.getpid()] += self._workers

    def map(self, here: Callable[[T], U], tasks: Sequence[T], progress: Progress) -> list[U]:
        """This thread does the first task by `here`, and any that no worker is free for or fails at."""
        waiting, results = deque(enumerate(tasks)), {}
        first = waiting.popleft()

        def taken() -> Iterator[tuple[int, T]]:
            with suppress(IndexError):
                while True:
                    yield waiting.popleft()

        def feed(worker: _Worker) -> None:
            while not worker.started.wait(0.005):
                if not waiting:
                    return
            with suppress(EOFError, OSError, pickle.UnpicklingError):
                for place, task in taken():
                    worker.send((None if worker.has_work else self._work, task))
                    worker.has_work = True
                    results[place] = pickle.load(worker.process.stdout)

        with ThreadPoolExecutor(max(self._count, 1)) as pool:
            try:
                feeding = [pool.submit(feed, worker) for worker in self._workers]
                results[0] = here(first[1])
                for place, task in taken():
                    results[place] = here(task)
                while wait(feeding, 0.05).not_done:
                    progress()
                for future in feeding:
                    future.result()
            except BaseException:
                waiting.clear()
                for worker in self._workers:
                    worker.process.kill()
                    worker.process.wait()
                raise
        return [results[place] if place in results else here(task) for place, task in enumerate(tasks)]


def serve(modules: Sequence[str]) -> None:
    """A worker's life. It ends with its parent, after an error, or when it has long been idle."""
    for module in modules:
        importlib.import_module(module)
    messages: queue.Queue[Any] = queue.Queue()

    def listen() -> None:
        try:
            while True:
                messages.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    answers = sys.stdout.buffer
    work: Any = None
    answers.write(f"{WORKER_WORD}\n".encode())
    try:
        while True:
            answers.flush()
            if message := messages.get(timeout=None if work else _IDLE_SECONDS):
                work = message[0] or work
                pickle.dump(work(message[1]), answers, pickle.HIGHEST_PROTOCOL)
            else:
                work = None
    finally:
        os._exit(0)  # the listener holds a lock that an orderly exit waits for
