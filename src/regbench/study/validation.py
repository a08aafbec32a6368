"""Reading a study file, and refusing it before any job runs if it is wrong or too large."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from regbench.analysis.predictions import method_numbers
from regbench.errors import FAILURES, InputError, described, naming
from regbench.families.base import Family, Size
from regbench.families.formula import names_in
from regbench.families.linear import LinearFamily
from regbench.io.schema import DIMENSIONS, MEANINGS, RATE_COLUMNS
from regbench.io.text import read_yaml
from regbench.parameters.validation import suggest, validated
from regbench.problem.problem import MAX_FACTOR_ENTRIES
from regbench.status import Needs
from regbench.study.model import Study
from regbench.study.modules import beside_study
from regbench.study.spec import StudySpec

MAX_AXES = 6
MAX_CASES = 10_000
MAX_FITS = 20_000_000
MAX_SIDE = 20_000_000
MAX_SECONDS = 7 * 24 * 3600
RESERVED_NAMES = ("leaderboard", "index.html")
# A model this cheap is built while validating, so that its faults show before any job runs.
TRIAL_ENTRIES, TRIALS = 500_000, 3


@dataclass
class ValidStudy:
    study: Study
    families: list[Family]
    sizes: list[Size]

    def resolved(self) -> dict[str, Any]:
        """The study with every default spelt out; it is itself a valid study file."""
        study = self.study
        dumps = [family.parameters() for family in self.families]
        swept = {key for axis in study.axes for setting in axis.settings for key in setting}
        common = {
            key: value
            for key, value in dumps[0].items()
            if key not in swept and all(dump.get(key) == value for dump in dumps)
        }
        return study.spec.model_dump(mode="json", exclude={"shards"}) | {
            "problem": study.spec.problem | common,
            "regularizers": [method.resolved() for method in study.regularizers],
            "selectors": [method.resolved() for method in study.selectors],
        }

    def declared(self) -> dict[str, Any]:
        """What the methods and the families say of themselves, for the results to store."""
        rules = [method.component for method in self.study.selectors]
        return {
            "regularizers": [
                method.component.traits().stored() for method in self.study.regularizers
            ],
            "numbers": _formula_numbers(self.study, self.families),
            "selectors": [{"needs": rule.needs, "optimal_for": rule.optimal_for} for rule in rules],
            "vanishing": sorted({name for family in self.families for name in family.vanishing}),
        }


def load_study(path: Path) -> ValidStudy:
    study = read_study(path)
    with naming(path), beside_study(study.folder, Path()):
        return validate(study)


def read_study(path: Path) -> Study:
    """Its keys are checked, but none of its components is loaded."""
    with naming(path):
        if not re.fullmatch(r"\w[\w .+-]{0,99}", path.stem) or path.stem.lower() in RESERVED_NAMES:
            raise InputError(
                "a study's name holds letters, digits, spaces and _ . + - only, and is not "
                + " or ".join(RESERVED_NAMES)
            )
        content = read_yaml(path)
        if not isinstance(content, dict):
            raise InputError("must hold the keys of a study; `regbench init` writes an example")
        if "sweep" in content and not content["sweep"]:
            raise InputError("sweep: is empty; give it an axis, or remove it")
        return Study(Path(os.path.abspath(path)), validated(StudySpec, content))


def validate(study: Study) -> ValidStudy:
    _check_sweep(study)
    for key, methods in (("regularizers", study.regularizers), ("selectors", study.selectors)):
        labels = [method.label.casefold() for method in methods]
        if repeated := [label for label in labels if labels.count(label) > 1]:
            raise InputError(f"{key}: '{repeated[0]}' appears twice; give one a label of its own")
        for method in methods:
            if method.component.needs not in get_args(Needs):
                cause = suggest(method.component.needs, get_args(Needs))
                raise InputError(f"{key}: {method.label} declares unknown needs; {cause}")
    pairs = len(study.regularizers) * len(study.selectors)
    if (fits := study.case_count * study.spec.replicates * pairs) > MAX_FITS:
        raise InputError(f"replicates: makes {fits:,} fits, past the limit of {MAX_FITS:,}")
    families = [study.family(case) for case in range(study.case_count)]
    trials = set(range(0, len(families), -(-len(families) // TRIALS)))
    sizes = []
    for case, family in enumerate(families):
        with study.blaming(case, "problem."):
            sizes.append(_checked_size(family, study.spec.seed, case in trials))
    _formula_numbers(study, families)
    _check_presentation(study)
    return ValidStudy(study, families, sizes)


def _check_presentation(study: Study) -> None:
    regularizers, selectors = (
        [method.label for method in methods] for methods in (study.regularizers, study.selectors)
    )
    axes = {axis.name: axis.labels for axis in study.axes}
    study.spec.style.check(axes | {"regularizer": regularizers, "selector": selectors})
    if isinstance(board := study.spec.leaderboard, bool):
        return
    methods = [
        name
        for method in study.regularizers
        for name in (
            [method.label]
            if method.component.tunes_itself
            else [f"{method.label} / {selector}" for selector in selectors]
        )
    ]
    if board.reference not in (None, *methods):
        raise InputError(
            f"leaderboard.reference: is no method here; {suggest(board.reference, methods)}"
        )
    free = [label for labels in axes.values() for label in labels if isinstance(label, str)]
    for kind, labels in board.classes.items():
        for label in labels:
            if label not in free:
                raise InputError(
                    f"leaderboard.classes.{kind}: '{label}' is no label of the sweep, or is in "
                    f"two classes; {suggest(label, free)}"
                )
            free.remove(label)


def _formula_numbers(study: Study, families: list[Family]) -> list[dict[str, float]]:
    """For each case, its parameters that `rates.predicted` names."""
    formulas = {k: v for k, v in study.spec.rates.predicted.items() if isinstance(v, str)}
    if not formulas:
        return []
    cases, used = [method_numbers(family.parameters(), None) for family in families], set()
    of_cases = set().union(*cases)
    of_methods = set().union(
        *(
            method_numbers(m.resolved(), m.component.traits().qualification)
            for m in study.regularizers
        )
    )
    for axis, formula in formulas.items():
        try:
            for name in sorted(names := names_in(formula)):
                if name in of_cases and name in of_methods:
                    raise InputError(f"'{name}' is a parameter of the problem and of a regularizer")
                if name == axis or name not in of_cases | of_methods:
                    choices = suggest(name, sorted((of_cases | of_methods) - {axis}))
                    raise InputError(
                        f"'{name}' is no parameter that stays fixed along it; {choices}"
                    )
        except InputError as error:
            raise InputError(f"rates.predicted.{axis}: {error}") from error
        used |= names
    return [{name: case[name] for name in sorted(used & case.keys())} for case in cases]


def _check_sweep(study: Study) -> None:
    if len(study.axes) > MAX_AXES or study.case_count > MAX_CASES:
        raise InputError(
            f"sweep: has {len(study.axes)} axes and {study.case_count:,} cases, past the limits "
            f"of {MAX_AXES} and {MAX_CASES:,}"
        )
    owners: dict[str, str] = {}
    for axis in study.axes:
        if not re.fullmatch(r"[A-Za-z]\w*", axis.name):
            raise InputError(f"sweep.{axis.name}: a name holds letters, digits and _ only")
        if axis.name in (*DIMENSIONS, *MEANINGS, *RATE_COLUMNS):
            raise InputError(
                f"sweep.{axis.name}: the results use this name. A sweep varies the problem; "
                "to vary a method, give its parameter a list"
            )
        for key in {key for setting in axis.settings for key in setting}:
            if owners.setdefault(key, axis.name) != axis.name:
                raise InputError(f"sweep.{axis.name}: sets {key}, as sweep.{owners[key]} does")
    numeric = [axis.name for axis in study.axes if not isinstance(axis.labels[0], str)]
    rates = study.spec.rates
    for key, names in (("axes", rates.axes or []), ("predicted", rates.predicted)):
        for name in names:
            if name not in numeric:
                raise InputError(
                    f"rates.{key}: '{name}' is no numeric axis; {suggest(name, numeric)}"
                )


def _checked_size(family: Family, seed: int, trial: bool) -> Size:
    try:
        size = family.whole_size()
        entries = size.rows * size.unknowns
        if max(size.rows, size.unknowns) > MAX_SIDE or (
            not size.implicit and entries > MAX_FACTOR_ENTRIES
        ):
            raise InputError(
                f"size: a {size.rows:,} × {size.unknowns:,} operator is past the limits of "
                f"{MAX_FACTOR_ENTRIES:,} stored entries and {MAX_SIDE:,} a side"
            )
        simulation = family.simulation()
        if max(size.seconds, simulation.seconds() if simulation else 0) > MAX_SECONDS:
            raise InputError("size: one replicate would take more than the limit of a week")
        if trial and isinstance(family, LinearFamily) and entries <= TRIAL_ENTRIES:
            family.generate(1, seed)
    except InputError as error:
        # A message that starts with no parameter's name belongs to the problem as a whole.
        key = str(error).split(":")[0]
        raise InputError(error if key.isidentifier() else f"family: {error}") from error
    except FAILURES as error:  # a user's family may raise anything
        raise InputError(f"family: {described(error)}") from error
    return size
