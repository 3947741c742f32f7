"""Settings as they are typed on a command line: NAME=VALUE, or a preset's name."""

from collections.abc import Iterable

from workbench.errors import SettingError


def check_once(texts: Iterable[str]) -> None:
    """Refuse two values for one setting, and two presets: only one of them could be used."""
    seen: dict[str, str] = {}
    for text in texts:
        name, equals, value = (part.strip() for part in text.partition("="))
        name, value = (name.replace("-", "_"), value) if equals else ("The preset", name)
        if seen.setdefault(name, value) != value:
            raise SettingError(f"{name} is given twice, as {seen[name]} and as {value}. Give it once.")
