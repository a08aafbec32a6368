"""Each regularizer with the default rule and its rivals, against that regularizer's own oracle."""

import warnings
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

import regbench
from benchmarks.measure import table
from benchmarks.untuned import NOISES, cases, geometric_mean
from regbench.bundle import bundle_root
from regbench.linalg.active_set import EXACT_UNKNOWNS
from regbench.problem.problem import Problem
from regbench.registry import BUILT_IN, build
from regbench.solving.estimates import candidates_of, select
from regbench.study.validation import load_study

RULES = ("pilot", "likelihood", "gcv", "robust-gcv", "lcurve", "quasi-optimality")
DRAWS, POINTS = 10, 5


def problems() -> Iterator[tuple[str, Problem]]:
    for path in sorted((bundle_root() / "config" / "studies").glob("*.yaml")):
        valid = load_study(path)
        spec, last = valid.study.spec, len(valid.families) - 1
        for point in sorted(set(np.linspace(0, last, POINTS).round().astype(int))):
            for problem in valid.families[point].generate(min(DRAWS, spec.replicates), spec.seed):
                yield path.stem, problem
    for noise in NOISES:
        for case in list(cases(noise))[::3]:
            model = regbench.Model.of_matrix(case.operator, case.truth)
            yield f"untuned, {noise}", Problem(model.design, case.data, model.truth)


def main() -> None:
    warnings.simplefilter("ignore")
    ratios, by_source = defaultdict(list), defaultdict(list)
    regularizers = {name: build("regularizer", name, "") for name in BUILT_IN["regularizer"]}
    for source, problem in problems():
        for name, regularizer in regularizers.items():
            # An iterated path of an absolute penalty takes minutes for all these rules.
            is_slow = name in ("tv", "l1") and problem.space.size > EXACT_UNKNOWNS
            if regularizer.traits().tunes_itself or is_slow:
                continue
            errors = {}
            with suppress(regbench.NotApplicable):
                paths = list(candidates_of(problem, regularizer))
                for rule in ("oracle", *RULES):
                    with suppress(regbench.NotApplicable):
                        found = select(problem, paths, regularizer, build("selector", rule, ""))
                        errors[rule] = problem.truth.errors(found.solution)
            for rule in errors.keys() - {"oracle"}:
                ratios[name, rule].extend(np.nan_to_num(errors[rule] / errors["oracle"], nan=1e9))
            if "pilot" in errors:
                by_source[source].extend(ratios[name, "pilot"][-problem.columns :])

    def cell(values: list[float]) -> str:
        return (
            f"{geometric_mean(values):.3g} ({np.mean(np.array(values) > 10):.1%})" if values else ""
        )

    title = "The error over the own oracle's: geometric mean (and share above 10×)"
    names = [name for name in regularizers if ratios[name, "pilot"]]
    rows = ([name, *(cell(ratios[name, rule]) for rule in RULES)] for name in names)
    table(title, ("regularizer", *RULES), rows)
    rows = ([source, cell(values), float(max(values))] for source, values in by_source.items())
    table("The default rule, over all regularizers", ("problems", "ratio", "greatest"), rows)


if __name__ == "__main__":
    main()
