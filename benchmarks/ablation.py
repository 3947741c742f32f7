"""What each mechanism adds: a method at its defaults, beside itself without it, given the same time."""

import argparse
from collections.abc import Sequence
from dataclasses import astuple, replace
from pathlib import Path

import numpy as np

from benchmarks.report import print_table
from benchmarks.scoring import Scores, cross_validate, learner, recipe
from benchmarks.suite import FOLDS, Table, part
from workbench.arrays import Array
from workbench.evaluation.fitting import Recipe

_VALUE_FOLDS = 4  # the first of ten, since these fits take four times as long
_SHARED = {"fitness on unseen rows": "folds=1", "mixed pool": "mixed=false"}
# By method, the settings that switch each mechanism off.
ABLATIONS = {
    "gasen": {"genetic selection": "generations=0"} | _SHARED,
    "ncl": {
        "all evolution": "children=0",
        "fitness sharing": "sharing=0",
        "node crossover": "crossover=0",
        "mutation": "mutation=0",
        "negative correlation": "penalty=0",
    }
    | _SHARED,
    "neil": {"concentration": "radius=0", "crossover": "crossover=0", "mutation": "mutation=0,flips=0"}
    | _SHARED,
}


def side_by_side(recipes: Sequence[Recipe], tables: Sequence[Table], folds: int) -> list[Scores]:
    """They take turns on each table, so that a change in the machine's speed falls on all alike."""
    runs = [
        [astuple(cross_validate(learner(how), [table], [0], folds)) for how in recipes] for table in tables
    ]
    return [Scores(*figures) for figures in np.concatenate(runs, axis=2)]


def at_equal_time(variants: list[Recipe], default: Recipe, tables: Sequence[Table]) -> list[Recipe]:
    """With their gradient steps scaled until each takes as long as `default`. Scores play no part."""
    for _ in range(3):  # time is not proportional to the steps
        base, *others = side_by_side([default, *variants], tables[::2], 1)
        for number, (variant, scores) in enumerate(zip(variants, others, strict=True)):
            steps = variant.settings.values()["steps"] * np.median(base.seconds / scores.seconds)
            variants[number] = replace(
                variant, settings=variant.settings.changed({"steps": max(1, round(steps))})
            )
    return variants


def change(rises: Array) -> tuple[str, str]:
    """The mean of each table's rise, with its standard error, and what they say of the mechanism."""
    mean, spread = rises.mean(), rises.std(ddof=1) / np.sqrt(len(rises))
    verdict = "adds nothing measurable" if abs(mean) <= 2 * spread else "helps" if mean > 0 else "harms"
    return f"{mean:+.4f} ± {spread:.4f}", verdict


def measures(scores: Scores, classify: bool) -> dict[str, Array]:
    """For each table. RMSE has the target's units, so only its logarithm can be compared between tables."""
    if classify:
        return {"error": scores.error.mean(axis=1), "log loss": scores.log_loss.mean(axis=1)}
    return {"log RMSE": np.log(scores.error.mean(axis=1))}


def ablate(key: str, tables: Sequence[Table], folds: int) -> None:
    classify = bool(tables[0].classes)
    variants = at_equal_time(
        [recipe(f"{key}:{text}") for text in ABLATIONS[key].values()], recipe(key), tables
    )
    base, *others = side_by_side([recipe(key), *variants], tables, folds)
    before, rows = measures(base, classify), []
    for mechanism, variant, scores in zip(ABLATIONS[key], variants, others, strict=True):
        after = measures(scores, classify)
        figures = [cell for name in before for cell in change(after[name] - before[name])]
        rows.append((mechanism, variant.label, f"{scores.seconds.sum() / base.seconds.sum():.2f}", *figures))
    header = [cell for name in before for cell in (f"{name} rises by", "so it")]
    title = f"`{key}` without each mechanism: {len(tables)} tables, {folds} folds"
    print_table(title, ["without", "run as", "time ÷ default's", *header], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--methods", nargs="+", choices=ABLATIONS, default=list(ABLATIONS))
    parser.add_argument("--folds", type=int, choices=range(1, FOLDS + 1), default=FOLDS)
    args = parser.parse_args()
    for parts, folds in ((("uci", "dev"), args.folds), (("dev-regression",), min(args.folds, _VALUE_FOLDS))):
        for key in args.methods:
            ablate(key, [table for name in parts for table in part(args.data, name)], folds)
    print("± is the standard error over tables. A rise within two of them counts as nothing measurable.\n")


if __name__ == "__main__":
    main()
