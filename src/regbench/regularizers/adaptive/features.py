"""Jumps and spikes on a line, where the data clearly show them.

Once their places are found they are a Gaussian prior like any other, which pays for the search.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from operator import attrgetter

import numpy as np

from regbench.candidates.tikhonov import TikhonovPath
from regbench.linalg.factorisation import factorise
from regbench.linalg.modes import Factor
from regbench.problem.arrays import Array
from regbench.problem.problem import Design, Problem
from regbench.problem.space import Space
from regbench.regularizers.adaptive.accounts import Account
from regbench.regularizers.adaptive.atoms import Atoms
from regbench.regularizers.adaptive.background import EXACT, Background
from regbench.regularizers.adaptive.coarse import images_of
from regbench.regularizers.adaptive.comparison import Contender, means_of
from regbench.regularizers.adaptive.evidence import weigh
from regbench.regularizers.adaptive.inquiry import Inquiry
from regbench.regularizers.adaptive.priors import Prior, has_mesh
from regbench.regularizers.adaptive.support import (
    BACKGROUND_STEPS,
    HOPE,
    Best,
    Regression,
    Supports,
    joined,
)

# The log-likelihood by which they must beat every smooth prior: spikes, and jumps. A false spike
# costs far more than a false jump. benchmarks/ablation.py tries none.
MARGINS = 5.0, 1.0
# Each has a place and a size, and so must have this many of the degrees of freedom to itself.
FREEDOM_EACH, MOST_FEATURES = 2.0, 40
# A narrow peak or a steep front also looks sharp, so the search is repeated with blurred atoms.
# Sharp ones must beat those by this much; but the finest blur, of one point, must beat them,
# unless they are spikes within bounds.
SHARP_MARGINS, FINE_MARGIN = (2.0, 0.0), 2.0
# With this many degrees of freedom, a search needs values or differences of this kurtosis.
RESOLVING, PEAKED = 40, 4.0
# Where a smooth prior beats the rough ones by this much for each degree of freedom, a search
# needs a first feature that stands out from the background by this much.
SMOOTHER, CLEAR = 2.0, 3.0
# A mode of the background is left out of the final prior if less than this share of it passes.
FAINT = 1e-4
# Steps the same way within this many points leave no tread between them.
STAIR = 2.5


@dataclass
class Featured:
    """A prior with features for one right-hand side, under the noise of `account`.

    score: in the original rows, with the search's cost and the margin.
    spread: the pointwise variance that the features' uncertain places add.
    is_guess: whether it assumes a shape: that of a bell, or of the one background.
    """

    account: Account
    problem: Problem
    contender: Contender
    score: float
    spread: Array
    atoms: Atoms
    is_guess: bool


def features_in(inquiry: Inquiry) -> dict[int, Featured]:
    """By right-hand side. Features can pass for uneven noise, so white noise is always tried."""
    design, found = inquiry.white.problem.design, dict[int, Featured]()
    if not has_mesh(design) or design.space.differentiable(1).dimension > 1:
        return found
    least = inquiry.least.copy()
    for number, account in enumerate(inquiry.accounts):
        owners = inquiry.owners[account.columns]
        asked = np.flatnonzero(owners == number if number else owners >= 0)
        for column, featured in _Search(account).features(asked, inquiry.least):
            if featured.score < least[column]:
                least[column], found[column] = featured.score, featured
    return {column: one for column, one in found.items() if _is_credible(one.atoms, design.space)}


def _is_credible(atoms: Atoms, space: Space) -> bool:
    # Bounds already let the smooth priors make narrow peaks, and with no guess at their shape.
    # A peak one point wide is most often standing in for something else.
    return not atoms.width or atoms.are_steps or (space.bounds is None and atoms.width > 1)


def _is_staircase(support: Supports, space: Space) -> bool:
    """Three such steps are a slope. Two are a jump that noise has split, or a kernel's wall."""
    order = np.argsort(support.places[0])[1:]  # the first step is a constant
    places, signs = support.places[0, order], np.sign(support.fit.amplitudes[0, order])
    continues = (np.diff(places) <= STAIR) & (np.diff(signs) == 0)
    return bool((continues[1:] & continues[:-1] if space.basis is None else continues).any())


