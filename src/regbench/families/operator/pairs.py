"""Measured input functions: their values between the samples, and the noise on them."""

from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from regbench.errors import InputError
from regbench.families.operator.rows import Kind, Rows, Samples
from regbench.problem.arrays import EPS, Array
from regbench.problem.basis import Basis
from regbench.problem.operator_noise import SIGNAL_TO_NOISE, against_noise, noise_levels
from regbench.problem.problem import Problem

# A difference this many times both of its neighbours is a jump, and no slope.
JUMP = 8.0
# Past this many entries the rows are reduced as they come, in this many folds.
MOST_ENTRIES, FOLDS = 10_000_000, 5


def pairs_problem(kind: Kind, inputs: Array, outputs: Array, dx: float, basis: Basis) -> Problem:
    """`outputs` are those at least the basis's radius from both ends."""
    cells = round(basis.radius / dx)
    centres = 2 * np.arange(cells, inputs.shape[1] - cells)
    samples = half_step_samples(inputs, dx)
    rows, data = Rows(kind, samples, centres, basis), outputs * samples.row_weight
    stride = -(-outputs.size * basis.size // MOST_ENTRIES)
    design, data = rows.reduced(data, FOLDS) if stride > 1 else (rows.design(), data.reshape(-1, 1))
    operator = sampled = design.operator
    share = 0.0
    if (levels := noise_levels(inputs)).max() > 1e3 * EPS * np.abs(inputs).max():
        noise = _operator_noise(kind, inputs, levels, dx, centres, basis, stride)
        solution = np.linalg.lstsq(sampled, data)[0]
        # Roughness that is part of the inputs shows in f, and so leaves no residual.
        share = float(np.linalg.norm(sampled @ solution - data) / np.linalg.norm(noise @ solution))
        if share > 0.1:
            operator = _above_noise(sampled, min(share, 1.0) * noise)
    left, values, right = np.linalg.svd(operator, full_matrices=False)
    error = _quadrature_error(kind, samples, centres, cells) * np.sqrt(cells / basis.size)
    if not (kept := values > min(error, values[0] / 2)).all():
        left = left[:, kept]
        operator = (left * values[kept]) @ right[kept]
    is_noisy = np.linalg.norm(data - left @ (left.T @ data)) > 10 * error * np.linalg.norm(
        (left.T @ data)[:, 0] / values[kept]
    )
    residual_is_noise = design.residual_is_noise and bool(is_noisy and not 0.1 < share < 3)
    return Problem(replace(design, operator=operator, residual_is_noise=residual_is_noise), data)


def _operator_noise(
    kind: Kind, inputs: Array, levels: Array, dx: float, centres: Array, basis: Basis, stride: int
) -> Array:
    """Rows that are as large, in every direction, as what such noise adds to the operator.

    They stand for `stride` times as many.
    """
    every = min(stride, len(inputs))
    inputs, levels, few = inputs[::every], levels[::every], centres[:: -(-stride // every)]
    shaken = inputs + levels * np.random.default_rng(0).standard_normal(inputs.shape)
    noisy, plain = (
        Rows(kind, half_step_samples(values, dx, inputs), few, basis).design().operator
        for values in (shaken, inputs)
    )
    noisy -= plain
    return noisy * np.sqrt(len(centres) / len(few))


def _quadrature_error(kind: Kind, samples: Samples, centres: Array, cells: int) -> float:
    """The midpoint rule's, on ramps of unit norm, by the Euler–Maclaurin terms at both ends.

    Along a singular value below it, even exact data hold more of this error than of the kernel.
    """
    corrections, ends = np.zeros(cells), np.array([2, -3, 1])[:cells] / 24 * (cells > 2)
    corrections[:3] += ends
    corrections[-3:] += ends[::-1]
    ramp = np.linspace(0, 1, cells) / np.linalg.norm(np.linspace(0, 1, cells))
    errors = (samples.apply(kind, centres, corrections * r, 1) for r in (ramp, ramp[::-1]))
    return float(max(map(np.linalg.norm, errors))) * samples.row_weight


def half_step_samples(inputs: Array, dx: float, jumps_of: Array | None = None) -> Samples:
    """u and u′ at the nodes and between them, with no slope across a jump.

    To sixth order, since an error here looks like a part of the kernel beyond its range, which
    exact data would be fitted to. Near a jump or an end, to second.
    """
    steps = np.abs(np.diff(inputs if jumps_of is None else jumps_of))
    around = np.pad(steps, ((0, 0), (1, 1)), mode="reflect")
    is_jump = steps > JUMP * np.maximum(around[:, :-2], around[:, 2:])
    slopes = np.diff(inputs) / dx
    around = np.pad(slopes, ((0, 0), (1, 1)), mode="reflect")
    slopes = np.where(is_jump, (around[:, :-2] + around[:, 2:]) / 2, slopes)
    edged = np.pad(slopes, ((0, 0), (1, 1)), mode="edge")
    values, derivatives = np.empty((2, len(inputs), 2 * inputs.shape[1] - 1))
    values[:, ::2], values[:, 1::2] = inputs, (inputs[:, 1:] + inputs[:, :-1]) / 2
    derivatives[:, ::2], derivatives[:, 1::2] = (edged[:, 1:] + edged[:, :-1]) / 2, slopes
    for target, scale, stencil in (
        (values[:, 1::2], 1, np.array([3, -25, 150, 150, -25, 3]) / 256),
        (derivatives[:, 1::2], dx, np.array([-9, 125, -2250, 2250, -125, 9]) / 1920),
        (derivatives[:, ::2], dx, np.array([-1, 9, -45, 0, 45, -9, 1]) / 60),
    ):
        if inputs.shape[1] >= (width := len(stencil)):
            inner, first = (
                sliding_window_view(inputs, width, axis=1) @ stencil / scale,
                (width - 1) // 2,
            )
            is_smooth = ~sliding_window_view(is_jump, width - 1, axis=1).any(axis=-1)
            np.copyto(target[:, first : first + inner.shape[1]], inner, where=is_smooth)
    return Samples(values, derivatives, dx, 2)


def _above_noise(operator: Array, noise: Array) -> Array:
    """The operator without the directions in which it is only noise, like `noise`.

    Along those, the data seem to say that the kernel is zero.
    """
    left, ratios, right = against_noise(operator, noise.T @ noise)
    if not (kept := ratios**2 > SIGNAL_TO_NOISE).any():
        raise InputError("u: its noise swamps what it could show of the kernel")
    # The noise adds 1 to each squared ratio, which would shrink the estimate.
    return (left[:, kept] * (ratios - 1 / ratios)[kept]) @ right[kept]
