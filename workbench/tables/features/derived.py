"""Columns that are worked out from a table's own, before all of them are encoded."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from workbench.model.schema import Input
from workbench.model.steps import Step, apply_steps
from workbench.source import Samples


@dataclass(frozen=True, eq=False)
class Derived:
    """The table's own columns keep their places, since the linear path reads them from the raw matrix."""

    samples: Samples  # as `steps` make them
    steps: tuple[Step, ...] = ()
    trend: tuple[Step, ...] = ()  # output steps
    settled: frozenset[int] = frozenset()  # columns in which no further trend is to be sought
    ongoing: frozenset[int] = (
        frozenset()
    )  # columns that move on with time, so that new combinations are usual

    def then(self, step: Step, added: Sequence[Input] = ()) -> "Derived":
        """After one more step, which appends the columns `added`."""
        schema = replace(self.samples.schema, inputs=(*self.samples.schema.inputs, *added))
        samples = replace(self.samples, schema=schema, x=apply_steps([step], self.samples.x))
        settled = self.settled | set(range(self.samples.schema.width, schema.width))
        return replace(self, samples=samples, steps=(*self.steps, step), settled=settled)

    def taken_as(self, index: int, kind: str) -> "Derived":
        inputs = list(self.samples.schema.inputs)
        inputs[index] = replace(inputs[index], kind=kind)
        schema = replace(self.samples.schema, inputs=tuple(inputs))
        return replace(self, samples=replace(self.samples, schema=schema))
