"""The rates of least squares: bias like intervals^(−order), and variance like intervals/M."""

from regbench.families.theory import Prediction, SweepCurve


def predict(curve: SweepCurve) -> Prediction | None:
    if not curve.has("basis_order"):
        return None
    if curve.axis != "trajectories" or curve.regularizer["parameters"].get("lam") != 0:
        return Prediction()
    growth, order = curve.value("basis_growth"), curve.value("basis_order")
    slope = -min(order * growth, (1 - growth) / 2) if growth else -0.5
    prediction = Prediction({"error": slope}, "theorem")
    if curve.value("steps_per_observation") > 1:
        prediction.caveats.append("broken assumption: gaps between observations add a bias")
    if growth and curve.value("kernel_is_rough"):
        prediction.caveats.append("broken assumption: the kernel is not smooth")
    if curve.error_norm != "rho":
        prediction.caveats.append("the theorem is for the error in L2(rho)")
    return prediction
