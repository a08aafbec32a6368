"""Small-noise analysis of the fractional norms (Lu and Ou; Lang and Lu)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from regbench.candidates.base import Capability
from regbench.candidates.search import Choice, fixed_choice
from regbench.families.theory import Prediction, SweepCurve
from regbench.problem.arrays import Array
from regbench.problem.problem import Problem
from regbench.regularizers.base import Traits

# Closer than this to the threshold, the logarithm there still bends the curve.
THRESHOLD_MARGIN = 0.3
NOISE_AXES = ("sigma", "nsr")


class Exponents(NamedTuple):
    """λ* ~ σ^lam and R ~ σ^risk; `margin` is s less the threshold r − (β + 1)/2."""

    lam: float
    risk: float
    margin: float


def exponents(s: float, r: float, beta: float) -> Exponents:
    order = min(2 * r + 1, 2 * s + 2 + beta)
    return Exponents((2 * s + 2) / order, 2 - 2 * beta / order, s - r + (beta + 1) / 2)


def apriori_rule(path: Any, problem: Problem, traits: Traits) -> Choice | None:
    """The cut at e = σ^(2/d), for a filter of any qualification: λ = σ^((2s+2)/d)."""
    if Capability.SMOOTH_FILTER not in path.gives or path.qualification is None:
        return None
    assert problem.sigma is not None
    order = min(
        2 * problem.known["source_r"] + 1, 2 * path.qualification + problem.known["decay_beta"]
    )
    cut = np.array([problem.sigma ** (1 / order)])
    return fixed_choice(path.cutoffs(cut)[0] if problem.sigma else path.position(0), path.width)


@dataclass(frozen=True)
class Decay:
    """e_i ≈ exp(−θi) or i^(−θ), and |c_i| ≈ e_i^r."""

    exponential: bool
    theta: float
    r: float

    @property
    def beta(self) -> float:
        return 1.0 if self.exponential else 1 + 1 / self.theta


def estimate_decay(spectrum: Array, truth: Array) -> Decay | None:
    """θ and r by least squares in logarithms; None if the spectrum is too short or too flat.

    Only the leading half of the modes counts: the mesh bends the rest. The decay that leaves the
    smaller residual is taken. A truth on fewer than three modes is infinitely smooth.
    """
    half = len(spectrum) // 2
    if half < 4 or spectrum[half - 1] > 1e-2 * spectrum[0]:
        return None
    index, logs = np.arange(1.0, half + 1), np.log(spectrum[:half])
    exponential, power = (np.polyfit(x, logs, 1, full=True) for x in (index, np.log(index)))
    is_exponential = bool(exponential[1][0] <= power[1][0])
    theta = -float((exponential if is_exponential else power)[0][0])
    sizes = np.abs(truth[:half])
    present = sizes > 1e-9 * np.abs(truth).max()
    r = np.polyfit(logs[present], np.log(sizes[present]), 1)[0] if present.sum() >= 3 else np.inf
    return Decay(is_exponential, theta, float(r))


def predict(curve: SweepCurve) -> Prediction | None:
    """The theorem where the decay is known; on any other problem, with an estimate of the decay."""
    if curve.axis not in NOISE_AXES:
        return None
    is_exact, method = curve.has("decay_beta"), curve.regularizer
    # With B = I the plain norm is that of L²(ρ).
    in_rho = is_exact or (method["norm"] == "rho" and curve.error_norm == "rho")
    s, aim = method["smoothness"], curve.selector["optimal_for"]
    if s is None or not in_rho or method["tunes_itself"] or aim is None:
        return Prediction()
    prediction = Prediction(source="theorem" if is_exact else "estimated")
    if is_exact:
        r, beta = curve.value("source_r"), curve.value("decay_beta")
        with np.errstate(invalid="ignore"):
            if np.nanmin(curve.lam) ** (1 / (1 + s)) < 10 * curve.value("last_eigenvalue"):
                prediction.caveats.append("the spectrum is too short for this noise")
    else:
        decay = _estimated_decay(curve.variables)
        if decay is None or 2 * decay.r + 1 <= decay.beta:
            return Prediction(notes=["no decay law could be estimated"])
        r, beta = decay.r, decay.beta
        law = "exponential" if decay.exponential else "power"
        prediction.notes.append(f"estimated: {law} decay, theta = {decay.theta:.2f}, r = {r:.2f}")
    rates = exponents(s, r, beta)
    if not is_exact and (crossed := _modes_crossed(curve.variables, rates.lam / (1 + s))) < 2:
        prediction.notes.append(f"pre-asymptotic: the sweep moves the cut by {crossed} mode(s)")
    prediction.slopes = {"error": rates.risk / 2, "risk": rates.risk}
    if aim == "draw":
        prediction.notes.append("the theorem's lambda is oracle-mean's")
    else:
        prediction.slopes["lam"] = rates.lam
    if abs(rates.margin) < THRESHOLD_MARGIN - 1e-9:
        where = "at" if abs(rates.margin) < 1e-9 else "near"
        prediction.caveats.append(f"{where} the threshold, where a logarithm enters")
    return prediction


def _modes_crossed(variables: Mapping[str, Array], exponent: float) -> int:
    """How many eigenvalues the cut, which moves like σ^exponent, passes over the sweep."""
    noise, spectrum = variables["noise_level"], variables["spectrum"][0]
    signal = np.sqrt(spectrum[0]) * variables["truth_norm"][0]
    cuts = spectrum[0] * (noise[noise > 0] / signal) ** exponent
    return int(((spectrum >= cuts.min(initial=np.inf)) & (spectrum <= cuts.max(initial=0))).sum())


def _estimated_decay(variables: Mapping[str, Array]) -> Decay | None:
    if "spectrum" not in variables or "signal" not in variables:
        return None
    spectrum, truth = variables["spectrum"][0], variables["truth_coefficient"][0]
    present = ~np.isnan(spectrum)
    return estimate_decay(spectrum[present], truth[present])
