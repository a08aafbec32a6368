"""Refusing to replace what regbench did not write: Snakemake deletes an output before its job."""

import re
from pathlib import Path
from typing import get_args

from regbench.errors import InputError
from regbench.study.spec import FigureName

_DRAWN = "|".join([*get_args(FigureName), "heatmap", "profiles"])
_OURS = re.compile(
    rf"\..*|captions\.json|({_DRAWN})(-\d+)?\.(png|pdf)|(leaderboard|by_study|by_problem)\.(csv|tex)"
)


def protect_folder(folder: Path) -> None:
    for path in sorted(folder.iterdir()) if folder.is_dir() else []:
        if not _OURS.fullmatch(path.name):
            raise InputError(
                f"{path.absolute()}: is not regbench's, and this run would replace its folder; "
                "move it, or write the results elsewhere"
            )


def protect_page(page: Path) -> None:
    if page.is_file() and b"<title>regbench report</title>" not in page.read_bytes():
        raise InputError(
            f"{page.absolute()}: is not regbench's, and this run would replace it; "
            "move it, or write the results elsewhere"
        )
