"""What a user should know about the hard samples before training on them."""

import numpy as np

from workbench.arrays import Array
from workbench.methods.hard_soft.prior import MOST_PRIOR
from workbench.source import Source
from workbench.tables.dataset import Dataset
from workbench.text import listed, rounded

_FAR = 0.5  # beyond the soft samples' range, as a share of that range
_FAR_TARGET = 5.0
_SAME_PLACE = 0.01  # of each input's range over the soft samples
_DISAGREEING = 0.05  # of the target's range
_EXPLAINED = 3.5  # deviations of the stated noise
_MOST_COMPARED = 2_000


def hard_sample_warnings(data: Source) -> list[str]:
    """Nothing here stops training: each says what will happen."""
    if not isinstance(data, Dataset) or data.obstacle:
        return []
    if data.hard is None:
        return _about_noise(data)
    known = ~np.isnan(data.outcomes)
    hard, soft = np.flatnonzero(data.hard & known), np.flatnonzero(~data.hard & known)
    warnings = _about_noise(data)
    if len(unused := np.flatnonzero(data.hard & ~known)):
        warnings.append(f"Hard {_rows(unused)}: there is no value of {data.target.name!r} to learn from.")
    if len(soft) > MOST_PRIOR:
        warnings.append(f"The prior learns from a random {MOST_PRIOR:,} of the {len(soft):,} soft samples.")
    if len(hard) and len(soft) and data.target.classes:
        warnings += _unfamiliar(data, hard, soft) + _about_classes(data, hard, soft)
    elif len(hard) and len(soft):
        warnings += (
            _outside(data, hard, soft)
            + _unfamiliar(data, hard, soft)
            + _contradictions(data, hard[:_MOST_COMPARED], soft)
        )
    return warnings


def _rows(rows: Array) -> str:
    return f"{'row' if len(rows) == 1 else 'rows'} {listed((rows + 1).tolist(), 6)}"


def _about_classes(data: Dataset, hard: Array, soft: Array) -> list[str]:
    labels, y = np.array(data.target.labels), data.outcomes
    unchecked, new = (
        labels[np.setdiff1d(y[a], y[b]).astype(int)].tolist() for a, b in ((soft, hard), (hard, soft))
    )
    warnings = []
    if unchecked:
        warnings.append(
            f"No hard sample is of class {listed([*map(repr, unchecked)])}, so the score says nothing of it."
        )
    if new:
        warnings.append(f"No soft sample is of class {listed([*map(repr, new)])}. Check the spelling.")
    return warnings


def _outside(data: Dataset, hard: Array, soft: Array) -> list[str]:
    warnings = []
    for index in data.inputs + data.having("target"):
        column = data.table.columns[index]
        if data.kinds[index] != "numeric" or np.isnan(values := column.numbers)[soft].all():
            continue
        low, high = np.nanmin(values[soft]), np.nanmax(values[soft])
        is_target = data.roles[index] == "target"
        margin = (high - low) * (_FAR_TARGET if is_target else _FAR)
        if len(far := hard[(values[hard] < low - margin) | (values[hard] > high + margin)]):
            effect = "The fit will follow" if is_target else "The soft samples give the fit no shape there"
            warnings.append(
                f"Hard {_rows(far)}: {column.name!r} lies far outside the soft samples' range, "
                f"{rounded(low, 4)} to {rounded(high, 4)}. {effect}; check that the units agree."
            )
    return warnings


def _unfamiliar(data: Dataset, hard: Array, soft: Array) -> list[str]:
    warnings = []
    for index in data.inputs:
        column = data.table.columns[index]
        if data.kinds[index] == "categorical":
            labels, codes = column.categories
            gaps = codes[hard] < 0
            if len(new := hard[~gaps & ~np.isin(codes[hard], codes[soft])]):
                warnings.append(
                    f"Hard {_rows(new)}: no soft sample has such a {column.name!r} as "
                    f"{labels[codes[new[0]]]!r}, so the fit has no shape there. Check the spelling."
                )
        else:
            gaps = np.isnan(data.values(index)[hard])
        if gaps.any():
            warnings.append(
                f"Hard {_rows(hard[gaps])}: {column.name!r} is missing, so the fit learns little there."
            )
    return warnings


def _contradictions(data: Dataset, hard: Array, soft: Array) -> list[str]:
    y = data.outcomes[hard]
    clash = np.abs(y[:, None] - y) > _DISAGREEING * (np.nanmax(data.outcomes) - np.nanmin(data.outcomes))
    noise = np.full(len(hard), np.nan) if data.noise is None else data.noise[hard]
    clash &= ~(np.abs(y[:, None] - y) <= _EXPLAINED * np.hypot(noise[:, None], noise))
    first, second = np.nonzero(np.triu(clash))
    for index in data.inputs:
        column = data.table.columns[index]
        numeric = data.kinds[index] != "categorical"
        values = data.values(index) if numeric else column.categories[1]
        if column.missing < len(column):
            known = values[soft][~np.isnan(values[soft])]
            tolerance = _SAME_PLACE * np.ptp(known) if numeric and len(known) else 0
            near = ~(np.abs(values[hard[first]] - values[hard[second]]) > tolerance)
            near &= np.isnan(values[hard[first]]) == np.isnan(values[hard[second]])
            first, second = first[near], second[near]
    if not len(first):
        return []
    if np.isnan(noise[first[0]] + noise[second[0]]):
        effect = "The default takes that for noise, and smooths. The paper preset strains to reach each."
    else:
        effect = "The stated noise cannot explain that, so the fit may bend sharply. State more, or none."
    return [
        f"Hard {_rows(hard[np.union1d(first, second)])} contradict each other: almost the same inputs, but "
        f"different values of {data.target.name!r}, "
        f"such as {rounded(y[first[0]], 4)} and {rounded(y[second[0]], 4)}. " + effect
    ]


def _about_noise(data: Dataset) -> list[str]:
    if data.noise is None:
        return []
    if data.hard is None or not data.hard.any() or data.target.classes:
        return ["The stated noise has no effect: it is for hard samples of a value, and there are none."]
    stated, spread = np.nanmax(data.noise[data.hard], initial=0), np.nanstd(data.outcomes)
    if stated > spread:
        return [
            f"The stated noise, up to {rounded(stated, 4)}, is more than {data.target.name!r} varies, "
            "so those hard samples count for little. "
            "It must be a standard deviation in the target's units."
        ]
    return []
