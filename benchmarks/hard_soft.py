"""`hard-soft` on five standard two-fidelity functions, beside pooled training and co-kriging.

    python -m benchmarks.hard_soft [accuracy | awkward | speed | memory] [--designs N]

Needs `mf2` for the functions and `smt` for co-kriging (MFK).
"""

import argparse
import multiprocessing
import resource
import time
import warnings
from dataclasses import dataclass, replace

import mf2
import numpy as np
from scipy.stats import qmc
from threadpoolctl import threadpool_limits

from benchmarks.report import TARGET_HEADER, at_least, at_most, print_table
from benchmarks.samples import array_samples
from workbench.evaluation.fitting import Fit, Recipe, fit
from workbench.methods.hard_soft.declarations import METHOD
from workbench.methods.hard_soft.leave_one_out import LeaveOneOutScore
from workbench.methods.hard_soft.settings import HardSoftSettings
from workbench.methods.registry import find_method
from workbench.model.schema import Input

# The function, and how many soft and hard samples it gets.
FUNCTIONS = {
    "Forrester": (mf2.forrester, 41, 4),
    "Currin": (mf2.currin, 100, 8),
    "Branin": (mf2.branin, 100, 8),
    "Park91a": (mf2.park91a, 150, 10),
    "Borehole": (mf2.borehole, 250, 12),
}
TEST_POINTS = 2000
PEER_SECONDS = 60  # after which co-kriging is stopped, where it is only timed


@dataclass(frozen=True)
class Design:
    x: np.ndarray
    y: np.ndarray
    hard: np.ndarray
    test_x: np.ndarray
    test_y: np.ndarray
    seed: int
    categories: int = 0  # of the last input, if it is categorical

    @property
    def samples(self):
        samples = array_samples(self.x, self.y, hard=self.hard)
        if not self.categories:
            return samples
        last = Input("kind", "categorical", tuple(map(str, range(self.categories))))
        return replace(samples, schema=replace(samples.schema, inputs=(*samples.schema.inputs[:-1], last)))

    def error(self, predict):
        """Test RMSE over the truth's standard deviation."""
        return np.sqrt(np.mean((predict(self.test_x) - self.test_y) ** 2)) / self.test_y.std()

    def miss(self, predict):
        """The largest error at a hard sample, over the truth's standard deviation."""
        return np.abs(predict(self.x[self.hard]) - self.y[self.hard]).max() / self.test_y.std()


def design(function, soft, hard, seed):
    rng = np.random.default_rng(seed)
    if function.ndim == 1:
        unit = [np.linspace(0, 1, soft)[:, None], np.array([[0], [0.4], [0.6], [1]])]
    else:
        unit = [qmc.LatinHypercube(function.ndim, seed=rng).random(count) for count in (soft, hard)]
    unit.append(rng.random((TEST_POINTS, function.ndim)))
    soft_x, hard_x, test_x = (qmc.scale(points, function.l_bound, function.u_bound) for points in unit)
    y = np.concatenate([function.low(soft_x), function.high(hard_x)])
    return Design(
        np.vstack([soft_x, hard_x]), y, np.arange(len(y)) >= soft, test_x, function.high(test_x), seed
    )


def learner(key, preset="default"):
    method = find_method(key)

    def learn(case):
        model = fit(case.samples, Recipe(method, method.settings.preset(preset), case.seed))
        return lambda x: model.prediction(x).value

    return learn


def co_kriging(case):
    from smt.applications.mfk import MFK

    model = MFK(theta0=case.x.shape[1] * [1.0], print_global=False)
    model.set_training_values(case.x[~case.hard], case.y[~case.hard], name=0)
    model.set_training_values(case.x[case.hard], case.y[case.hard])
    model.train()
    return lambda x: model.predict_values(x)[:, 0]


def measure(learners, cases):
    """Each learner's median error, and the two-pass fits' worst miss at a hard sample."""
    fits = {name: [(case, learn(case)) for case in cases] for name, learn in learners.items()}
    errors = {name: np.median([case.error(predict) for case, predict in fits[name]]) for name in fits}
    return errors, max(case.miss(predict) for case, predict in fits["default"] + fits["paper"])


def print_errors(title, first, results):
    names = list(next(iter(results.values()))[0])
    rows = [
        (label, *(f"{x:.4f}" for x in errors.values()), f"{miss:.3%}")
        for label, (errors, miss) in results.items()
    ]
    print_table(f"{title}: test RMSE over the truth's deviation", (first, *names, "worst hard miss"), rows)


OURS = {"default": learner("hard-soft"), "paper": learner("hard-soft", "paper"), "pooled": learner("pooled")}


