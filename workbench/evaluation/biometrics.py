"""The measures of a biometric study: errors of verification, and detection against false alarms."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.arrays import Array
from workbench.model.model import Model
from workbench.model.open_set import normalised
from workbench.pictures.features.encoding import digest_columns
from workbench.pictures.grouping import GROUPINGS, grouping_for, people_by
from workbench.pictures.identification import Identified, deciding
from workbench.text import counted

_MOST_POINTS = 2000


@dataclass(frozen=True, eq=False)
class Measures:
    """Every array is sorted. Verification goes by the cosine of one picture with one person's template."""

    genuine: Array
    impostor: Array
    named: Array  # for each known picture, the similarity that decides; −inf where the name is wrong
    strangers: Array  # likewise, for each stranger's
    simulated: bool  # whether the strangers are the known pictures, each without its own person

    @cached_property
    def det(self) -> tuple[Array, Array, Array]:
        """Rising thresholds, and at each the false match rate and the false non-match rate."""
        ranks = np.unique(np.geomspace(1, len(self.impostor), _MOST_POINTS).round().astype(int))
        genuine = self.genuine[:: 1 + len(self.genuine) // _MOST_POINTS]
        thresholds = np.unique(np.r_[genuine, self.impostor[-ranks], np.inf])
        return thresholds, passing(self.impostor, thresholds), 1 - passing(self.genuine, thresholds)

    @property
    def equal_error_rate(self) -> float:
        """Where the DET curve crosses the diagonal."""
        _, matched, missed = self.det
        return float(np.interp(0, missed - matched, (missed + matched) / 2))

    @property
    def detection(self) -> tuple[Array, Array]:
        """The share of strangers let through, rising, and that of known pictures named and accepted."""
        thresholds = np.unique(np.r_[self.named[np.isfinite(self.named)], self.strangers, np.inf])[::-1]
        return passing(self.strangers, thresholds), passing(self.named, thresholds)

    def at(self, threshold: float) -> tuple[float, float]:
        """The point of `detection` at a threshold."""
        return float(passing(self.strangers, threshold)), float(passing(self.named, threshold))


def passing(ordered: Array, thresholds: Array | float) -> Array:
    return np.asarray(1 - np.searchsorted(ordered, thresholds) / len(ordered))


def measure(model: Model, compared: Array, y: Array) -> Measures:
    """Of pictures as `identification.compare` gives them. `y` is each one's person, or −1 for a stranger."""
    test, found, known = model.people_test, deciding(model).prediction(compared), y >= 0
    people = len(model.schema.target.classes)
    cosines, own = test.cosines(compared, people), y[:, None] == np.arange(people)
    assert found.similarity is not None
    assert found.confident is not None
    similarity = found.similarity
    if test.majority:  # no threshold makes up for a split vote
        similarity = np.where(found.confident | (similarity < model.match_threshold), similarity, -np.inf)
    strangers = similarity[~known]
    if known.all():
        others = cosines[~own].reshape(len(y), -1)
        strangers = (others if test.offset else normalised(others)).max(axis=1)
    named = np.where(found.value == y, similarity, -np.inf)[known]
    genuine, impostor = np.sort(cosines[own]), np.sort(cosines[~own])
    return Measures(genuine, impostor, np.sort(named), np.sort(strangers), bool(known.all()))


@dataclass(frozen=True)
class FolderScore:
    labels: list[str]  # of each picture; empty where it has none
    figures: dict[str, float]
    lines: list[str]


def score_folder(found: Identified) -> FolderScore | None:
    """If there are several pictures, whose paths name any of the model's people or classes."""
    model, images = found.model, found.images
    index = {label: code for code, label in enumerate(model.schema.target.labels)}
    paths = [picture.path for picture in images.pictures]
    rule = grouping_for(paths, index, model.open_set.grouping if model.open_set else "")
    if not rule and images.name in index:  # one person's own folder
        rule, paths = "inner-folder", [f"{images.name}/picture"] * len(paths)
    if not rule or len(paths) == 1:
        return None
    labels = people_by(rule, paths)
    rows = np.flatnonzero(list(map(bool, labels)))
    y = np.array([index.get(labels[row], -1) for row in rows])
    known, prediction = y >= 0, deciding(model).prediction(found.compared[rows])
    ranks = (prediction.ranking == y[:, None]).argmax(axis=1)[known]
    figures = {"error": float(np.mean(ranks > 0)), "accuracy": float(np.mean(ranks == 0))}
    pictures, source = counted(len(ranks), "picture"), GROUPINGS[rule].lower()
    lines = [f"Accuracy {figures['accuracy']:.1%} on {pictures}, labelled by {source}."]
    if model.open_set:
        measures = measure(model, found.compared[rows], y)
        passed, named = measures.at(model.match_threshold)
        figures |= {"rank_5": float(np.mean(ranks < 5)), "equal_error_rate": measures.equal_error_rate}
        figures |= {"named_and_accepted": named} | ({} if known.all() else {"strangers_passed": passed})
        lines.append(
            f"Rank 5 is {figures['rank_5']:.1%}, the equal error rate is {measures.equal_error_rate:.1%}, "
            f"and {named:.1%} are named and accepted."
        )
        if not known.all():
            lines.append(
                f"Of {counted(len(measures.strangers), 'picture')} of strangers, {passed:.1%} passed."
            )
    elif not known.all():
        lines.append(
            f"Left out, as of a class that the model lacks: {counted(int((~known).sum()), 'picture')}."
        )
    raw = np.vstack(
        [digest_columns(images.matrix(model.schema.picture, [row])).copy() for row in rows[known]]
    )
    if seen := model.digest and model.digest.count(raw):
        share = "All" if seen == len(raw) else f"About {seen:,}"
        lines.append(f"{share} of the {pictures} were trained on, so expect a worse score on new ones.")
    return FolderScore(labels, figures, lines)


def scored_columns(found: Identified, score: FolderScore | None) -> dict[str, list[str]]:
    return found.columns() | ({"actual": score.labels} if score else {})
