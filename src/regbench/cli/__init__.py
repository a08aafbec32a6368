"""The `regbench` command. Each command imports what it needs, so that all of them start quickly."""

import sys
import warnings
from collections.abc import Callable

import typer

from regbench.cli import archives, solving, studies
from regbench.errors import InputError
from regbench.workflow.process import prepare_process

app = typer.Typer(
    help="Benchmark regularizers and λ rules for ill-posed linear problems, or solve one.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
COMMANDS: dict[str, Callable[..., None]] = {
    "init": studies.init,
    "list": studies.list_components,
    "check": studies.check,
    "run": studies.run,
    "export": studies.export,
    "path": studies.path,
    "solve": solving.solve,
    "learn": solving.learn,
    "archive": archives.archive,
    "verify": archives.verify,
    "compare": archives.compare,
    "redraw": archives.redraw,
}
for name, command in COMMANDS.items():
    app.command(name)(command)


def main() -> None:
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    prepare_process()
    try:
        app()
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
    except MemoryError as error:
        sys.exit(f"error: out of memory: {error}")
