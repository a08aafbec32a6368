"""Counting the products that an iteration takes with its operator."""

from typing import Any

import numpy as np

from regbench.problem.arrays import Array


class Counted(np.ndarray):
    """An array that, with its transpose, counts the vectors that it multiplies."""

    tally: list[int]

    @classmethod
    def of(cls, operator: Array) -> Counted:
        counted = operator.view(cls)
        counted.tally = [0]
        return counted

    def __array_finalize__(self, parent: Any) -> None:
        # A row or a copy is something else, and its products count for nothing.
        is_whole = getattr(parent, "size", 0) == self.size and not self.flags.owndata
        self.tally = getattr(parent, "tally", [0]) if is_whole else [0]

    def _count(self, operands: Any, product: Any) -> None:
        length = self.shape[0] if operands[0] is self else self.shape[-1]
        self.tally[0] += np.size(product) // length

    def __array_ufunc__(self, ufunc: Any, method: Any, *inputs: Any, **options: Any) -> Any:
        if "out" in options:
            options["out"] = tuple(map(_plain, options["out"]))
        result = getattr(ufunc, method)(*map(_plain, inputs), **options)
        if ufunc is np.matmul:
            self._count(inputs, result)
        elif np.shape(result) == self.shape and "out" not in options:  # such as step * A.T
            result = result.view(Counted)
            result.tally = self.tally
        return result

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        if function is not np.dot:
            return super().__array_function__(function, types, arguments, options)
        result = np.dot(*map(_plain, arguments), **options)
        self._count(arguments, result)
        return result

    def dot(self, other: Any, out: Any = None) -> Any:
        return np.dot(self, other, out=out)


def _plain(value: Any) -> Any:
    return value.view(np.ndarray) if isinstance(value, Counted) else value
