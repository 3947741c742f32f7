import json
import re
from dataclasses import replace

import numpy as np
import pytest

from workbench.errors import DataError, SettingError, TrainingError
from workbench.evaluation.comparison import folds
from workbench.evaluation.comparison.contenders import Contender, suggested_values, sweep
from workbench.evaluation.comparison.design import Design
from workbench.evaluation.comparison.peers import PEERS
from workbench.evaluation.comparison.record import Comparison
from workbench.evaluation.comparison.running import Workers, carry_out, plan
from workbench.evaluation.comparison.sheets import sheets
from workbench.evaluation.comparison.standings import standings
from workbench.evaluation.fitting import fit
from workbench.evaluation.scores import score
from workbench.methods.hard_soft import examples as marked_examples
from workbench.methods.registry import BASELINES, METHODS
from workbench.model.prediction import Prediction
from workbench.pictures.folder import synthetic_ears
from workbench.pictures.settings import PictureSettings
from workbench.progress import Cancelled

NETWORK = "network:steps=30"


def by_key(comparison):
    return {each.contender.key: each for each in standings(comparison, comparison.trials[0])}


def stop_after(comparison, count):
    def progress(text="", fraction=None):
        if comparison.done >= count:
            raise Cancelled

    return progress


@pytest.mark.parametrize("seed", range(5))
def test_every_repeat_tests_each_row_once_with_classes_in_proportion(blobs, seed):
    sizes = np.random.default_rng(seed).integers(1, 40, 4)
    data, design = blobs(sizes), Design(folds=4, seed=seed)
    splits = design.splits(data, 0)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(len(data)))
    for split in splits:
        assert not set(split.train) & set(split.test)
        assert np.abs(np.bincount(data.outcomes[split.test].astype(int), minlength=4) - sizes / 4).max() < 1
    assert not np.array_equal(splits[0].test, design.splits(data, 1)[0].test)


@pytest.mark.parametrize("values", [False, True])
def test_pooled_figures_are_those_of_all_held_out_predictions(blobs, table, compared, values):
    x = np.random.default_rng(0).standard_normal((41, 2))
    data = table(x, 50 + 9 * x[:, 0] ** 2) if values else blobs((25, 13, 3), gap=1)
    comparison = compared(data, NETWORK)
    scores, y = [], []
    for number, split in enumerate(comparison.design.splits(data, 0)):
        training, held = split.samples(data)
        model = fit(training, comparison.contenders[0].recipe(comparison.design.seed_for(0, number)))
        scores.append(model.prediction(held.x))
        y.append(held.y)
    expected, ours = score(Prediction.concatenate(scores), np.concatenate(y)), by_key(comparison)["network"]
    assert {name: ours.figures[name] for name in expected} == pytest.approx(expected)
    assert ours.interval[0] < ours.error < ours.interval[1]


def test_preprocessing_sees_only_the_training_rows(table, compared):
    x = np.random.default_rng(0).standard_normal((40, 2))
    y = x.sum(axis=1)
    test = Design(scheme="hold-out").splits(table(x, y), 0)[0].test
    wild = x.copy()
    wild[test] *= 1000
    first, second = (compared(table(each, y), f"{NETWORK} svm", scheme="hold-out") for each in (x, wild))
    for key, standing in by_key(first).items():
        assert standing.figures["train_error"] == by_key(second)[key].figures["train_error"]
        assert standing.error != by_key(second)[key].error


def test_a_class_of_one_row_is_named_first_and_keeps_its_column(blobs, planned, here):
    comparison, sources = planned(
        blobs((25, 25, 1)), f"{NETWORK} bel:generations=9 {' '.join(PEERS)}", folds=5
    )
    assert "class 'c' (1 row)" in comparison.notes[0]
    carry_out(comparison, sources, Workers())
    assert [np.shape(each.tallies) for each in comparison.slots()] == [(2, 3)] * 35
    assert all(np.isfinite(list(each.figures.values())).all() for each in comparison.slots())


