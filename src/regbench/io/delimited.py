"""A table of numbers in delimited text. What has two readings is refused, never guessed."""

import csv
import re
from dataclasses import dataclass

import numpy as np

from regbench.errors import InputError
from regbench.problem.arrays import Array

Row = tuple[int, list[str]]  # the line's number, and its cells

NUMBER = re.compile(r"[+-]?(\d++[.,]?\d*+|[.,]\d++)([eEdD][+-]?\d+)?")
# Starts like a number, or stands for a missing one: damaged data, never a heading.
NUMBER_LIKE = re.compile(
    r"[(+$€£-]*[.,]?\d[\d.,'_ eE+-]*\S{0,2}|[+-]?(nan|inf|infinity)|na|n/a|null|none|#.+|[-?.]",
    re.IGNORECASE,
)
# A spreadsheet's #N/A or #DIV/0! is a missing value, and "#" before a separator heads an index.
COMMENT = re.compile(r"\s*(#(?![A-Z/0#]*[!?]?([,;\t]|(?<!#)$))|%|//|sep=)")
INDEX_NAMES = {"", "index", "id", "i", "#", "row", "no", "no.", "unnamed: 0"}
_PLAIN = str.maketrans({"\u2212": "-", "\u00a0": " ", "\u202f": " "})
_TO_FLOAT = str.maketrans({",": ".", "d": "e", "D": "e"})


@dataclass(frozen=True)
class Layout:
    """What the user says of a table; None leaves it to the file.

    length: how many rows or values the table must have, if that is known.
    """

    column: str | None = None
    header: bool | None = None
    index: bool | None = None
    decimal: str | None = None
    length: int | None = None
    is_vector: bool = False


def parse_table(text: str, layout: Layout) -> Array:
    lines = [
        (number, line)
        for number, line in enumerate(text.translate(_PLAIN).splitlines(), start=1)
        if line.strip(' \t,;|"\x1a') and not COMMENT.match(line)
    ]
    if not lines:
        raise InputError("holds no numbers")
    rows = _trim_margins(_split(lines, delimiter := _delimiter(lines, layout)))
    names, rows = _take_header(rows, layout)
    _check_rectangular(rows)
    names, rows = _drop_index(names, rows, layout)
    if layout.column is not None:
        if not names:  # NumPy writes its header as a comment
            comments = re.findall(r"(?m)^\s*#\s*(\S.*)$", text)
            names = _split([(0, comments[-1])], delimiter)[0][1] if comments else []
            names = names if len(names) == len(rows[0][1]) else []
        if layout.column not in names:
            raise InputError(f"has no column '{layout.column}'; its header holds {names}")
        rows = [(number, [cells[names.index(layout.column)]]) for number, cells in rows]
    return _numbers(rows, delimiter, layout.decimal)


def _delimiter(lines: list[tuple[int, str]], layout: Layout) -> str:
    """The separator of the last lines, which are data whatever heads the file."""
    tail = [re.sub(r'"[^"]*"', "0", line).strip() for _, line in lines[-2:]]
    for mark in ";\t|":
        if mark in tail[-1]:
            return mark
    if "," not in tail[-1] and "," not in tail[0]:
        return " "
    if layout.decimal == "," or re.fullmatch(
        r"[+-]?\d+(,[\deE+-]+)?( +[+-]?\d+(,[\deE+-]+)?)+", tail[-1]
    ):
        return " "
    numeric = [line.strip() for _, line in lines if re.match(r"\s*[+-]?[.,]?\d", line)]
    one_column = all(re.fullmatch(r"[+-]?\d+(,\d+)?([eE][+-]?\d+)?", line) for line in numeric)
    if not numeric or not one_column or layout.decimal == ".":
        return "," if "," in tail[-1] else " "
    heading = lines[-len(numeric) - 1][1] if len(lines) > len(numeric) else ""
    names = [name.strip('" ') for name in heading.split(",")]
    if len(names) == 2 and (names[0].lower() in INDEX_NAMES or layout.column in names):
        return ","
    # No pair of integers is written like 3, or 3,05, or 3,5e-2.
    if any("," not in line or re.search(r",0\d|[eE]", line) for line in numeric):
        return " "
    if len(names) == 1 and all(re.search(r",\d{6}", line) for line in numeric[-3:]):
        return " "
    raise InputError(
        f"line {lines[-1][0]}: '{numeric[-1]}' is two numbers, or one with a decimal comma; "
        "set decimal to '.' or ','"
    )


def _split(lines: list[tuple[int, str]], delimiter: str) -> list[Row]:
    rows = []
    for number, line in lines:
        line = line.strip().replace("\t", " ") if delimiter == " " else line
        try:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        except csv.Error as error:
            raise InputError(f"line {number}: {error}") from error
        rows.append((number, [cell.strip() for cell in cells]))
    return rows


def _trim_margins(rows: list[Row]) -> list[Row]:
    """Drop the empty cells that end a row, and the columns that are empty at the left."""
    above = next(
        (cells for _, cells in reversed(rows) if not any(map(NUMBER.fullmatch, cells))), []
    )
    last = rows[-1][1]
    if len(above) == len(last) > 1 and above[-1] and not last[-1]:
        raise InputError(f"line {rows[-1][0]}: the column '{above[-1]:.40}' has no value")
    for _, cells in rows:
        while cells and not cells[-1]:
            cells.pop()
    rows = [row for row in rows if row[1]]
    data = [cells for _, cells in rows if NUMBER.fullmatch(cells[-1])]
    margin = min((next(i for i, cell in enumerate(cells) if cell) for cells in data), default=0)
    return [(number, cells if any(cells[:margin]) else cells[margin:]) for number, cells in rows]


