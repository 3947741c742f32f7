"""How the data is split. Every contender gets the same splits, and the same seed on each."""

from dataclasses import dataclass

import numpy as np

from workbench.errors import DataError
from workbench.evaluation.fitting import MAX_SEED
from workbench.evaluation.splits import Holdout, Split, Splitter, hold_out, is_multi_fidelity
from workbench.params import Settings, param
from workbench.source import Source, class_sizes
from workbench.text import counted, listed

K_FOLD, HOLD_OUT, OWN_TEST, SEEDS = "k-fold", "hold-out", "test rows", "seeds"


@dataclass(frozen=True, kw_only=True)
class Design(Settings):
    scheme: str = param(
        K_FOLD,
        "Scheme",
        "Stratified k-fold, a hold-out, the data's own test rows, or seeds: a run's held-out rows in every "
        "repeat, with curves by generation. All but test rows obey groups and time.",
        choices=(K_FOLD, HOLD_OUT, OWN_TEST, SEEDS),
    )
    folds: int = param(10, "Folds", "The k of k-fold.", low=2, high=1000)
    holdout: float = param(
        0.3, "Held-out share", "The share of rows that a hold-out tests on.", low=0.001, high=0.9
    )
    repeats: int = param(1, "Repeats", "How often to do it all again, with new seeds.", low=1, high=1000)
    seed: int = param(0, "Seed", "Draws the splits, and seeds the methods.", high=MAX_SEED)
    split_seed: int = param(
        0, "Split seed", "Draws the held-out rows of the scheme seeds.", high=2**31 - 1, advanced=True
    )

    @classmethod
    def over_seeds(cls, count: int, first: int, holdout: Holdout) -> "Design":
        """Repeat i is the run that `holdout` and the seed `first + i` give."""
        share = holdout.holdout or Holdout().holdout
        return cls(scheme=SEEDS, holdout=share, repeats=count, seed=first, split_seed=holdout.split_seed)

    @property
    def fixes_rows(self) -> bool:
        """Whether repeats show only the luck of the seed, and not that of the rows."""
        return self.scheme in (OWN_TEST, SEEDS)

    def title(self, *kinds: str) -> str:
        """For data sets with these kinds of split."""
        kind = kinds[0] if len(set(kinds)) == 1 else ""
        folds = f"{self.folds}-fold cross-validation{' by group' * (kind == 'group')}"
        held = {"group": " of whole groups", "time": " of the latest rows"}.get(kind, "")
        if self.scheme == SEEDS:
            rows = "the data's own test rows" if kind == "test" else f"one {self.holdout:.0%} hold-out{held}"
            return f"{counted(self.repeats, 'seed')} on {rows if kind else 'the same held-out rows'}"
        once = {
            K_FOLD: f"{self.folds} forward-rolling folds" if kind == "time" else folds,
            HOLD_OUT: f"a {self.holdout:.0%} hold-out{held}",
            OWN_TEST: "the data's own test rows",
        }[self.scheme]
        return once if self.repeats == 1 else f"{once}, {self.repeats} times"

    def kind(self, data: Source) -> str:
        """Of its splits of `data`. With both groups and time it is time, since the folds then roll."""
        if self._takes_test_rows(data):
            return "test"
        rolls = data.relations.times is not None and not is_multi_fidelity(data)
        return "time" if rolls else "group" if data.relations.kind == "group" else "random"

    def splits(self, data: Source, repeat: int) -> list[Split]:
        if self._takes_test_rows(data):
            if data.test is None:
                raise DataError(f"{data.name} has no test rows of its own.")
            return [hold_out(data, Holdout())]
        splitter = Splitter.of(data, hard_only := is_multi_fidelity(data))
        seed = self.split_seed if self.scheme == SEEDS else self.seed_for(repeat)
        if hard_only and len(splitter) < 2:
            raise DataError(f"To score on hard samples, {data.name} needs them in at least two places.")
        if self.scheme == SEEDS and len((split := splitter.hold_out(self.holdout, seed)).test):
            return [split]
        if self.scheme != K_FOLD:
            return [splitter.hold_out(max(self.holdout, 1 / len(splitter)), seed)]
        if self.folds > len(splitter.rows) and not hard_only:
            raise DataError(
                f"The {len(splitter.rows)} usable rows of {data.name} cannot be cut into {self.folds} folds."
            )
        return splitter.folds(min(self.folds, len(splitter)), seed)

    def fit_seed(self, repeat: int, fold: int) -> int:
        """Of the methods."""
        return (self.seed + repeat) % (MAX_SEED + 1) if self.scheme == SEEDS else self.seed_for(repeat, fold)

    def _takes_test_rows(self, data: Source) -> bool:
        return self.scheme == OWN_TEST or (self.scheme == SEEDS and data.test is not None)

    def seed_for(self, *place: int) -> int:
        return int(np.random.SeedSequence(self.seed, spawn_key=place).generate_state(1)[0])

    def warnings(self, data: Source) -> list[str]:
        """What a user should know before the start."""
        notes = []
        if is_multi_fidelity(data):
            notes.append("Only hard samples are scored; soft ones always train.")
            if self.scheme == K_FOLD and (count := len(self.splits(data, 0))) < self.folds:
                notes.append(f"They lie in {count} places, so there are {count} folds.")
        elif (kind := self.kind(data)) in ("group", "time"):
            splits = self.splits(data, 0)
            if data.relations.kind == "group":
                notes.append(f"Whole {data.relations.nouns[1]} are held out.")
            if kind == "time":
                notes.append("Each fit is scored on rows later than those that it learnt from.")
            if self.scheme == K_FOLD and len(splits) < self.folds:
                notes.append(f"Its {kind}s allow only {counted(len(splits), 'fold')}.")
        elif (classes := data.target.classes) and not self._takes_test_rows(data):
            enough = self.folds if self.scheme == K_FOLD else 1 / self.holdout
            sizes = class_sizes(data, classes).items()
            if small := [f"{label!r} ({counted(size, 'row')})" for label, size in sizes if size < enough]:
                notes.append(f"Too small to be tested in every fold: class {listed(small)}.")
        if data.test is not None and not self._takes_test_rows(data):
            notes.append(
                f"Its own test rows are split with the rest; the scheme {OWN_TEST!r} keeps them apart."
            )
        return notes
