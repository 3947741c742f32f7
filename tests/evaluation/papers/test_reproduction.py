import numpy as np
import pytest
from PIL import Image

from workbench.errors import DataError
from workbench.evaluation.comparison.record import Outcome
from workbench.evaluation.papers.catalogue import PAPERS
from workbench.evaluation.papers.reproduction import Reproduction
from workbench.methods.registry import METHODS
from workbench.pictures.image_set import SYNTHETIC_EARS
from workbench.pictures.settings import PictureSettings


def filled(key, error):
    """A reproduction whose every fold has `error(data, method)`."""
    reproduction = Reproduction.prepare(PAPERS[key], 2)
    comparison = reproduction.comparison
    for trial in comparison.trials:
        for at, outcomes in trial.outcomes.items():
            figures = {"error": error(trial.name, comparison.contenders[at].label)}
            outcomes[:] = [Outcome(figures, 50, [[50], [40]])] * len(outcomes)
    return reproduction


def test_every_method_but_our_own_has_its_paper_and_runs_with_the_paper_preset():
    assert ["auto", *PAPERS] == list(METHODS)
    for key in set(PAPERS) - {"gasen"}:
        comparison = Reproduction.prepare(PAPERS[key]).comparison
        assert comparison.contenders[0].recipe().settings == METHODS[key].settings.preset("paper")
        assert comparison.design.repeats == PAPERS[key].design.repeats


def test_a_missing_set_is_named_and_its_claims_are_not_said_to_hold():
    figures, claims = filled("ncl", lambda data, method: 0.1 if method.startswith("ncl") else 0.2).sheets()
    first = figures.records()[0]
    assert [first[name] for name in ("data", "error rate", "published error rate")] == [
        "Australian",
        None,
        0.121,
    ]
    assert "Missing: Australian" in figures.caption
    assert claims.rows[0][1] == "not tested"
    assert "Not tested on Australian" in claims.rows[0][2]


def test_a_claim_that_fails_is_reported_so():
    errors = {"bel": 0.2, "ga-bel": 0.3, "network": 0.3, "svm": 0.1}
    _, claims = filled("bel", lambda data, method: errors[method]).sheets()
    assert [row[1] for row in claims.rows] == ["held", "not held"]


def test_another_table_is_not_taken_for_australian(tmp_path):
    np.savetxt(tmp_path / "australian.dat", np.random.default_rng(0).integers(0, 2, (50, 15)), "%d")
    with pytest.raises(DataError, match="not the Australian set"):
        Reproduction.prepare(PAPERS["ncl"], 1, tmp_path)


def test_synthetic_ears_are_no_substitute():
    reproduction = Reproduction.prepare(PAPERS["gasen"], 1, SYNTHETIC_EARS)
    assert reproduction.comparison is None
    assert "synthetic" in reproduction.missing[0]


def test_the_ear_protocol_takes_17_people_and_trains_on_3_pictures_of_each(tmp_path):
    rng = np.random.default_rng(0)
    for person in range(19):
        for number in range(7 if person else 3):
            Image.fromarray(rng.integers(0, 255, (12, 9), np.uint8)).save(
                tmp_path / f"{person:03}_{number}.png"
            )
    reproduction = Reproduction.prepare(PAPERS["gasen"], 1, tmp_path)
    ears = reproduction.sources["Ears"]
    (split,) = reproduction.comparison.design.splits(ears, 0)
    assert (len(ears.people), len(split.train), len(split.test)) == (17, 51, 51)
    assert ears.features == PictureSettings.preset("paper")
