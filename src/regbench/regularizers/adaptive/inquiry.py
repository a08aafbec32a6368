"""Which account of the data is the likeliest.

All share one likelihood, that of the original rows. A whole account costs a factorisation for each
prior, so two priors first scout each noise model, and only a promising one is made in full.
"""

import math

import numpy as np

from regbench.problem.arrays import Array, column_squares
from regbench.problem.problem import Design, Problem
from regbench.regularizers.adaptive.accounts import Account
from regbench.regularizers.adaptive.comparison import FAR, mixture
from regbench.regularizers.adaptive.noise import (
    Noise,
    plausible_correlations,
    refined_correlations,
    uneven,
)
from regbench.regularizers.adaptive.priors import scouts

# Fewer rows than this say nothing of the noise's shape.
LEAST_ROWS = 16
# How often the weights of uneven noise and the fit are updated in turn.
ROUNDS = 3
# Residuals refute a model of the noise at this many standard deviations.
REFUTED = 3.0
# Uneven noise gives each right-hand side its own operator and factors. Those that are held at once
# have about this many entries in their operators.
HELD_ENTRIES = 100_000


def most_held(design: Design) -> int:
    return max(HELD_ENTRIES // math.prod(design.operator.shape), 1)


class Inquiry:
    """All the accounts that were made of a problem, the white one first.

    owners: for each right-hand side, the index of the likeliest; or −1, if it is left to an inquiry
        of fewer right-hand sides.
    """

    def __init__(self, problem: Problem, sigma: float | None) -> None:
        self.white = white = Account(problem, Noise(), np.arange(problem.columns), sigma)
        self.accounts, design = [white], problem.design
        self.owners = np.zeros(problem.columns, dtype=int)
        self._scouted: list[Account] = []
        self.least = white.score(white.contenders)
        if sigma is not None or design.rows < LEAST_ROWS or not scouts(design):
            return
        if design.normal_form:
            self._try_along_modes()
        elif design.has_observed_rows and design.residual_is_noise:
            fitted, freedom = white.residuals(white.contenders)
            if correlations := plausible_correlations(problem.data - fitted, freedom):
                self._try_correlated(correlations)
            self._try_uneven(fitted, freedom)

    def _try(self, rival: Account) -> None:
        better = rival.score(rival.contenders) < self.least[rival.columns]
        if better.any():
            self._adopt(rival, better & ~self._hides_signal(rival))

    def _adopt(self, rival: Account, better: Array) -> None:
        if better.any():
            won, score = rival.columns[better], rival.score(rival.contenders)
            self.least[won], self.owners[won] = score[better], len(self.accounts)
            self.accounts.append(rival)

    def _try_along_modes(self) -> None:
        """The rows of a normal form are its modes.

        A rough prior can mimic such an error, so the two accounts are compared with their caution.
        """
        white, design = self.white, self.white.original.design
        noise = Noise.along_modes(column_squares((design.operator @ design.space.whitener).T))
        rival = Account(white.original, noise, white.columns)
        if (rival.score(rival.scouts) < white.score(white.scouts)).any():
            self._adopt(rival, rival.cautious_score < white.cautious_score)

    def _scout(self, correlations: list[float]) -> Array:
        """The scores of all that have been scouted, these too."""
        white = self.white
        self._scouted += [
            Account(white.original, Noise.correlated(c), white.columns) for c in correlations
        ]
        return np.array([account.score(account.scouts) for account in self._scouted])

    def _try_correlated(self, correlations: list[float]) -> None:
        white, scores = self.white, self._scout(correlations)
        plain, rows = white.score(white.scouts), white.rows
        is_promising = scores.min(axis=0) < plain + rows.charge / 2
        # Detail that the scouts miss looks correlated to them, so then the winner is asked.
        if (is_missed := is_promising & (scores.min(axis=0) > self.least + FAR)).any():
            is_promising &= ~is_missed | (white.lag_excess > REFUTED / 2)
        scores = np.vstack([plain + rows.charge, scores])[:, is_promising]
        scores = self._scout(refined_correlations([0.0, *correlations], scores, rows.count))
        for index in np.unique(scores.argmin(axis=0)[is_promising]):
            columns = np.flatnonzero(is_promising & (scores.argmin(axis=0) == index))
            self._try(Account(white.original, self._scouted[index].noise, columns))

    def _try_uneven(self, fitted: Array, freedom: Array) -> None:
        white, problem = self.white, self.white.original
        # What is left of an exact fit is rounding.
        misfits = problem.data - fitted
        is_rounding = column_squares(misfits) <= 1e4 * white.rows.floor * white.rows.count
        misfits[:, is_rounding | (freedom.sum(axis=0) < 1)] = np.nan
        most = len(self.accounts) + most_held(problem.design)
        for column, noise in uneven(fitted, misfits, freedom, white.rows.charge):
            if len(self.accounts) == most:
                self.owners[column] = -1
                continue
            account, score = _reweighted(Account(problem, noise, np.array([column])))
            if score < white.score(white.scouts)[column]:
                self._try(account)

    def _hides_signal(self, rival: Account) -> Array:
        """Sharp detail in parts of the unknown can pass for noise that is uneven or correlated.

        The whitened residuals are then no white noise: neighbours agree, or a few stand out.
        """
        detail, rows = self.white.freedom[rival.columns], rival.rows.count
        if not (is_in_doubt := detail > np.maximum(2 * rival.freedom, rows / 8)).any():
            return is_in_doubt
        fitted, _ = rival.residuals(rival.contenders)
        misfits = rival.noise.whiten(rival.original.data[:, rival.columns] - fitted)
        misfits /= np.sqrt(np.mean(misfits**2, axis=0))
        # Each has a standard deviation of 1/√rows under white noise.
        signs = (
            np.mean(misfits[1:] * misfits[:-1], axis=0),
            (np.mean(misfits**4, axis=0) - 3) / 24**0.5,
        )
        return is_in_doubt & (np.maximum(*signs) > REFUTED / np.sqrt(rows))

    def posterior(self, account: Account, chosen: Array) -> tuple[Array, Array]:
        """The mean and variance for these of the account's columns, over its priors.

        Correlated noise that passes for signal is seldom ruled out, so it has its share too.
        """
        scores = np.array([c.evidences[chosen] + account.overhead for c in account.contenders])
        # A guess at the shape weighs no more than the best prior that makes none.
        is_guess = np.array([c.prior.is_guess for c in account.contenders])
        least = scores.min(axis=0)
        scores[~is_guess] -= scores[~is_guess].min(axis=0) - least
        members = [(c, score, chosen) for c, score in zip(account.contenders, scores, strict=True)]
        if self._scouted and account.noise.variances is None:
            columns = account.columns[chosen]
            like = next(
                (a for a in self._scouted if a.noise.name == account.noise.name), self.white
            )
            # A scout is judged as if it suited the truth as well as the best prior does.
            handicap = np.min([c.evidences[columns] for c in like.scouts], axis=0) + like.overhead
            handicap -= least
            members += [
                (
                    c,
                    c.evidences[columns] + other.overhead - handicap,
                    columns,
                )
                for other in self._scouted
                if other is not like
                for c in other.scouts
            ]
        return mixture(members)


def _reweighted(account: Account) -> tuple[Account, float]:
    """Fit and weights in turn, since a fit with wrong weights leaves misleading residuals."""
    data, charge = (
        account.original.data[:, account.columns],
        float(np.log(len(account.original.data))),
    )
    score = account.score(account.scouts)[0]
    for _ in range(ROUNDS):
        fitted, freedom = account.residuals(account.scouts)
        gain = 0.0
        for _, noise in uneven(fitted, data - fitted, freedom, charge):
            trial = Account(account.original, noise, account.columns)
            if (gain := score - trial.score(trial.scouts)[0]) > 0:
                account, score = trial, score - gain
        if not gain > 1:
            break
    return account, score
