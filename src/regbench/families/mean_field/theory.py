"""No theorem covers the mean field; the slopes that its authors measured are noted."""

from regbench.families.theory import Prediction, SweepCurve


def predict(curve: SweepCurve) -> Prediction | None:
    if not curve.has("published_slope") or curve.axis != "intervals":
        return None
    return Prediction(notes=[f"the authors measured {-curve.value('published_slope'):.2f}"])
