"""All that a user should know of some data before trusting a result on it."""

from workbench.methods.registry import METHODS
from workbench.progress import Progress, silent
from workbench.source import Source


def data_warnings(data: Source, progress: Progress = silent) -> list[str]:
    """The data's own, and what the methods have to say of it."""
    return data.warnings(progress) + [text for method in METHODS.values() for text in method.warnings(data)]
