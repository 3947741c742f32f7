"""The bundled examples."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from workbench.bundled import RESOURCES
from workbench.methods.hard_soft import examples as marked_examples
from workbench.progress import Progress
from workbench.source import Source
from workbench.tables.dataset import Dataset
from workbench.tables.reading.options import ReadOptions
from workbench.tables.reading.reader import read_table
from workbench.tables.table import Column, Table

_MADE_UP = "Made up by this program."


@dataclass(frozen=True)
class Example:
    key: str
    title: str
    description: str
    credit: str
    load: Callable[[Progress], Source]


def find_example(name: str) -> Example | None:
    """By key or title, in any letter case."""
    name = name.casefold().replace(" ", "-").replace("_", "-")
    titles = {example.title.casefold().replace(" ", "-"): example for example in EXAMPLES.values()}
    return EXAMPLES.get(name) or titles.get(name)


def _uci(key: str, title: str, description: str, creators: str) -> Example:
    def load(progress: Progress) -> Dataset:
        options = ReadOptions(encoding="utf-8", separator="comma")
        table = read_table(RESOURCES / "tables" / f"{key}.csv", options, progress)
        return Dataset.of(replace(table, name=title))

    return Example(key, title, description, f"{creators}; from the UCI Machine Learning Repository.", load)


def _mexican_hat(progress: Progress) -> Dataset:
    rng = np.random.default_rng(0)
    x = np.append(rng.uniform(-np.pi, np.pi, 500), np.linspace(-np.pi, np.pi, 300)).round(6)
    y = 10 * np.sinc(x / np.pi) + np.append(rng.standard_normal(500), np.zeros(300))
    table = Table("Mexican hat", (Column.from_numbers("x", x), Column.from_numbers("y", y.round(6))))
    return Dataset.of(table, test=np.arange(800) >= 500)


def _synthetic_ears(progress: Progress) -> Source:
    from workbench.pictures.folder import synthetic_ears

    return synthetic_ears(progress)


EXAMPLES = {
    example.key: example
    for example in (
        _uci("iris", "Iris", "150 flowers of 3 species, by 4 measurements.", "R. A. Fisher"),
        Example(
            "mexican-hat",
            "Mexican hat",
            "A curve, 10·sin(x)/x: 500 noisy points to train on, and 300 clean ones to test on.",
            "Generated as Meng, Wang, Wang and Gong (2005) describe it.",
            _mexican_hat,
        ),
        _uci(
            "breast",
            "Breast cancer",
            "699 cell samples, benign or malignant, by 9 grades; a few missing values.",
            "William H. Wolberg, University of Wisconsin Hospitals, Madison",
        ),
        _uci(
            "wine",
            "Wine",
            "178 wines of 3 cultivars, by 13 chemical measurements.",
            "M. Forina and others; given by Stefan Aeberhard",
        ),
        _uci(
            "diabetes",
            "Diabetes",
            "768 women with or without diabetes, by 8 clinical values.",
            "National Institute of Diabetes and Digestive and Kidney Diseases; given by Vincent Sigillito",
        ),
        _uci(
            "glass",
            "Glass",
            "214 fragments of 6 kinds of glass, by refraction and 8 oxides.",
            "B. German, Home Office Forensic Science Service; given by Vina Spiehler",
        ),
        _uci(
            "heart",
            "Heart",
            "270 patients with or without heart disease, by 13 findings.",
            "Robert Detrano, Cleveland Clinic Foundation, as prepared for Statlog",
        ),
        _uci(
            "image",
            "Image segmentation",
            "2,310 patches of 7 outdoor surfaces, by 19 features.",
            "Vision Group, University of Massachusetts; given by Carla Brodley",
        ),
        _uci(
            "ionosphere",
            "Ionosphere",
            "351 radar returns, good or bad, by 17 complex pulses.",
            "Space Physics Group, Johns Hopkins University; given by Vincent Sigillito",
        ),
        _uci(
            "sonar",
            "Sonar",
            "208 echoes from mines or rocks, by 60 frequency bands.",
            "R. Paul Gorman and Terry Sejnowski",
        ),
        _uci(
            "vehicle",
            "Vehicle",
            "846 silhouettes of 4 vehicles, by 18 shape features.",
            "Pete Mowforth and Barry Shepherd, Turing Institute, Glasgow",
        ),
        Example(
            "one-hard-point",
            "One hard point",
            "A simulated swing, corrected by one measurement.",
            _MADE_UP,
            lambda progress: marked_examples.one_point(),
        ),
        Example(
            "four-hard-points",
            "Four hard points",
            "A simulated pump, corrected by four measurements.",
            _MADE_UP,
            lambda progress: marked_examples.four_points(),
        ),
        Example(
            "hard-surface",
            "Three hard points on a surface",
            "A simulated plate's temperature, corrected by three measurements.",
            _MADE_UP,
            lambda progress: marked_examples.surface(),
        ),
        Example(
            "doubtful-labels",
            "Doubtful labels",
            "A camera's 400 verdicts on parts, put right by an inspector's 40.",
            _MADE_UP,
            lambda progress: marked_examples.doubtful_labels(),
        ),
        Example(
            "synthetic-ears",
            "Synthetic ears",
            "102 drawn ears of 17 made-up people, to recognise each.",
            _MADE_UP,
            _synthetic_ears,
        ),
    )
}
