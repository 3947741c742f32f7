"""Run a paper's protocol, and set the results beside its figures and claims."""

from dataclasses import dataclass, replace
from pathlib import Path

from workbench.errors import DataError
from workbench.evaluation.comparison.contenders import Contender
from workbench.evaluation.comparison.design import Design
from workbench.evaluation.comparison.record import Comparison
from workbench.evaluation.comparison.running import Workers, carry_out, plan
from workbench.evaluation.comparison.sheets import Cell, Sheet, number
from workbench.evaluation.comparison.standings import Standing, standings
from workbench.evaluation.papers.catalogue import Paper
from workbench.evaluation.papers.claims import TEST, Results
from workbench.evaluation.papers.supplies import Missing
from workbench.progress import Progress, silent
from workbench.source import Source


@dataclass(frozen=True, eq=False)
class Reproduction:
    paper: Paper
    runs: int
    sources: dict[str, Source]
    missing: list[str]  # a sentence for each data set that could not be had
    comparison: Comparison | None  # None where all of them are missing

    @classmethod
    def prepare(
        cls, paper: Paper, runs: int | None = None, folder: Path | None = None, progress: Progress = silent
    ) -> "Reproduction":
        runs = paper.design.repeats if runs is None else runs
        Design.params()["repeats"].check("The number of runs", runs)
        if folder is not None and not folder.is_dir():
            raise DataError(f"There is no folder {folder}.")
        sources, missing = {}, []
        for name, supply in paper.sets.items():
            try:
                sources[name] = supply(folder, progress)
            except Missing as reason:
                missing.append(f"Missing: {name}. {reason}")
        contenders = [
            replace(Contender.parse(text, "paper"), label=name) for name, text in paper.contenders.items()
        ]
        comparison = plan(sources, contenders, replace(paper.design, repeats=runs)) if sources else None
        for trial in comparison.trials if comparison else ():
            for at, contender in enumerate(contenders):
                if not paper.runs_on(contender.label, trial.name):
                    del trial.outcomes[at]
        return cls(paper, runs, sources, missing, comparison)

    def run(self, workers: Workers, progress: Progress = silent) -> None:
        if self.comparison:
            carry_out(self.comparison, self.sources, workers, progress)

    def sheets(self) -> list[Sheet]:
        """The figures so far, and the claims."""
        results: dict[str, dict[str, Standing]] = {}
        settled = {}
        for trial in self.comparison.trials if self.comparison else ():
            assert self.comparison
            complete = trial.complete
            results[trial.name] = {each.contender.label: each for each in standings(self.comparison, trial)}
            if complete and not any(map(trial.failures, trial.outcomes)):
                settled[trial.name] = Results(trial, list(self.paper.contenders))
        rows: list[tuple[Cell, ...]] = [
            (claim.text, *claim.judge(list(self.paper.sets), settled)) for claim in self.paper.claims
        ]
        return [self._figures(results), Sheet("Claims", ("claim", "outcome", "evidence"), rows, TEST)]

    def _figures(self, results: dict[str, dict[str, Standing]]) -> Sheet:
        paper, failures = self.paper, []
        header = ["data", "method"]
        for measure in paper.measures:
            header += [measure.label, f"published {measure.label}"]
        rows: list[tuple[Cell, ...]] = []
        for name in paper.sets:
            for method in (each for each in paper.contenders if paper.runs_on(each, name)):
                ours = results.get(name, {}).get(method)
                cells: list[Cell] = [name, method]
                published = paper.published.get((name, method))
                for at, measure in enumerate(paper.measures):
                    found = measure.of(ours.figures) if ours and ours.figures else None
                    cells += [number(x, measure.style) for x in (found, published[at] if published else None)]
                rows.append((*cells, number(ours.finished if ours else 0, "d")))
                if ours and ours.failures:
                    failures.append(
                        f"{method} failed {len(ours.failures)} times on {name}: {ours.failures[0]}"
                    )
        title = f"{paper.key}: {self.runs} of the protocol's {paper.design.repeats} runs"
        caption = " ".join([paper.protocol, paper.remark, *self.missing, *failures])
        return Sheet(title, (*header, "fits"), rows, caption)


def judged(claims: Sheet) -> list[str]:
    """The sheet of claims as paragraphs, since its cells are too long for a table on a screen."""
    verdicts = [f"{claim}\n    {str(outcome).capitalize()}. {why}" for claim, outcome, why in claims.rows]
    return [*verdicts, "", claims.caption]