def accuracy(seeds):
    results = {
        f"{name} ({soft}, {hard})": measure(
            OURS | {"co-kriging": co_kriging}, [design(function, soft, hard, seed) for seed in seeds]
        )
        for name, (function, soft, hard) in FUNCTIONS.items()
    }
    print_errors("Two-fidelity functions", "function (soft, hard)", results)
    errors, misses = zip(*results.values(), strict=True)
    behind = [each["default"] - each["co-kriging"] for each in errors]
    wins = sum(max(each["default"], each["paper"]) < each["pooled"] for each in errors)
    targets = [
        at_most("worst miss at a hard sample, over the deviation", 0.01, max(misses)),
        at_least("functions on which both presets beat pooling", 5, wins),
        at_least("functions on which the default beats co-kriging", 3, sum(gap < 0 for gap in behind)),
        at_most("the default's greatest lag behind co-kriging", 0.02, max(behind)),
    ]
    print_table("Targets", TARGET_HEADER, targets)


def awkward(seeds):
    def noisy(case, rng, hard):
        noise = rng.normal(0, 0.05 * case.test_y.std(), len(case.y))
        return replace(case, y=case.y + noise * (case.hard == hard))

    def gappy(case, rng):
        return replace(case, x=np.where(rng.random(case.x.shape) < 0.05, np.nan, case.x))

    def in_kinds(case, rng):
        kinds, test_kinds = rng.integers(3, size=len(case.y)), rng.integers(3, size=TEST_POINTS)
        factors = np.array([1.0, 0.6, 1.3])
        x, test_x = np.column_stack([case.x, kinds]), np.column_stack([case.test_x, test_kinds])
        y, test_y = case.y * factors[kinds], case.test_y * factors[test_kinds]
        return replace(case, x=x, y=y, test_x=test_x, test_y=test_y, categories=3)

    changes = {
        "5% noise on the soft samples": lambda case, rng: noisy(case, rng, hard=False),
        "5% noise on the hard samples": lambda case, rng: noisy(case, rng, hard=True),
        "5% of the inputs missing": gappy,
        "a further input of three categories": in_kinds,
    }
    learners = OURS | {"fine-tuned": learner("fine-tuned")}
    cases = [design(*FUNCTIONS["Park91a"], seed) for seed in seeds]
    results = {
        name: measure(learners, [change(case, np.random.default_rng([case.seed, 1])) for case in cases])
        for name, change in changes.items()
    }
    print_errors("Awkward data", "Park91a (150, 10) with", results)


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def scored(case):
    """What the window and `train` do: the fit, then its leave-one-out score."""
    recipe = Recipe(METHOD, HardSoftSettings(), case.seed)
    training = Fit(case.samples, recipe)
    list(training)
    LeaveOneOutScore.of(training.trained())


def time_peer(case, pipe):
    import smt.applications.mfk  # noqa: F401 (so that the import is not timed)

    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        pipe.send("starting")
        pipe.send(timed(co_kriging, case)[1])


def speed(seeds):
    case = design(mf2.park91a, 1000, 20, seeds[0])
    seconds = {
        "default": timed(OURS["default"], case)[1],
        "with its leave-one-out score": timed(scored, case)[1],
    }
    ours, theirs = multiprocessing.Pipe()
    peer = multiprocessing.get_context("spawn").Process(target=time_peer, args=(case, theirs))
    peer.start()
    theirs.close()
    ours.recv()
    ended = ours.poll(PEER_SECONDS)
    limit = ours.recv() if ended else PEER_SECONDS
    peer.kill()
    peer.join()
    rows = [
        (name, f"{spent:.1f}", f"{'' if ended else '< '}{spent / limit:.3f}")
        for name, spent in seconds.items()
    ]
    rows.append(("co-kriging", f"{limit:.1f}" if ended else f"stopped unfinished after {limit}", "1"))
    print_table("Park91a (1000, 20), one thread", ("fit", "seconds", "over co-kriging's"), rows)


def memory(seeds):
    case = design(mf2.borehole, 20_000, 20, seeds[0])
    predict, seconds = timed(OURS["default"], case)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    title = f"Borehole (20000, 20): {seconds:.0f} CPU seconds, error {case.error(predict):.4f}"
    print_table(title, TARGET_HEADER, [at_most("peak memory of the process, MB", 1000, peak)])


def main():
    parts = {part.__name__: part for part in (accuracy, awkward, speed, memory)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("part", nargs="?", choices=parts, default="accuracy")
    parser.add_argument("--designs", type=int, default=3, help="how many designs the median is over")
    args = parser.parse_args()
    warnings.simplefilter("ignore")  # MFK warns of the close points that dense designs have
    with threadpool_limits(1):
        parts[args.part](range(args.designs))


if __name__ == "__main__":
    main()
