"""Every method and baseline, by key."""

from typing import Any

from workbench.errors import SettingError
from workbench.methods import bel, gasen, ncl, neil, network_baselines
from workbench.methods.contract import Method
from workbench.methods.hard_soft import method as hard_soft
from workbench.methods.hard_soft import rivals as hard_soft_rivals

_METHODS: list[Method[Any]] = [neil.METHOD, ncl.METHOD, gasen.METHOD, hard_soft.METHOD, bel.METHOD]
_BASELINES: list[Method[Any]] = [*network_baselines.BASELINES, bel.GA_BEL, *hard_soft_rivals.BASELINES]

METHODS = {method.key: method for method in _METHODS}
BASELINES = {method.key: method for method in _BASELINES}
PRESELECTED = "gasen"


def find_method(key: str) -> Method[Any]:
    known = METHODS | BASELINES
    if key not in known:
        raise SettingError(f"There is no method {key!r}. The methods are {', '.join(known)}.")
    return known[key]
