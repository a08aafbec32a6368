"""Helin's a priori dimension, and the rates that it gives."""

from dataclasses import replace

from regbench.candidates.base import Candidates
from regbench.candidates.search import Choice
from regbench.families.spectral import theory as spectral
from regbench.families.theory import Prediction, SweepCurve
from regbench.problem.problem import Problem
from regbench.regularizers.base import Traits


def apriori_rule(path: Candidates, problem: Problem, traits: Traits) -> Choice | None:
    if traits.subspaces is None:
        return (
            spectral.apriori_rule(path, problem, traits) if "decay_beta" in problem.known else None
        )
    return path.choice_at(problem.known["apriori_dimension"])


def predict(curve: SweepCurve) -> Prediction | None:
    if not curve.has("design_t"):
        return None
    method, s, t = curve.regularizer, curve.value("source_s"), curve.value("design_t")
    is_projection = method["subspaces"] == "fixed" and not method["tunes_itself"]
    # The truth's distance from the space is only its tail past the modes.
    if not is_projection or curve.axis not in ("samples", "sigma"):
        general = spectral.predict(curve) if curve.has("decay_beta") else None
        return replace(general or Prediction(), has_floor=False)
    slope = s * (-1 if curve.axis == "samples" else 2) / (2 * s + t + 1)
    source = "estimated" if curve.value("t_is_measured") else "theorem"
    prediction = Prediction({"error": slope}, source, has_floor=False)
    if curve.selector["optimal_for"] != "rate":
        prediction.notes = ["does the rule keep the a priori rate?"]
        return prediction
    least_eta = curve.values("least_eta")
    prediction.notes = [
        f"measured t = {curve.value('measured_t'):.2f}, D2 = {curve.value('measured_d2'):.2f}",
        f"2s - t + 1 = {2 * s - t + 1:.2f}",
        f"condition (1.8) holds at {(least_eta < 1).sum()} of {len(least_eta)} points",
    ]
    if not method["parameters"].get("cutoff"):
        prediction.notes.append("theorem 1.3 is for the cut-off")
    if t <= 1:
        prediction.notes.append("t <= 1, so the kernel is not bounded")
    if 2 * s - t + 1 <= 0:
        prediction.caveats.append("broken assumption: 2s - t + 1 > 0")
    if curve.value("apriori_dimension") > curve.value("modes"):
        prediction.caveats.append("the a priori dimension exceeds the modes")
    return prediction
