"""Failures that a user can act on. Each message names the cause in plain words, and any option that helps."""

from collections.abc import Callable
from typing import NamedTuple, Self


class Option(NamedTuple):
    """Something that a user can choose, and perhaps the value to try."""

    name: str
    value: str | bool = ""


class Message(str):
    """An error, note or warning whose last sentence is about `options`.

    The text names none of them, and so suits a report. Each face adds its own names for them by `worded`.
    """

    options: tuple[Option, ...]

    def __new__(cls, text: str, *options: Option) -> Self:
        message = super().__new__(cls, text)
        message.options = options
        return message

    def __str__(self) -> str:
        return self  # so that str(error) keeps the options


def options_of(text: str) -> tuple[Option, ...]:
    return text.options if isinstance(text, Message) else ()


def reworded(old: str, new: str) -> Message:
    return Message(new, *options_of(old))


def worded(text: str, name: Callable[[Option], str]) -> str:
    """With the options in brackets before the last full stop, each as `name` has it."""
    names = ", or ".join(dict.fromkeys(map(name, options_of(text))))
    return f"{text.removesuffix('.')} ({names})." if names else text


class WorkbenchError(Exception):
    """Shown as a message, never as a traceback."""

    def __init__(self, text: str = "", *options: Option) -> None:
        super().__init__(Message(text, *options) if options else text)


class DataError(WorkbenchError, ValueError):
    """The data cannot be read, or cannot be used as asked."""


class SettingError(WorkbenchError, ValueError):
    """A setting is unknown, out of range, or would not fit in memory."""


class FileError(WorkbenchError):
    """A model or project file cannot be opened, or an output cannot be written."""


class TrainingError(WorkbenchError):
    """Training diverged, or ended before there was an ensemble."""


def explain(error: BaseException) -> str:
    """One line for a user about any failure, foreseen or not."""
    if isinstance(error, WorkbenchError):
        return str(error)
    if isinstance(error, MemoryError):
        return "Memory ran out. Use fewer rows or smaller settings."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return f"Unexpected failure ({type(error).__name__}: {error})."
