"""These start real processes. The cluster listens on loopback only."""

import multiprocessing
import os
import socket
import subprocess
import sys
import textwrap
import time
from contextlib import suppress

import psutil
import pytest

from workbench.errors import SettingError
from workbench.evaluation.comparison import running
from workbench.evaluation.comparison.running import Workers, carry_out
from workbench.progress import Cancelled

METHODS = "network:steps=30 bel:generations=20"
ENDLESS = "network:steps=1000000:hidden=500"


def figures(comparison):
    assert not any(each.failure for each in comparison.slots())
    return [each.figures for each in comparison.slots()]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_results_depend_neither_on_the_workers_nor_on_losing_one(blobs, planned):
    alone, sources = planned(blobs(), METHODS, folds=5)
    carry_out(alone, sources, Workers(jobs=1))
    shared, killed = planned(blobs(), METHODS, folds=5)[0], []

    def kill_one(text="", fraction=None):
        if shared.done == 2 and not killed:
            killed.append(multiprocessing.active_children()[0])
            killed[0].kill()

    carry_out(shared, sources, Workers(jobs=2), kill_one)
    assert killed
    assert figures(shared) == figures(alone)
    assert not multiprocessing.active_children()


def test_workers_start_with_one_blas_thread_and_within_the_cap(blobs, planned, monkeypatch):
    monkeypatch.setenv("VECLIB_MAXIMUM_THREADS", "8")
    monkeypatch.setattr(running, "available_cores", lambda: 256)
    monkeypatch.setattr(running, "MAX_JOBS", 1)
    comparison, sources = planned(blobs(), "network:steps=5", folds=3)
    limits = {}

    def look(text="", fraction=None):
        for child in multiprocessing.active_children() * (comparison.done == 1):
            limits[child.pid] = psutil.Process(child.pid).environ()["VECLIB_MAXIMUM_THREADS"]

    carry_out(comparison, sources, Workers(), look)
    assert (list(limits.values()), os.environ["VECLIB_MAXIMUM_THREADS"]) == (["1"], "8")


def test_stopping_in_the_middle_of_a_fold_ends_the_worker_and_keeps_the_rest(blobs, planned):
    comparison, sources = planned(blobs(), f"bel:generations=5 {ENDLESS}")
    calls = []

    def stop(text="", fraction=None):
        calls.append(comparison.done)
        if calls.count(1) > 3:  # by now the endless fold has been handed over
            raise Cancelled

    with pytest.raises(Cancelled):
        carry_out(comparison, sources, Workers(jobs=1), stop)
    assert not multiprocessing.active_children()
    assert [bool(each) for each in comparison.slots()] == [True] + [False] * 5


def test_no_worker_outlives_a_killed_program():
    program = f"""
        from workbench.methods.hard_soft.examples import four_points
        from workbench.evaluation.comparison.contenders import Contender
        from workbench.evaluation.comparison.design import Design
        from workbench.evaluation.comparison.running import Workers, carry_out, plan

        sources = {{"pump": four_points()}}
        contenders = [Contender.parse("network:steps=4"), Contender.parse("{ENDLESS}")]
        comparison = plan(sources, contenders, Design())
        carry_out(comparison, sources, Workers(jobs=1), lambda *_: print(comparison.done, flush=True))
    """

    def alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    with subprocess.Popen([sys.executable, "-c", textwrap.dedent(program)], stdout=subprocess.PIPE) as parent:
        finished = (line for line in parent.stdout if line.strip() == b"1")
        for _ in range(3):
            next(finished)
        children = psutil.Process(parent.pid).children()
        parent.kill()
    assert children
    wait_until(lambda: not any(map(alive, children)))


def test_a_cluster_gives_the_same_results_though_a_worker_is_killed(blobs, planned, compared):
    distributed = pytest.importorskip("distributed")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    expected = figures(compared(blobs(), METHODS, folds=8))
    comparison, sources = planned(blobs(), METHODS, folds=8)
    killed = []
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, silence_logs=50, **loopback) as cluster:

        def kill_a_busy_one(text="", fraction=None):
            busy = [worker for worker in list(cluster.scheduler.workers.values()) if worker.processing]
            if comparison.done and busy and not killed:
                killed.append(busy[0].pid)
                psutil.Process(busy[0].pid).kill()

        carry_out(comparison, sources, Workers(scheduler=cluster.scheduler_address), kill_a_busy_one)
    assert killed
    assert figures(comparison) == expected


def test_a_scheduler_that_does_not_answer_is_named(blobs, planned, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("workbench.evaluation.comparison.cluster._CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(SettingError, match=f"No Dask scheduler could be reached at {address}"):
            carry_out(*planned(blobs(), "linear"), Workers(scheduler=address))
