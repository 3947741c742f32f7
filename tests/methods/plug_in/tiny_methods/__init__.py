"""A package of plug-ins, laid out as pip would install it."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.methods.contract import Generation, Method
from workbench.model.ensemble import Ensemble, Stack
from workbench.params import Settings, param


@dataclass(frozen=True, kw_only=True)
class LineSettings(Settings):
    rounds: int = param(3, "Rounds", "How many steps lead to the least-squares line.", low=1, high=9, paper=2)
    share: float = param(1.0, "Share", "How much of the way is gone.", high=1)


@dataclass
class Slopes:
    slopes: np.ndarray

    def pack(self):
        return {"slopes": self.slopes}

    @classmethod
    def unpack(cls, values):
        return cls(values["slopes"])


def train(problem, settings, rng):
    best = np.linalg.lstsq(problem.x, problem.y)[0].astype(np.float32)
    for number in range(1, settings.rounds + 1):
        slopes = best * settings.share * number / settings.rounds
        stack = Stack((slopes[None, None],), (np.zeros((1, 1), np.float32),), "identity", "identity")
        curves = {"length": float(np.linalg.norm(slopes))}
        yield Generation(Ensemble.equal(stack), settings.rounds, 0.0, curves=curves, detail=Slopes(slopes))


LINE = Method(
    key="line",
    name="A straight line",
    summary="Least squares.",
    citation="",
    settings=LineSettings,
    train=train,
    tasks=("regression",),
    saved_detail=Slopes,
    detail_view="tiny_methods.view:SlopesView",
)
HARD_LINE = replace(LINE, key="hard-line", needs_marks=True)
BLIND_LINE = replace(LINE, key="blind-line", fit_view="tiny_methods.view:Absent", score_view="os:getcwd")
