"""Which theorem covers a curve, what slope it predicts, and which of its assumptions fail."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import xarray as xr

from regbench.analysis.layout import is_fixed, study_of
from regbench.families.spectral.theory import estimate_decay, exponents

# Closer than this to the threshold, the logarithm there still bends the curve.
THRESHOLD_MARGIN = 0.3
SMOOTHNESS = {"l2rho": 0.0, "dartr": 1.0}

Method = dict[str, Any]


@dataclass
class Prediction:
    """Slopes by quantity. `caveats` are broken assumptions, which make a verdict inconclusive."""

    slopes: dict[str, float] = field(default_factory=dict)
    source: str = ""
    notes: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)


class Theory:
    """The predictions for one setting of a study, along one axis."""

    def __init__(self, curves: xr.Dataset, axis: str) -> None:
        self.curves, self.axis = curves, axis
        self.known = {
            str(name).removeprefix("known_"): curves[name].values
            for name in curves.data_vars
            if str(name).startswith("known_") and not np.isnan(curves[name].values).all()
        }

    def predict(self, regularizer: Method, selector: Method, lam: np.ndarray) -> Prediction:
        own = study_of(self.curves)["rates"]["predicted"]
        if self.axis in own:
            return Prediction({"error": own[self.axis], "risk": 2 * own[self.axis]}, "study")
        if "design_t" in self.known:
            return self._projection(regularizer, selector)
        if "basis_order" in self.known:
            return self._particles(regularizer)
        if "published_slope" in self.known and self.axis == "intervals":
            slope = -np.nanmax(self.known["published_slope"])
            return Prediction(notes=[f"the authors measured {slope:.2f}"])
        if self.axis in ("sigma", "nsr"):
            return self._small_noise(regularizer, selector, lam)
        return Prediction()

    def _value(self, name: str) -> float:
        return float(np.nanmax(self.known[name]))

    def _small_noise(self, regularizer: Method, selector: Method, lam: np.ndarray) -> Prediction:
        is_exact, name = "decay_beta" in self.known, regularizer["name"]
        s = (SMOOTHNESS | ({"l2": 0.0} if is_exact else {})).get(name)
        s = regularizer["s"] if name == "fractional" else s
        rules = ("oracle-mean", "oracle", "apriori")
        if s is None or is_fixed(regularizer) or selector["name"] not in rules:
            return Prediction()
        prediction = Prediction(source="theorem" if is_exact else "estimated")
        if is_exact:
            r, beta = self._value("source_r"), self._value("decay_beta")
            with np.errstate(invalid="ignore"):
                if np.nanmin(lam) ** (1 / (1 + s)) < 10 * self._value("last_eigenvalue"):
                    prediction.caveats.append("the spectrum is too short for this noise")
        else:
            decay = self._estimated_decay()
            if decay is None or 2 * decay.r + 1 <= decay.beta:
                return Prediction(notes=["no decay law could be estimated"])
            r, beta = decay.r, decay.beta
            law = "exponential" if decay.exponential else "power"
            prediction.notes.append(
                f"estimated: {law} decay, theta = {decay.theta:.2f}, r = {r:.2f}"
            )
        rates = exponents(s, r, beta)
        if not is_exact and (crossed := self._modes_crossed(rates.lam / (1 + s))) < 2:
            prediction.notes.append(f"pre-asymptotic: the sweep moves the cut by {crossed} mode(s)")
        prediction.slopes = {"error": rates.risk / 2, "risk": rates.risk}
        if selector["name"] == "oracle":
            prediction.notes.append("the theorem's lambda is oracle-mean's")
        else:
            prediction.slopes["lam"] = rates.lam
        if abs(rates.margin) < THRESHOLD_MARGIN - 1e-9:
            where = "at" if abs(rates.margin) < 1e-9 else "near"
            prediction.caveats.append(f"{where} the threshold, where a logarithm enters")
        return prediction

    def _modes_crossed(self, exponent: float) -> int:
        """How many eigenvalues the cut, which moves like σ^exponent, passes over the sweep."""
        noise, spectrum = self.curves["noise_level"].values, self.curves["spectrum"].values[0]
        signal = np.sqrt(spectrum[0]) * self.curves["truth_norm"].values[0]
        cuts = spectrum[0] * (noise[noise > 0] / signal) ** exponent
        return int(
            ((spectrum >= cuts.min(initial=np.inf)) & (spectrum <= cuts.max(initial=0))).sum()
        )

    def _estimated_decay(self) -> Any:
        if "spectrum" not in self.curves or "signal" not in self.curves:
            return None
        spectrum, truth = (self.curves[k].values[0] for k in ("spectrum", "truth_coefficient"))
        present = ~np.isnan(spectrum)
        return estimate_decay(spectrum[present], truth[present])

    def _projection(self, regularizer: Method, selector: Method) -> Prediction:
        chosen = selector["name"] == "apriori" and not is_fixed(regularizer)
        if (
            regularizer["name"] != "projection"
            or not chosen
            or self.axis not in ("samples", "sigma")
        ):
            return Prediction()
        s, t = self._value("source_s"), self._value("design_t")
        power = (-1 if self.axis == "samples" else 2) / (2 * s + t + 1)
        source = "estimated" if self._value("t_is_measured") else "theorem"
        prediction = Prediction({"error": s * power, "lam": -power}, source)
        holding = int((self.known["least_eta"] < 1).sum())
        prediction.notes = [
            f"measured t = {self._value('measured_t'):.2f}, D2 = {self._value('measured_d2'):.2f}",
            f"2s - t + 1 = {2 * s - t + 1:.2f}",
            f"condition (1.8) holds at {holding} of {len(self.known['least_eta'])} points",
        ]
        if not regularizer["cutoff"]:
            prediction.notes.append("theorem 1.3 is for the cut-off")
        if t <= 1:
            prediction.notes.append("t <= 1, so the kernel is not bounded")
        if 2 * s - t + 1 <= 0:
            prediction.caveats.append("broken assumption: 2s - t + 1 > 0")
        if self._value("apriori_dimension") > self._value("modes"):
            prediction.caveats.append("the a priori dimension exceeds the modes")
        return prediction

    def _particles(self, regularizer: Method) -> Prediction:
        """The rates of least squares: bias like intervals^(−order), variance like intervals/M."""
        if self.axis != "trajectories" or regularizer.get("lam") != 0:
            return Prediction()
        growth, order = self._value("basis_growth"), self._value("basis_order")
        slope = -min(order * growth, (1 - growth) / 2) if growth else -0.5
        prediction = Prediction({"error": slope}, "theorem")
        if self._value("steps_per_observation") > 1:
            prediction.caveats.append("broken assumption: gaps between observations add a bias")
        if growth and self._value("kernel_is_rough"):
            prediction.caveats.append("broken assumption: the kernel is not smooth")
        return prediction
