"""A comparison as it is ticked in the window, before its examples are loaded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from workbench.data.examples import EXAMPLES
from workbench.errors import DataError
from workbench.evaluation.comparison.contenders import Contender, Sweep
from workbench.evaluation.comparison.design import Design
from workbench.evaluation.comparison.record import Comparison
from workbench.evaluation.comparison.running import by_name, plan
from workbench.progress import Progress
from workbench.source import Source

_loaded: dict[str, Source] = {}  # the examples, since every tick plans again


@dataclass(frozen=True)
class Order:
    data: Sequence[Source | str]  # or an example's key
    contenders: Sequence[Contender]
    design: Design
    sweep: Sweep | None = None

    def sources(self, progress: Progress) -> dict[str, Source]:
        return by_name(_example(each, progress) if isinstance(each, str) else each for each in self.data)

    def plan(self, sources: Mapping[str, Source]) -> Comparison:
        """Without the contenders that suit none of the data, which the window shows greyed."""
        suited = [each for each in self.contenders if not unsuited(each, sources)]
        return plan(sources, suited or self.contenders, self.design, self.sweep)


def unsuited(contender: Contender, sources: Mapping[str, Source]) -> str:
    """Why it suits none of the data. Data that is not ready is the plan's to complain of."""
    try:
        reasons = [contender.obstacle(data) for data in sources.values()]
    except DataError:
        return ""
    return reasons[0] if reasons and all(reasons) else ""


def _example(key: str, progress: Progress) -> Source:
    if key not in _loaded:
        _loaded[key] = EXAMPLES[key].load(progress)
    return _loaded[key]
