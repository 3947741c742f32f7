"""Who is ahead, on one data set and over several, and which differences are more than chance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from workbench.arrays import Array
from workbench.evaluation.comparison import statistics
from workbench.evaluation.comparison.contenders import Contender
from workbench.evaluation.comparison.record import Comparison, Outcome, Trial
from workbench.evaluation.scores import error_name


@dataclass(frozen=True, eq=False)
class Standing:
    """One contender on one data set, over the folds that it has finished."""

    index: int
    contender: Contender
    figures: dict[str, float]
    error: float | None  # the error rate, or the RMSE
    interval: tuple[float, float] | None  # 95%
    seconds: float | None  # for one fit
    finished: int
    failures: list[str]
    deviation: float | None  # the standard deviation of the error over the fits
    p_values: dict[int, float] = field(default_factory=dict)  # by rival's index, adjusted over all pairs

    def differs(self, rival: "Standing") -> bool:
        return self.p_values.get(rival.index, 1) < statistics.LEVEL


@dataclass(frozen=True, eq=False)
class Ranking:
    """Over several data sets. Only contenders that finished on all of them are in it, the best first."""

    contenders: list[Contender]
    places: Array  # [data sets, contenders]
    mean_ranks: list[float]
    p: float  # Friedman's test
    p_values: list[float]  # of each against the first, adjusted over all pairs


def standings(comparison: Comparison, trial: Trial) -> list[Standing]:
    """Best first. One that failed on some folds was spared them, so it comes last and is not tested."""
    resampled = not comparison.design.fixes_rows and (trial.split != "time" or trial.folds > 1)
    complete = trial.complete  # asked first, since folds may arrive meanwhile
    table = [_standing(trial, at, comparison.contenders[at], resampled) for at in trial.outcomes]
    table.sort(key=lambda each: (bool(each.failures), each.error is None, each.error or 0))
    tested = [each for each in table if complete and resampled and each.finished > 1 and not each.failures]
    losses = [_losses(trial, trial.finished(each.index)) for each in tested]
    grain = trial.folds / trial.rows if trial.task == "classification" else 0

    def test(a: int, b: int) -> float:
        differences = losses[a] - losses[b]
        return statistics.paired_p(differences, _overlap(trial, differences), grain)

    p = _all_pairs(len(tested), test)
    for each, row in zip(tested, p.tolist(), strict=True):
        each.p_values.update({rival.index: row[at] for at, rival in enumerate(tested) if rival is not each})
    return table


def place(standing: Standing, table: Sequence[Standing]) -> int | None:
    """From 1. Equals share a place, and one with failures or without a result has none."""
    if standing.error is None or standing.failures:
        return None
    errors = [each.error for each in table if each.error is not None and not each.failures]
    return 1 + sum(error < standing.error * (1 - 1e-9) for error in errors)


def ranking(comparison: Comparison) -> Ranking | None:
    trials = comparison.trials
    if len(trials) < 2 or not all(trial.complete for trial in trials):
        return None
    everywhere = [
        at
        for at in range(len(comparison.contenders))
        if all(at in trial.outcomes and not trial.failures(at) for trial in trials)
    ]
    if len(everywhere) < 2:
        return None
    errors = [[pooled(trial.finished(at))[error_name(trial.task)] for at in everywhere] for trial in trials]
    places = statistics.ranks(np.array(errors))
    means = places.mean(axis=0)
    p = _all_pairs(len(means), lambda a, b: statistics.rank_gap_p(means[a] - means[b], *places.shape))
    order, overall = np.argsort(means, kind="stable"), statistics.friedman(places)
    contenders = [comparison.contenders[everywhere[at]] for at in order]
    # No pair is found to differ unless the test of them all says so too.
    p_values = p[order[0], order].clip(overall).tolist()
    return Ranking(contenders, places[:, order], means[order].tolist(), overall, p_values)


def pooled(outcomes: Sequence[Outcome], rolling: bool = False) -> dict[str, float]:
    """Figures over all scored rows together. A mean over folds misleads where folds or classes are small.

    Where folds are `rolling`, R² takes no credit for the drift between them.
    """
    if not outcomes:
        return {}
    weights = [each.rows for each in outcomes]
    figures = {}
    for name in outcomes[0].figures:
        values = [each.figures.get(name) for each in outcomes]
        if None not in values:
            power = 2 if name == "rmse" or (name == "train_error" and "rmse" in figures) else 1
            figures[name] = float(np.average(np.array(values) ** power, weights=weights) ** (1 / power))
    tallies = np.array([each.tallies for each in outcomes])
    if "error" in figures:
        sizes, hits = tallies.sum(axis=0)
        return figures | {"balanced_accuracy": float(np.mean(hits[sizes > 0] / sizes[sizes > 0]))}
    means, variances = tallies[:, :, 0].T
    drift = 0 if rolling else means - np.average(means, weights=weights)
    variance = np.average(variances + drift**2, weights=weights)
    return figures | ({"r2": float(1 - figures["rmse"] ** 2 / variance)} if variance else {})


def _standing(trial: Trial, at: int, contender: Contender, resampled: bool) -> Standing:
    outcomes = trial.finished(at)
    figures = pooled(outcomes, trial.split == "time")
    error, interval = figures.get(error_name(trial.task)), None
    if error is not None:
        half = None
        if resampled and len(losses := _losses(trial, outcomes)) > 1:
            half = statistics.half_interval(losses, _overlap(trial, losses))
        if trial.task == "classification":
            # Folds can agree by luck, so the interval is never narrower than counting the rows allows.
            low, high = statistics.wilson(error, min(trial.rows, sum(each.rows for each in outcomes)))
            interval = max(min(low, error - (half or 0)), 0), min(max(high, error + (half or 0)), 1)
        elif half is not None:
            interval = max(error**2 - half, 0) ** 0.5, (error**2 + half) ** 0.5
    seconds = float(np.mean([each.seconds for each in outcomes])) if outcomes else None
    errors = [each.figures[error_name(trial.task)] for each in outcomes]
    deviation = float(np.std(errors, ddof=1)) if len(errors) > 1 else None
    return Standing(
        at, contender, figures, error, interval, seconds, len(errors), trial.failures(at), deviation
    )


def _losses(trial: Trial, outcomes: Sequence[Outcome]) -> Array:
    """Per fold, the error rate or the mean squared error."""
    errors = np.array([each.figures[error_name(trial.task)] for each in outcomes])
    losses = errors if trial.task == "classification" else errors**2
    if trial.split != "time":
        return losses
    # Every repeat has the same folds in time, so repeats add no evidence about other rows.
    whole = len(losses) // trial.folds
    return np.asarray(losses[: whole * trial.folds].reshape(whole, -1).mean(axis=0)) if whole else losses


def _overlap(trial: Trial, values: Array) -> float:
    return trial.overlap + (statistics.serial_excess(values) if trial.split == "time" else 0)


def _all_pairs(count: int, test: Callable[[int, int], float]) -> Array:
    """Adjusted p values [count, count]. All pairs count, because the winner was not named beforehand."""
    p, upper = np.ones((count, count)), np.triu_indices(count, 1)
    p[upper] = statistics.holm(np.array([test(a, b) for a, b in combinations(range(count), 2)]))
    return np.minimum(p, p.T)
