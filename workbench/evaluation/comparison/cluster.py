"""Run folds on a Dask cluster."""

import pickle
import queue
import secrets
import warnings
from collections.abc import Generator, Sequence
from functools import cache
from typing import Any, cast

from workbench.errors import SettingError, TrainingError, explain
from workbench.evaluation.comparison.folds import Fold, run_fold
from workbench.evaluation.comparison.journal import code_stamp
from workbench.evaluation.comparison.record import Outcome
from workbench.progress import Cancelled, Progress
from workbench.source import Source

_CONNECT_SECONDS = 5
_OTHER_CODE = (
    "A worker has another version of Ensemble Workbench, NumPy, SciPy or scikit-learn than this machine."
)


def run_on_cluster(
    sources: Sequence[Source], folds: Sequence[Fold], address: str, progress: Progress
) -> Generator[tuple[Fold, Outcome], None, None]:
    """Outcomes as they come. The scheduler gives a lost worker's folds to the others."""
    progress(f"Connecting to {address}")
    client, stamp, run = _connect(address), code_stamp(), secrets.token_hex(8)
    finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
    try:
        with warnings.catch_warnings():
            # The data goes in the graph, large or not: scattered data would be lost with its worker.
            warnings.filterwarnings("ignore", "Sending large graph")
            data = [client.submit(pickle.loads, pickle.dumps(each), pure=False) for each in sources]
        pending = {}
        for number, fold in enumerate(folds):
            progress()
            key = f"fold-{run}-{number}"
            future = client.submit(_run_there, data[fold.trial], fold, stamp, key, key=key, priority=-number)
            future.add_done_callback(finished.put)
            pending[future] = fold
        while pending:
            try:
                future = finished.get(timeout=0.1)
            except queue.Empty:
                future = None
            if client.status != "running" or (future and future.cancelled()):
                raise TrainingError(f"The scheduler at {address} was lost. Run the same again to resume.")
            progress("Waiting for the cluster's first result" * (len(pending) == len(folds)))
            if future:
                yield pending.pop(future), _outcome(future)
    finally:
        client.close(timeout=1)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise SettingError("A scheduler needs Dask: install the `cluster` extra.") from None
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except Exception as error:  # Dask has a different class for each kind of bad address
        raise SettingError(f"No Dask scheduler could be reached at {address}: {error}") from error


def _outcome(future: Any) -> Outcome:
    try:
        return cast(Outcome, future.result())
    except Exception as error:
        return Outcome(failure=explain(error))


def _run_there(data: Source, fold: Fold, stamp: str, key: str) -> Outcome:
    from distributed import get_worker

    if _loaded_code() != stamp:
        return Outcome(failure=_OTHER_CODE)
    task = get_worker().state.tasks[key]

    def progress(text: str = "", fraction: float | None = None) -> None:
        # Dask cannot interrupt a thread. It marks the task when the client stops, or disappears.
        if task.state == "cancelled":
            raise Cancelled

    try:
        return run_fold(data, fold, progress)
    except Cancelled:
        return Outcome(failure="Stopped.")


# A worker keeps the code that it first imported, whatever is installed later.
_loaded_code = cache(code_stamp)
