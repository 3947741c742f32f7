"""What a comparison shows, in plain words."""

from collections.abc import Iterable, Sequence

from workbench.evaluation.comparison.peers import PEERS
from workbench.evaluation.comparison.record import Comparison, Trial
from workbench.evaluation.comparison.standings import Ranking, Standing, place
from workbench.evaluation.comparison.statistics import LEVEL
from workbench.evaluation.scores import SCORE_LABELS, error_name, format_score
from workbench.text import rounded

_YARDSTICKS = {"majority": "always guessing the majority or the mean", "linear": "the linear model"}


def verdict(trial: Trial, table: Sequence[Standing]) -> str:
    """There is none before the last fold, since stopping when the figures look good would bias it."""
    sentences = _judge(trial, [each for each in table if not each.failures]) if trial.complete else []
    if not trial.complete:
        sentences.append("Not every fold has run, so the order may change and there is no verdict yet.")
    for each in table:
        if each.failures:
            count = f"{len(each.failures)} of {len(trial.outcomes[each.index])}"
            sentences.append(f"{each.contender.label} failed on {count} folds: {each.failures[0]}")
    return " ".join(sentences)


def overall_verdict(comparison: Comparison, ranked: Ranking) -> str:
    labels = [contender.label for contender in ranked.contenders]
    leaders = labels[: ranked.mean_ranks.count(ranked.mean_ranks[0])]
    test = f"{'Friedman' if len(labels) > 2 else 'sign'} test, p = {rounded(ranked.p, 2)}"
    opening = (
        f"Over {len(comparison.trials)} data sets, {joined(leaders)} "
        f"{'share' if len(leaders) > 1 else 'has'} the best mean rank, {ranked.mean_ranks[0]:.2f}."
    )
    if ranked.p >= LEVEL:
        return f"{opening} Ranks like these could come by chance ({test})."
    behind = [label for label, p in zip(labels, ranked.p_values, strict=True) if p < LEVEL]
    lead = f"reliably ahead of {joined(behind)}" if behind else "not reliably ahead of any one rival"
    return f"{opening} The methods differ ({test}), and {labels[0]} is {lead}."


def joined(words: Iterable[str], last: str = "and") -> str:
    *others, final = words
    return f"{', '.join(others)} {last} {final}" if others else final


def _judge(trial: Trial, table: Sequence[Standing]) -> list[str]:
    if not table:
        return []
    best, name = table[0], error_name(trial.task)
    measure, figure = SCORE_LABELS[name], format_score(name, best.figures[name])
    if len(table) == 1:
        return [f"{best.contender.label} has an {measure} of {figure}."]
    leaders = [each for each in table if place(each, table) == 1]
    sentences = [
        f"{_named(leaders)} {'share' if len(leaders) > 1 else 'has'} the lowest {measure}, {figure}."
    ]
    if not best.p_values:
        advice = "One set of test rows cannot rule out chance: use k-fold, or repeat a hold-out."
        return [*sentences, *_against_yardsticks(table), advice]
    if beaten := [each for each in table if best.differs(each)]:
        subject = best.contender.label if len(leaders) > 1 else "It"
        sentences.append(f"{subject} is reliably better than {_named(beaten)}.")
    if close := [each for each in table[len(leaders) :] if not best.differs(each)]:
        sentences.append(f"The lead over {_named(close)} could be chance.")
    return sentences + _against_yardsticks(table)


def _against_yardsticks(table: Sequence[Standing]) -> list[str]:
    """A sentence where the best of our methods has not beaten a trivial or a linear model."""
    ours = next((each for each in table if each.contender.key not in PEERS), None)
    for key, phrase in _YARDSTICKS.items():
        simple = next((each for each in table if each.contender.key == key), None)
        if ours is None or simple is None:
            continue
        ahead = table.index(ours) < table.index(simple) and place(ours, table) != place(simple, table)
        if not ahead or (ours.p_values and not ours.differs(simple)):
            how = (
                "not reliably better" if ahead else "reliably worse" if ours.differs(simple) else "no better"
            )
            return [f"On this data, {ours.contender.label} is {how} than {phrase}."]
    return []


def _named(table: Iterable[Standing]) -> str:
    return joined(each.contender.label for each in table)
