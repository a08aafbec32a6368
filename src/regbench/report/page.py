"""The report: one page, with no script and nothing fetched from the network."""

import json
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

CAPTIONS, CONTENTS, BOARD = "captions.json", "contents.json", "leaderboard"
MAX_SECTIONS = 60
TOP_METHODS = 15


def write_page(overview: Path, results: Path, page: Path) -> None:
    """From the folder that `write_overview` filled, and the studies' figures under `results`."""
    contents = _read(overview / CONTENTS)
    for study in contents["studies"]:
        study["figures"] = _read(results / study["name"] / "figures" / CAPTIONS)
    loader = FileSystemLoader(Path(__file__).parent)
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    text = environment.get_template("index.html.j2").render(
        contents,
        board_figures=_read(overview / BOARD / CAPTIONS),
        top=TOP_METHODS,
        max_sections=MAX_SECTIONS,
    )
    page.write_text(text, encoding="utf-8")


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes())
