import multiprocessing
import threading

from benchmarks.endurance import WEIGHTS, User


def test_a_random_user_meets_no_fault_and_leaves_nothing_running(qapp, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    before = set(threading.enumerate())
    user = User(seed=1, folder=tmp_path)
    user.open()
    user.work(120, weights=WEIGHTS | {"model": 0, "compare": 0, "menu": 0, "theme": 0})  # the slow ones
    assert user.faults == []
    assert user.done.total() == 120
    assert [thread for thread in set(threading.enumerate()) - before if not thread.daemon] == []
    assert multiprocessing.active_children() == []
