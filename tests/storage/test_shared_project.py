"""Two holders of one project file cannot erase each other's work."""

import os
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from workbench.evaluation.splits import Holdout
from workbench.project.project import Project
from workbench.storage.project_file import ChangedElsewhere, load_project, save_project
from workbench.storage.recovery import Recovery


@pytest.fixture
def path(tmp_path):
    save_project(Project(), tmp_path / "work.ewp")
    return tmp_path / "work.ewp"


def edited(path, seed):
    project = load_project(path)
    project.holdout = Holdout(split_seed=seed)
    return project


def test_of_two_saves_at_one_moment_only_one_goes_through(path, monkeypatch):
    projects, both_written = [edited(path, 1), edited(path, 2)], Barrier(2, timeout=60)
    monkeypatch.setattr(os, "fsync", lambda _: both_written.wait())
    with ThreadPoolExecutor() as threads:
        errors = [job.exception() for job in [threads.submit(save_project, each, path) for each in projects]]
    assert {type(error) for error in errors} == {type(None), ChangedElsewhere}
    assert load_project(path).holdout == projects[errors.index(None)].holdout
    assert list(path.parent.iterdir()) == [path]


def test_a_file_that_was_touched_or_removed_is_saved_over(path):
    project = load_project(path)
    for seed, disturb in enumerate([lambda: os.utime(path, (0, 0)), path.unlink, lambda: None], 1):
        disturb()
        project.holdout = Holdout(split_seed=seed)
        save_project(project, path)
        assert load_project(path).holdout.split_seed == seed


def test_recovered_work_does_not_erase_what_was_saved_since_the_crash(path):
    recovery = Recovery()
    recovery.keep(edited(path, 1))
    save_project(recovery.restore(), path)
    recovery.keep(edited(path, 2))
    save_project(edited(path, 3), path)
    with pytest.raises(ChangedElsewhere):
        save_project(recovery.restore(), path)
    recovery.discard()
    assert (load_project(path).holdout.split_seed, list(recovery.path.parent.iterdir())) == (3, [])
