"""Data in a few words, and the warnings about it."""

from workbench.evaluation.outliers import outlier_warnings
from workbench.methods.registry import METHODS
from workbench.pictures.image_set import ImageSet
from workbench.progress import Progress, silent
from workbench.project.run import Run
from workbench.source import Source
from workbench.tables.dataset import Dataset
from workbench.tables.warnings import concerns
from workbench.text import counted


def summarise(data: Source) -> str:
    if isinstance(data, ImageSet):
        pictures = counted(len(data), "synthetic picture" if data.synthetic else "picture")
        return f"{pictures} of {counted(len(data.people), 'person', 'people')}."
    assert isinstance(data, Dataset)
    hard = "" if data.hard is None else f" ({data.hard.sum():,} hard)"
    size = f"{counted(len(data), 'row')}{hard}, {counted(len(data.having('input')), 'input')}."
    if data.problem:
        return size
    classes = len(data.target.classes)
    kind = f"{classes:,}\u00a0classes" if classes else "a\u00a0value"
    return f"{size} Target: {data.target.name} ({kind})."


def data_warnings(data: Source, progress: Progress = silent) -> list[str]:
    return (
        concerns(data, progress)
        + outlier_warnings(data, progress)
        + [text for method in METHODS.values() for text in method.warnings(data)]
    )


def run_warnings(run: Run) -> list[str]:
    """All that bears on how far a run's result can be trusted. Whatever reports on the run carries them."""
    return list(dict.fromkeys(data_warnings(run.data) + run.recipe.method.warnings(run.data)))


def reading_notes(data: Source) -> list[str]:
    """Whatever was skipped, merged or left out."""
    if isinstance(data, ImageSet):
        return [f"Skipped {path}: {reason}." for path, reason in data.skipped]
    assert isinstance(data, Dataset)
    told = {
        "ignored": "is left out",
        "target": "is the target",
        "hard": "is no input",
        "input": "is an input",
    }
    reasons = [
        f"Column {data.table.names[j]!r} {told[data.roles[j]]}. {why}" for j, why in data.reasons.items()
    ]
    return [
        *data.table.notes,
        *reasons[:20],
        *[f"And so for {len(reasons) - 20} more."] * (len(reasons) > 20),
    ]
