"""The one way from the networks' outputs to a `Prediction`."""

from dataclasses import dataclass, replace

import numpy as np

from workbench.arrays import Array
from workbench.model.ensemble import Ensemble
from workbench.model.output_ops import INVERSES
from workbench.model.prediction import Prediction
from workbench.model.schema import Task
from workbench.model.steps import Step, apply_output_steps
from workbench.model.threshold import Threshold

NO_ROWS = np.empty((0, 0))


@dataclass(frozen=True, eq=False)
class Output:
    """A target's task and fitted output steps. `raw` is the rows' raw matrix, which only steps need.

    Steps with an inverse only shift and stretch a row's value, and so commute with a mean: they act on each
    member, whose value is then in the target's units. The others act on what the members give together.
    """

    task: Task
    steps: tuple[Step, ...] = ()
    threshold: Threshold | None = None

    def members(self, outputs: Array, raw: Array) -> Array:
        """The networks' outputs [members, outputs, n] as probabilities, or values in the target's units."""
        steps = [step for step in self.steps if step.op in INVERSES]
        return apply_output_steps(steps, outputs.astype(np.float64, copy=False), raw) if steps else outputs

    def bounded(self, values: Array, raw: Array) -> Array:
        """After the steps that have no inverse."""
        return apply_output_steps([step for step in self.steps if step.op not in INVERSES], values, raw)

    def decide(self, combined: Array) -> Prediction:
        """From the outputs [outputs, n] of one member, or of several combined.

        Without a threshold the label is the likeliest class, and ties go to the first.
        """
        if self.task == "regression":
            return Prediction(combined[0])
        classes = self.threshold.classes(combined) if self.threshold else combined.argmax(axis=0)
        return Prediction(classes, combined.T)

    def predict(
        self, ensemble: Ensemble, members: Array, raw: Array = NO_ROWS, disagreement: bool = False
    ) -> Prediction:
        """From what `members` gave for this ensemble."""
        combine = ensemble.mean if self.task == "regression" else ensemble.probabilities
        prediction = self.decide(self.bounded(combine(members), raw))
        if not disagreement:
            return prediction
        if self.task == "regression":
            return replace(prediction, disagreement=np.sqrt(ensemble.ambiguity(members)))
        dissent = ensemble.shares.astype(np.float64) @ (self.ballots(ensemble, members) != prediction.value)
        return replace(prediction, disagreement=dissent.round(6))

    def ballots(self, ensemble: Ensemble, members: Array) -> Array:
        """What each member alone would answer, [members, n]. In a vote a threshold acts only on the count."""
        alone = replace(self, threshold=None) if ensemble.rule == "vote" else self
        return np.stack([alone.decide(member).value for member in members])
