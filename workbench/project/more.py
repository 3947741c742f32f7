"""Train more: a longer run with the same rows, split and seed, which takes over an earlier run's work."""

from workbench.errors import SettingError
from workbench.methods.registry import METHODS
from workbench.project.multi_target import AnyRun, assembled
from workbench.project.run import Run
from workbench.text import listed


def more_obstacle(run: AnyRun) -> str:
    """Why `run` cannot go on; empty if it can."""
    method = run.recipe.method
    if method.unavailable:
        return method.unavailable
    if not method.effort:
        able = listed([key for key, other in METHODS.items() if other.effort])
        return f"{method.key} cannot go on from where a run ended, as {able} can."
    if run.status in ("running", "failed"):
        return f"Run {run.number} {'has failed' if run.status == 'failed' else 'is still running'}."
    if all(0 < len(part.records) == part.total < run.recipe.effort for part in run.parts):
        return f"Run {run.number} has too few rows to gain from more generations."
    if _done(run) >= _most(run):
        return f"Run {run.number} has had {_most(run):,} generations, the most that {method.key} allows."
    return ""


def next_effort(run: AnyRun) -> int:
    """A stopped run goes on to the end that it was meant to have. Others get the default effort again."""
    if run.status == "stopped" and any(len(part.records) < (part.total or 1) for part in run.parts):
        return run.recipe.effort
    return min(_done(run) + int(run.recipe.settings.params()[run.recipe.method.effort].default), _most(run))


def longer(run: AnyRun, number: int, generations: int | None = None) -> AnyRun:
    """A run that has yet to be trained, with so many more generations. `run` stays as it is."""
    if reason := more_obstacle(run):
        raise SettingError(reason)
    room = _most(run) - _done(run)
    if generations is not None and generations not in range(1, room + 1):
        raise SettingError(f"Run {run.number} can have 1 to {room:,} more generations, not {generations!r}.")
    recipe = run.recipe.with_effort(next_effort(run) if generations is None else _done(run) + generations)
    parts = [
        Run(
            part.data,
            recipe,
            part.holdout,
            number,
            early_records=list(part.early_records),
            decision=part.decision,
            checkpoints=part.checkpoints,
        )
        for part in run.parts
    ]
    return assembled(run.data, parts)


def _done(run: AnyRun) -> int:
    return max(len(part.records) for part in run.parts)


def _most(run: AnyRun) -> int:
    return int(min(run.recipe.settings.params()[run.recipe.method.effort].high, 10**9))
