"""A table of numbers in delimited text, which NumPy splits and converts."""

import re

import numpy as np

from regbench.errors import InputError
from regbench.io import headings
from regbench.io.dialect import Layout, Line, check_decimal_mark, separator_of
from regbench.problem.arrays import Array

# A spreadsheet's #N/A or #DIV/0! is a missing value, and "#" before a separator heads an index.
COMMENT = re.compile(r"\s*(#(?![A-Z/0#]*[!?]?([,;\t]|(?<!#)$))|%|//|sep=)")
_PLAIN = str.maketrans({"\u2212": "-", "\u00a0": " ", "\u202f": " "})


def parse_table(text: str, layout: Layout) -> Array:
    lines = [
        (number, line)
        for number, line in enumerate(text.translate(_PLAIN).splitlines(), start=1)
        if line.strip().strip(' \t,;|"\x1a') and not COMMENT.match(line)
    ]
    if not lines:
        raise InputError("holds no numbers")
    if layout.has_infinities:  # as numbers, so that they count in finding the table
        lines = [(number, re.sub(r"(?i)\binf(inity)?\b", "1e999", line)) for number, line in lines]
    separator = separator_of(lines, layout)
    names, lines = _take_header(lines, separator, layout)
    cells = _body(lines, separator)
    names = headings.names_of_columns(names, cells, layout)
    if layout.column is not None:
        if not names and (comments := re.findall(r"(?m)^\s*#\s*(\S.*)$", text)):
            names = _row(comments[-1], separator)  # NumPy writes its header as a comment
        cells = cells[:, [_column(layout.column, names, cells.shape[1])]]
    elif is_indexed := headings.has_index(names, cells, layout):
        cells = cells[:, 1:]
    values = _numbers(cells, lines, layout.has_infinities)
    check_decimal_mark(cells, separator, layout.decimal)
    if layout.is_data and layout.column is None and layout.index is None:
        headings.refuse_abscissa(names[is_indexed:], values)
    return values


def _split(lines: list[str], separator: str) -> Array:
    blanks = separator == " "
    lines = lines if blanks else [line.replace(f'{separator} "', f'{separator}"') for line in lines]
    cells = np.loadtxt(
        lines, object, None, None if blanks else separator, quotechar='"', ndmin=2
    ).astype(np.dtypes.StringDType())
    return np.strings.strip(cells)


def _row(line: str, separator: str, margin: int = 0) -> list[str]:
    """Without the empty cells that end it, nor a left margin of them."""
    cells = _split([line], separator)[0].tolist()
    while len(cells) > 1 and not cells[-1]:
        cells.pop()
    return cells if any(cells[:margin]) else cells[margin:] or [""]


def _take_header(lines: list[Line], separator: str, layout: Layout) -> tuple[list[str], list[Line]]:
    (number, _), ends = lines[-1], [_row(line, separator) for _, line in lines[-3:]]
    if not any(headings.NUMBER.fullmatch(cell) for cells in ends for cell in cells):
        raise InputError(f"line {number}: '{ends[-1][0]:.40}' is not a number")
    margin = min(next((i for i, cell in enumerate(cells) if cell), 0) for cells in ends[-2:])
    last, names, first = ends[-1][margin:], list[str](), 0
    top = _row(lines[0][1], separator, margin)
    while first < len(lines) - 1 and headings.is_heading(top, len(last)):
        names, first = top, first + 1
        top = _row(lines[first][1], separator, margin)
    if len(names) + margin == _split([lines[-1][1]], separator).size > len(last) + margin:
        raise InputError(f"line {number}: the column '{names[-1]:.40}' has no value")
    try:
        is_header = headings.is_numeric_header(names, top, last, len(lines) - first, layout)
    except InputError as error:
        raise InputError(f"line {lines[first][0]}: {error}") from error
    return (top, lines[first + 1 :]) if is_header else (names, lines[first:])


def _body(lines: list[Line], separator: str) -> Array:
    try:
        cells = _split([line.rstrip(f" {separator}") for _, line in lines], separator)
    except ValueError as error:
        width = len(_row(lines[0][1], separator))
        for number, line in lines:
            if (found := len(_row(line, separator))) != width:
                raise InputError(
                    f"line {number} has {found} values, but line {lines[0][0]} has {width}; "
                    "a value is missing, or the line is no part of the table"
                ) from error
        raise InputError("its lines differ in their quotes or their empty cells") from error
    if len(cells) != len(lines):
        raise InputError("has a quote that is not closed on its line")
    filled = np.flatnonzero((cells != "").any(axis=0))
    return cells[:, filled[0] : filled[-1] + 1] if len(filled) else cells


def _column(wanted: str, names: list[str], width: int) -> int:
    """By its name, or else by its place, from 1."""
    names = names if len(names) == width else []
    if wanted in names:
        return names.index(wanted)
    if wanted in map(str, range(1, width + 1)):
        return int(wanted) - 1
    header = f", and its header holds {names}" if names else ""
    raise InputError(f"has no column '{wanted}'; they are numbered 1 to {width}{header}")


def _numbers(cells: Array, lines: list[Line], has_infinities: bool) -> Array:
    plain = cells
    for written, meant in (",.", "de", "De"):
        plain = np.strings.replace(plain, written, meant)
    try:
        values = plain.astype(float)
        if (np.isfinite(values) | has_infinities & np.isinf(values)).all():
            return values
    except ValueError:
        pass
    for (number, _), row in zip(lines, cells.tolist(), strict=True):
        for cell in row:
            if not headings.NUMBER.fullmatch(cell):
                raise InputError(f"line {number}: {_fault(cell)}")
    raise InputError("holds inf, or a number too large for floating point")


def _fault(cell: str) -> str:
    if not cell:
        return "a value is missing"
    if re.fullmatch(r"\(?[\d.eE+-]*\d[\d.eE+-]*[ij]\)?", cell):
        return f"'{cell:.40}' is complex; stack the real and imaginary parts as rows"
    return f"'{cell:.40}' is not a finite number"
