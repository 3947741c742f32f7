"""A model's answers for new rows, with all that a user should know about them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from workbench.arrays import Array
from workbench.errors import DataError, Option
from workbench.evaluation.assessment import Assessment
from workbench.evaluation.known_targets import assess_file
from workbench.model.model import Model
from workbench.model.prediction import Prediction
from workbench.model.schema import RENAMED, Input
from workbench.model.uncertainty import NEAR
from workbench.progress import Progress, silent
from workbench.tables.column import Column, spell
from workbench.tables.column_kinds import COLUMN_KINDS, WORD
from workbench.tables.matching.columns import Matching
from workbench.tables.matching.values import FAR, as_input, read_values, rows_in, strange
from workbench.tables.table import Table
from workbench.text import as_cell

MAX_RESULTS = 100_000_000  # rows × classes
_NAMED_VALUES = 5


@dataclass(frozen=True, eq=False)
class Flag:
    """Something about some rows that makes their predictions less sure."""

    rows: Array  # bool [n]
    brief: str  # for each row's own note
    notes: list[str]  # for the whole file


class ResultColumns(ABC):
    """Row for row with `table`."""

    table: Table
    flags: list[Flag]

    @cached_property
    @abstractmethod
    def results(self) -> tuple[Column, ...]:
        """The last is the row's note."""

    @cached_property
    def flagged(self) -> Array:
        return np.asarray(np.any([np.zeros(len(self.table), bool), *(f.rows for f in self.flags)], axis=0))

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        """The table's, then the results. An earlier prediction in the table gives up its name."""
        own = {column.name for column in self.results}
        taken, kept = {*own, *self.table.names}, []
        for column in self.table.columns:
            name = column.name
            while name in (own if name == column.name else taken):
                name += RENAMED
            taken.add(name)
            kept.append(replace(column, name=name))
        return (*kept, *self.results)

    def _row_notes(self) -> Column:
        codes, texts = np.zeros(len(self.table), np.int64), [""]
        for flag in self.flags:
            before, after = np.unique(codes[flag.rows], return_inverse=True)
            codes[flag.rows] = len(texts) + after
            texts += [_extended(texts[code], flag.brief) for code in before]
        return _labelled("note", codes, tuple(texts)).take(np.arange(len(codes)))


@dataclass(frozen=True, eq=False)
class PredictedTable(ResultColumns):
    model: Model
    table: Table
    prediction: Prediction  # with the disagreement
    flags: list[Flag]
    remarks: list[str] = field(default_factory=list)
    assessment: Assessment | None = None  # where the target is there
    trained: int = 0  # about how many of the scored rows, or without a score of all, the model trained on

    @property
    def parts(self) -> tuple["PredictedTable"]:
        return (self,)

    @property
    def figures(self) -> dict[str, float]:
        return self.assessment.scores if self.assessment else {}

    @property
    def notes(self) -> list[str]:
        flagged = [note for flag in self.flags for note in flag.notes]
        return [*self.model.notes, *flagged, *self.remarks, *self.table.notes]

    @property
    def about_interval(self) -> str:
        if self.model.interval is None:
            return "" if self.model.schema.target.classes else self.model.no_interval
        return f"From low to high is the {self.model.interval.level:.0%} prediction interval."

    @property
    def verdict(self) -> str:
        """The score, and whether it is one on training rows."""
        rows = self.assessment.rows if self.assessment else len(self.table)
        share = "All" if self.trained == rows else f"About {self.trained:,}"
        match = "match rows that the model trained on"
        if self.assessment is None:
            return f"{share} of these {rows:,} rows {match}." * bool(self.trained)
        seen = f" {share} of them {match}, so expect a worse score on new rows."
        return self.assessment.sentences + seen * bool(self.trained)

    @cached_property
    def results(self) -> tuple[Column, ...]:
        """The prediction, its interval or each class's probability, the disagreement, and the row's note."""
        prediction, labels = self.prediction, self.model.schema.target.labels
        assert prediction.disagreement is not None
        columns = [target_column("prediction", prediction.value, labels)]
        if prediction.low is not None and prediction.high is not None:
            columns += [Column("low", prediction.low), Column("high", prediction.high)]
        if prediction.probabilities is not None:
            shares = zip(labels, prediction.probabilities.round(10).T, strict=True)
            columns += [Column(f"p({label})", share) for label, share in shares]
        return (*columns, Column("disagreement", prediction.disagreement), self._row_notes())


