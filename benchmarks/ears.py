"""Recognition of real ears: accuracy, strangers, loose framing, enrolling, and the time to a model."""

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

from benchmarks.report import print_table
from workbench.errors import WorkbenchError
from workbench.evaluation.biometrics import measure
from workbench.evaluation.fitting import Recipe, fit
from workbench.evaluation.match_curves import first_matcher, match_curves
from workbench.evaluation.splits import Holdout, hold_out
from workbench.methods.gasen import METHOD
from workbench.model.model import Model
from workbench.pictures.enrolment import enrol, verify
from workbench.pictures.folder import load_images
from workbench.pictures.identification import compare, deciding
from workbench.pictures.image_set import ImageSet
from workbench.pictures.settings import PRETRAINED
from workbench.project.project import with_preset

PARTS = ("accuracy", "strangers", "speed", "pretrained")
_CLOSED = ("rank 1", "rank 5", "similarity alone", "its rank 5", "alone, not aligned", "equal error rate")
_LOOSE = {"20% across": (0.2, 0, 0), "20% down": (0, 0.2, 0), "20°": (0, 0, 20)}
_OPEN = ("named and accepted", "strangers passed", "rank 1, trained", "rank 1, enrolled")
_OPEN += ("verify: same accepted", "different accepted")
_PAIRS = 50


def only(images: ImageSet, people: Iterable[str]) -> ImageSet:
    kept = set(people)
    return replace(images, pictures=tuple(p for p in images.pictures if p.person in kept))


def trained(images: ImageSet, seed: int, preset: str = "default") -> Model:
    samples, _ = hold_out(images, Holdout()).samples(images)
    return fit(samples, Recipe(METHOD, METHOD.settings.preset(preset), seed))


