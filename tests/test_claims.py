"""The manual's claims against the reference archive."""

import io
import re

import pandas as pd

import regbench
from regbench.io.archive import read_archive
from tests.helpers import ROOT

VERDICTS = ("agrees", "differs", "inconclusive")
ROW = r"(?m)^\| [^|]+ \| ([^|]+) \| `([^|]+)` \| (\d+) \| (\d+) \| (\d+) \|$"


def theorem_rows():
    manifest, members = read_archive(ROOT / "results/reference.zip")
    tables = [
        pd.read_csv(io.BytesIO(members[f"{name}/rates.csv"])).assign(study=name)
        for name in manifest["studies"]
    ]
    rows = pd.concat([table for table in tables if len(table)], ignore_index=True)
    rows["best"] = rows["selector"].isin(["oracle", "oracle-mean", "apriori"])
    return rows[rows["theory"].isin(["theorem", "estimated"])]


def test_the_counts_are_the_archives_and_leave_none_out():
    rows, counted = theorem_rows(), []
    for studies, query, *counts in re.findall(ROW, (ROOT / "docs/claims.md").read_text()):
        own = rows[rows["study"].isin(re.findall(r"`(\w+)`", studies))].query(query)
        assert [str((own["verdict"] == v).sum()) for v in VERDICTS] == counts, studies
        counted += own.index.tolist()
    assert sorted(counted) == rows.index.tolist()


def test_the_default_is_nowhere_wild_on_the_mean_field():
    for study in ("mean_field", "mean_field_plane"):
        results = regbench.open_results(ROOT / "results/reference.zip", study)
        assert results["relative_error"].sel(regularizer="adaptive", selector="pilot").max() < 1