def _is_heading(cells: list[str], width: int) -> bool:
    numeric = [bool(NUMBER.fullmatch(cell) or NUMBER_LIKE.fullmatch(cell)) for cell in cells]
    if len(cells) != width and cells[0] and not numeric[0]:
        return sum(numeric) <= max(len(cells) / 2, 1) or len(cells) < width - 1
    # A row of units may hold a dash for a column that has none.
    dashes = cells.count("-")
    return sum(numeric) == dashes < len(cells)


def _take_header(rows: list[Row], layout: Layout) -> tuple[list[str], list[Row]]:
    if not any(NUMBER.fullmatch(cell) for _, cells in rows[-3:] for cell in cells):
        raise InputError(f"line {rows[-1][0]}: '{rows[-1][1][0]:.40}' is not a number")
    width, first = len(rows[-1][1]), 0
    while first < len(rows) - 1 and _is_heading(rows[first][1], width):
        first += 1
    names = rows[first - 1][1] if first else []
    rows = rows[first:]
    number, top = rows[0]
    titled = len(names) in (width, width - 1) and width > 1
    if layout.header is False or len(rows) == 1 or (layout.header and titled):
        return names, rows
    # pandas numbers its columns 0, 1, 2, …, after an empty corner if it writes the index.
    has_corner = top[0].lower() in INDEX_NAMES and (top[0] != "" or _counts(top[1:], 0))
    if has_corner and len(top) == width > 1:
        return top, rows[1:]
    if layout.header:
        return (names, rows) if names and width == 1 else (top, rows[1:])
    if not top[0] and all(cells[0] for _, cells in rows[1:]):
        raise InputError(
            f"line {number}: its first value is missing; if it is a header, set header to true"
        )
    if titled or not (_counts(top, 0) or (width > 2 and _counts(top, 1))):
        return names, rows
    if layout.length in (len(rows), len(rows) * width):
        return names, rows
    if layout.length in (len(rows) - 1, (len(rows) - 1) * width):
        return top, rows[1:]
    raise InputError(
        f"line {number}: {', '.join(top[:4])} may number the columns or be data; "
        "set header to true or false"
    )


def _counts(cells: list[str], start: int) -> bool:
    return cells == [str(count) for count in range(start, start + len(cells))]


def _check_rectangular(rows: list[Row]) -> None:
    first, width = rows[0][0], len(rows[0][1])
    for number, cells in rows:
        if len(cells) != width:
            raise InputError(
                f"line {number} has {len(cells)} values, but line {first} has {width}; "
                "a value is missing, or the line is no part of the table"
            )


def _drop_index(names: list[str], rows: list[Row], layout: Layout) -> tuple[list[str], list[Row]]:
    width, column = len(rows[0][1]), [cells[0] for _, cells in rows]
    counting = _counts(column, 0) or _counts(column, 1)
    if width > 1 and len(names) == width - 1 and (counting or layout.index):
        names = ["", *names]  # R writes no name above its row names
    if width > 2 and len(names) == width - 1 and layout.index is None:
        raise InputError(
            f"its header has {len(names)} names for {width} columns, so the first may label the "
            "rows; set index to true or false"
        )
    names = names if len(names) == width else []
    if names[:2] == ["", ""] and width > 2:
        raise InputError("has several unnamed columns, which may be an index; save it without")
    is_index = layout.index
    if is_index is None and width > 1:
        labelled = len(rows) > 1 or bool(names)
        labelled &= not any(
            not c or NUMBER.fullmatch(c) or NUMBER_LIKE.fullmatch(c) for c in column
        )
        corner = names[0].lower() if names else None
        is_index = labelled or corner in ("", "unnamed: 0") or (counting and corner in INDEX_NAMES)
        is_index |= counting and layout.is_vector and width == 2 and len(rows) == layout.length
        if counting and len(rows) > 2 and not is_index and layout.column is None:
            raise InputError(
                f"its first column, {', '.join(column[:3])}, …, may number the rows or be data; "
                "set index to true or false"
            )
    if not is_index:
        return names, rows
    return names[1:], [(number, cells[1:]) for number, cells in rows]


def _numbers(rows: list[Row], delimiter: str, decimal: str | None) -> Array:
    lines = ["\n".join(cells) for _, cells in rows]
    whole_line = re.compile(f"(?:{NUMBER.pattern}\n)*+")
    for (number, cells), line in zip(rows, lines, strict=True):
        if not whole_line.fullmatch(line + "\n"):
            cell = next((cell for cell in cells if not NUMBER.fullmatch(cell)), "")
            raise InputError(f"line {number}: {_fault(cell)}")
    marks = [mark for mark in ".," if any(mark in line for line in lines)]
    if len(marks) > 1 or (decimal and marks and marks != [decimal]):
        raise InputError("mixes points and commas in its numbers; remove the thousands separators")
    if marks and decimal is None and (marks == [","] or delimiter == ";"):
        marked = (cell for _, cells in rows for cell in cells if marks[0] in cell)
        if all(re.fullmatch(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", example := cell) for cell in marked):
            raise InputError(
                f"'{example}' may hold a decimal mark or a thousands separator; set decimal to "
                f"'{marks[0]}' for the first, or remove the separators"
            )
    return np.array([np.array(line.translate(_TO_FLOAT).split(), dtype=float) for line in lines])


def _fault(cell: str) -> str:
    if not cell:
        return "a value is missing"
    if re.fullmatch(r"\(?[\d.eE+-]*\d[\d.eE+-]*[ij]\)?", cell):
        return f"'{cell:.40}' is complex; stack the real and imaginary parts as rows"
    return f"'{cell:.40}' is not a finite number"