def test_the_peers_predict_values_in_the_targets_units(table, compared):
    x = np.random.default_rng(0).standard_normal((120, 2))
    results = by_key(compared(table(x, 1e6 + 1e3 * x[:, 0]), " ".join(PEERS), scheme="hold-out"))
    assert results.pop("majority").figures["r2"] <= 0
    assert min(each.figures["r2"] for each in results.values()) > 0.6


def test_the_verdict_says_when_the_linear_model_is_as_good(blobs, compared):
    verdict = sheets(compared(blobs(), f"{NETWORK} linear majority", folds=5))[0].caption
    assert "reliably better than majority" in verdict
    assert re.search("(no|not reliably) better than the linear model", verdict)


def test_the_verdict_credits_a_real_lead(table, compared):
    x = np.random.default_rng(0).uniform(-1, 1, (200, 2))
    data = table(x, ["ab"[int(a * b > 0)] for a, b in x])
    verdict = sheets(compared(data, "network linear", folds=5))[0].caption
    assert verdict.startswith("network has the lowest error rate")
    assert verdict.endswith("It is reliably better than linear.")


def test_one_hold_out_gets_no_test(blobs, compared):
    assert (
        "cannot rule out chance" in sheets(compared(blobs(), "linear majority", scheme="hold-out"))[0].caption
    )


def test_several_data_sets_are_ranked(blobs, compared):
    data = [blobs((12, 12), seed=seed, name=f"set {seed}") for seed in range(6)]
    overall = sheets(compared(data, "majority linear svm", folds=2))[-1]
    assert overall.records()[-1] | {"p vs first": 0} == {
        "method": "majority",
        "mean rank": 3,
        "p vs first": 0,
    }
    assert "The methods differ (Friedman test" in overall.caption


def test_a_failing_fold_is_reported_and_alone_is_tried_again(blobs, compared, here, monkeypatch):
    def failing(samples, recipe, *args, **options):
        if recipe.seed == Design().seed_for(0, 1):
            raise TrainingError("It broke.")
        return fit(samples, recipe, *args, **options)

    with monkeypatch.context() as patch:
        patch.setattr(folds, "fit", failing)
        sheet = sheets(compared(blobs(), f"{NETWORK} majority"))[0]
    assert "failed on 1 of 3 folds: It broke." in sheet.caption
    assert [(row["rank"], row["folds"]) for row in sheet.records()] == [(1, 3), (None, 2)]
    here.clear()
    assert "failed" not in sheets(compared(blobs(), f"{NETWORK} majority"))[0].caption
    assert [(fold.entry, fold.number) for fold in here] == [(0, 1)]


def test_an_interrupted_comparison_resumes_with_the_same_results(
    blobs, planned, compared, here, private_home
):
    whole = compared(blobs(), f"{NETWORK} linear")
    stopped, sources = planned(blobs(), f"{NETWORK} linear")
    with pytest.raises(Cancelled):
        carry_out(stopped, sources, Workers(), stop_after(stopped, 4))
    assert "no verdict yet" in sheets(stopped)[0].caption
    for journal in private_home.rglob("*.jsonl"):
        journal.write_text(journal.read_text() + '\n[2, {"figu')
    here.clear()
    resumed = compared(blobs(), f"{NETWORK} linear")
    assert len(here) == 2
    assert [each.figures for each in resumed.slots()] == [each.figures for each in whole.slots()]
    assert not list(private_home.rglob("*.jsonl"))


@pytest.mark.parametrize("change", ["data", "settings", "seed"])
def test_other_folds_are_never_taken_for_finished_ones(blobs, planned, compared, here, change):
    stopped, sources = planned(blobs(), NETWORK)
    with pytest.raises(Cancelled):
        carry_out(stopped, sources, Workers(), stop_after(stopped, 2))
    here.clear()
    method = NETWORK + ":hidden=3" * (change == "settings")
    compared(blobs(seed=int(change == "data")), method, seed=int(change == "seed"))
    assert len(here) == 3


def test_a_comparison_survives_json_finished_or_not(blobs, compared):
    comparison = compared([blobs(), blobs(seed=1, name="other")], "linear majority")
    comparison.trials[1].outcomes[0][2] = None
    values = json.loads(json.dumps(comparison.as_json()))
    assert sheets(Comparison.from_json(values)) == sheets(comparison)
    values["trials"][0]["outcomes"][0][1].pop()
    with pytest.raises(ValueError, match="do not match"):
        Comparison.from_json(values)


