"""Are the pictures of people, who are to be told from strangers too, or of ordinary classes?"""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from workbench.arrays import Array
from workbench.pictures.reading import resized

PEOPLE, CLASSES = "people", "classes"
SUBJECTS = {PEOPLE: "people", CLASSES: "ordinary classes"}
_PERSON = re.compile(r"(subject|subj|person|user|participant|volunteer|id|s|p)[ _-]?\d+", re.I)
_SAMPLE = 120
_SMALLEST = 33  # pixels along the longer side
_MANY = 20  # pictures of one label
_CROWD = 12  # labels
_FLAT = 0.3  # the share of a drawing's or a symbol's pixels that are its background, at least
_TINT, _GREY = 0.025, 0.01  # the spread of the labels' mean chromaticities, and a difference that is none
_ALIKE = 0.07  # the mean correlation between the slopes of two pictures with different labels


def guess_subject(labelled: Sequence[tuple[str, Array]]) -> tuple[str, str]:
    """A key of `SUBJECTS`, and the reason for it."""
    sizes = Counter(label for label, _ in labelled)
    if len(sizes) < 2:
        return PEOPLE, "there are no labels to go by"
    chosen = np.random.default_rng(0).permutation(len(labelled))[:_SAMPLE]
    labels, pictures = np.array([labelled[row][0] for row in chosen]), [labelled[row][1] for row in chosen]
    small = np.array([resized(pixels, (32, 32, 3)) for pixels in pictures], np.float32)
    each = np.median(list(sizes.values()))
    crowd = len(sizes) >= _CROWD and each <= len(sizes)
    colours = _chromaticities(small, labels)
    skin = (np.diff(colours) < _GREY).all()  # which has more red than green, and more green than blue
    # People may also have been taken before different walls, so a crowd needs more to count as classes.
    if np.sqrt(colours.var(axis=0).sum()) > _TINT * (1 + 2 * skin) * (1 + 3 * crowd):
        return CLASSES, "the labels differ in colour"
    if all(map(_PERSON.fullmatch, sizes)):
        return PEOPLE, "the labels are like people's"
    if np.median([max(pixels.shape[:2]) for pixels in pictures]) < _SMALLEST:
        return CLASSES, "the pictures are too small to show who someone is"
    if np.median([_background(pixels) for pixels in pictures]) > _FLAT * (1 + crowd):
        return CLASSES, "the pictures are like drawings or symbols"
    if each >= _MANY and each > len(sizes):
        return CLASSES, "there are few labels, with many pictures each"
    if not crowd and _likeness(small.mean(axis=3), labels) < _ALIKE:
        return CLASSES, "the labels do not show the same kind of thing"
    return PEOPLE, "all labels show one kind of thing"


def _chromaticities(small: Array, labels: Array) -> Array:
    colours = small.mean(axis=(1, 2)) + 8
    colours /= colours.sum(axis=1, keepdims=True)
    return np.array([colours[labels == label].mean(axis=0) for label in np.unique(labels)])


def _background(pixels: Array) -> float:
    """The share of the pixels at the commonest level of grey, give or take a little."""
    counts = np.bincount(resized(pixels, pixels.shape[:2]).ravel(), minlength=256)
    return float(np.convolve(counts, np.ones(5)).max() / counts.sum())


def _likeness(grey: Array, labels: Array) -> float:
    coarse = grey.reshape(-1, 16, 2, 16, 2).mean(axis=(2, 4))
    slopes = np.hstack([np.diff(coarse, axis=axis).reshape(len(grey), -1) for axis in (1, 2)])
    slopes /= np.linalg.norm(slopes, axis=1, keepdims=True) + 1e-6
    others = labels[:, None] != labels
    return float((slopes @ slopes.T)[others].mean()) if others.any() else 1.0
