"""Each paper's protocol, baselines, surviving figures and claims."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from workbench.errors import SettingError
from workbench.evaluation.comparison.design import HOLD_OUT, OWN_TEST, Design
from workbench.evaluation.papers.claims import Claim, beats, fits_training, mse_at_most, nearly_as_good
from workbench.evaluation.papers.supplies import Supply, australian, bundled, ears
from workbench.methods.hard_soft import examples as marked_examples


class Measure(NamedTuple):
    """A figure in the paper's own terms."""

    label: str
    style: str
    of: Callable[[Mapping[str, float]], float]


@dataclass(frozen=True)
class Paper:
    key: str
    protocol: str
    design: Design  # its repeats are the runs of the full protocol
    sets: Mapping[str, Supply]
    contenders: Mapping[str, str]  # by name; each runs with the paper preset
    measures: tuple[Measure, ...]
    claims: tuple[Claim, ...]
    remark: str  # on the published figures
    published: Mapping[tuple[str, str], tuple[float, ...]] = field(default_factory=dict)  # one per measure
    wants: str = ""  # from the data folder
    # Contenders that run on just these sets.
    only: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def runs_on(self, contender: str, name: str) -> bool:
        return name in self.only.get(contender, self.sets)


def _examples(*names: str) -> dict[str, Supply]:
    return {name: bundled(name.lower().split()[0]) for name in names}


def _with_truth(index: int) -> Supply:
    return lambda folder, progress: marked_examples.with_truth()[index]


_ACCURACY = Measure("accuracy", ".1%", lambda figures: 1 - figures["error"])
_WATCHED = ("Australian", "Diabetes")
_GAINS = ("Ionosphere", "Sonar", "Vehicle")

_PAPERS = (
    Paper(
        "neil",
        "Twelve 1-12-1 networks learn 10·sin(x)/x from 500 noisy points, and are tested on 300 clean ones.",
        Design(scheme=OWN_TEST, repeats=20),
        {"Mexican hat": bundled("mexican-hat")},
        {"neil": "neil", "its first generation": "neil:generations=1", "one network": "network:hidden=12"},
        (
            Measure("training MSE", ".3g", lambda figures: figures["train_error"] ** 2),
            Measure("test MSE", ".3g", lambda figures: figures["rmse"] ** 2),
        ),
        (
            Claim("The test error falls as the antibodies evolve.", beats("neil", "its first generation")),
            Claim("The test error ends at 0.06 or less, read as a raw MSE.", mse_at_most("neil", 0.06)),
            Claim("The ensemble generalises better than one network.", beats("neil", "one network")),
        ),
        "The paper does not state the scale of its errors. Ours are raw, so noise alone puts the training "
        "MSE near 1. It names no baseline and no number of runs.",
        {("Mexican hat", "neil"): (0.035, 0.06)},
    ),
    Paper(
        "ncl",
        "10-fold cross-validation on six sets, against bagging, boosting and plain negative correlation.",
        Design(repeats=30),
        {"Australian": australian} | _examples("Diabetes", "Glass", "Breast cancer", "Image", "Heart"),
        {key: key for key in ("ncl", "bagging", "boosting", "plain-ncl")}
        | {"ncl at 20": "ncl:generations=20"},
        (Measure("error rate", ".3f", lambda figures: figures["error"]),),
        (
            Claim(
                "It has the lowest error on all six sets.", beats("ncl", "bagging", "boosting", "plain-ncl")
            ),
            Claim(
                "The error is low by generation 20, read as within 0.01 of the final one.",
                nearly_as_good("ncl at 20", "ncl", 0.01),
                _WATCHED,
            ),
        ),
        "The paper's table is lost; the published figures are those that its text repeats.",
        {
            ("Australian", "ncl"): (0.121,),
            ("Australian", "bagging"): (0.148,),
            ("Australian", "boosting"): (0.157,),
            ("Glass", "ncl"): (0.269,),
            ("Glass", "plain-ncl"): (0.312,),
        },
        "australian.dat",
        {"ncl at 20": _WATCHED},
    ),
    Paper(
        "gasen",
        "17 people with up to 6 ear pictures each, the first 3 to train, described by 31 fused features.",
        Design(scheme=OWN_TEST, repeats=20),
        {"Ears": ears},
        # The one network is trained as each of the ensemble's is, but on all the rows.
        {"gasen": "gasen", "one network": "gasen:networks=1:sample=0:generations=0"},
        (_ACCURACY,),
        (Claim("The ensemble recognises more ears than one network.", beats("gasen", "one network")),),
        "The published figures are for Carreira-Perpiñán's photographs; on any others, only the gap between "
        "the two methods compares. The paper names no number of runs.",
        {("Ears", "gasen"): (0.942,), ("Ears", "one network"): (0.883,)},
        "photographs of ears",
    ),
    Paper(
        "hard-soft",
        "A biased simulation is corrected by one hard point in 1-D, four in 1-D, and three in 2-D.",
        Design(scheme=OWN_TEST, repeats=10),
        {name: _with_truth(index) for index, name in enumerate(("One point", "Four points", "Surface"))},
        {"hard-soft": "hard-soft", "the prior": "soft-only", "KBNN": "fine-tuned"},
        (
            Measure("RMSE at hard samples", ".3g", lambda figures: figures["train_error"]),
            Measure("RMSE against the truth", ".3g", lambda figures: figures["rmse"]),
        ),
        (
            Claim(
                "The fit passes through the hard samples, read as within 5% of the prior's error there.",
                fits_training("hard-soft", "the prior", 0.05),
            ),
            Claim(
                "It keeps the soft samples' shape, read as being nearer the truth than the prior is.",
                beats("hard-soft", "the prior"),
            ),
            Claim("It does better than fine-tuning the prior (KBNN).", beats("hard-soft", "KBNN")),
        ),
        "No published figure survives, nor do the paper's functions: these three are ours, in its manner. "
        "The error at hard samples is a training error.",
    ),
    Paper(
        "bel",
        "Six sets, split 70/30, against a backpropagation network, an SVM and GA-BEL.",
        Design(scheme=HOLD_OUT, holdout=0.3, repeats=20),
        _examples("Glass", "Ionosphere", "Iris", "Wine", "Sonar", "Vehicle"),
        {key: key for key in ("bel", "ga-bel", "network", "svm")},
        (_ACCURACY,),
        (
            Claim("It gains on GA-BEL on the sets with many inputs.", beats("bel", "ga-bel"), _GAINS),
            Claim(
                "On those sets it also beats the network and the SVM.", beats("bel", "network", "svm"), _GAINS
            ),
        ),
        "The paper's table is lost, so no published figure survives.",
    ),
)
PAPERS = {paper.key: paper for paper in _PAPERS}


def find_paper(key: str) -> Paper:
    if key not in PAPERS:
        raise SettingError(f"There is no paper {key!r}. The papers are {', '.join(PAPERS)}.")
    return PAPERS[key]
