"""Every method, baseline and plug-in, by key."""

from typing import Any

from workbench.errors import SettingError
from workbench.methods import bel, gasen, ncl, neil, network_baselines
from workbench.methods.auto import method as auto
from workbench.methods.contract import Method
from workbench.methods.hard_soft import declarations as hard_soft
from workbench.methods.plug_ins import entry_points, load_plug_in, stand_in
from workbench.model.multi_target import merged
from workbench.progress import Progress, silent
from workbench.source import Source

_METHODS: list[Method[Any]] = [
    auto.METHOD,
    neil.METHOD,
    ncl.METHOD,
    gasen.METHOD,
    hard_soft.METHOD,
    bel.METHOD,
]
_BASELINES: list[Method[Any]] = [*network_baselines.BASELINES, bel.GA_BEL, *hard_soft.BASELINES]

METHODS = {method.key: method for method in _METHODS}
BASELINES = {method.key: method for method in _BASELINES}
PRESELECTED = "auto"  # for tables
QUICK = gasen.METHOD  # and preselected for pictures
FOR_HARD_SAMPLES = hard_soft.METHOD


def method_keys() -> list[str]:
    """No plug-in is imported for this, and none can take a key of ours."""
    return list(METHODS | BASELINES | entry_points())


def method_for(key: str) -> Method[Any]:
    """The method or, if it is missing or broken, a stand-in that says why."""
    if method := (METHODS | BASELINES).get(key):
        return method
    if key in entry_points():
        return load_plug_in(key)
    return stand_in(key, f"The method {key!r} is not installed. Install its plug-in to train with it.")


def find_method(key: str) -> Method[Any]:
    method = method_for(key)
    if not method.unavailable:
        return method
    if key in entry_points():
        raise SettingError(method.unavailable)
    raise SettingError(f"There is no method {key!r}. The methods are {', '.join(method_keys())}.")


def data_warnings(data: Source, progress: Progress = silent) -> list[str]:
    """The data's own, and what the methods have to say of it."""
    if len(data.parts) > 1 and not data.obstacle:
        return merged({part.target.name: data_warnings(part, progress) for part in data.parts})
    return data.warnings(progress) + [text for method in METHODS.values() for text in method.warnings(data)]
