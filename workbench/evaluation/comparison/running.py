"""Plan a comparison, and carry it out."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain, count

from workbench.engine.processes import available_cores
from workbench.errors import DataError, SettingError, explain, reworded
from workbench.evaluation.comparison.cluster import run_on_cluster
from workbench.evaluation.comparison.contenders import Contender, Sweep
from workbench.evaluation.comparison.design import Design
from workbench.evaluation.comparison.folds import Fold
from workbench.evaluation.comparison.journal import Journal, code_stamp, data_stamp, discard_abandoned
from workbench.evaluation.comparison.pool import MAX_JOBS, run_locally
from workbench.evaluation.comparison.record import Comparison, Outcome, Trial
from workbench.evaluation.splits import scored
from workbench.methods.registry import data_warnings
from workbench.params import Settings, param
from workbench.pictures.settings import PictureSettings
from workbench.progress import Progress, silent
from workbench.source import Source

MAX_FITS = 100_000


@dataclass(frozen=True, kw_only=True)
class Workers(Settings):
    """Where the folds run. The results do not depend on it."""

    jobs: int = param(
        0, "Processes", "How many folds run at once. 0: one for each core.", high=MAX_JOBS, auto=True
    )
    scheduler: str = param(
        "", "Dask scheduler", "The address of a cluster to run on instead, such as tcp://127.0.0.1:8786."
    )


def by_name(sources: Iterable[Source]) -> dict[str, Source]:
    """Each of several targets is a data set of its own. Files in different folders may share a name."""
    named: dict[str, Source] = {}
    for data in sources:
        for part in [data] if data.obstacle else data.parts:
            title = data.name if part is data else f"{data.name} ({part.target.name})"
            names = chain([title], (f"{title} #{number}" for number in count(2)))
            named[next(name for name in names if name not in named)] = part
    return named


def plan(
    sources: Mapping[str, Source], contenders: Sequence[Contender], design: Design, sweep: Sweep | None = None
) -> Comparison:
    """A comparison with no outcomes yet. Its notes are for showing before the start."""
    entries = _distinct(contenders)
    if not (sources and entries):
        raise SettingError("A comparison needs at least one data set and one method.")
    trials, notes, obstacles = [], [], {}
    for name, data in sources.items():
        try:
            task, splits = data.target.task, design.splits(data, 0)
        except DataError as error:
            raise DataError(
                str(error) if data.name in str(error) else reworded(str(error), f"{name}: {error}")
            ) from error
        tested = sum(len(scored(data, split.test)) for split in splits)
        if not tested:
            raise DataError(f"{name} has no row to score with {design.title()}.")
        if len(splits) * design.repeats * len(entries) * len(sources) > MAX_FITS:
            raise SettingError(f"That is over {MAX_FITS:,} fits. Use fewer folds or repeats.")
        obstacles[name] = [contender.obstacle(data) for contender in entries]
        outcomes: dict[int, list[Outcome | None]] = {
            at: [None] * (len(splits) * design.repeats) for at, why in enumerate(obstacles[name]) if not why
        }
        if not outcomes:
            raise DataError(f"{name}: {obstacles[name][0]}")
        trained = max(1, sum(len(scored(data, split.train)) for split in splits))
        trials.append(
            Trial(name, task, len(splits), tested, tested / trained, outcomes, split=design.kind(data))
        )
        left_out = [f"{why} It is left out." for why in dict.fromkeys(obstacles[name]) if why]
        notes += [f"{name}: {note}" for note in design.warnings(data) + left_out]
    if not any(data.features.params() for data in sources.values()):
        _refuse_picture_settings(entries)
    for reasons in zip(*obstacles.values(), strict=True):
        if all(reasons):
            raise DataError(reasons[0])
    return Comparison(entries, design, tuple(trials), notes, sweep)


def carry_out(
    comparison: Comparison, sources: Mapping[str, Source], workers: Workers, progress: Progress = silent
) -> None:
    """Fill in a planned comparison, starting from the folds that an interrupted one left."""
    for trial in comparison.trials:
        trial.warnings[:] = data_warnings(sources[trial.name], progress)
    progress("Looking for finished folds")
    journals = _resume(comparison, sources, progress)
    design, curves = comparison.design, comparison.has_curves
    folds = [
        Fold(index, at, slot, comparison.contenders[at], design, *divmod(slot, trial.folds), curves)
        for index, trial in enumerate(comparison.trials)
        for at, outcomes in trial.outcomes.items()
        for slot, outcome in enumerate(outcomes)
        if outcome is None
    ]
    # Fold by fold, so that all contenders have been through the same ones whenever the user looks.
    folds.sort(key=lambda fold: (fold.repeat, fold.trial, fold.number))
    total, data = comparison.total, [sources[trial.name] for trial in comparison.trials]
    done = total - len(folds)
    if done:
        comparison.notes[:] = [note for note in comparison.notes if not note.startswith("Resumed")]
        comparison.notes.append(f"Resumed: {done:,} of {total:,} fits had already finished.")
    progress(f"{done:,} of {total:,} fits done", done / total)
    if address := workers.scheduler.strip():
        results = run_on_cluster(data, folds, address, progress)
    else:
        results = run_locally(data, folds, workers.jobs or min(available_cores(), MAX_JOBS), progress)
    with closing(results):
        for fold, outcome in results:
            comparison.trials[fold.trial].outcomes[fold.entry][fold.slot] = outcome
            try:
                if journals and not outcome.failure:
                    journals[fold.trial, fold.entry].add(fold.slot, outcome)
            except OSError as error:
                journals = {}
                comparison.notes.append(f"If interrupted, this cannot be resumed. {explain(error)}")
            done += 1
            progress(f"{done:,} of {total:,} fits done", done / total)
    # After a failure the journals stay, so that running again tries only the folds that failed.
    if not any(outcome and outcome.failure for outcome in comparison.slots()):
        for (index, at), journal in journals.items():
            journal.discard(len(comparison.trials[index].outcomes[at]))


def _distinct(contenders: Sequence[Contender]) -> tuple[Contender, ...]:
    """Without repeats, and each under a label of its own."""
    kept = [each for at, each in enumerate(contenders) if each not in contenders[:at]]
    twins = [[other.label for other in kept[:at]].count(each.label) for at, each in enumerate(kept)]
    return tuple(
        replace(each, label=f"{each.label} #{twin + 1}") if twin else each
        for each, twin in zip(kept, twins, strict=True)
    )


def _refuse_picture_settings(contenders: Sequence[Contender]) -> None:
    """A preset or an earlier run brings all of them, to no effect on a table. Fewer were typed."""
    for contender in contenders:
        if 0 < len(contender.features) < len(PictureSettings.params()):
            raise SettingError(f"{', '.join(contender.features)} can be set only for pictures.")


def _resume(
    comparison: Comparison, sources: Mapping[str, Source], progress: Progress
) -> dict[tuple[int, int], Journal]:
    discard_abandoned()
    code, journals = code_stamp(), {}
    for index, trial in enumerate(comparison.trials):
        stamps = code + data_stamp(sources[trial.name], progress)
        for at, outcomes in trial.outcomes.items():
            journals[index, at] = Journal(
                stamps, comparison.contenders[at], comparison.design, comparison.has_curves
            )
            kept = journals[index, at].read()
            kept |= {slot: each for slot, each in enumerate(outcomes) if each and not each.failure}
            outcomes[:] = map(kept.get, range(len(outcomes)))
    return journals
