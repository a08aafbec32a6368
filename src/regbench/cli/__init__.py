"""The `regbench` command. Each command imports what it needs, so that all of them start quickly."""

import sys
import warnings

import typer

from regbench.cli import archives, solving, studies
from regbench.errors import InputError

app = typer.Typer(
    help="Benchmark regularizers and λ rules for ill-posed linear problems, or solve one.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (studies.init, studies.check, studies.run, studies.path):
    app.command()(command)
app.command("list")(studies.list_components)
for command in (solving.solve, solving.learn):
    app.command()(command)
for command in (archives.archive, archives.verify, archives.compare, archives.redraw):
    app.command()(command)


def main() -> None:
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    try:
        app()
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
    except MemoryError as error:
        sys.exit(f"error: out of memory: {error}")
