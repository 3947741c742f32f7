"""What is compared: a method with its settings, or a model from scikit-learn."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from workbench.assignments import check_once
from workbench.errors import SettingError
from workbench.evaluation.comparison.peers import PEERS
from workbench.evaluation.fitting import Recipe, task_obstacle
from workbench.methods.registry import find_method, method_for, method_keys
from workbench.params import Param, Value
from workbench.pictures.settings import PictureSettings
from workbench.source import Source

MAX_SWEEP = 50


@dataclass(frozen=True)
class Contender:
    """Plain values, so that a saved comparison opens whatever has become of its methods."""

    key: str
    label: str
    settings: Mapping[str, Value] = field(default_factory=dict)
    features: Mapping[str, Value] = field(default_factory=dict)  # for pictures, in place of the data's own

    @classmethod
    def of(cls, recipe: Recipe, data: Source | None = None) -> "Contender":
        """An earlier run's `data` brings the settings of its features."""
        features = {} if data is None else data.features.values()
        return cls(recipe.method.key, recipe.label, recipe.settings.values(), features)

    @classmethod
    def parse(cls, text: str, preset: str = "default") -> "Contender":
        """`KEY`, then any of `:PRESET` and `:NAME=VALUE`."""
        key, *parts = (part.strip() for part in text.split(":"))
        key = key.lower()
        if key in PEERS:
            if parts:
                raise SettingError(f"{key} has no presets or settings.")
            return cls(key, key)
        if key not in (keys := [*method_keys(), *PEERS]):
            raise SettingError(f"There is no method {key!r}. The methods are {', '.join(keys)}.")
        check_once(parts)
        method = find_method(key)
        preset = next((part for part in parts if "=" not in part), preset)
        changes = {name.strip(): value for name, sign, value in (p.partition("=") for p in parts) if sign}
        plain = cls.of(Recipe(method, method.settings.preset(preset)))
        if preset != "default":
            plain = replace(plain, features=PictureSettings.preset(preset).values())
        return plain.typed(changes)

    def typed(self, texts: Mapping[str, str]) -> "Contender":
        """With values that a user typed, for the method's settings or the pictures' features."""
        own = {name: text for name, text in texts.items() if name not in PictureSettings.params()}
        features = {
            name: PictureSettings.params()[name].parse(name, texts[name]) for name in texts if name not in own
        }
        recipe = self.recipe()
        recipe = replace(recipe, settings=recipe.settings.parsed(own))
        label = " with ".join([recipe.label, *(f"{name}={value}" for name, value in features.items())])
        return Contender(self.key, label, recipe.settings.values(), {**self.features, **features})

    def label_without(self, name: str) -> str:
        """Silent on one setting, which a sweep overrides."""
        recipe = self.recipe()
        preset, changes = recipe.settings.departures()
        changes.pop(name, None)
        own = replace(recipe, settings=recipe.settings.preset(preset).changed(changes)).label
        features = self.label.removeprefix(recipe.label).split(" with ")[1:]
        return " with ".join([own, *(each for each in features if not each.startswith(f"{name}="))])

    def described(self, data: Source) -> Source:
        """The data as this contender reads it."""
        own = {name: value for name, value in self.features.items() if name in data.features.params()}
        return data.with_features(data.features.changed(own))

    def recipe(self, seed: int = 0) -> Recipe:
        method = find_method(self.key)
        return Recipe(method, method.settings().changed(self.settings), seed)

    def obstacle(self, data: Source) -> str:
        if self.key in PEERS:
            clash = self.key in method_keys()
            return f"A plug-in has the key {self.key!r}, which is scikit-learn's model. Rename it." * clash
        return task_obstacle(method_for(self.key), data.target.task, data.hard)


@dataclass(frozen=True)
class Sweep:
    """One setting of one method. Contender i of the comparison has `values[i]`."""

    label: str
    values: tuple[Value, ...]


def sweep(base: Contender, name: str, text: str) -> tuple[Sweep, list[Contender]]:
    """`text` lists the values, as `0,0.5,1`, or spaces them evenly, as `0:1:5` (first, last, how many)."""
    if base.key in PEERS:
        raise SettingError(f"{base.key} has no settings to sweep.")
    params = {**base.recipe().settings.params(), **PictureSettings.params()}
    if name not in params:
        raise SettingError(f"There is no setting {name!r}. The settings are {', '.join(base.settings)}.")
    whole = isinstance(params[name].default, int)
    texts = _spaced(text, whole) if ":" in text else text.replace(",", " ").split()
    values = list(dict.fromkeys(params[name].parse(name, each) for each in texts))
    if not 2 <= len(values) <= MAX_SWEEP:
        raise SettingError(f"A sweep takes 2 to {MAX_SWEEP} different values.")
    if not isinstance(values[0], str):
        values.sort()
    label = base.label_without(name)
    contenders = [
        replace(base.typed({name: str(value)}), label=f"{label} at {name}={value}") for value in values
    ]
    return Sweep(params[name].label, tuple(values)), contenders


def suggested_values(spec: Param) -> str:
    """A first sweep of a setting, as a user would type it."""
    if isinstance(spec.default, bool):
        return "false, true"
    if isinstance(spec.default, str):
        return ", ".join(spec.choices)
    if spec.high <= 1:
        return f"{spec.low:g}:{spec.high:g}:5"
    values = np.clip((spec.default or spec.paper or 1) * np.array([0.25, 0.5, 1, 2, 4]), spec.low, spec.high)
    return ", ".join(f"{value:g}" for value in np.unique(values.astype(type(spec.default))))


def _spaced(text: str, whole: bool) -> list[str]:
    try:
        first, last, count = text.split(":")
        values = np.linspace(float(first), float(last), min(int(count), MAX_SWEEP + 1))
    except ValueError:
        raise SettingError(f"Write a range as FIRST:LAST:COUNT, such as 0:1:5, not {text!r}.") from None
    return [f"{value:.0f}" if whole else f"{value:.6g}" for value in values]