def predict(model: Model, matching: Matching, progress: Progress = silent) -> PredictedTable:
    if matching.obstacle:
        raise DataError(matching.obstacle)
    table, target = matching.titled, model.schema.target
    raw, flags = raw_matrix(matching, progress)
    progress("Predicting")
    prediction = full_prediction(model, raw, progress)
    assert prediction.disagreement is not None
    most_votes = target.classes and model.ensemble.rule == "vote" and not model.threshold
    if most_votes and (split := prediction.disagreement >= 0.5).any():
        note = f"No class has a majority of the votes in {rows_in(split)}; the one with the most is given."
        flags.append(Flag(split, "no majority", [note]))
    flags += [*_model_flags(model, prediction), *_trend_flags(model, raw)]
    remarks, assessment, truth = list[str](), None, None
    if matching.target is not None:
        truth = read_values(table, matching.target, as_input(target))
        remarks, assessment, scored = assess_file(model, raw, prediction, truth, progress)
        if assessment:
            raw, truth = raw[scored], truth[scored]
    trained = model.digest.count(raw, truth) if model.digest else 0
    return PredictedTable(model, table, prediction, flags, remarks, assessment, trained)


def _model_flags(model: Model, prediction: Prediction) -> Iterator[Flag]:
    assert prediction.outside is not None
    if prediction.unfamiliar is not None and (rows := prediction.unfamiliar & ~prediction.outside).any():
        note = f"Each input is in range, but the combination is unlike any in training ({rows_in(rows)})."
        yield Flag(rows, "unfamiliar combination", [note])
    if (
        any("sign" in step.args for step in model.output_steps)
        and (rows := prediction.outside & (prediction.value == 0)).any()
    ):
        note = f"The prediction is held at 0, which the target never crossed in training ({rows_in(rows)})."
        yield Flag(rows, "held at 0", [note])


def _trend_flags(model: Model, raw: Array) -> Iterator[Flag]:
    """No date is strange in itself, but a trend in time may be carried far."""
    for index in sorted({index for index, _ in model.trend_ends}):
        item = model.schema.inputs[index]
        if item.kind == "date" and (far := COLUMN_KINDS["numeric"].strange(raw[:, index], item, FAR)).any():
            span = COLUMN_KINDS[item.kind].span(item)
            note = (
                f"Column {item.name!r}: the trend of the training dates, {span}, "
                f"is carried far beyond them ({rows_in(far)}). The data cannot show that it goes on there."
            )
            yield Flag(far, f"trend in {item.name} carried far", [note])


def full_prediction(model: Model, raw: Array, progress: Progress = silent) -> Prediction:
    """With the disagreement, for as many rows as can be held."""
    if len(raw) * (classes := len(model.schema.target.classes)) > MAX_RESULTS:
        raise DataError(f"{len(raw):,} rows × {classes:,} classes pass the limit of {MAX_RESULTS:,} results.")
    return model.prediction(raw, progress, disagreement=True)


def target_column(name: str, values: Array, labels: tuple[str, ...]) -> Column:
    """Class indices as their labels, or values as they are."""
    return _labelled(name, values, labels) if labels else Column(name, values)


