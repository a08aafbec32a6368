"""The peers work: a comparison with a broken one would flatter the default."""

import shutil

import numpy as np
import pytest

import regbench
from regbench.peers import gaussian_process, packages
from tests.helpers import bell, blur_problem, relative

NO_BOUNDS = -np.inf, np.inf


def test_the_gaussian_process_is_near_the_posterior_mean_under_the_true_prior():
    rng, x = np.random.default_rng(0), np.linspace(0, 1, 80)
    distances = 3**0.5 * abs(x[:, None] - x) / 0.2
    prior, operator = (1 + distances) * np.exp(-distances), np.tri(80) / 80
    truths = np.linalg.cholesky(prior) @ rng.standard_normal((80, 20))
    data = operator @ truths + 0.002 * rng.standard_normal((80, 20))
    spread = operator @ prior @ operator.T + 0.002**2 * np.eye(80)
    bayes = prior @ operator.T @ np.linalg.solve(spread, data)
    found = np.array([gaussian_process.matern(operator, y, x, NO_BOUNDS) for y in data.T]).T
    assert relative(found, truths) < 1.15 * relative(bayes, truths)


@pytest.mark.parametrize("name", ["pytikhonov", "mgcv", "deerlab"])
def test_each_package_is_near_the_oracle_on_a_smooth_peak(name):
    if name != "mgcv":
        pytest.importorskip(name)
    elif not shutil.which("Rscript"):
        pytest.skip("needs R")
    operator, y, truth, _ = blur_problem(lambda u: bell(u, 0.5, 0.1), nsr=0.01)
    fit = regbench.solve(operator, y, getattr(packages, name), bounds=(0, np.inf))
    best = regbench.solve(operator, y, "h2", "oracle", truth=truth)
    assert relative(fit.solution, truth) < 3 * relative(best.solution, truth)


def test_the_wiener_filter_finds_the_blur_in_the_matrix():
    restoration = pytest.importorskip("skimage.restoration")
    psf = np.array([[0, 1, 0], [0, 5, 3], [0, 0, 0]]) / 9
    operator = regbench.ConvolutionOperator(psf, (12, 12)) @ np.eye(144)
    y = operator @ np.random.default_rng(0).random(144)
    direct = restoration.unsupervised_wiener(y.reshape(12, 12), psf, clip=False, rng=0)[0]
    found = packages.unsupervised_wiener(operator, y, (12, 12), NO_BOUNDS)
    np.testing.assert_allclose(found, direct.ravel(), rtol=1e-6)
