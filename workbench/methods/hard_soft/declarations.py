"""All that the rest of the program knows of `hard-soft` and its baselines."""

from dataclasses import replace
from functools import partial
from typing import Any

from workbench.methods.contract import HARD_MISS, Method
from workbench.methods.hard_soft.checks import hard_sample_warnings
from workbench.methods.hard_soft.classes import method as classes
from workbench.methods.hard_soft.classes.score import ClassScore
from workbench.methods.hard_soft.error_bars import error_bars
from workbench.methods.hard_soft.leave_one_out import LeaveOneOutScore
from workbench.methods.hard_soft.method import PRIOR, SOFT_MISS, Detail, train
from workbench.methods.hard_soft.rivals import HARD_SOFT, SECOND_PASSES, SOFT_ONLY
from workbench.methods.hard_soft.settings import HardSoftSettings, PriorSettings
from workbench.methods.hard_soft.suggestions import most_telling

_FOR_VALUES: Method[Any] = Method(
    key=HARD_SOFT,
    name="Hard and soft samples",
    summary="Corrects many simulated samples, or doubtful labels, by a few measured or sure ones.",
    citation="Gao Xuexing, Sun Huagang and Hou Baolin. A Neural Network Learning Method Using Samples with "
    "Different Confidence Levels. Journal of Electronics & Information Technology, 2014, no. 6.",
    settings=HardSoftSettings,
    train=train,
    needs_marks=True,
    curves={
        SOFT_MISS: "Soft samples' mean miss, in standard deviations; in the second pass, beyond the band.",
        HARD_MISS: "The worst hard sample's miss: a training fit, not a score.",
        "error": "On the hard samples, which only the second pass learns from. It is no score.",
    },
    # Release 0.1 recorded a hard miss in the same units as the soft one.
    units=dict.fromkeys((SOFT_MISS, "hard miss"), "SDs"),
    warnings=hard_sample_warnings,
    stopped={PRIOR: "It was stopped in the first pass, so the model has not seen the hard samples."},
    score=LeaveOneOutScore,
    interval=error_bars,
    suggest=most_telling,
    saved_detail=Detail,
    fit_view="workbench.gui.hard_soft.fit_view:HardSoftView",
    score_view="workbench.gui.hard_soft.score_view:LeaveOneOutView",
)


def _with_classes(method: Method[Any]) -> Method[Any]:
    for_classes = replace(
        method,
        train=partial(classes.train, key=method.key),
        curves={
            classes.RELABELLED: "Those that the hard samples have shown to be wrong.",
            "error": method.curves["error"],
        },
        units={classes.RELABELLED: "%"},
        score=ClassScore,
        interval=None,
        suggest=None,
        saved_detail=None,
        fit_view="",
        score_view="workbench.gui.hard_soft.class_score_view:ClassScoreView",
    )
    return replace(method, for_classes=for_classes)


METHOD = _with_classes(_FOR_VALUES)
_BASELINE = replace(_FOR_VALUES, citation="", settings=PriorSettings, suggest=None, fit_view="")
BASELINES = [
    _with_classes(
        replace(
            _BASELINE, key=key, name=name, summary=summary, train=partial(train, second=SECOND_PASSES[key])
        )
    )
    for key, name, summary in (
        (SOFT_ONLY, "Soft samples only", "Learns from the simulated samples, and ignores the true ones."),
        ("hard-only", "Hard samples only", "Learns from the true samples, and ignores the simulated ones."),
        ("pooled", "Pooled samples", "Learns from all samples, as if they were equally true."),
        (
            "fine-tuned",
            "Fine-tuned prior",
            "Learns from the simulated samples, then goes on with the true ones alone, as a knowledge-based "
            "network (KBNN) does.",
        ),
    )
]
