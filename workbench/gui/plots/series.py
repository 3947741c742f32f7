"""What a plot shows, as data, so that it can be redrawn in another theme, read out and saved."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from workbench.arrays import Array
from workbench.gui.plots.axis import DateTicks, Share, Ticks
from workbench.gui.theme import Colour
from workbench.tables.dates import spell_date
from workbench.text import rounded


@dataclass(frozen=True, eq=False)
class Series:
    kind: Literal["line", "points", "bars", "band", "image", "rule"]
    label: str
    x: Array  # an image's left and right edges
    y: Array  # [n], or [lines, n] for a bundle of lines; a band's lower edge; an image's bottom and top edges
    extra: Array | None = None  # a band's upper edge; an image's values [rows, columns]
    colour: Colour = 0
    alpha: float = 1.0
    size: float = 1.0  # a line's or bar's width, or a point's diameter
    style: str = ""  # a line's `dashed`; a point's pyqtgraph symbol or `ring`; an image's colour scale
    levels: tuple[float, float] | None = None
    in_legend: bool = True

    def same_as(self, other: "Series") -> bool:
        return all(
            np.array_equal(own, theirs) if isinstance(own, np.ndarray) else own == theirs
            for own, theirs in zip(vars(self).values(), vars(other).values(), strict=True)
        )

    def table(self) -> Iterator[tuple[str, float, float, float | None]]:
        """The numbers, as (series, x, y, value) rows."""
        if self.kind == "image" and self.extra is not None:
            (left, right), (bottom, top) = self.x, self.y
            rows, columns = self.extra.shape
            for (i, j), value in np.ndenumerate(self.extra):
                x, y = left + (j + 0.5) * (right - left) / columns, bottom + (i + 0.5) * (top - bottom) / rows
                yield self.label, float(x), float(y), float(value)
        elif self.kind != "rule":
            lines = np.atleast_2d(self.y)
            for number, line in enumerate(lines, 1):
                label = self.label if len(lines) == 1 else f"{self.label} {number}"
                for i, (x, y) in enumerate(zip(self.x.tolist(), line.tolist(), strict=True)):
                    yield label, x, y, None if self.extra is None else float(self.extra[i])


@dataclass
class Figure:
    title: str
    caption: str
    labels: dict[str, str]  # by axis: `bottom` and `left`
    ticks: dict[str, Ticks] = field(default_factory=dict)  # names of the positions 0, 1, 2, ..., or dates
    series: list[Series] = field(default_factory=list)
    undrawn: list[Series] = field(default_factory=list)  # what `series` sums up, for the saved numbers
    logarithmic: bool = False  # the y axis, for lines, points and bands
    logarithmic_x: bool = False  # the x axis too

    def placed(self, series: Series) -> Series:
        """`series` in the coordinates that it is drawn in."""
        if not self.logarithmic:
            return series
        extra = _logarithm(series.extra) if series.extra is not None else None
        x = _logarithm(series.x) if self.logarithmic_x else series.x
        return replace(series, x=x, y=_logarithm(series.y), extra=extra)

    def read_out(self, x: float, y: float, pixel: tuple[float, float]) -> str:
        """Describe the point nearest to (x, y), or the image cell there. `pixel` is a pixel's size."""
        nearest, text = np.inf, ""
        for series in self.series:
            if series.kind == "image" and series.extra is not None and nearest > 8:
                (left, right), (bottom, top) = series.x, series.y
                across, up = (x - left) / (right - left), (y - bottom) / (top - bottom)
                if 0 <= across < 1 and 0 <= up < 1:
                    value = series.extra[int(up * len(series.extra)), int(across * series.extra.shape[1])]
                    shown = "" if series.style == "classes" else f" {rounded(value, 4)}"
                    nearest, text = 8, f"{series.label}{shown}: {self._place(x, y)}"
            elif series.kind not in ("image", "rule") and series.y.size:
                lines = np.atleast_2d(series.y)
                upright = 0 if series.kind == "bars" else 1
                placed = self.placed(series)
                away = np.hypot((placed.x - x) / pixel[0], upright * (placed.y - y) / pixel[1])
                away = np.atleast_2d(away)
                line, at = np.unravel_index(np.nan_to_num(away, nan=np.inf).argmin(), away.shape)
                if away[line, at] < nearest:
                    nearest = away[line, at]
                    text = f"{series.label}: {self._place(series.x[at], lines[line, at])}"
        return text

    def tick(self, axis: str, value: float) -> str:
        """The name of that place on the axis, if it has one."""
        names = self.ticks.get(axis, ())
        if isinstance(names, DateTicks):
            return spell_date(value, names.form)
        return names[round(value)] if np.isfinite(value) and 0 <= round(value) < len(names) else ""

    def _place(self, x: float, y: float) -> str:
        places = (("bottom", x), ("left", y))
        return ", ".join(f"{self.labels[axis]} {self._spelt(axis, at)}" for axis, at in places)

    def _spelt(self, axis: str, value: float) -> str:
        return self.tick(axis, value) or (
            f"{value:.1%}" if isinstance(self.labels[axis], Share) else rounded(value, 4)
        )


def _logarithm(values: Array) -> Array:
    return np.asarray(np.log10(np.where(values > 0, values, np.nan)))
