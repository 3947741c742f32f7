"""Files of every format version still open, and predict what they did where they were written."""

import json
from pathlib import Path

import numpy as np
import pytest

from workbench import load, train_more
from workbench.storage.container import MODEL, PROJECT
from workbench.storage.project_file import load_project, project_content, save_project

FIXTURES = Path(__file__).parent / "fixtures"


def fixture(form, version):
    path = FIXTURES / f"{form.noun}-{version}{form.suffix}"
    return path, json.loads(path.with_suffix(".json").read_text())


@pytest.mark.parametrize("version", range(1, MODEL.version + 1))
def test_a_model(version):
    path, facts = fixture(MODEL, version)
    model = load(path)
    assert model.predict(facts["rows"]).tolist() == facts["labels"]
    np.testing.assert_allclose(model.predict_proba(facts["rows"]), facts["scores"], atol=1e-9)


@pytest.mark.parametrize("version", range(1, PROJECT.version + 1))
def test_a_project(version, tmp_path):
    path, facts = fixture(PROJECT, version)
    project = load_project(path)
    assert (project.data.name, len(project.data), project.selected) == ("Iris", 150, project.runs[0])
    assert [outcome.figures["error"] for outcome in project.comparisons[0].slots()] == facts["folds"]
    for run, known in zip(project.runs, facts["runs"], strict=True):
        assert (run.recipe.method.key, len(run.records)) == (known["method"], known["generations"])
        assert (run.error) == known["error"]
        rows = run.data.samples(run.model.schema, run.split.train[:2])
        tolerance = 0.02 if run.model.schema.picture else 1e-9  # JPEG decoders differ in the last bit
        found = run.model.prediction(rows.x)
        scores = found.value[:, None] if found.probabilities is None else found.probabilities
        np.testing.assert_allclose(scores, known["scores"], atol=tolerance)

    save_project(project, tmp_path / "again.ewp")
    np.testing.assert_equal(project_content(load_project(tmp_path / "again.ewp")), project_content(project))


@pytest.mark.parametrize("version", range(2, PROJECT.version + 1))
def test_a_project_with_dates_two_targets_and_a_lineage(version):
    path = FIXTURES / f"targets-{version}{PROJECT.suffix}"
    facts, (run,) = json.loads(path.with_suffix(".json").read_text()), load_project(path).runs
    np.testing.assert_allclose(run.model.predict_interval(facts["rows"])[:, 0], facts["bounds"], rtol=1e-6)
    assert run.model.predict(facts["rows"])[:, 1].tolist() == facts["labels"]
    assert run.model.parts[1].threshold.probability == facts["threshold"]
    assert "What has been winning" in run.summary
    before = len(run.parts[0].detail.individuals)
    assert len(train_more(run, generations=1).parts[0].detail.individuals) > before
