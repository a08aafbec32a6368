"""Measured tracks: their gaps, their box and the error in their positions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regbench.errors import InputError
from regbench.families.particles.regression import even_block, finished, pieces
from regbench.linalg.reduction import RowReducer
from regbench.problem.arrays import Array
from regbench.problem.basis import Basis
from regbench.problem.problem import Design, Problem

# A lost particle still acts on the others from its last place, for this many frames.
CARRIED_FRAMES = 3
# A step this many times the usual one, and across half of all that is seen, is no motion.
JUMP = 10.0
# Position error is corrected if it stands this many standard errors from none,
SIGNIFICANT = 4.0
# and refused past this share of the kernel's range, over which it blurs the kernel itself.
MAX_BLUR = 0.1


@dataclass
class Tracks:
    """positions: (trajectory, time, particle, coordinate), NaN where lost. box: 0 where open."""

    positions: Array
    gap: float
    box: Array

    def _nearest(self, differences: Array) -> Array:
        periods = np.where(self.box > 0, self.box, np.inf)
        return differences - self.box * np.round(differences / periods)

    @cached_property
    def steps(self) -> Array:
        steps = self._nearest(np.diff(self.positions, axis=1))
        steps[np.isnan(steps).any(axis=-1)] = np.nan
        if np.isnan(steps).all():
            raise InputError("position: no particle is seen in two frames in a row")
        return steps

    @cached_property
    def carried(self) -> Array:
        """Only earlier frames fill a gap, since a later one holds the noise of the step."""
        if not np.isnan(self.positions).any():
            return self.positions
        carried = self.positions.copy()
        for _ in range(CARRIED_FRAMES):
            is_lost = np.isnan(carried[:, 1:]).any(axis=-1)
            carried[:, 1:][is_lost] = carried[:, :-1][is_lost]
        return carried

    def refuse_jumps(self) -> None:
        sizes, axes = np.abs(self.steps), (0, 1, 2)
        extents = np.nanmax(self.positions, axis=axes) - np.nanmin(self.positions, axis=axes)
        jumps = (sizes > extents / 2) & (sizes > JUMP * np.nanquantile(sizes, 0.75, axis=axes))
        if jumps.any():
            first = ", ".join(str(index + 1) for index in np.argwhere(jumps)[0][:3])
            raise InputError(
                f"position: holds {jumps.sum():,} jumps of up to {sizes[jumps].max():.3g} in one "
                f"step, the first at (trajectory, time, particle) = ({first}); give `box` if the "
                "domain is periodic, and mark wrong links as NaN"
            )

    def reach(self) -> float:
        """The greatest distance of a pair; in a box, the greatest that has one image."""
        if self.box.any():
            return float(self.box[self.box > 0].min() / 2)
        paths = self.positions[:, :-1]
        distances = (
            np.linalg.norm(paths[:, :, i, None] - paths[:, :, :i], axis=-1)
            for i in range(1, paths.shape[2])
        )
        return float(np.fmax.reduce([np.fmax.reduce(d, axis=None) for d in distances])) * (1 + 1e-9)

    def position_error(self) -> tuple[float, float]:
        """Its standard deviation, or 0; and the variance that a step adds to a long displacement.

        An error shows in two steps with opposite signs. Drift makes neighbouring steps alike, and
        the steps two apart show how much.
        """
        if self.steps.shape[1] < 3:
            return 0.0, np.nan
        first, second, third = self.steps[:, :-2], self.steps[:, 1:-1], self.steps[:, 2:]
        products = first * (third - second)
        if (count := np.isfinite(products).sum()) < 30:
            return 0.0, np.nan
        variance, standard_error = np.nanmean(products), np.nanstd(products) / np.sqrt(count)
        # Smooth deterministic paths give a small value of either sign.
        is_clear = variance > SIGNIFICANT * standard_error and np.nanmean(first * second) < 0
        if not is_clear:
            return 0.0, np.nan
        return float(np.sqrt(variance)), float(np.nanmean(self.steps**2) - 2 * variance)

    def problem(self, basis: Basis, folds: int) -> Problem:
        from regbench.families.particles.loops import assemble

        trajectories, times, particles, dimension = self.positions.shape
        error, diffusion = self.position_error()
        if error > MAX_BLUR * basis.radius:
            raise InputError(
                f"position: its error, about {error:.2g}, is over a tenth of the radius, and would "
                "blur the kernel itself"
            )
        block = even_block(trajectories, (times - 1) * particles * dimension, folds)
        reducer, gram = RowReducer(folds), np.zeros((basis.size, basis.size))
        latest = np.zeros(0)  # the rows of the frame before a piece
        for index, first in enumerate(range(0, trajectories, block)):
            paths, steps = (values[first : first + block] for values in (self.carried, self.steps))
            for own, frames in pieces(paths.shape):
                part = np.ascontiguousarray(paths[own, frames])
                rows = assemble(part, self.gap, basis.radius, basis.pieces, gram, self.box)
                rows[:, -1] = steps[own, frames.start : frames.stop - 1].ravel() / self.gap
                if error:
                    shaped = rows.reshape(len(part), -1, particles * dimension, basis.size + 1)
                    shaped = np.hstack([latest, shaped]) if frames.start else shaped
                    rows = np.concatenate([shaped[:, :-1, :, :-1], shaped[:, 1:]], axis=-1)
                    rows, latest = rows.reshape(-1, 2 * basis.size + 1), shaped[:, -1:]
                reducer.add(rows[~np.isnan(rows[:, -1])], 0 if error else index % folds)
        design, data = finished(reducer, gram, basis, self.positions.shape)
        if not error:
            return Problem(design, data)
        step_noise = np.sqrt(max(diffusion, error**2 / times)) / self.gap
        return _instrumented(design, data, step_noise / np.sqrt(design.rows / dimension))


def _instrumented(design: Design, data: Array, sigma: float) -> Problem:
    """The rows projected on those of the frame before, whose errors are not the step's own.

    Errors cancel along a track, so the noise left is about that of the motion alone.
    """
    size = design.space.size
    count = int(design.operator[:, :size].any(axis=1).sum())
    rows = Design(design.operator[:count, size:], design.space, unit_rows=np.array([count]))
    return Problem(rows, data[:count], sigma=sigma, sigma_is_given=True)
