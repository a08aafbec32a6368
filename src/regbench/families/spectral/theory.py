"""One rate for every filter, in the noise and in the number of samples.

With |c_i| = e_i^r, a filter of qualification q has its best cut at e = σ^(2/d), for
d = min(2r + 1, 2q + β), and the risk σ^(2 − 2β/d) there (Lang and Lu; Blanchard and Mücke).
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from regbench.candidates.base import Capability
from regbench.candidates.search import Choice, fixed_choice
from regbench.families.spectral.decay import Decay, estimate_decay
from regbench.families.theory import Prediction, SweepCurve
from regbench.problem.arrays import Array
from regbench.problem.problem import Problem
from regbench.regularizers.base import Traits

# Closer than this to the threshold in q, the logarithm there still bends the curve.
THRESHOLD_MARGIN = 0.3
# The power of each axis that σ is. Independent samples average the noise.
NOISE_POWERS = {"sigma": 1.0, "nsr": 1.0, "samples": -0.5}


def order(qualification: float, r: float, beta: float) -> float:
    return min(2 * r + 1, 2 * qualification + beta)


def apriori_rule(path: Any, problem: Problem, traits: Traits) -> Choice | None:
    """The cut at e = σ^(2/d); for a dimension, the population's modes above it."""
    is_smooth = Capability.SMOOTH_FILTER in path.gives
    qualification = path.qualification if is_smooth else np.inf if traits.subspaces else None
    if qualification is None or problem.sigma is None:
        return None
    known = problem.known
    cut = problem.sigma ** (1 / order(qualification, known["source_r"], known["decay_beta"]))
    if is_smooth:
        position = path.cutoffs(np.array([cut]))[0] if cut else path.position(0)
        return fixed_choice(position, path.width)
    return path.choice_at(max(np.count_nonzero(known["least_eigenvalues"] > cut**2), 1))


def known_of(decay: Decay, spectrum: Array) -> dict[str, Any]:
    """For a problem whose unknowns are the modes of this falling spectrum, in order."""
    return {
        "decay_beta": decay.beta,
        "source_r": decay.r,
        "last_eigenvalue": spectrum[-1],
        "least_eigenvalues": spectrum,
        "apriori_rule": apriori_rule,
    }


def predict(curve: SweepCurve) -> Prediction | None:
    """The theorem where the decay is known; on any other problem, with an estimate of the decay."""
    is_exact, method = curve.has("decay_beta"), curve.regularizer
    if curve.axis not in NOISE_POWERS or (curve.axis == "samples" and not is_exact):
        return None
    # With B = I the plain norm is that of L²(ρ), and the nested subspaces are the modes'.
    in_rho = is_exact or (method["norm"] == "rho" and curve.error_norm == "rho")
    if method["qualification"] is None or not in_rho or method["tunes_itself"]:
        return Prediction()
    prediction = Prediction(source="theorem" if is_exact else "estimated")
    if is_exact:
        r, beta = curve.value("source_r"), curve.value("decay_beta")
    else:
        decay = _estimated_decay(curve.variables)
        if decay is None or 2 * decay.r + 1 <= decay.beta:
            return Prediction(notes=["no law fits the spectrum and the truth"])
        r, beta = decay.r, decay.beta
        law = "exponential" if decay.exponential else "power"
        prediction.notes.append(f"estimated: {law} decay, theta = {decay.theta:.2f}, r = {r:.2f}")
    qualification, power = float(method["qualification"]), NOISE_POWERS[curve.axis]
    d = order(qualification, r, beta)
    prediction.slopes = {"error": power * (1 - beta / d), "risk": 2 * power * (1 - beta / d)}
    prediction.caveats += _reach(curve, 2 / d, is_exact)
    aim = curve.selector["optimal_for"]
    if aim is None:
        prediction.notes.append("does the rule keep the oracle's rate?")
    if aim == "mean" and method["lam_power"] is not None and np.isfinite(d):
        prediction.slopes["lam"] = 2 * power * method["lam_power"] / d
    margin = qualification - r + (beta - 1) / 2
    if margin <= -THRESHOLD_MARGIN + 1e-9:
        prediction.notes.append(f"saturated: the qualification {qualification:g} sets the rate")
    elif margin < THRESHOLD_MARGIN - 1e-9:
        where = "at" if abs(margin) < 1e-9 else "near"
        prediction.caveats.append(f"{where} the threshold, where a logarithm enters")
    return prediction


def _reach(curve: SweepCurve, exponent: float, is_exact: bool) -> list[str]:
    """Whether the cut, which moves like σ^exponent, crosses modes and keeps within them."""
    noise = curve.variables["noise_level"]
    if is_exact:
        is_short = (
            curve.has("last_eigenvalue")
            and (noise**exponent < 10 * curve.values("last_eigenvalue"))[noise > 0].any()
        )
        return ["the spectrum is too short for this noise"] * bool(is_short)
    spectrum = curve.variables["spectrum"][0]
    signal = np.sqrt(spectrum[0]) * curve.variables["truth_norm"][0]
    cuts = spectrum[0] * (noise[noise > 0] / signal) ** exponent
    crossed = int(
        ((spectrum >= cuts.min(initial=np.inf)) & (spectrum <= cuts.max(initial=0))).sum()
    )
    if (spectrum > cuts.min(initial=np.inf)).sum() > np.isfinite(spectrum).sum() / 2:
        return ["the cut passes the modes that the law was fitted to"]
    return [f"pre-asymptotic: the sweep moves the cut by {crossed} mode(s)"] * (crossed < 2)


def _estimated_decay(variables: Mapping[str, Array]) -> Decay | None:
    if "spectrum" not in variables or "signal" not in variables:
        return None
    spectrum, truth = variables["spectrum"][0], variables["truth_coefficient"][0]
    present = ~np.isnan(spectrum)
    return estimate_decay(spectrum[present], truth[present])