def raw_matrix(matching: Matching, progress: Progress = silent) -> tuple[Array, list[Flag]]:
    """The rows as the model reads them, and what is odd about them."""
    table, flags = matching.table, list[Flag]()
    raw = np.empty((len(table), len(matching.inputs)), order="F")
    for j, (item, at) in enumerate(zip(matching.schema.inputs, matching.inputs, strict=True)):
        progress("Checking the inputs", j / len(matching.inputs))
        assert at is not None
        raw[:, j] = values = read_values(table, at, item)
        if len(words := np.flatnonzero(values == WORD)):
            COLUMN_KINDS[item.kind].check_new(table.columns[at], item)
            raise DataError(
                f"{table.name}: {matching.source(at)}, row {words[0] + 1}: "
                f"{table.columns[at].text(words[0])[:40]!r} is not a number, as the input {item.name!r} "
                "must be. Correct it, or add it to the missing-value markers.",
                Option("missing"),
            )
        flags += _flags(table.columns[at], values, item, close=matching.schema.target.task == "regression")
        flags += _unit_flags(table.columns[at], values, item)
    return raw, flags


def _unit_flags(column: Column, values: Array, item: Input) -> Iterator[Flag]:
    """Units are never converted. A bare number is taken to be in the training unit."""
    if item.kind != "numeric" or column.unit == item.unit or not (column.unit or item.unit == "%"):
        return
    if column.unit and item.unit:
        raise DataError(
            f"Column {item.name!r} is in {column.unit}, but was in {item.unit} in training. Convert it first."
        )
    new, old = (f"in {unit}" if unit else "without a unit" for unit in (column.unit, item.unit))
    note = f"Column {item.name!r} is {new}, but was {old} in training. Its numbers are used as they stand."
    yield Flag(~np.isnan(values), f"{item.name} {new}", [note])


def _flags(column: Column, values: Array, item: Input, close: bool) -> Iterator[Flag]:
    """`close`: a predicted value is a guess just past the training range, where a class seldom changes."""
    odd, missing, name = strange(values, item), np.isnan(values), f"Column {item.name!r}"
    if odd.any() and item.kind == "categorical":
        column = column.labelled()
        codes = np.unique(column.cells[odd])
        notes = [
            f"{name}: {column.labels[code][:40]!r} was not seen in training "
            f"({rows_in(column.cells == code)})."
            for code in codes[:_NAMED_VALUES]
        ]
        if len(rest := codes[_NAMED_VALUES:]):
            notes.append(
                f"{name}: {len(rest):,} more were not seen ({rows_in(np.isin(column.cells, rest))})."
            )
        yield Flag(odd, f"unseen {item.name}", notes)
    elif odd.any():
        worst = values[odd][np.abs(values[odd] - (item.low + item.high) / 2).argmax()]
        note = (
            f"{name}: {'' if odd.sum() == 1 else 'values such as '}{spell(worst)} "
            f"{'is' if odd.sum() == 1 else 'are'} far outside the training range, "
            f"{as_cell(item.low)} to {as_cell(item.high)} ({rows_in(odd)})."
        )
        yield Flag(odd, f"{item.name} far outside its range", [note])
    if close and (beyond := strange(values, item, NEAR) & ~odd).any():
        note = (
            f"{name} is outside the training range, {as_cell(item.low)} to {as_cell(item.high)} "
            f"({rows_in(beyond)}). The data cannot show that a trend carries on there."
        )
        yield Flag(beyond, f"{item.name} outside its range", [note])
    if missing.any():
        empty = missing.all() and len(missing) > 1
        where = "has no values at all" if empty else f"is missing in {rows_in(missing)}"
        filling = COLUMN_KINDS[item.kind].filling
        yield Flag(missing, f"{item.name} missing", [f"{name} {where}: {filling}."])


def _extended(text: str, brief: str) -> str:
    """A row with hundreds of missing values gets a note of readable length."""
    if len(text) > 120:
        return text if text.endswith("; …") else f"{text}; …"
    return f"{text}; {brief}" if text else brief


def _labelled(name: str, codes: Array, labels: tuple[str, ...]) -> Column:
    return Column(name, codes.astype(np.int32), labels, np.full(len(labels), np.nan))
