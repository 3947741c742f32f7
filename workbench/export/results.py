"""What the C and Excel exports say of a table model: its results one number at a time, and its making."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from workbench.export.program import Program, Value
from workbench.model.model import Model
from workbench.model.multi_target import AnyModel, qualified
from workbench.text import counted

MAKER = "exported by Ensemble Workbench"
FLAGS = ("outside", "unfamiliar")


class Result(NamedTuple):
    name: str  # as `predict` heads its column
    field: str  # of `Prediction`
    part: Model
    value: Value
    element: int


def results(model: AnyModel, program: Program) -> Iterator[Result]:
    for part in model.parts:
        target = part.schema.target
        names = {"value": ["prediction"], "probabilities": [f"p({label})" for label in target.labels]}
        for field in ("value", "low", "high", "probabilities", *FLAGS):
            if value := program.outputs.get(qualified(field, target.name, model.schema)):
                for element, name in enumerate(names.get(field, [field])):
                    yield Result(qualified(name, target.name, model.schema), field, part, value, element)


def description(part: Model) -> list[str]:
    """Sentences that may hold the user's text."""
    target = part.schema.target
    lines = [f"It predicts {target.name} with {counted(len(part.ensemble), 'neural network')}."]
    lines += [str(part.card.get("summary", "")), *part.notes]
    if part.interval:
        lines.append(f"From low to high is the {part.interval.level:.0%} prediction interval.")
    return list(filter(None, lines))


def is_source_export(path: Path) -> bool:
    with path.open("rb") as stream:
        return MAKER.encode() in stream.readline(200)
