"""Results go to standard output; progress and notes go to standard error."""

import json
import sys
import time
from typing import Any

from workbench.errors import Option, worded


def with_flags(text: str) -> str:
    return worded(text, _flag)


def _flag(option: Option) -> str:
    name = option.name.replace("_", "-")
    if isinstance(option.value, bool):
        return f"--{name}" if option.value else f"--no-{name}"
    value = f'"{option.value}"' if "=" in option.value and " " in option.value else option.value
    return f"--{name}{'=' if option.value.startswith('-') else ' '}{value}".rstrip()


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, ensure_ascii=False))


def note(text: str) -> None:
    print(text, file=sys.stderr)


class ConsoleProgress:
    """A `Progress` that prints at most one line every two seconds, and none for quick work."""

    def __init__(self) -> None:
        self._text = ""
        self._printed = time.monotonic()

    def __call__(self, text: str = "", fraction: float | None = None) -> None:
        self._text = text or self._text
        if self._text and time.monotonic() - self._printed >= 2:
            self._printed = time.monotonic()
            note(self._text if fraction is None else f"{self._text} ({fraction:.0%})")
