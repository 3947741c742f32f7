"""The Gaussian processes against scikit-learn's, with its kernels and with numerical derivatives."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.stats import trim_mean
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, DotProduct, Kernel
from sklearn.preprocessing import normalize

from workbench.methods.hard_soft.gaussian_process import Kriging
from workbench.methods.hard_soft.marquardt import Goal, Networks
from workbench.methods.hard_soft.prior import Frame, Prior
from workbench.methods.hard_soft.residuals import Residuals

X, PRIOR, PLACE, TERMS, TANGENTS = slice(2), slice(2, 3), slice(3), slice(3, 16), slice(16, None)


class On(Kernel):
    """A kernel on some of the columns, each times the root of its weight."""

    def __init__(self, kernel, columns, weights=1.0):
        self.kernel, self.columns, self.weights = kernel, columns, weights

    def __call__(self, a, b=None, eval_gradient=False):
        return self.kernel(*(x[:, self.columns] * np.sqrt(self.weights) for x in (a, a if b is None else b)))

    def diag(self, a):
        return np.diag(self(a)).copy()

    def is_stationary(self):
        return False


def height(prior):
    return 0.1 + 0.9 * np.maximum(1 + prior, 0)


def features(networks, x):
    def by_weights(weights):
        return replace(networks, weights=weights.reshape(networks.weights.shape)).mean(x)

    prior = networks.mean(x)
    place = np.column_stack([x, prior])
    slopes = [approx_fprime(row, lambda at: networks.mean(at[None])[0]) for row in x]
    bends, scaled = (place**2 - 1) / np.sqrt(2), x * height(prior)[:, None]
    terms = np.column_stack([np.ones(len(x)), prior, x, slopes, bends, scaled, x * slopes])
    return np.hstack([place, terms, normalize(approx_fprime(networks.weights.ravel(), by_weights))])


def process(models, index, noise):
    variance = {name: values[index, 0] for name, values in models.variance.items()}
    closeness = np.broadcast_to(models.closeness, (len(models.trend), 3))[index]
    linear = DotProduct(0, "fixed")
    bumps, ripples = (On(RBF(reach / np.sqrt(2)), PLACE, closeness) for reach in (1, 1 / 4))
    kernel = (
        On(linear, TERMS, models.trend[index])
        + On(linear, X, models.relevance[index]) ** 2 * variance["twist"]
        + bumps * (On(linear, PRIOR, variance["local scale"]) + variance["bumps"])
        + On(linear, TANGENTS, variance["retuning"])
        + ripples * variance["ripples"]
    )
    return GaussianProcessRegressor(kernel, alpha=noise, optimizer=None)


@pytest.mark.filterwarnings("ignore:divide by zero encountered in log")  # of the variances that are 0
@pytest.mark.parametrize("reach", [0.0, 1.5])
@pytest.mark.parametrize("ignores_prior", [False, True])
def test_likelihood_mean_and_deviation_agree_with_scikit_learn(reach, ignores_prior):
    rng = np.random.default_rng(0)
    networks = Networks(rng.normal(size=(2, 13)), nodes=3)
    x, new = rng.normal(size=(14, 2)), 1.5 * rng.normal(size=(20, 2))

    def errors(x):
        return np.sin(2 * x[:, 0]) + x[:, 0] * x[:, 1] / 2 - ignores_prior * networks.mean(x)

    prior = Prior(Frame(np.zeros(2), np.ones(2), 0, 1, 2, 0), networks, np.zeros(0))
    stated = np.where(np.arange(14) < 5, 0.05, np.nan)
    kriging = Kriging.of(Residuals.of(prior, Goal.exact(x, errors(x) + networks.mean(x)), stated), reach)
    residuals, sites, models = kriging.residuals, kriging.residuals.sites, kriging.models
    known, asked = features(networks, sites.x), features(networks, new)
    likelihoods, means, deviations = [], [], []
    for index, no_prior in enumerate(models.no_prior[:, 0]):
        # A discrepancy in proportion to the prior is a plain one, once it is divided by that.
        own, others = (
            1 + models.proportion[index] * (height(networks.mean(at)) - 1) for at in (sites.x, new)
        )
        unstated = models.noise[index] * (1 + models.relative[index] * (height(sites.prior) - 1)) ** 2
        noise = np.where(np.isin(sites.x[:, 0].round(9), x[:5, 0].round(9)), 0.05**2, unstated)
        fitted = process(models, index, noise / own**2 + models.variance["roughness"][index])
        fitted.fit(known, (errors(sites.x) + no_prior * sites.prior) / own)
        mean, deviation = fitted.predict(asked, return_std=True)
        constant = len(x) / 2 * np.log(2 * np.pi) - np.log(own).sum()
        likelihoods.append(fitted.log_marginal_likelihood_value_ + constant)
        means.append(mean * others - no_prior * networks.mean(new))
        deviations.append(deviation * others)

    np.testing.assert_allclose(models.log_likelihood(residuals), likelihoods, atol=1e-3)
    expected = trim_mean(means, 1 / 4)
    spread = np.sqrt(trim_mean(np.square(means - expected) + np.square(deviations), 1 / 8))
    np.testing.assert_allclose(kriging.at(prior.sites(new)), [expected, spread], atol=1e-4)
