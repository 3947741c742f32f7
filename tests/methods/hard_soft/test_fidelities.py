"""Several levels of fidelity, and several targets."""

import numpy as np
import pytest

import workbench
from workbench import HardSoftRegressor
from workbench.errors import DataError

QUICK = {"members": 1, "generations": 20}


def test_a_middle_level_gives_what_neither_of_the_others_shows():
    def at(x, level):
        return np.sin(6 * x) + (level > 0) * 0.5 * np.cos(11 * x) + (level > 1) * 0.4

    x = np.concatenate([np.linspace(0, 1, 50), np.linspace(0, 1, 14), [0.1, 0.45, 0.9]])
    levels, grid = np.repeat([0, 1, 2], [50, 14, 3]), np.linspace(0, 1, 99)
    model, misses = HardSoftRegressor(**QUICK, random_state=0), []
    for hard in (levels, levels == 2):
        model.fit(x[:, None], at(x, levels), hard=hard)
        misses.append(np.abs(model.predict(grid[:, None]) - at(grid, 2)).max())
    assert misses[0] < 0.1 < 0.3 < misses[1]


def test_each_target_has_its_own_hard_samples(tmp_path):
    def table(measured):
        soft = [f"simulated,{x:.3f},{np.sin(4 * x):.4f},{100 * x * x:.4f}" for x in np.linspace(0, 1, 30)]
        hard = [
            f"measured,{x},{np.sin(4 * x) + 1:.4f},{f'{120 * x * x:.4f}' * (x in measured)}"
            for x in (0.1, 0.4, 0.7, 0.9)
        ]
        (tmp_path / "t.csv").write_text("\n".join(["source,x,a,b", *soft, *hard]))
        return workbench.read(tmp_path / "t.csv", hard="source", target=["a", "b"])

    run = workbench.train(table((0.1, 0.4, 0.9)), settings=QUICK)
    assert [len(part.own_score.truth) for part in run.parts] == [4, 3]
    assert run.model.predict([[0.6]])[0] == pytest.approx([np.sin(2.4) + 1, 43.2], rel=0.05)
    with pytest.raises(DataError, match="with a value of 'b'"):
        workbench.train(table(()), "hard-soft")