def tried(model: Model, images: ImageSet, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What the model makes of these pictures, and their people."""
    index = {person: code for code, person in enumerate(model.schema.target.labels)}
    return compare(model, images, rows), np.array(
        [index.get(images.pictures[row].person, -1) for row in rows]
    )


def right(model: Model, compared: np.ndarray, y: np.ndarray) -> np.ndarray:
    return deciding(model).prediction(compared).value == y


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


def loosened(images: ImageSet, across: float, down: float, degrees: float) -> ImageSet:
    """One way and the other in turn. The gap is black in half of them, and in half the edge goes on."""
    pictures = []
    for row, picture in enumerate(images.pictures):
        (height, width), sign = picture.pixels.shape[:2], (-1) ** row
        margins = [(height,) * 2, (width,) * 2, (0, 0)][: picture.pixels.ndim]
        image = Image.fromarray(np.pad(picture.pixels, margins, "edge" if row // 2 % 2 else "constant"))
        shift = sign * across * width, sign * down * height
        moved = np.asarray(image.rotate(sign * degrees, Image.Resampling.BILINEAR, translate=shift))
        pictures.append(replace(picture, cut=moved[height:-height, width:-width].copy()))
    return replace(images, pictures=tuple(pictures))


def closed_set(images: ImageSet, seed: int, preset: str, loosely: bool) -> list[float]:
    model, test = trained(images, seed, preset), hold_out(images, Holdout()).test
    compared, y = tried(model, images, test)
    ensemble, alone = match_curves(model, compared, y)[-1], first_matcher(model, compared, y)
    unaligned = np.nan
    if images.features.align and not images.features.pretrained:
        plain = trained(images.with_features(images.features.changed({"align": False})), seed)
        unaligned = first_matcher(plain, *tried(plain, images, test)).at(1)
    figures = [ensemble.at(1), ensemble.at(5), alone.at(1), alone.at(5), unaligned]
    loose = (right(model, *tried(model, loosened(images, *way), test)).mean() for way in _LOOSE.values())
    return [
        *figures,
        measure(model, compared, y).equal_error_rate,
        *(loose if loosely else [np.nan] * len(_LOOSE)),
    ]


def open_set(images: ImageSet, seed: int) -> list[float]:
    """Every second person is trained on. The others are strangers, then are verified, then enrolled."""
    known, others = (only(images, list(images.people)[(seed + start) % 2 :: 2]) for start in (0, 1))
    model = trained(known, seed)
    rows = np.flatnonzero(images.test | [picture.person in others.people for picture in images.pictures])
    passed, named = measure(model, *tried(model, images, rows)).at(model.match_threshold)
    if images.features.pretrained:  # the rest would triple the time of this slow model
        return [named, passed, *[np.nan] * 4]
    after = enrol(model, others.excluding(np.flatnonzero(others.test)))
    compared, y = tried(after, images, np.flatnonzero(images.test))
    found, old = right(after, compared, y), y < len(known.people)
    rng, same = np.random.default_rng(seed), []
    for _ in range(_PAIRS):
        own, other = (
            rng.permutation(others.people[name]) for name in rng.permutation(list(others.people))[:2]
        )
        pairs = ((others.pictures[own[0]], others.pictures[row]) for row in (own[1], other[0]))
        same.append([verify(model, replace(others, pictures=pair)).same for pair in pairs])
    return [named, passed, found[old].mean(), found[~old].mean(), *np.mean(same, axis=0)]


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


def shown(figures: list[list[float]]) -> list[str]:
    return [f"{share:.1%}" if np.isfinite(share) else "" for share in np.mean(figures, axis=0)]


def report(folders: dict[str, tuple[ImageSet, int]], parts: list[str], seeds: int) -> None:
    """With each folder goes the number of its first people, on whom the defaults were chosen."""
    sets = {}
    for name, (images, tuned) in folders.items():
        for count in sorted({min(tuned, len(images.people)), len(images.people)} - {0}):
            sets[f"{name}, {count} people"] = some = only(images, list(images.people)[:count]), count <= tuned
            if "pretrained" in parts and name == "AMI":
                features = images.features.changed({"pretrained": PRETRAINED})
                sets[f"{name}, {count} people, pretrained"] = some[0].with_features(features), False
    delhi = next(iter(sets.values()))[0]
    if "accuracy" in parts:
        few = [person for person, rows in delhi.people.items() if len(rows) >= 5][:17]
        paper = {"IIT Delhi, 17 people, paper": (with_preset(only(delhi, few).with_first(3), "paper"), False)}
        lines = []
        for name, (images, loosely) in (paper | sets).items():
            test, preset = hold_out(images, Holdout()).test, "paper" if name in paper else "default"
            peer = fit_peer(images).score(peer_features(images, test), images.outcomes[test])
            figures = [[peer, *closed_set(images, seed, preset, loosely)] for seed in range(seeds)]
            lines.append([name, len(test), *shown(figures)])
        header = ("pictures", "held out", "HOG + logistic", *_CLOSED, *_LOOSE)
        print_table(f"Closed set, mean of {seeds} seeds", header, lines)
    if "strangers" in parts:
        lines = [
            [name, *shown([open_set(images, seed) for seed in range(seeds)])]
            for name, (images, _) in sets.items()
        ]
        print_table(f"Open set, mean of {seeds} seeds", ("pictures", *_OPEN), lines)
    if "speed" in parts:
        own, peer = speed(delhi, 1)
        print(f"From folder to model: {own:.1f} s, {own / peer:.1f} times HOG + logistic's {peer:.1f} s.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ears", description=__doc__)
    parser.add_argument("delhi", type=Path, help="the segmented IIT Delhi ears of 125 people")
    parser.add_argument("ami", type=Path, nargs="?", help="the AMI ears; their back views are left out")
    parser.add_argument("more", type=Path, nargs="?", help="the segmented IIT Delhi ears of 221 people")
    parser.add_argument(
        "--parts", nargs="+", choices=PARTS, default=PARTS[:-1], help="pretrained downloads 88 MB"
    )
    parser.add_argument("--seeds", type=int, default=2, help="even and odd ones train on different halves")
    args = parser.parse_args()
    try:
        folders = {"IIT Delhi": (load_images(args.delhi).with_first(2), 125)}
        if args.ami:
            ami = load_images(args.ami).with_first(3)
            folders["AMI"] = (
                replace(ami, pictures=tuple(p for p in ami.pictures if "_back_" not in p.path)),
                50,
            )
        if args.more:
            folders["IIT Delhi, second set"] = load_images(args.more).with_first(2), 0
        with threadpool_limits(1):
            report(folders, args.parts, args.seeds)
    except WorkbenchError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
