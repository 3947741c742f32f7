"""Recognition of real ears: accuracy, strangers turned away, and the time from a folder to a model."""

import argparse
import statistics
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image
from skimage.feature import hog
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from benchmarks.report import TARGET_HEADER, at_least, at_most, print_table
from workbench.errors import WorkbenchError
from workbench.evaluation.fitting import Recipe, fit
from workbench.evaluation.splits import Holdout, hold_out
from workbench.methods.gasen import METHOD
from workbench.pictures.folder import load_images
from workbench.pictures.identification import describe, match_rows
from workbench.pictures.image_set import ImageSet
from workbench.pictures.settings import PRETRAINED
from workbench.project.control import Control
from workbench.project.inspecting import run_match_curves
from workbench.project.project import with_preset
from workbench.project.run import Run, train

PARTS = ("accuracy", "strangers", "speed", "pretrained")
_HEADER = ("pictures", "features", "held out", "one network", "whole bag", "selected", "range of seeds")
_HEADER += ("rank 5", "similarity alone", "HOG + logistic")


def only(images: ImageSet, people: Iterable[str]) -> ImageSet:
    kept = set(people)
    return replace(images, pictures=tuple(p for p in images.pictures if p.person in kept))


def trained(images: ImageSet, preset: str, seed: int) -> Run:
    run = Run(images, Recipe(METHOD, METHOD.settings.preset(preset), seed), Holdout(refit=False))
    train(run, Control())
    return run


def peer_features(images: ImageSet, rows: Iterable[int]) -> np.ndarray:
    """From the files, with the cells and blocks of Dalal and Triggs. Large pictures shrink first."""
    features = []
    for row in rows:
        with Image.open(images.folder / images.pictures[row].path) as image:
            grey = image.convert("L")
        grey.thumbnail((180, 180))
        features.append(hog(np.asarray(grey), pixels_per_cell=(8, 8), cells_per_block=(2, 2)))
    return np.array(features)


def fit_peer(images: ImageSet) -> LogisticRegression:
    rows = hold_out(images, Holdout()).train
    return LogisticRegression(max_iter=1000).fit(peer_features(images, rows), images.outcomes[rows])


def accuracy(name: str, images: ImageSet, preset: str, seeds: int) -> tuple[list[str], float]:
    """A line of the table, and the selected ensemble's mean rank-1 accuracy in per cent."""
    test = hold_out(images, Holdout()).test
    y, figures = images.outcomes[test], []
    for seed in range(seeds):
        run = trained(images, preset, seed)
        curves = run_match_curves(run)
        # It would double the time of the slow pretrained model.
        alone = (
            np.nan
            if images.features.pretrained
            else np.mean(describe(run.model, images, test)[1].argmax(axis=1) == y)
        )
        figures.append([*(curve.at(1) for curve in curves), curves[-1].at(5), alone])
    one, bag, selected, five, alone = np.mean(figures, axis=0)
    each = [row[2] for row in figures]
    peer = fit_peer(images).score(peer_features(images, test), y)
    cells = [
        f"{share:.1%}" if np.isfinite(share) else "" for share in (one, bag, selected, five, alone, peer)
    ]
    cells.insert(3, f"{min(each):.1%} to {max(each):.1%}")
    return [
        name,
        "pretrained" if images.features.pretrained else preset,
        str(len(test)),
        *cells,
    ], 100 * selected


def strangers(name: str, images: ImageSet, seeds: int) -> list[str]:
    """Every second person is trained on, and the others are strangers."""
    known, unknown = (only(images, list(images.people)[start::2]) for start in (0, 1))
    figures = []
    for seed in range(seeds):
        run = trained(known, "default", seed)
        verdicts = match_rows(run.model, known, run.split.test)
        right = np.array([match.person for match in verdicts]) == [
            known.pictures[r].person for r in run.split.test
        ]
        sure = np.array([not match.doubt for match in verdicts])
        refused = [bool(match.doubt) for match in match_rows(run.model, unknown, range(len(unknown)))]
        figures.append([np.mean(sure & right), np.mean(sure & ~right), np.mean(~sure), np.mean(refused)])
    return [name, *(f"{share:.1%}" for share in np.mean(figures, axis=0))]


def speed(images: ImageSet, repeats: int) -> tuple[float, float]:
    """Median seconds on one thread, ours and the peer's, taken in turn after a first run of each."""

    def ours() -> None:
        fresh = load_images(images.folder).with_first(images.first)
        fit(hold_out(fresh, Holdout()).samples(fresh)[0], Recipe(METHOD, METHOD.settings()), threads=1)

    def seconds(work: Callable[[], object]) -> float:
        began = time.process_time()
        work()
        return time.process_time() - began

    with threadpool_limits(1):
        pairs = [(seconds(ours), seconds(lambda: fit_peer(images))) for _ in range(repeats + 1)]
    own, peer = map(statistics.median, zip(*pairs[1:], strict=True))
    return own, peer


def report(delhi: ImageSet, ami: ImageSet | None, parts: list[str], seeds: int) -> None:
    few = [person for person, rows in delhi.people.items() if len(rows) >= 5][:17]
    everyone, fifty = f"IIT Delhi, {len(delhi.people)} people", "AMI, 50 people"
    trials = []  # with the target in per cent, where there is one
    if "accuracy" in parts:
        trials += [
            ("IIT Delhi, 17 people", with_preset(only(delhi, few).with_first(3), "paper"), "paper", 90)
        ]
        trials += [(everyone, delhi, "default", 92)] + [(fifty, ami, "default", 80)] * (ami is not None)
    if "pretrained" in parts and ami is not None:
        trials += [
            (fifty, ami.with_features(ami.features.changed({"pretrained": PRETRAINED})), "default", 93)
        ]
    lines, targets = [], []
    for name, images, preset, target in trials:
        line, figure = accuracy(name, images, preset, seeds)
        lines.append(line)
        targets.append(at_least(f"rank 1 in per cent: {name}, {line[1]}", target, figure))
    if lines:
        print_table(f"Rank-1 accuracy, mean of {seeds} seeds", _HEADER, lines)
    if "strangers" in parts:
        header = (
            "pictures",
            "known: named rightly",
            "named wrongly",
            "turned away",
            "strangers: turned away",
        )
        sets = [(everyone, delhi)] + [(fifty, ami)] * (ami is not None)
        print_table("No confident match", header, [strangers(name, images, seeds) for name, images in sets])
    if "speed" in parts:
        own, peer = speed(delhi, 3)
        targets.append(
            at_most(f"folder to model, {own:.2f} s over HOG + logistic's {peer:.2f} s", 5, own / peer)
        )
    if targets:
        print_table("Targets", TARGET_HEADER, targets)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ears", description=__doc__)
    parser.add_argument("delhi", type=Path, help="the segmented IIT Delhi ears of 125 people")
    parser.add_argument("ami", type=Path, nargs="?", help="the AMI ears; their back views are left out")
    parser.add_argument(
        "--parts", nargs="+", choices=PARTS, default=PARTS[:-1], help="pretrained downloads 88 MB"
    )
    parser.add_argument("--seeds", type=int, default=5)
    args = parser.parse_args()
    try:
        ami = args.ami and load_images(args.ami)
        if ami:
            ami = replace(ami, pictures=tuple(p for p in ami.pictures if "_back_" not in p.path))
            ami = only(ami, list(ami.people)[:50]).with_first(3)
        with threadpool_limits(1):
            report(load_images(args.delhi).with_first(2), ami, args.parts, args.seeds)
    except WorkbenchError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
