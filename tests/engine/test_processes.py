"""Workers do what the caller would, and never outlive their use."""

import os
import subprocess
import sys
import time

import pytest

from workbench.engine import processes
from workbench.engine.processes import Workers, end_workers
from workbench.progress import Cancelled, silent


@pytest.fixture
def workers():
    """One that has started, and that evaluates its tasks."""
    end_workers()
    with Workers(eval, 1) as workers:
        assert workers._workers[0].started.wait(60)
        yield workers
    end_workers()


def here(task):
    time.sleep(0.3)
    return "here"


def test_results_keep_their_order_and_the_next_fit_has_the_same_worker(workers):
    pid = "__import__('os').getpid()"
    first, other, third = workers.map(here, ["0", pid, "1 + 1"], silent)
    assert (first, third) == ("here", 2)
    assert other != os.getpid()
    workers.__exit__()
    with Workers(eval, 1) as later:
        assert later.map(here, ["0", pid], silent)[1] == other


@pytest.mark.parametrize("task", ["1 / 0", "__import__('os')._exit(1)"])
def test_the_caller_does_what_a_worker_fails_at(workers, task):
    assert workers.map(here, ["0", task], silent) == ["here"] * 2
    assert workers.map(str, ["0", "1"], silent) == ["0", "1"]


def test_stopping_ends_a_busy_worker(workers):
    def stop(*_):
        raise Cancelled

    with pytest.raises(Cancelled):
        workers.map(here, ["0", "__import__('time').sleep(600)"], stop)
    assert workers._workers[0].process.poll() is not None


def test_a_worker_ends_when_its_parent_has_gone(workers):
    worker = workers._workers[0]
    worker.send((time.sleep, 600))
    worker.process.stdin.close()
    assert worker.process.wait(60) == 0


@pytest.mark.parametrize("program", [[], ["no such program"], [sys.executable, "--version"]])
def test_without_a_worker_nothing_is_held_up(monkeypatch, program):
    end_workers()
    monkeypatch.setattr(processes, "program", program)
    with Workers(eval, 1) as workers:
        assert workers.map(str, [1, 2, 3], silent) == ["1", "2", "3"]
    end_workers()


def test_a_script_needs_no_guard_and_its_folder_shadows_no_module(tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / "numpy.py").write_text("open('shadowed', 'w')")
    (tmp_path / "script.py").write_text(
        "from workbench.engine.processes import Workers\n"
        "open('ran', 'a').write('once')\n"
        "with Workers(abs, 1, 'numpy') as workers:\n"
        "    assert workers._workers[0].started.wait(60)\n"
    )
    subprocess.run([sys.executable, tmp_path / "script.py"], cwd=tmp_path / "work", check=True)
    assert (tmp_path / "work" / "ran").read_text() == "once"
    assert not (tmp_path / "work" / "shadowed").exists()
