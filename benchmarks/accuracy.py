"""Error, log loss and RMSE beside the peers'. Run `benchmarks.peers` first."""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from benchmarks.peers import PEERS, TREES
from benchmarks.report import TARGET_HEADER, at_most, print_table
from benchmarks.scoring import (
    Learner,
    Scores,
    cross_validate,
    geometric_mean,
    learner,
    on_shared_folds,
    peer_scores,
    recipe,
)
from benchmarks.suite import FOLDS, PARTS, SEEDS, part
from workbench.arrays import Array

_SECOND_CHOICES = ("neil", "ncl")  # held to their own targets on the eleven sets
BAGGING, BAGGED_PEER = "bagging", "bagged-mlp"


def compare(
    learners: Mapping[str, Learner], folder: Path, name: str, seeds: Sequence[int] = SEEDS, folds: int = FOLDS
) -> None:
    """Print the figures of one part of the suite, and each learner's standing against the targets."""
    tables = part(folder, name)
    classify = bool(tables[0].classes)
    ours = {key: cross_validate(learn, tables, seeds, folds) for key, learn in learners.items()}
    wanted = {peer: peer_scores(peer, tables, seeds, folds) for peer in (PEERS if classify else TREES)}
    theirs = {peer: scores for peer, scores in wanted.items() if not np.isnan(scores.error).all()}
    every = ours | theirs
    rows = [[table.name, *(_mean(s.error[i]) for s in every.values())] for i, table in enumerate(tables)]
    if classify:
        rows.append(["**mean error**", *(_mean(s.error) for s in every.values())])
        rows.append(["**mean log loss**", *(_mean(s.log_loss) for s in every.values())])
    rows.append(["seconds a fit", *(_mean(s.seconds) for s in every.values())])
    title = f"{'Error rate' if classify else 'RMSE'} on `{name}`: {folds} folds, seeds {list(seeds)}"
    print_table(title, ["table", *(key + " †" * _lacks_folds(s) for key, s in every.items())], rows)
    for peer, scores in wanted.items():
        if _lacks_folds(scores):
            print(f"† {peer} has {coverage(scores, seeds)}; ratios to it are over those folds alone.\n")

    header = ["method", "peer", "error ÷ peer's", "log loss ÷ peer's", "tables won", "tied", "lost"]
    duels = [(key, peer, *_duel(ours[key], theirs[peer], classify)) for key in ours for peer in theirs]
    print_table(f"Beside each peer on `{name}`", header, duels)
    targets = [row for key, scores in ours.items() for row in targets_of(name, key, scores, theirs)]
    print_table(f"Targets on `{name}`", TARGET_HEADER, targets)


def coverage(scores: Scores, seeds: Sequence[int]) -> str:
    """In words, the folds that a peer has on every table. It runs the folds of a seed in order."""
    counts = scores.complete.reshape(len(seeds), -1).sum(axis=1)
    parts = [f"{count} folds of seed {seed}" for seed, count in zip(seeds, counts, strict=True) if count]
    return ", ".join(parts) or "no folds"


def _lacks_folds(scores: Scores) -> bool:
    return not scores.complete.all()


def _mean(figures: Array) -> str:
    known = figures[~np.isnan(figures)]
    return f"{known.mean():#.4g}" if len(known) else "–"


def _duel(ours: Scores, theirs: Scores, classify: bool) -> tuple[object, ...]:
    mine, peer = on_shared_folds(ours, theirs, "error")
    ratio = mine.mean() / peer.mean() if classify else geometric_mean(mine / peer)
    losses = [figures.mean() for figures in on_shared_folds(ours, theirs, "log_loss")]
    tied = np.isclose(mine, peer)
    counts = np.sum((mine < peer) & ~tied), tied.sum(), np.sum((mine > peer) & ~tied)
    return f"{ratio:.3f}", "–" if np.isnan(losses[1]) else f"{losses[0] / losses[1]:.3f}", *counts


def targets_of(name: str, key: str, ours: Scores, theirs: Mapping[str, Scores]) -> list[tuple[str, ...]]:
    """The best peer is the one that `ours` does worst against, on the folds that the two share."""
    errors = {peer: on_shared_folds(ours, scores, "error") for peer, scores in theirs.items()}
    if name.endswith("regression"):
        ratios = [mine / peer for mine, peer in errors.values()]
        measure = f"{key}: RMSE ÷ the better peer's on each table, geometric mean"
        return [at_most(measure, 0.95, geometric_mean(np.max(ratios, axis=0)))] if ratios else []
    if key == BAGGING:
        if BAGGED_PEER not in errors:
            return []
        mine, peer = errors[BAGGED_PEER]
        return [
            at_most(f"{key}: mean error ÷ {BAGGED_PEER}'s", 1, mine.mean() / peer.mean()),
            at_most(f"{key}: error ÷ {BAGGED_PEER}'s, geometric mean", 1, geometric_mean(mine / peer)),
        ]
    second = key in _SECOND_CHOICES and key != "gasen"
    limits = {"error": 1.0} if second else {"error": 0.9 if name == "uci" else 1.0, "log_loss": 1.0}
    rows = []
    if name == "uci" and key in _SECOND_CHOICES:
        rows.append(at_most(f"{key}: mean error", 0.135, ours.error.mean()))
    for measure, limit in limits.items():
        pairs = {peer: on_shared_folds(ours, scores, measure) for peer, scores in theirs.items()}
        if means := {peer: a.mean() / b.mean() for peer, (a, b) in pairs.items() if not np.isnan(b).any()}:
            best = max(means, key=means.__getitem__)
            label = f"{key}: {measure.replace('_', ' ')} ÷ the best peer's ({best})"
            rows.append(at_most(label, limit, means[best]))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--methods", nargs="*", metavar="KEY[:NAME=VALUE,...]")
    parser.add_argument(
        "--parts", nargs="+", choices=PARTS, default=["uci", "kept", "dev-regression", "kept-regression"]
    )
    parser.add_argument("--seeds", nargs="+", type=int, choices=SEEDS, default=SEEDS)
    parser.add_argument("--folds", type=int, choices=range(1, FOLDS + 1), default=FOLDS)
    args = parser.parse_args()
    for name in args.parts:
        usual = ["gasen", *((*_SECOND_CHOICES, BAGGING) if name == "uci" else ())]
        learners = {text: learner(recipe(text)) for text in (usual if args.methods is None else args.methods)}
        compare(learners, args.data, name, args.seeds, args.folds)


if __name__ == "__main__":
    main()
