"""The docs' `sh` and `python` blocks run, in order, in an empty folder.

A block that starts with a comment holding a file's name is saved as that file. A `text` block after
a command is part of its output. `console` blocks install
things or need a cluster, and have tests of their own.
"""

import os
import re
import sys
from pathlib import Path

import pytest

from regbench.study.reference import reference
from tests.helpers import ROOT, command

PAGES = [ROOT / "README.md", ROOT / "config/README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page):
    return re.findall(r"(?ms)^```(sh|python|yaml|text)\n(.*?)^```", page.read_text())


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p)], ids=lambda p: str(p.relative_to(ROOT))
)
def test_the_commands_run(page, tmp_path):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    options = {"cwd": tmp_path, "env": os.environ | {"PATH": path}}
    output = None
    for language, text in blocks(page):
        if named := re.match(r"# (\S+\.(?:yaml|py))\n", text):
            (tmp_path / named[1]).write_text(text)
        elif language == "text":
            assert output is None or text.strip() in output
        elif language == "sh":
            output = command("bash", "-euc", text, **options)
        else:
            assert language == "python", "a YAML block must name its file"
            output = command(sys.executable, "-c", text, **options)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#, ]+)[)#]", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_is_current():
    assert (ROOT / "docs/reference.md").read_text() == "\n".join(reference()) + "\n", "make format"
