"""Formulas in a study, evaluated on arrays by a restricted evaluator."""

import ast
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np
from pydantic import BeforeValidator
from simpleeval import InvalidExpression, SimpleEval

from regbench.errors import InputError
from regbench.parameters.validation import suggest
from regbench.problem.arrays import Array

MAX_LENGTH = 400
MAX_DEPTH = 60

_UNARY = "sin cos tan sinh cosh tanh arcsin arccos arctan exp log log10 sqrt abs sign floor ceil"


def _unary(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x: function(x)  # a ufunc would take a second argument as its output


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: _unary(getattr(np, name)) for name in [*_UNARY.split(), "sinc"]},
    "min": lambda a, b: np.minimum(a, b),
    "max": lambda a, b: np.maximum(a, b),
    "where": lambda condition, a, b: np.where(condition, a, b),
}
CONSTANTS = {"pi": np.pi, "e": np.e}


def _real(function: Callable[..., Any]) -> Callable[..., Any]:
    # In floating point, 9**9**9 overflows at once; with Python's integers it would never end.
    return lambda *values: np.asarray(function(*(np.asarray(v, float) for v in values)), float)


_OPERATORS = {
    ast.Add: np.add, ast.Sub: np.subtract, ast.Mult: np.multiply, ast.Div: np.divide,
    ast.Pow: np.power, ast.Mod: np.mod, ast.USub: np.negative, ast.UAdd: np.positive,
    ast.Lt: np.less, ast.LtE: np.less_equal, ast.Gt: np.greater, ast.GtE: np.greater_equal,
    ast.Eq: np.equal, ast.NotEq: np.not_equal, ast.BitAnd: np.logical_and, ast.BitOr: np.logical_or,
}  # fmt: skip
_NODES = (ast.BinOp, ast.UnaryOp, ast.Compare, ast.Call, ast.Name, ast.Load, ast.Constant)


def formula_in(variables: str, names: Mapping[str, Any] | None = None) -> BeforeValidator:
    """Marks a parameter as one of `names`, or a formula in the one-letter `variables`."""

    def check(value: Any) -> Any:
        if type(value) in (int, float):
            value = str(value)
        if isinstance(value, str) and value not in (names or {}):
            _parse(value, variables, names or {})
            _compute(value, dict.fromkeys(variables, np.ones(2)))
        return value

    return BeforeValidator(check)


def evaluate(text: str, **variables: Array) -> Array:
    """The formula's finite values, broadcast over its variables."""
    shape = np.broadcast_shapes(*(np.shape(value) for value in variables.values()))
    values = np.broadcast_to(_compute(text, variables), shape)
    if not np.isfinite(values).all():
        index = tuple(np.argwhere(~np.isfinite(values))[0])
        point = (f"{k} = {np.broadcast_to(v, shape)[index]:g}" for k, v in variables.items())
        raise InputError(f"the formula '{text}' is not finite at {', '.join(point)}")
    return np.array(values)


def names_in(text: str) -> set[str]:
    """The variables of a formula, whatever they are called."""
    words = set(re.findall(r"(?<![\w.])[^\W\d]\w*", text)) - CONSTANTS.keys() - FUNCTIONS.keys()
    _compute(text, dict.fromkeys(words, np.ones(1)))
    return words


def _compute(text: str, variables: Mapping[str, Array]) -> Array:
    operators = {node: _real(function) for node, function in _OPERATORS.items()}
    evaluator = SimpleEval(operators, FUNCTIONS, {**CONSTANTS, **variables})
    try:
        with np.errstate(all="ignore"):
            tree = _parse(text, list(variables), {})
            return np.asarray(evaluator.eval(text, previously_parsed=tree), dtype=float)
    except (InvalidExpression, TypeError, OverflowError) as error:
        raise InputError(f"cannot evaluate '{text}': check each function's arguments") from error


def _parse(text: str, variables: Collection[str], names: Mapping[str, Any]) -> ast.expr:
    if len(text) > MAX_LENGTH:
        raise InputError(f"a formula may have {MAX_LENGTH} characters at most")
    try:
        tree = ast.parse(text.strip(), mode="eval").body
    except (SyntaxError, ValueError, RecursionError) as error:
        raise InputError(f"'{text}' is not a formula: {error.args[0]}") from error
    known = [*names, *variables, *CONSTANTS, *FUNCTIONS]
    pending: list[tuple[ast.AST, int]] = [(tree, 0)]
    while pending:
        node, depth = pending.pop()
        if depth > MAX_DEPTH:
            raise InputError(f"a formula may nest {MAX_DEPTH} deep at most")
        if isinstance(node, ast.BitXor):
            raise InputError(f"'{text}': write a power as **, not ^")
        if isinstance(node, ast.Compare) and len(node.ops) > 1:
            raise InputError(f"'{text}': write a < x < b as (a < x) & (x < b)")
        is_text = isinstance(node, ast.Constant) and type(node.value) not in (int, float)
        if is_text or not (isinstance(node, _NODES) or type(node) in _OPERATORS):
            raise InputError(f"'{text}': a formula holds only numbers, arithmetic and functions")
        if isinstance(node, ast.Name) and node.id not in known[len(names) :]:
            raise InputError(f"unknown name '{node.id}'; {suggest(node.id, known)}")
        pending += [(child, depth + 1) for child in ast.iter_child_nodes(node)]
    return tree
