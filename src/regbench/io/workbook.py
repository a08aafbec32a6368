"""A sheet of an Excel workbook, read as a table of text is."""

from dataclasses import replace
from pathlib import Path

from regbench.errors import InputError
from regbench.io.delimited import parse_table
from regbench.io.dialect import Layout
from regbench.problem.arrays import Array

MAX_CELLS = 20_000_000


def read_workbook(path: Path, layout: Layout) -> Array:
    """`layout.column` is SHEET, SHEET/COLUMN or, if only one sheet is used, COLUMN."""
    from openpyxl import load_workbook

    with path.open("rb") as stream:
        book = load_workbook(stream, read_only=True, data_only=True)
        used = [sheet.title for sheet in book.worksheets if any(map(_line, sheet.values))]
        name, _, column = (layout.column or "").partition("/")
        if name not in used:
            if len(used) != 1:
                raise InputError(f"uses the sheets {used}; name one, as in FILE:SHEET[/COLUMN]")
            name, column = used[0], layout.column or ""
        sheet, lines, cells = book[name], [], 0
        sheet.reset_dimensions()  # some programs state them wrongly, which would cut the table
        for row in sheet.values:
            if (cells := cells + len(row)) > MAX_CELLS:
                raise InputError(f"is past the limit of {MAX_CELLS:,} cells")
            lines.append(_line(row))
    return parse_table("\n".join(lines), replace(layout, column=column or None, decimal="."))


def _line(row: tuple) -> str:
    cells = ("" if cell is None else " ".join(str(cell).replace('"', "").split()) for cell in row)
    line = ";".join(f'"{cell}"' if ";" in cell else cell for cell in cells).rstrip(";")
    return line and f"{line};"
