"""A table's separator and decimal mark. What has two readings is refused, never guessed."""

import re
from dataclasses import dataclass

import numpy as np

from regbench.errors import InputError
from regbench.problem.arrays import Array

Line = tuple[int, str]  # its number in the file, and its text

INDEX_NAMES = {"", "index", "id", "i", "#", "row", "no", "no.", "unnamed: 0"}


@dataclass(frozen=True)
class Layout:
    """What the user says of a table; None leaves it to the file.

    length: how many rows or values the table must have, if that is known.
    is_data: its columns are right-hand sides, so one of times would pass for another.
    has_infinities: it may hold inf, as bounds do.
    """

    column: str | None = None
    header: bool | None = None
    index: bool | None = None
    decimal: str | None = None
    length: int | None = None
    is_vector: bool = False
    is_data: bool = False
    has_infinities: bool = False


def separator_of(lines: list[Line], layout: Layout) -> str:
    """That of the last lines, which are data whatever heads the file; a space for any blanks."""
    tail = [re.sub(r'"[^"]*"', "0", line).strip() for _, line in lines[-2:]]
    for mark in ";\t|":
        if mark in tail[-1]:
            return mark
    numeric = [line.strip() for _, line in lines if re.match(r"\s*[+-]?[.,]?\d", line)]
    heading = lines[-len(numeric) - 1][1] if len(lines) > len(numeric) else ""
    if numeric and layout.decimal is None:
        _refuse_thousands(numeric, heading, lines[-1][0])
    if "," not in tail[-1] and "," not in tail[0]:
        return " "
    if layout.decimal == "," or re.fullmatch(
        r"[+-]?\d+(,[\deE+-]+)?( +[+-]?\d+(,[\deE+-]+)?)+", tail[-1]
    ):
        return " "
    one_column = all(re.fullmatch(r"[+-]?\d+(,\d+)?([eE][+-]?\d+)?", line) for line in numeric)
    if not numeric or not one_column or layout.decimal == ".":
        return "," if "," in tail[-1] else " "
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


def _refuse_thousands(numeric: list[str], heading: str, number: int) -> None:
    """Each line may be one number like 3,222.07, unless a header or an index says otherwise."""
    for mark, decimal in ((",", r"\."), (" ", "[.,]")):
        grouped = re.compile(rf"[+-]?[1-9]\d{{0,2}}({mark}\d{{3}})+({decimal}\d+)?")
        if not all(map(grouped.fullmatch, numeric)):
            continue
        width = numeric[-1].count(mark) + 1
        is_named = mark == "," and heading.count(mark) + 1 == width
        firsts = [line.split(mark)[0] for line in numeric]
        is_counted = len(firsts) > 2 and firsts == [str(n + 1) for n in range(len(firsts))]
        # 3,222 alone may also hold a decimal comma, which is asked about later.
        if not (is_named or is_counted or re.fullmatch(r"[+-]?\d+,\d+", numeric[-1])):
            raise InputError(
                f"line {number}: '{numeric[-1]:.40}' is {width} numbers, or one with thousands "
                "separators; set decimal to its mark for the first, or remove the separators"
            )


def check_decimal_mark(cells: Array, separator: str, decimal: str | None) -> None:
    holding = {mark: np.strings.find(cells, mark) >= 0 for mark in ".,"}
    marks = [mark for mark, where in holding.items() if where.any()]
    if len(marks) > 1 or (decimal and marks and marks != [decimal]):
        raise InputError("mixes points and commas in its numbers; remove the thousands separators")
    if marks and decimal is None and (marks == [","] or separator == ";"):
        marked = cells[holding[marks[0]]]
        if all(re.fullmatch(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", cell) for cell in marked):
            raise InputError(
                f"'{marked[-1]}' may hold a decimal mark or a thousands separator; set decimal to "
                f"'{marks[0]}' for the first, or remove the separators"
            )
