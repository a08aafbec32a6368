"""The theorems' own choices."""

from typing import TYPE_CHECKING, ClassVar

from regbench.candidates.base import Candidates
from regbench.candidates.filters import TikhonovPath, TruncatedPath
from regbench.candidates.search import Choice, fixed_choice
from regbench.errors import NotApplicable
from regbench.families.spectral.theory import exponents
from regbench.problem.problem import Problem
from regbench.selectors.base import Selector
from regbench.status import Status

if TYPE_CHECKING:
    from regbench.regularizers.base import Regularizer


class Apriori(Selector):
    """Helin's dimension on `random_design`; λ = σ^((2s+2)/d) on `spectral`."""

    reads_filters: ClassVar[bool] = False

    def choose(self, path: Candidates, problem: Problem, regularizer: "Regularizer") -> Choice:
        known = problem.known
        if isinstance(path, TruncatedPath) and "apriori_dimension" in known:
            choice = fixed_choice(path.position(known["apriori_dimension"]), path.width)
            choice.status[choice.positions < known["apriori_dimension"]] = Status.BOUNDARY
            return choice
        in_theorem = isinstance(path, TikhonovPath) and not path.note
        if in_theorem and "decay_beta" in known and problem.sigma is not None:
            s = path.power - 1  # type: ignore[attr-defined]
            rate = exponents(s, known["source_r"], known["decay_beta"]).lam
            return fixed_choice(path.position(problem.sigma**rate), path.width)
        raise NotApplicable("no theorem gives a rule for this problem and regularizer")
