"""`hard-soft` on classes whose soft labels are wrong in one region, beside pooled and hard-only training.

python -m benchmarks.doubtful_labels [--draws N] [--first SEED] [--hard N] [--faults NAME ...]
"""

import argparse
from functools import cache

import numpy as np
from sklearn import datasets
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import workbench
from benchmarks.report import print_table
from benchmarks.samples import array_samples
from workbench.evaluation.fitting import Recipe, fit
from workbench.methods.registry import find_method

SOFT, TEST = 600, 1500
WRONG = 0.2
METHODS = ("hard-soft", "pooled", "hard-only")
CONTROLS = ("scattered", "none")


def _cube(inputs, rule):
    def draw(count, rng):
        x = rng.uniform(-1, 1, (count, inputs))
        return x, rule(*x.T).astype(int)

    return draw


@cache
def _example(name):
    data = workbench.read(name)
    rows = np.arange(len(data))
    samples = data.samples(data.schema(rows), rows)
    return samples.x[:, ~np.isnan(samples.x).any(axis=0)], samples.y


PROBLEMS = {
    "moons": lambda count, rng: datasets.make_moons(count, noise=0.15, random_state=rng.integers(2**31)),
    "ring": _cube(2, lambda a, b: np.hypot(a, b) < 0.75),
    "wave, 3 idle inputs": _cube(5, lambda a, b, *_: b > 0.5 * np.sin(4 * a)),
    "XOR": _cube(3, lambda a, b, c: a * b > 0),
    "plane in 8 inputs": _cube(8, lambda *x: np.linspace(1, -1, 8) @ x > 0),
    "three sectors": _cube(2, lambda a, b: (np.arctan2(b, a) + np.pi) * 1.5 / np.pi % 3),
    "Wisconsin diagnostic": lambda count, rng: datasets.load_breast_cancer(return_X_y=True),
    "diabetes": lambda count, rng: _example("diabetes"),
    "vehicle": lambda count, rng: _example("vehicle"),
    "image": lambda count, rng: _example("image"),
}


def _top(score, share=WRONG):
    return score.argsort(kind="stable").argsort() >= (1 - share) * len(score)


def _input(z, rng):
    fine = [j for j, column in enumerate(z.T) if len(np.unique(column)) > 20]
    return z[:, rng.choice(fine)] * rng.choice([-1, 1])


def _next(y, wrong):
    return np.where(wrong, (y + 1) % (y.max() + 1), y)


def _one_class(z, y, rng):
    """The region is as large as it must be for a fifth of the labels to change."""
    label, score = rng.integers(y.max() + 1), _input(z, rng)
    return np.where(_top(np.where(y != label, score, -np.inf)), label, y)


def _moved_boundary(z, y, rng):
    """The commonest class loses its rows that lie nearest to another's."""
    own = y == np.bincount(y).argmax()
    apart = np.square(z[:, None] - z[~own]).sum(axis=2)
    nearness = -np.sort(apart, axis=1)[:, :10].mean(axis=1)
    return np.where(_top(np.where(own, nearness, -np.inf)), y[~own][apart.argmin(axis=1)], y)


# From standardised inputs and true labels to soft ones.
FAULTS = {
    "one end of an input": lambda z, y, rng: _next(y, _top(_input(z, rng))),
    "a ball": lambda z, y, rng: _next(y, _top(-np.square(z - rng.choice(z)).sum(axis=1))),
    "an oblique cut": lambda z, y, rng: _next(y, _top(z @ rng.standard_normal(z.shape[1]))),
    "one class throughout": _one_class,
    "a moved boundary": _moved_boundary,
    "scattered": lambda z, y, rng: _next(y, rng.random(len(y)) < WRONG),
    "none": lambda z, y, rng: y,
}


def design(problem, fault, sure, seed):
    """Training rows with their labels and hard flags, and test rows with true labels."""
    rng = np.random.default_rng([seed, list(PROBLEMS).index(problem), list(FAULTS).index(fault)])
    x, y = PROBLEMS[problem](SOFT + sure + TEST, rng)
    order = rng.permutation(len(y))
    x, y, soft = x[order], y[order], min(SOFT, 2 * len(y) // 3 - sure)
    z = (x[:soft] - x.mean(axis=0)) / (x.std(axis=0) + 1e-12)
    labels = np.append(FAULTS[fault](z, y[:soft], rng), y[soft : soft + sure])
    rows = len(labels)
    return x[:rows], labels, np.arange(rows) >= soft, x[rows:], y[rows:]


def errors(problem, fault, sure, seed):
    """In percent: of the `METHODS`, then of a support vector machine on all rows and on the hard ones."""
    x, y, hard, test_x, test_y = design(problem, fault, sure, seed)
    samples = array_samples(x, y, [str(k) for k in range(max(y.max(), test_y.max()) + 1)], hard)
    found = []
    for method in map(find_method, METHODS):
        found.append(fit(samples, Recipe(method, method.settings(), seed)).prediction(test_x).value)
    for rows in (slice(None), hard):
        peer = make_pipeline(StandardScaler(), SVC(C=10))
        found.append(peer.fit(x[rows], y[rows]).predict(test_x))
    return 100 * np.mean(np.not_equal(found, test_y), axis=1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=3, help="of each problem with each fault")
    parser.add_argument("--first", type=int, default=0, help="the first draw's seed")
    parser.add_argument("--hard", type=int, default=30, help="how many labels are sure")
    parser.add_argument("--faults", nargs="+", choices=FAULTS, default=list(FAULTS))
    args = parser.parse_args()
    seeds = range(args.first, args.first + args.draws)
    found = np.array([[[errors(p, f, args.hard, s) for s in seeds] for p in PROBLEMS] for f in args.faults])
    header = (*METHODS, "pooled SVM", "hard-only SVM", "beats pooled and hard-only")

    def line(name, part):
        part = part.reshape(-1, found.shape[-1])
        wins = np.sum(part[:, 0] < part[:, 1:3].min(axis=1))
        return name, *(f"{mean:.1f}" for mean in part.mean(axis=0)), f"{wins} of {len(part)}"

    print_table("Test error (%) by fault", ("fault", *header), map(line, args.faults, found))
    regional = found[[fault not in CONTROLS for fault in args.faults]].swapaxes(0, 1)
    if regional.size:
        print_table("By problem, without the controls", ("problem", *header), map(line, PROBLEMS, regional))


if __name__ == "__main__":
    main()
