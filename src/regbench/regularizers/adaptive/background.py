"""The smooth background on which features are sought, and the rows along its modes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from regbench.linalg.compression import compression_of
from regbench.linalg.factorisation import MANY_MODES
from regbench.linalg.reflectors import Reflectors
from regbench.problem.arrays import Array, column_squares
from regbench.regularizers.adaptive.accounts import Account
from regbench.regularizers.adaptive.atoms import Atoms
from regbench.regularizers.adaptive.comparison import Contender, contend
from regbench.regularizers.adaptive.evidence import EXACT_BELOW
from regbench.regularizers.adaptive.priors import BARELY_SEEN, matern
from regbench.regularizers.adaptive.support import Regression

# Below this share of the data's squares, the search cannot tell misfits apart.
EXACT = 1e-14


class Rotated(NamedTuple):
    """Along the background's modes. responses: (points in their order × modes)."""

    spectrum: Array
    responses: Array
    data: Array
    rest: Array


@dataclass
class Background:
    account: Account

    @cached_property
    def contender(self) -> Contender:
        account = self.account
        prior = matern(1.5, 1.0, account.problem.space.differentiable(1).is_uneven_line)
        known = (c for c in account.contenders if c.prior.name == prior.name)
        return next(known, None) or contend(account.problem, prior, account.rows)

    @property
    def positions(self) -> Array:
        """Its own log λ; for an exact fit, the greatest that is one."""
        exact = self.contender.path.last_cutoff - EXACT_BELOW
        return np.maximum(self.contender.evidence.choice.positions, exact)

    @cached_property
    def line(self) -> Array:
        """The unknowns that are not free, in the order of their points."""
        space = self.account.problem.space
        return np.flatnonzero(space.placed)[space.differentiable(1).order]

    @cached_property
    def _rotated(self) -> Rotated:
        return self._factored() if self.account.problem.design.is_direct else self._leading()

    def _leading(self) -> Rotated:
        """Only the range of the leading modes, at a product each."""
        operator, modes = self.account.problem.design.operator, self.contender.path.modes
        values = modes.singular_values[: int(3 * self.account.freedom.max()) + 10]
        responses = np.empty((len(self.line), len(values)))
        for index, value in enumerate(values):
            image = self.contender.design.operator @ modes.vectors[:, index] / value
            responses[:, index] = (operator.T @ image)[self.line]
        rest = modes.outside_residual + column_squares(modes.beta[len(values) :])
        return Rotated(values**2, responses, modes.beta[: len(values)], rest)

    def _factored(self) -> Rotated:
        problem, contender = self.account.problem, self.contender
        space, compression = problem.space, compression_of(problem.design)

        def compute() -> tuple[Array, Array, Callable[[Array], Array]]:
            core, free = compression.core, (~space.placed).sum()
            smooth = contender.lifted(contender.path.modes.vectors)
            basis, triangle = Reflectors.factored(core @ np.hstack([space.free_directions, smooth]))
            left, values, _ = np.linalg.svd(triangle[free:, free:])

            def reflect(rows: Array) -> Array:
                turned = (basis.T @ rows)[free:]
                turned[: len(left)] = left.T @ turned[: len(left)]
                return turned

            is_small = len(core) <= MANY_MODES  # then one matrix is quicker than its reflectors
            turn = reflect(np.eye(len(core))).__matmul__ if is_small else reflect
            spectrum = np.pad(values**2, (0, len(core) - free - len(values)))
            return spectrum, np.ascontiguousarray(turn(core).T[self.line]), turn

        spectrum, responses, turn = problem.design.once("background", compute)
        data, rest = compression.apply(problem.data)
        return Rotated(spectrum, responses, turn(data), rest)

    def regression(self, atoms: Atoms) -> Regression:
        account, (spectrum, responses, data, rest) = self.account, self._rotated
        space, rows = account.problem.space, account.rows
        given = int(atoms.are_steps)  # the first step is a constant
        # As in the smooth priors, unknowns that the data barely see must not carry the estimate.
        images, seen = atoms.images(responses), space.diagonal[self.line]
        images[given:][(seen < BARELY_SEEN * seen.mean())[:: atoms.stride][given:]] = 0
        is_white = account.of_winners("level") != "model error"
        count = np.where(is_white, rows.count - (~space.placed).sum(), len(data))
        outside, noise = (
            rest * is_white + EXACT * rows.total,
            count * account.of_winners("variance"),
        )
        closeness = len(images) / account.freedom / 2
        return Regression(spectrum, images, data.T, outside, count, noise, closeness, given)
