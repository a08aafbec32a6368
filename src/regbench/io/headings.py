"""What in a table is no part of the matrix: its title, its header and its index."""

import re
from collections.abc import Iterable

import numpy as np

from regbench.errors import InputError
from regbench.io.dialect import INDEX_NAMES, Layout
from regbench.problem.arrays import Array

NUMBER = re.compile(r"[+-]?(\d++[.,]?\d*+|[.,]\d++)([eEdD][+-]?\d+)?")
# Starts like a number, or stands for a missing one: damaged data, never a heading.
NUMBER_LIKE = re.compile(
    r"[(+$€£-]*[.,]?\d[\d.,'_ eE+-]*\S{0,2}|[+-]?(nan|inf|infinity)|na|n/a|null|none|#.+|[-?.]",
    re.IGNORECASE,
)


def _is_value(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell) or NUMBER_LIKE.fullmatch(cell))


def _counts(cells: Iterable[str], start: int) -> bool:
    return all(cell == str(count) for count, cell in enumerate(cells, start))


def is_heading(cells: list[str], width: int) -> bool:
    numeric = [_is_value(cell) for cell in cells]
    if len(cells) != width and cells[0] and not numeric[0]:
        return sum(numeric) <= max(len(cells) / 2, 1) or len(cells) < width - 1
    # A row of units may hold a dash for a column that has none.
    dashes = cells.count("-")
    return sum(numeric) == dashes < len(cells)


def is_numeric_header(
    names: list[str], top: list[str], last: list[str], rows: int, layout: Layout
) -> bool:
    """Whether `top`, the first of `rows` rows with numbers, is a header although it has them."""
    width = len(last)
    titled = len(names) in (width, width - 1) and width > 1
    if layout.header is False or rows == 1 or (layout.header and titled):
        return False
    # pandas numbers its columns 0, 1, 2, …, after an empty corner if it writes the index.
    has_corner = top[0].lower() in INDEX_NAMES and (top[0] != "" or _counts(top[1:], 0))
    if has_corner and len(top) == width > 1:
        return True
    if layout.header:
        return not (names and width == 1)
    if not top[0] and last[0]:
        raise InputError("its first value is missing; if it is a header, set header to true")
    if titled or not (_counts(top, 0) or (width > 2 and _counts(top, 1))):
        return False
    if layout.length in (rows, rows * width):
        return False
    if layout.length in (rows - 1, (rows - 1) * width):
        return True
    raise InputError(
        f"{', '.join(top[:4])} may number the columns or be data; set header to true or false"
    )


def names_of_columns(names: list[str], cells: Array, layout: Layout) -> list[str]:
    """One for each column, or none. R leaves out the index's."""
    width = cells.shape[1]
    if width > 1 and len(names) == width - 1:
        if layout.index or _counts(cells[:, 0], 0) or _counts(cells[:, 0], 1):
            return ["", *names]
        if width > 2 and layout.index is None:
            raise InputError(
                f"its header has {len(names)} names for {width} columns, so the first may label "
                "the rows; set index to true or false"
            )
    if len(names) == width > 2 and names[:2] == ["", ""]:
        raise InputError("has several unnamed columns, which may be an index; save it without")
    return names if len(names) == width else []


def has_index(names: list[str], cells: Array, layout: Layout) -> bool:
    (rows, width), column = cells.shape, cells[:, 0].tolist()
    if layout.index is not None or width == 1:
        return bool(layout.index)
    counting, corner = _counts(column, 0) or _counts(column, 1), names[0].lower() if names else None
    if (rows > 1 or names) and all(cell and not _is_value(cell) for cell in column):
        return True
    if corner in ("", "unnamed: 0") or (counting and corner in INDEX_NAMES):
        return True
    if counting and layout.is_vector and width == 2 and rows == layout.length:
        return True
    if counting and rows > 2:
        raise InputError(
            f"its first column, {', '.join(column[:3])}, …, may number the rows or be data; "
            "set index to true or false"
        )
    return False


def refuse_abscissa(names: list[str], values: Array) -> None:
    """Times, say, beside the data: they rise or fall, evenly or under a name of their own."""
    column = values[:, 0]
    steps = np.diff(column)
    if values.shape[1] < 2 or len(steps) < 2 or not ((steps > 0).all() or (steps < 0).all()):
        return
    spacings = [steps, np.diff(np.log(column))] if (column > 0).all() else [steps]
    is_even = any(np.ptp(spacing) < 0.05 * abs(spacing.mean()) for spacing in spacings)
    if is_even or len({re.sub(r"\d", "", name) for name in names[:2]}) == 2:
        raise InputError(
            f"its first column, {', '.join(f'{x:g}' for x in column[:3])}, …, may say where the "
            "data were taken; set index to true or false, or name a column, as in FILE:2"
        )
