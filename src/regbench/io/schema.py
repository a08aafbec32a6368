"""The results format: its version, and what each variable means."""

import json
import platform
from functools import cache
from importlib.metadata import version
from typing import Any

import numpy as np

from regbench import __version__
from regbench.errors import InputError
from regbench.status import STATUS_NAMES, Status

FORMAT_VERSION = 2
DATASET = "results.nc"

PACKAGES = ("numpy", "scipy", "numba", "xarray", "netCDF4", "pandas", "matplotlib", "seaborn")

MEANINGS = {
    "error": "distance of the estimate from the truth in the study's error_norm, not squared",
    "relative_error": "error over the norm of the truth",
    "lam": "chosen lambda, or rank, dimension or iteration",
    "residual": "norm of the misfit",
    "status": "outcome of the fit",
    "rounding_limited": "1 where the estimate takes in modes that rounding shapes",
    "prior": "prior that the regularizer chose, as an index into prior_name",
    "noise_model": "noise model that the regularizer chose, as an index into noise_model_name",
    "seconds": "time taken by the fit, with its share of the case's factorisations",
    "products": "products with the operator or its transpose that reach the chosen iterate",
    "noise_estimate": "estimated standard deviation of the noise in one row",
    "coverage": "share of the explored unknowns whose 95 % band holds the truth",
    "risk": "exact expected squared error",
    "squared_bias": "part of the risk that is squared bias",
    "variance": "part of the risk that is variance",
    "risk_exponent": "slope of the least risk in the noise level, far past the sweep",
    "lam_exponent": "slope of its lambda likewise",
    "error_floor": "distance of the truth from the identifiable space",
    "baseline_error": "least error of l2, l2rho and dartr at the oracle lambda",
    "coercivity": "least eigenvalue of the normal matrix in L2(rho), on the explored unknowns",
    "unexplored": "number of unknowns that no data reach",
    "truth_norm": "norm of the truth",
    "noise_level": "standard deviation of the noise in one row",
    "spectrum": "eigenvalues e of the normal matrix in L2(rho), first replicate",
    "data_coefficient": "size of the data along each mode, first replicate",
    "truth_coefficient": "size of the truth along each mode",
    "position": "where the functions are drawn",
    "true_function": "the truth",
    "exploration": "the exploration measure rho",
    "estimate": "the estimate, first replicate",
    "true_image": "the truth, where the unknowns are an image",
    "observed_image": "noisy data that are an image, first replicate",
    "estimate_image": "the estimate as an image, first replicate",
    "signal": "noiseless data",
    "observed": "noisy data, first replicate",
    "recovered": "data that the estimate predicts, first replicate",
    "curve_lam": "lambda along the selector's curve, first replicate",
    "curve": "the selector's criterion, first replicate",
    "lcurve_lam": "lambda along the L-curve, first replicate",
    "lcurve_residual": "norm of the misfit along the L-curve",
    "lcurve_penalty": "norm of the estimate along the L-curve",
    "solution_std": "pointwise posterior standard deviation",
    "lower": "lower edge of the pointwise 95 % band",
    "upper": "upper edge of the pointwise 95 % band",
}
DIMENSIONS = (
    "regularizer", "selector", "replicate", "mode", "point", "row", "candidate", "prior_name",
    "noise_model_name", "image_row", "image_column",
)  # fmt: skip
RATE_COLUMNS = (
    "regularizer", "selector", "axis", "quantity", "squared", "norm_p", "slope", "low", "high",
    "predicted", "theory", "verdict", "fit_from", "fit_to", "fit_points", "intercept", "fits",
    "failed", "boundary", "notes",
)  # fmt: skip


def attributes(name: str) -> dict[str, Any]:
    found: dict[str, Any] = {"long_name": MEANINGS[name]} if name in MEANINGS else {}
    if name == "status":
        found["flag_values"] = np.array(list(Status), dtype=np.int8)
        found["flag_meanings"] = " ".join(STATUS_NAMES)
    return found


@cache
def package_versions() -> str:
    versions = {name: version(name) for name in PACKAGES}
    return json.dumps({"python": platform.python_version(), "regbench": __version__, **versions})


def check_format(found: object, name: object) -> None:
    if not isinstance(found, int | np.integer):
        raise InputError(f"{name}: was not written by regbench; it has no format version")
    if found > FORMAT_VERSION:
        raise InputError(
            f"{name}: has format version {found}, and this regbench reads up to "
            f"{FORMAT_VERSION}; upgrade regbench"
        )
