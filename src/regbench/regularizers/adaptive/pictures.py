"""Images and volumes: a power of the Laplacian, total variation or the lasso, by their risk."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from regbench.candidates.convex import MOST_FREEDOM, MOST_RUNGS, Ladder, Rung, risk
from regbench.candidates.search import Choice
from regbench.candidates.tikhonov import TikhonovPath
from regbench.linalg.factorisation import wave_factor
from regbench.linalg.shifted import Penalised, wave_gains
from regbench.linalg.splitting import Penalty
from regbench.problem.arrays import TINY, Array, column_squares
from regbench.problem.problem import Design, Problem
from regbench.regularizers.absolute import L1, Tv
from regbench.regularizers.adaptive.evidence import Evidence, Rows, weigh
from regbench.regularizers.adaptive.posterior import BinnedPosterior, LadderPosterior, Posterior
from regbench.regularizers.penalties import H1, H2, laplacian_deviations
from regbench.regularizers.tikhonov import L2
from regbench.status import Status

# Past this, an image or a convolution has priors that cost far less than dense ones.
DENSE_UNKNOWNS = 1600
# Photographs have powers from 1 to 2; fields that diffuse have the higher ones.
POWERS = (0, 0.5, 1, 1.25, 1.5, 2, 3, 5, 8)
# Past this power the picture is too smooth for an absolute penalty to be worth a trial.
SMOOTH_POWER = 3
# An absolute penalty's risk must be lower by this much, and by the probes' own error.
MARGIN = 5.0
# The lasso is tried if the values are this peaked: a normal law has 3.
SPARSE_KURTOSIS = 6.0


def is_picture(design: Design) -> bool:
    return design.space.is_image and design.space.size > DENSE_UNKNOWNS


def waves_score(problem: Problem, sigma: float | None) -> float:
    """That of the likeliest power of the Laplacian."""
    return min(_with_power(problem, power, sigma)[1].score[0] for power in POWERS)


@dataclass
class Smooth:
    """The best quadratic fit of one right-hand side, which the others start from and must beat."""

    name: str
    penalty: Penalty | None
    rung: Rung
    noise: float
    variance: Array
    power: float | None = None  # of the Laplacian, along waves
    has_rivals: bool = True


def picture_posterior(problem: Problem, sigma: float | None) -> Posterior:
    """Of one right-hand side."""
    free = problem.changed(design=problem.design.without_bounds())
    smooth = (_along_waves if problem.design.has_waves else _iterated)(free, sigma)
    if rival := absolute_rival(problem, smooth, sigma):
        return rival
    bounds, solution = problem.space.bounds, smooth.rung.solution
    if smooth.power is not None and bounds is None:
        path = _with_power(problem, smooth.power, sigma)[0]  # again, since keeping it costs memory
        path.mean, path.variance = solution[:, None], smooth.variance[:, None]
        return path
    assert smooth.penalty is not None
    if bounds is None or np.array_equal(bounds.clip(solution), solution):
        return _posterior(problem, smooth.name, {0: smooth.rung}, 0, smooth, sigma)
    ladder = Ladder(problem, smooth.penalty, smooth.rung, sigma)
    return _posterior(problem, smooth.name, ladder.rungs, ladder.best(), smooth, sigma)


def absolute_rival(problem: Problem, smooth: Smooth, sigma: float | None) -> Posterior | None:
    """Total variation or the lasso, if its risk is clearly below that of the smooth fit."""
    free, space = problem.changed(design=problem.design.without_bounds()), problem.space
    rows, found = len(problem.data), None
    least = to_beat = risk(problem, smooth.rung, sigma) - MARGIN
    for name, method in _rivals(problem, smooth):
        penalty = method.penalty_on(space)
        ladder = Ladder(free, penalty, smooth.rung, sigma)
        freedom = ladder.rung(best := ladder.best(least)).freedom
        probing_error = np.sqrt(2 * max(min(freedom, rows - freedom), 0) / ladder.probes.shape[1])
        if (
            ladder.risk(best) < min(least, to_beat - probing_error)
            and freedom < MOST_FREEDOM * rows
        ):
            least, found = ladder.risk(best), (name, penalty, ladder.rungs, best)
        del ladder  # it holds a dozen images
    if found is None:
        return None
    name, penalty, rungs, best = found
    # The lasso that predicts best has false spikes. Schwarz's charge leaves them out.
    surcharge = (np.log(rows) / 2 - 1) * penalty.of.is_identity
    if space.bounds is not None or surcharge:
        ladder = Ladder(problem, penalty, rungs[best], sigma, rungs[best].lam)
        rungs, best = ladder.rungs, ladder.best(surcharge=surcharge)
    return _posterior(problem, name, rungs, best, smooth, sigma, surcharge)


def _rivals(problem: Problem, smooth: Smooth) -> Iterator[tuple[str, Tv | L1]]:
    squares = smooth.rung.solution[problem.space.placed] ** 2
    if smooth.has_rivals and squares.any():
        if problem.space.mesh is not None:
            yield "jumps, by total variation", Tv()
        if np.mean((squares / squares.mean()) ** 2) > SPARSE_KURTOSIS:
            yield "spikes, by the lasso", L1()


def _posterior(
    problem: Problem,
    name: str,
    rungs: dict[int, Rung],
    best: int,
    smooth: Smooth,
    sigma: float | None,
    surcharge: float = 0.0,
) -> Posterior:
    path, steps = LadderPosterior.of(problem, list(rungs.values())), sorted(rungs)
    risks = [[risk(problem, rungs[i], sigma, surcharge)] for i in steps]
    is_inside = abs(best) < MOST_RUNGS and 1 < rungs[best].freedom < 0.999 * len(problem.data)
    status = np.array([Status.OK if is_inside else Status.BOUNDARY])
    path.most_likely = Choice(
        np.array([float(steps.index(best))]), status, path.grid(1.0), np.array(risks)
    )
    path.noise, path.mean = np.array([smooth.noise]), smooth.rung.solution[:, None]
    path.variance = smooth.variance[:, None]
    path.labels = {"prior": name, "noise_model": "given" if sigma else "white"}
    return path


def _variance(design: Design, penalty: Penalty, lam: float, noise: float) -> Array:
    """Of the posterior, as if the waves diagonalised the operator."""
    gains = wave_gains(design) + lam * penalty.of.spectrum
    return np.broadcast_to(noise * np.mean(1 / (gains + TINY)), design.space.size)


def _with_power(
    problem: Problem, power: float, sigma: float | None
) -> tuple[BinnedPosterior, Evidence]:
    design = problem.design
    modes = wave_factor(design, laplacian_deviations(design.operator.lattice, power)).modes(problem)
    path, spare = BinnedPosterior(TikhonovPath(modes)), modes.rows - len(modes.beta)
    rows = Rows(design.rows, column_squares(problem.data), spare, modes.outside_residual, sigma)
    assert isinstance(path.hybrid, TikhonovPath)
    evidence = weigh(path.hybrid, rows)
    path.most_likely, path.noise = evidence.choice_for(np.arange(1), rows), evidence.variance
    path.labels = {"prior": f"laplacian power={power:g}", "noise_model": str(evidence.level[0])}
    return path, evidence


def _along_waves(problem: Problem, sigma: float | None) -> Smooth:
    design = problem.design
    power = min(POWERS, key=lambda power: _with_power(problem, power, sigma)[1].score[0])
    path, evidence = _with_power(problem, power, sigma)
    at, noise = evidence.choice.positions, float(evidence.variance[0])
    freedom = design.rows - path.hybrid.residual_freedom(at)[0, 0]
    rung = Rung(path.lam(at)[0], path.solutions(at)[:, 0], freedom, path.residuals_at(at)[0])
    penalty = Penalty(Penalised(None, design.operator.lattice.laplacian**power, True))
    variance = _variance(design, penalty, rung.lam, noise)
    has_rivals = power < SMOOTH_POWER and evidence.level[0] != "none"
    return Smooth(path.labels["prior"], penalty, rung, noise, variance, power, has_rivals)


def _iterated(problem: Problem, sigma: float | None) -> Smooth:
    design, fits = problem.design, list[tuple[float, str, Penalty, Rung]]()
    methods = {"h1": H1(), "h2": H2()} if design.space.mesh is not None else {}
    for name, method in (methods | {"l2": L2()}).items():
        if len(fits) == 2 and fits[1][0] < fits[0][0]:
            break  # smoother is better, and the last is the roughest
        goal = min((fit[0] for fit in fits), default=np.inf)
        ladder = Ladder(problem, penalty := method.penalty_on(design.space), None, sigma)
        fits.append((ladder.risk(best := ladder.best(goal)), name, penalty, ladder.rung(best)))
    _, name, penalty, rung = min(fits, key=lambda fit: fit[0])
    noise = sigma**2 if sigma else rung.residual / max(design.rows - rung.freedom, 1)
    return Smooth(name, penalty, rung, noise, _variance(design, penalty, rung.lam, noise))
