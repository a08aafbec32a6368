"""Commands for archives."""

from pathlib import Path
from typing import Annotated

import typer


def archive(
    results: Annotated[Path, typer.Argument(help="A results folder.")] = Path("results"),
    output: Annotated[Path, typer.Option("--output", "-o")] = Path("results.zip"),
    digits: Annotated[
        int | None,
        typer.Option(min=2, max=15, help="Round the datasets, and drop the undrawn curves."),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace an existing archive.")] = False,
) -> None:
    """Write the datasets, tables, studies and provenance to one file."""
    from regbench.errors import InputError
    from regbench.study import archiving

    if output.is_dir() or (output.exists() and not force):
        raise InputError(f"{output}: already exists; give another name, or --force")
    names, notes = archiving.archive(results, output, digits)
    print(f"Wrote {output} ({output.stat().st_size / 1e6:.1f} MB) with {', '.join(names)}")
    for note in notes:
        print(note)


def verify(archive: Path) -> None:
    """Check every byte of an archive."""
    from regbench.io.archive import read_archive

    manifest, members = read_archive(archive)
    print(f"{archive} is intact: {len(manifest['studies'])} studies, {len(members)} files")


def compare(
    first: Path,
    second: Path,
    rtol: Annotated[float, typer.Option(min=0, help="The relative tolerance.")] = 1e-4,
) -> None:
    """Report the differences between two archives or results folders; exit 1 if there are any."""
    from regbench.study import archiving

    lines, notes = archiving.compare(first, second, rtol)
    for note, names in notes.items():
        print(f"Note: {note}, in {names[0] if len(names) == 1 else f'{len(names)} studies'}.")
    print("\n".join(lines) or f"The results agree within {rtol:g}.")
    raise typer.Exit(1 if lines else 0)


def redraw(
    archive: Path,
    results: Annotated[Path, typer.Argument(help="A new folder.")],
    style: Annotated[
        str | None, typer.Option(help="A study's key `style`, such as '{width: column}'.")
    ] = None,
) -> None:
    """Make the tables, figures and report again, from an archive alone."""
    from regbench.io.text import parse_yaml
    from regbench.parameters.validation import validated
    from regbench.report.options import Style
    from regbench.study import redrawing

    look = None if style is None else validated(Style, parse_yaml(style), "style")
    redrawing.redraw(archive, results, look)
    print(f"The report is {(results / 'index.html').absolute()}")