class _Search:
    def __init__(self, account: Account) -> None:
        self.account, self.background = account, Background(account)

    @cached_property
    def is_rough(self) -> Array:
        """Whether the data allow a rough prior, with the covariance of jumps or of spikes."""
        contenders, freedom = self.account.contenders, self.account.freedom
        rough = np.min([c.evidences for c in contenders if c.prior.is_rough], axis=0)
        return rough - np.min([c.evidences for c in contenders], axis=0) < SMOOTHER * freedom

    def alone(self, regression: Regression) -> Array:
        """The search's score of the background, for each right-hand side."""
        every, positions = np.arange(len(regression.data)), self.background.positions
        bare, places = (
            replace(regression, images=regression.images[:3], given=0),
            np.zeros((len(every), 0)),
        )
        return Supports(bare, every, places, positions, 1.0 + every).score

    def best(
        self, regression: Regression, local: Array, goals: Array, like: Iterable[Supports] = ()
    ) -> Best:
        """Starting from nothing, with and without a background; and from the supports `like`."""
        best = Best(goals)
        most = np.minimum(self.account.freedom // FREEDOM_EACH, MOST_FEATURES)
        for _, group in groupby(sorted(like, key=attrgetter("count")), attrgetter("count")):
            start = joined(list(group), regression).slid().tuned(BACKGROUND_STEPS)
            best.note(start)
            most[start.columns] = np.minimum(most[start.columns], start.count + 1)
            best.prune(start, BACKGROUND_STEPS)
            # If those fit far worse, no other start will do.
            local = np.setdiff1d(
                local, start.columns[start.score > goals[start.columns] + 3 * HOPE]
            )
        if not len(local):
            return best
        # At first, an amplitude may be that of one atom that explains all the data.
        noise, fitted = self.background.contender.evidence.variance, self.background.positions
        ridges = regression.squares.sum(axis=0).mean() * (noise / self.account.rows.total)[local]
        given = np.zeros((len(local), regression.given))
        start = Supports(regression, local, given, fitted[local], ridges)
        bare = replace(start, positions=start.positions + np.inf)
        best.grow(bare.take(self.is_rough[local]), np.zeros(1), most)
        best.grow(
            start.take(self.is_rough[local] | (start.first_gain > CLEAR)), BACKGROUND_STEPS, most
        )
        return best

    def features(self, asked: Array, least: Array) -> Iterator[tuple[int, Featured]]:
        account, size = self.account, int(self.account.problem.space.placed.sum())
        behind = self.background.contender.evidences + account.overhead - least[account.columns]
        if (bounds := account.problem.space.bounds) is not None:
            # The smooth priors' scores lack the credit for knowing the signs: up to 1 a mode, if
            # the bounds hold much of the estimate.
            broken = np.mean(bounds.clip(self.estimates) != self.estimates, axis=0)
            behind = behind + self.account.freedom * np.minimum(3 * broken, 1)
        asked = asked[(self.account.freedom[asked] >= FREEDOM_EACH) & np.isfinite(behind[asked])]
        asked = asked[self.may_be_sharp(asked)]
        if not len(asked):
            return
        # Where the search is blind to the misfit, enough atoms of any kind would pass.
        rows, goals = account.rows, None
        is_exact = account.of_winners("variance") * rows.count < 100 * EXACT * rows.total
        # A function on a basis has no spikes: one would be as high as the basis is fine.
        for are_steps in (True, False) if account.problem.space.basis is None else (True,):
            regression = self.background.regression(atoms := Atoms(size, are_steps))
            goals = self.alone(regression) - behind if goals is None else goals
            sharp = self.best(regression, asked, goals - MARGINS[are_steps])
            for local, (kind, support) in self.with_blurs(atoms, sharp).items():
                if is_exact[local] and (kind.width or np.isfinite(support.positions[0])):
                    continue
                if kind == atoms and are_steps and _is_staircase(support, account.problem.space):
                    continue
                goals[local] = min(goals[local], support.score[0] + HOPE)
                yield int(account.columns[local]), self.featured(local, kind, support)

    @cached_property
    def estimates(self) -> Array:
        """Those of the smooth winners."""
        return means_of(self.account.contenders, self.account.best)

    def may_be_sharp(self, asked: Array) -> Array:
        """Where the smooth fit resolves much, features must already stand out in it."""
        values = self.estimates[:, asked][self.background.line]
        squares = (np.diff(values, order, axis=0) ** 2 for order in range(3))
        kurtosis = np.max([np.mean((s / s.mean(axis=0)) ** 2, axis=0) for s in squares], axis=0)
        return (self.account.freedom[asked] < RESOLVING) | (kurtosis > PEAKED)

    def with_blurs(self, atoms: Atoms, sharp: Best) -> dict[int, tuple[Atoms, Supports]]:
        """Blurred features in place of the sharp ones, where the data allow those."""
        found = {column: (atoms, support) for column, support in sharp.supports.items()}
        local, width, blurred = np.array(list(found), int), 1, np.full(len(sharp.scores), np.inf)
        is_bounded = not atoms.are_steps and self.account.problem.space.bounds is not None
        resolutions = atoms.size / self.account.freedom
        while len(local):
            allowed = SHARP_MARGINS[atoms.are_steps] if width > 1 or is_bounded else -FINE_MARGIN
            goals = np.minimum(sharp.scores + allowed, blurred)
            kind, like = replace(atoms, width=width), [sharp.supports[c] for c in local]
            best = self.best(self.background.regression(kind), local, goals, like)
            for column, support in best.supports.items():
                found[column], blurred[column] = (kind, support), best.scores[column]
            width = max(2 * width, 2 ** int(np.log2(resolutions[local].min() / 8)))
            is_gaining = np.isin(local, list(best.supports))
            if is_bounded:  # which blur wins does not matter there
                local, is_gaining = local[~is_gaining], is_gaining[~is_gaining]
            local = local[
                (width <= np.maximum(resolutions[local] / 2, 2))
                | is_gaining & (width < atoms.size / 8)
            ]
        return found

    def featured(self, local: int, atoms: Atoms, support: Supports) -> Featured:
        account, background = self.account, self.background.contender
        problem = account.problem.column(local)
        space, ranks = problem.space, problem.space.differentiable(1).ranks
        variances, dragged = support.uncertainties()
        shapes, spreads = atoms.moments(support.places[0], variances * (not atoms.width))
        seen_shapes = atoms.as_seen(support.places[0], support.of.smoothness)
        shapes, position = seen_shapes if atoms.width else shapes, support.positions
        passed = background.path.filters(position)[0][0] > FAINT
        smooth = background.lifted(background.path.modes.vectors[:, passed]) * np.exp(-position / 2)
        seen, root = (
            np.hstack([space.embedded(part.T[ranks]) / np.sqrt(support.ridges), smooth])
            * space.explored[:, None]
            for part in (seen_shapes, shapes)
        )
        own, factor = _thin_factor(problem.design, seen, root)
        path, rows = (
            TikhonovPath(factor.modes(problem.changed(design=own))),
            account.rows.take(np.array([local])),
        )
        prior = Prior(atoms.name + " on a smooth background" * bool(passed.any()), lambda _: factor)
        contender = Contender(prior, path, weigh(path, rows), problem.design, factor, rows)
        score = contender.evidences[0] + support.cost[0] + account.overhead
        # Enough bells make any smooth shape, and so each of them must earn the margin.
        score += MARGINS[atoms.are_steps] * (
            support.count if atoms.width and not atoms.are_steps else 1
        )
        spread = (
            support.fit.amplitudes[0] ** 2 @ spreads
            + np.vecdot(shapes.T @ dragged, shapes.T).clip(0)
        )[ranks]
        return Featured(
            account,
            problem,
            contender,
            float(score),
            space.embedded(spread),
            atoms,
            bool(atoms.width or passed.any()),
        )


def _thin_factor(design: Design, seen: Array, root: Array) -> tuple[Design, Factor]:
    """For a root of few columns, whose images are those of `seen`; and the design of those."""
    columns = np.hstack([root, design.space.free_directions])
    free = np.arange(root.shape[1], columns.shape[1])
    space = Space(
        1.0 * (np.arange(columns.shape[1]) < root.shape[1]), free=free if len(free) else None
    )
    own = Design(
        images_of(design.operator, np.hstack([seen, design.space.free_directions])),
        space,
        design.rows,
        is_shared=False,
    )
    factor = factorise(own, np.eye(columns.shape[1], root.shape[1]))
    free_vectors = None if factor.free_vectors is None else columns @ factor.free_vectors
    factor = replace(
        factor,
        root=columns @ factor.root,
        vectors=columns @ factor.vectors,
        free_vectors=free_vectors,
    )
    return own, factor
