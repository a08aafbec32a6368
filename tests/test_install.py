"""Installed copies, used from outside the checkout. Dependencies come from this environment."""

import shutil
import sys
import sysconfig
import venv

import pytest

import regbench
from tests.helpers import ROOT, command

pytestmark = pytest.mark.slow

PACKAGED = ("src", "workflow", "config", "profiles")


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_examples_in_a_folder_with_a_space(source, tmp_path):
    checkout = tmp_path / "checkout"
    for name in PACKAGED:
        shutil.copytree(ROOT / name, checkout / name)
    for name in ("pyproject.toml", "Snakefile", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, checkout)
    pip = ["-m", "pip", "--disable-pip-version-check"]
    offline = ["--no-deps", "--no-build-isolation", "--no-index"]
    if source == "wheel":
        command(sys.executable, *pip, "wheel", *offline, "./checkout", cwd=tmp_path)
        [requirement] = tmp_path.glob("*.whl")
    else:
        author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        for step in (["init"], ["add", "."], [*author, "commit", "--message", "Copy"]):
            command("git", *step, cwd=checkout)
        requirement = f"git+{checkout.as_uri()}"

    environment = tmp_path / "my venv"
    venv.create(environment)
    [packages] = environment.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    command(
        environment / "bin/python",
        *pip,
        "install",
        "--ignore-installed",
        *offline,
        requirement,
        cwd=tmp_path,
    )
    shutil.rmtree(checkout)

    folder = shutil.copytree(ROOT / "examples/own_code", tmp_path / "my 'own' {study}")
    installed = environment / "bin/regbench"
    assert str(environment) in command(installed, "path", "slurm", cwd=folder)
    assert "Valid" in command(installed, "check", "fredholm", cwd=folder)
    output = command(installed, "run", "own.yaml", "--results", "the results", cwd=folder)
    assert str(folder / "the results/index.html") in output
    errors = regbench.open_results(folder / "the results")["relative_error"].sel(
        regularizer="Brownian"
    )
    assert errors.sel(selector="Mallows", nsr=0.01).median() < 0.05
    leaders = (folder / "the results/leaderboard/leaderboard.csv").read_text().splitlines()
    assert leaders[1].startswith("Brownian / Mallows")
