"""The choice of what to score on: random rows, new groups or the latest rows."""

from PySide6.QtWidgets import QWidget

from workbench.errors import Option, options_of
from workbench.gui.forms import Choice
from workbench.gui.state import State
from workbench.gui.widgets import Text, column
from workbench.project.multi_target import AnyRun
from workbench.tables.dataset import Dataset
from workbench.tables.relations import group_nouns, suspects

ON_RANDOM_ROWS = "on random rows"
_HELP = "Score on what the model will meet. For another column, give it the role Group or Time under Data."
_Way = tuple[int | None, int | None]  # the group column and the time column


def _present(data: Dataset) -> _Way:
    return next(iter(data.having("group")), None), next(iter(data.having("time")), None)


def ways(data: Dataset) -> dict[str, _Way]:
    """By label, the likeliest first. The present one is among them."""
    found, (group, time), columns = suspects(data.table), _present(data), data.table.columns
    groups, times = (
        [j for j in indices if j is not None and data.roles[j] not in ("target", "hard")]
        for indices in ((group, *found.groups, *found.maybe_groups), (time, *found.times))
    )
    offered: dict[str, _Way] = {}
    for index in dict.fromkeys(groups):
        label = f"New {group_nouns(columns[index])[1]}"
        offered[f"{label}, by {columns[index].name}" if label in offered else label] = index, None
    offered |= {f"The latest rows, by {columns[index].name}": (None, index) for index in times}
    if groups and times and groups[0] != times[0]:
        offered[f"New {group_nouns(columns[groups[0]])[1]}, and later"] = groups[0], times[0]
    return offered | {"Random rows": (None, None)}


def other_way(data: Dataset) -> tuple[str, _Way] | None:
    """The likeliest alternative to the present one."""
    others = (item for item in ways(data).items() if item[1] != _present(data))
    return next(others, None) if data.test is None else None


def way_taken(run: AnyRun) -> str:
    """What a run was scored on, in a few words; empty if that was not the user's to choose."""
    data = run.data
    if not isinstance(data, Dataset) or run.parts[0].split.kind(data) in ("none", "test"):
        return ""
    group, time = _present(data)
    if group is not None:
        return f"on new {group_nouns(data.table.columns[group])[1]}" + ", and later" * (time is not None)
    return ON_RANDOM_ROWS if time is None else f"on the latest rows, by {data.table.names[time]}"


def asks_about_group(obstacle: str) -> bool:
    return Option("group", "none") in options_of(obstacle)


class ScoreOn(QWidget):
    def __init__(self, state: State) -> None:
        super().__init__()
        self.state = state
        self.choice, self.question = Choice(name="Score on", help=_HELP), Text(look="problem")
        self.choice.setPlaceholderText("Choose what to score on")
        self.choice.textActivated.connect(self._choose)
        self.setLayout(column(Text("Score on", "bold"), self.choice, self.question))
        state.data_changed.connect(self._show)
        self._show()

    def _show(self) -> None:
        data = self.state.table
        fixed = data is None or data.test is not None or data.hard is not None
        self.setVisible(data is not None and (not fixed or data.maybe_group is not None))
        if data is None:
            return
        offered = ways(data)
        self.choice.clear()
        self.choice.addItems(list(offered))
        chosen = data.maybe_group is None and _present(data) in offered.values()
        self.choice.setCurrentIndex(list(offered.values()).index(_present(data)) if chosen else -1)
        self.question.say(data.obstacle[:] if asks_about_group(data.obstacle) else "")  # without options

    def _choose(self, label: str) -> None:
        data = self.state.table
        if data is not None and (
            (way := ways(data)[label]) != _present(data) or data.maybe_group is not None
        ):
            self.state.edit(data.related_by(*way))
            self.state.say("")