def test_marked_data_is_scored_on_its_hard_samples_alone(compared):
    comparison = compared(marked_examples.four_points(), "hard-soft:members=1:generations=4 linear", folds=10)
    assert [each.rows for each in comparison.slots()] == [1] * 8
    assert "Only hard samples are scored" in comparison.notes[0]
    assert by_key(comparison)["hard-soft"].error < by_key(comparison)["linear"].error


def test_one_hard_sample_cannot_be_compared_on(planned):
    with pytest.raises(DataError, match="at least two places"):
        planned(marked_examples.one_point(), "hard-soft")


def test_pictures_are_compared_with_each_contenders_features(compared):
    ears = synthetic_ears()
    ears = ears.excluding(range(24, len(ears))).with_features(PictureSettings(copies=1))
    comparison = compared(ears, f"{NETWORK} {NETWORK}:paper linear", scheme="test rows")
    assert [each.rows for each in comparison.slots()] == [12] * 3
    assert by_key(comparison)["linear"].error < 0.5
    own, paper, _ = (contender.described(ears).features for contender in comparison.contenders)
    assert (own, paper) == (ears.features, PictureSettings.preset("paper"))


def test_a_method_is_left_out_only_where_it_does_not_suit(blobs, table, planned):
    x = np.random.default_rng(0).standard_normal((20, 2))
    comparison, _ = planned([blobs(), table(x, x.sum(axis=1))], "bel linear")
    assert [list(trial.outcomes) for trial in comparison.trials] == [[0, 1], [1]]
    assert "does not do regression" in comparison.notes[0]
    with pytest.raises(DataError, match="no row is marked hard"):
        planned(blobs(), "hard-soft linear")


@pytest.mark.parametrize(
    ("methods", "design", "cause"),
    [
        ("nil", {}, "no method 'nil'"),
        ("bel:papier", {}, "no preset"),
        ("bel:size=3", {}, "no setting 'size'"),
        ("bel:copies=3", {}, "only for pictures"),
        ("svm:paper", {}, "no presets"),
        ("svm", {"folds": 61}, "60 usable rows"),
        ("svm", {"scheme": "test rows"}, "no test rows"),
        ("svm linear", {"folds": 60, "repeats": 1000}, "over 100,000 fits"),
    ],
)
def test_a_bad_plan_is_refused_with_its_cause(blobs, planned, methods, design, cause):
    with pytest.raises((DataError, SettingError), match=cause):
        planned(blobs(), methods, **design)


def test_a_sweep_of_the_penalty_raises_diversity(blobs, here):
    swept, contenders = sweep(Contender.parse("plain-ncl:networks=5:steps=60"), "penalty", "1:0:3")
    sources = {"blobs": blobs(gap=1)}
    comparison = plan(sources, contenders, Design(folds=2), swept)
    carry_out(comparison, sources, Workers())
    diversity = {
        each.index: each.figures["diversity"] for each in standings(comparison, comparison.trials[0])
    }
    assert swept.values == (0, 0.5, 1)
    assert diversity[2] > 2 * diversity[0]


@pytest.mark.parametrize("text", ["0.5", "0.5,0.50", "0:1", "0:1:99999999999", "0,2", "a,b", "0:nan:3"])
def test_a_bad_sweep_is_refused(text):
    with pytest.raises(SettingError):
        sweep(Contender.parse("ncl"), "penalty", text)


def test_every_setting_has_a_suggested_sweep():
    for key, method in (METHODS | BASELINES).items():
        for name, spec in method.settings.params().items():
            swept, contenders = sweep(Contender.parse(key), name, suggested_values(spec))
            assert tuple(each.settings[name] for each in contenders) == swept.values


def test_different_contenders_with_one_label_both_run(blobs):
    first = Contender.parse("bel")
    second = replace(Contender.parse("bel:population=9"), label=first.label)
    comparison = plan({"blobs": blobs()}, [first, second, first], Design())
    assert [each.label for each in comparison.contenders] == ["bel", "bel #2"]
