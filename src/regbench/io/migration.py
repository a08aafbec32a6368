"""Reading results of earlier formats. Nothing that they stored changes; what they lack is added."""

import json
from typing import Any

import xarray as xr

# Format 1 stored no declarations, and knew these methods, axes and pictures by name.
_SELECTORS = {
    "oracle": ("truth", "draw"),
    "oracle-mean": ("truth", "mean"),
    "apriori": ("theory", "rate"),
    "discrepancy": ("noise level", None),
}
_NORMS = {"l2": (0.0, "plain"), "l2rho": (0.0, "rho"), "dartr": (1.0, "rho")}
_SUBSPACES = {"projection": "fixed", "tsvd": "from the operator"}
_COLOURS = {
    "l2": "#0173b2", "l2rho": "#de8f05", "dartr": "#029e73", "adaptive": "#c1272d",
    "h1": "#cc78bc", "h2": "#ca9161", "tsvd": "#56b4e9", "projection": "#5b3a9e",
    "idarr": "#00585e", "lsqr": "#949494",
}  # fmt: skip
_VANISHING = ["sigma", "nsr", "dx", "dt", "model_error", "observe_every", "snapshot_gap"]
_PICTURES = {
    "trajectory": ("time", "first coordinate of each particle"),
    "density": ("x", "density, from early (light) to late"),
    "input_functions": ("x", "input functions u"),
    "output_functions": ("x", "noiseless outputs f"),
}


def migrated(dataset: xr.Dataset) -> xr.Dataset:
    if "study" not in dataset.attrs:
        return dataset
    dataset = dataset if "declared" in dataset.attrs else _from_version_1(dataset)
    declared = json.loads(dataset.attrs["declared"])
    for traits in declared["regularizers"]:
        power = None if traits["smoothness"] is None else 1 + traits["smoothness"]
        traits.setdefault("qualification", "inf" if traits["subspaces"] else power)
        traits.setdefault("lam_power", power)
    return dataset.assign_attrs(declared=json.dumps(declared))


def _from_version_1(dataset: xr.Dataset) -> xr.Dataset:
    study = json.loads(dataset.attrs["study"])
    rules = [_SELECTORS.get(rule["name"], ("data", None)) for rule in study["selectors"]]
    declared = {
        "regularizers": [_traits(method) for method in study["regularizers"]],
        "selectors": [{"needs": needs, "optimal_for": aim} for needs, aim in rules],
        "vanishing": _VANISHING,
    }
    for name, labels in _PICTURES.items():
        for part, label in zip(("_at", ""), labels, strict=True):
            if f"picture_{name}{part}" in dataset:
                dataset[f"picture_{name}{part}"].attrs["long_name"] = label
    return dataset.assign_attrs(declared=json.dumps(declared))


def _traits(method: dict[str, Any]) -> dict[str, Any]:
    name = method["name"]
    keys = {"lam"} if ":" in name else {"lam", "rank", "dimension", "iterations"}
    is_fixed = bool((keys - ({"iterations"} if method.get("hybrid") else set())) & set(method))
    smoothness, norm = (
        (method["s"], "rho") if name == "fractional" else _NORMS.get(name, (None, None))
    )
    return {
        "needs": "data",
        "tunes_itself": is_fixed,
        "lam_is_fixed": is_fixed,
        "lam_is_comparable": name != "adaptive",
        "smoothness": smoothness,
        "norm": norm,
        "subspaces": _SUBSPACES.get(name),
        "colour": _COLOURS.get(name),
    }
