"""The theorems' own choices."""

from regbench.candidates.base import Candidates
from regbench.candidates.search import Choice
from regbench.errors import NotApplicable
from regbench.problem.problem import Problem
from regbench.regularizers.base import Regularizer
from regbench.selectors.base import SOLUTIONS, Selector


class Apriori(Selector):
    """The rule of the family's own theorem, from the study's known parameters."""

    needs = "theory"
    reads = SOLUTIONS
    optimal_for = "rate"

    def choose(self, path: Candidates, problem: Problem, regularizer: Regularizer) -> Choice:
        rule = problem.known.get("apriori_rule")
        if choice := rule and rule(path, problem, regularizer.traits()):
            return choice
        raise NotApplicable("no theorem gives a rule for this problem and regularizer")
