"""Simpler ways to learn from hard and soft samples. Each takes the place of `hard-soft`'s second pass."""

from functools import partial
from typing import Any

import numpy as np

from workbench.methods.contract import Method
from workbench.methods.hard_soft.marquardt import Goal, Marquardt
from workbench.methods.hard_soft.method import (
    CURVES,
    HARD_MISS,
    METHOD,
    SLIGHT_DECAY,
    Lesson,
    PriorSettings,
    SecondPass,
    first_pass,
    second_pass,
    train,
)

SOFT_ONLY = "soft-only"


def hard_only(lesson: Lesson) -> Marquardt:
    return first_pass(lesson.hard, lesson.prior.frame, lesson.settings, lesson.rng, lesson.progress)


def pooled(lesson: Lesson) -> Marquardt:
    """From the prior, which is most of the way to the pooled fit already."""
    prior, soft, hard = lesson.prior, lesson.soft, lesson.hard
    both = Goal.exact(np.vstack([soft.x, hard.x]), np.append(soft.low, hard.low))
    smooth, gaps = lesson.settings.smooth, prior.frame.gaps(both.x)
    return Marquardt(prior.networks, both, prior.decay, adapt=smooth, gaps=gaps, progress=lesson.progress)


def fine_tuned(lesson: Lesson) -> Marquardt:
    networks = lesson.prior.networks
    return Marquardt(networks, lesson.hard, SLIGHT_DECAY, networks.weights, progress=lesson.progress)


SECOND_PASSES: dict[str, SecondPass | None] = {
    METHOD.key: second_pass,
    SOFT_ONLY: None,
    "hard-only": hard_only,
    "pooled": pooled,
    "fine-tuned": fine_tuned,
}


def _baseline(key: str, name: str, summary: str, citation: str = "") -> Method[Any]:
    return Method(
        key=key,
        name=name,
        summary=summary,
        citation=citation,
        settings=PriorSettings,
        train=partial(train, second=SECOND_PASSES[key]),
        tasks=METHOD.tasks,
        needs_marks=True,
        curves={HARD_MISS: CURVES[HARD_MISS]},
    )


BASELINES = [
    _baseline(
        SOFT_ONLY, "Soft samples only", "Learns from the simulated samples, and ignores the true ones."
    ),
    _baseline(
        "hard-only", "Hard samples only", "Learns from the true samples, and ignores the simulated ones."
    ),
    _baseline("pooled", "Pooled samples", "Learns from all samples, as if they were equally true."),
    _baseline(
        "fine-tuned",
        "Fine-tuned prior",
        "Learns from the simulated samples, then goes on with the true ones alone, as a knowledge-based "
        "network (KBNN) does.",
    ),
]
