"""Where to measure next: fit the data as it stands, and ask the method which places would teach it most."""

from collections import deque
from dataclasses import replace
from pathlib import Path

import numpy as np

from workbench.arrays import Array
from workbench.blas import one_blas_thread
from workbench.engine.sampling import sample_rows
from workbench.errors import DataError, SettingError
from workbench.evaluation.exploring.rows import as_table, in_models_names
from workbench.evaluation.exploring.space import Space
from workbench.evaluation.fitting import Fit, Recipe
from workbench.evaluation.multi_target import AnyPredicted, predict_all
from workbench.evaluation.prediction import raw_matrix
from workbench.evaluation.splits import usable_rows
from workbench.model.multi_target import AnyModel, combined, recoded
from workbench.progress import Progress, silent
from workbench.source import Source
from workbench.tables.column_kinds import UNSEEN
from workbench.tables.dataset import Dataset
from workbench.tables.matching.columns import Matching
from workbench.tables.matching.new_rows import read_new_rows
from workbench.tables.reading.options import ReadOptions
from workbench.tables.table import Table
from workbench.text import counted, listed

DEFAULT_COUNT, MAX_COUNT = 3, 100
_PLACES, _NEIGHBOURS = 500, 4


def suggestion_obstacle(data: Source) -> str:
    if not isinstance(data, Dataset):
        return "Suggestions are for a table of simulated and measured samples, not for pictures."
    if data.obstacle:
        return data.obstacle
    for part in data.parts:
        if part.target.classes:
            return f"Suggestions are for measuring values, and {part.target.name!r} holds classes."
        if part.hard is not None and part.hard[usable_rows(part)].all():
            return f"Suggestions need soft samples with a value of {part.target.name!r}, and there are none."
    return ""


def suggest(
    data: Source,
    recipe: Recipe,
    count: int = DEFAULT_COUNT,
    candidates: Path | None = None,
    options: ReadOptions | None = None,
    progress: Progress = silent,
) -> AnyPredicted:
    """The places, best first, with their predictions. `options` are for reading the file of `candidates`."""
    if not 1 <= count <= MAX_COUNT:
        raise SettingError(f"The count must be from 1 to {MAX_COUNT}, not {count}.")
    if reason := suggestion_obstacle(data):
        raise DataError(reason)
    assert recipe.method.suggest is not None
    fits = []
    for part in data.parts:
        rows = usable_rows(part)
        fits.append(Fit(part.samples(part.schema(rows), rows), recipe, progress))
    given = None
    if candidates is not None:  # before training, so that a wrong file is refused at once
        given = read_new_rows([candidates], fits[0].samples.schema, options, progress)
        raw, given, remarks = _usable(given, progress)
    for fit in fits:
        progress("Fitting the samples so far")
        deque(fit, maxlen=0)
    model = combined([fit.finished(None, progress) for fit in fits])
    if given is None:
        raw, remarks = _region(model, data), []
    progress("Weighing the places")
    raws = [recoded(raw, model.schema, part.schema) for part in model.parts]
    with one_blas_thread():
        best = recipe.method.suggest([fit.trained() for fit in fits], raws, count, progress)
    if len(best) < count:
        remarks.append(f"Only {counted(len(best), 'distinct place')} can be suggested.")
    if data.hard is None or not data.hard.any():
        remarks.append(
            "No sample is hard yet, so all rows are taken as soft, and the predictions are theirs."
        )
    matching = as_table(model.schema, raw[best], "The suggestions")
    table = matching.table if given is None else _with_others(given, best)
    return predict_all(model, replace(matching, table=replace(table, notes=tuple(remarks))), progress)


def _usable(given: Matching, progress: Progress) -> tuple[Array, Matching, list[str]]:
    """The first of equal candidates, and only those that name a place which the fit knows."""
    if given.obstacle:
        names = [repr(item.name) for item in given.schema.inputs]
        raise DataError(f"{given.table.name} needs a column for each input: {listed(names, 20)}.")
    raw = raw_matrix(given, progress)[0]
    labelled = np.array([item.kind == "categorical" for item in given.schema.inputs])
    varied = [item.kind == "categorical" or item.low <= item.high for item in given.schema.inputs]
    whole = np.flatnonzero(~((~np.isfinite(raw) | (labelled & (raw == UNSEEN))) & varied).any(axis=1))
    if not len(whole):
        raise DataError(f"{given.table.name} has no row with a known value for every input.")
    rows = whole[np.sort(np.unique(np.nan_to_num(raw[whole]), axis=0, return_index=True)[1])]
    lacking = f"{counted(len(raw) - len(whole), 'candidate')} with a missing or unseen value: left out."
    return raw[rows], replace(given, table=given.table.take(rows)), [lacking] * (len(whole) < len(raw))


def _with_others(given: Matching, rows: Array) -> Table:
    """The inputs, and then the candidates' other columns, such as a specimen's name."""
    inputs = in_models_names(given).columns[: len(given.inputs)]
    others = (each for at, each in enumerate(given.table.columns) if at not in given.inputs)
    return Table(given.table.name, (*inputs, *others)).take(rows)


def _region(model: AnyModel, data: Source) -> Array:
    """The soft samples' places and, if they are few, more between neighbours; but none that was measured."""
    from scipy.spatial import KDTree

    space, rows = Space(model), usable_rows(data.parts[0])
    samples = data.parts[0].samples(model.parts[0].schema, rows)
    hard = np.zeros(len(rows), bool) if samples.hard is None else samples.hard
    x = np.where(np.isfinite(samples.x), samples.x, space.summary.median)
    soft = x[~hard & ((x >= space.low) & (x <= space.high)).all(axis=1)]  # which leaves out any outlier
    soft = np.unique(soft[sample_rows(len(soft), 4 * _PLACES)], axis=0)
    if 1 < len(soft) < _PLACES:
        rng, places = np.random.default_rng(0), soft / np.where(space.labelled, 1e-3, space.width)
        near = KDTree(places).query(places, min(_NEIGHBOURS + 1, len(soft)))[1][:, 1:]
        ends = rng.integers(len(soft), size=_PLACES - len(soft))
        steps = soft[near[ends, rng.integers(near.shape[1], size=len(ends))]] - soft[ends]
        # An input of a few levels, such as a wall's thickness, may have no others.
        free = ~space.labelled & [len(np.unique(column)) > 5 for column in soft.T]
        between = soft[ends] + steps * rng.uniform(0.2, 0.8, (len(ends), 1)) * free
        between = np.where(free, space.rounded(between).clip(soft.min(axis=0), soft.max(axis=0)), between)
        soft = np.unique(np.vstack([soft, between]), axis=0)
    new = KDTree(x[hard] / space.width).query(soft / space.width)[0] > 1e-6
    return np.asarray(soft[new] if new.any() else soft)
