"""A preset covers the method's settings and those of the data's features."""

from collections.abc import Mapping

from workbench.params import Settings
from workbench.source import Source


def with_preset(data: Source, preset: str) -> Source:
    """The data with that preset's features; the same object if nothing changes."""
    if data.features == data.features.preset(preset):
        return data
    return data.with_features(data.features.preset(preset))


def with_typed(data: Source, settings: Settings, texts: Mapping[str, str]) -> tuple[Source, Settings]:
    """Give each typed value to the data's features if it is one of theirs, and otherwise to `settings`."""
    own = {name: text for name, text in texts.items() if name in data.features.params()}
    rest = {name: text for name, text in texts.items() if name not in own}
    return data.with_features(data.features.parsed(own)), settings.parsed(rest)
