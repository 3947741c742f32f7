"""The settings of `hard-soft`, and the part of them that its baselines share."""

from dataclasses import dataclass

import numpy as np

from workbench.methods.shared import MethodSettings
from workbench.params import param

_WEIGHTS = 200  # that a network gets where its size is left open


@dataclass(frozen=True, kw_only=True)
class PriorSettings(MethodSettings):
    hidden: int = param(
        0,
        "Hidden nodes",
        "Nodes in each network. 0: for values, from 10 to 32, and the fewer the inputs the more.",
        high=200,
        auto=True,
        paper=16,
    )
    members: int = param(4, "Networks", "How many networks are averaged.", low=1, high=50, paper=1)
    generations: int = param(
        80,
        "Generations a pass",
        "Each is five Levenberg-Marquardt steps. A pass ends early once it settles. "
        "For classes, each is four gradient steps, and the settings below do not apply.",
        low=1,
        high=1000,
    )
    smooth: bool = param(
        True,
        "Smooth out noise",
        "Set the prior's weight decay from the soft samples, so that it follows neither their noise nor "
        "inputs that do not matter. Where they are few, blend it with a Gaussian process on them.",
        paper=False,
        advanced=True,
    )

    def nodes(self, inputs: int) -> int:
        return self.hidden or int(np.clip(_WEIGHTS // (inputs + 2), 10, 32))


@dataclass(frozen=True, kw_only=True)
class HardSoftSettings(PriorSettings):
    r: float = param(
        0.0,
        "Reach r",
        "How far a hard sample's error spreads, in standard deviations of the inputs. 0: chosen for you.",
        high=100,
        auto=True,
        paper=2.0,
    )
    sensitivity: float = param(
        100.0, "Sensitivity", "A hard sample's error is multiplied by this.", low=1, high=10_000
    )
    interval: str = param(
        "kriging",
        "Interval",
        "kriging: a narrow band around the expected error. envelope: from no error to the largest influence "
        "of any hard sample.",
        choices=("kriging", "envelope"),
        paper="envelope",
        advanced=True,
    )
    width: float = param(
        0.1,
        "Band width",
        "Half the kriging band's width, in standard deviations of the expected error.",
        high=10,
        advanced=True,
    )
    fillers: int = param(
        400,
        "Filler samples",
        "Extra soft samples, read off the prior between the real ones, that stop the second pass bulging.",
        high=10_000,
        paper=0,
        advanced=True,
    )
    spare: bool = param(
        True,
        "Spare nodes",
        "Give the second pass more hidden nodes, the more hard samples it has to pass through.",
        paper=False,
        advanced=True,
    )
