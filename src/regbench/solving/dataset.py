"""A single fit as a dataset."""

from typing import Any

import numpy as np
import xarray as xr

from regbench.io.schema import FORMAT_VERSION, attributes, package_versions


def fit_dataset(fit: Any) -> xr.Dataset:
    space, each = fit.problem.space, () if fit.single else ("column",)
    band = fit.band or (None, None)
    values: dict[str, tuple[tuple[str, ...], Any]] = {
        "solution": (("unknown", *each), fit.solution),
        "solution_std": (("unknown", *each), fit.std),
        "lower": (("unknown", *each), band[0]),
        "upper": (("unknown", *each), band[1]),
        "lam": (each, fit.lam),
        "residual": (each, fit.residual),
        "relative_residual": (each, fit.relative_residual),
        "status": (each, fit.estimates.status[0] if fit.single else fit.estimates.status),
        "prior": (each, fit.prior),
        "noise_model": (each, fit.noise_model),
        "noise_estimate": (each, fit.sigma),
        "error": (each, fit.error),
        "weights": (("unknown",), space.diagonal),
        "explored": (("unknown",), space.estimated.astype(np.int8)),
        "seconds": ((), fit.seconds),
        "products": (each, fit.products),
    }
    for name, curve in zip(("curve_lam", "curve"), fit.curve or (), strict=False):
        values[name] = ("candidate", *each), curve
    coordinates: dict[str, Any] = {}
    if space.lattice is not None and space.is_image:
        axes = tuple(f"axis_{axis}" for axis in range(len(space.lattice.shape)))
        image = fit.solution[space.placed]
        values["image"] = (*axes, *each), image.reshape(*space.lattice.shape, *image.shape[1:])
    elif space.mesh is not None and space.basis is None:
        points = np.where(space.placed[:, None], space.embedded(space.mesh.points), np.nan)
        values["grid"] = (
            (("unknown",), points[:, 0])
            if points.shape[1] == 1
            else (("unknown", "coordinate"), points)
        )
    if space.basis is not None:
        values["kernel"] = (("distance", *each), space.drawn(fit.solution))
        values["exploration"] = (("distance",), space.drawn_density)
        coordinates["distance"] = space.drawn_points
    dataset = xr.Dataset(
        {
            name: (dims, value, {} if name in fit.estimates.labels else attributes(name))
            for name, (dims, value) in values.items()
            if value is not None
        },
        coordinates,
    )
    return dataset.assign_attrs(
        format_version=FORMAT_VERSION,
        regularizer=fit.regularizer,
        selector=fit.selector,
        versions=package_versions(),
    )
