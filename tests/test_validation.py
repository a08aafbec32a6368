import resource

import numpy as np
import pytest

from regbench import InputError
from regbench.families.formula import evaluate
from regbench.io.text import read_yaml
from regbench.study.settings import read_settings, study_path
from regbench.study.validation import load_study
from regbench.workflow.run import Run
from tests.helpers import ROOT, cli, write_study

BASE = "problem: {family: fredholm}\n"
BOMB = "a: &a [1,1,1,1,1,1,1,1,1]\n" + "".join(
    f"{new}: &{new} [{','.join(['*' + old] * 9)}]\n"
    for old, new in zip("abcdefgh", "bcdefghi", strict=True)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BASE + "replicate: 3", "replicate: unknown key; did you mean 'replicates'"),
        (BASE + "seed: 1\nseed: 2", 'line 3: found duplicate key "seed"'),
        (BASE + "replicates: 0", "replicates: should be greater than or equal to 1"),
        (BASE + "replicates: true", "replicates: should be a valid integer"),
        (BASE + "regularizers: [l2, dart]", r"regularizers\[1\]: .*did you mean 'dartr'"),
        (BASE + "regularizers: [L2]", "did you mean 'l2'"),
        (BASE + "regularizers: []", "regularizers: .*at least 1"),
        (BASE + "regularizers: [l2, {name: h1, label: L2}]", "'l2' appears twice"),
        (BASE + "regularizers: [{name: fractional, t: 1}]", r"regularizers\[0\].t: unknown key"),
        (
            BASE + "regularizers: [{name: adaptive, lam: 1}]",
            r"regularizers\[0\]: .*adaptive chooses",
        ),
        (BASE + "regularizers: [{name: tsvd, lam: 1.5}]", r"regularizers\[0\].lam: .*integer"),
        (BASE + "regularizers: ['nowhere:Thing']", "cannot load 'nowhere:Thing'"),
        (BASE + "selectors: ['json:dumps']", "not a subclass of regbench.Selector"),
        (BASE + "sweep: {nsr: [0.1, .nan]}", "sweep.nsr: should be a finite number"),
        (BASE + "sweep: {nsr: [0.1, -1e-3]}", "sweep.nsr: should be greater than or equal to 0"),
        (BASE + "sweep: {nsr: []}", "sweep.nsr: is empty"),
        (BASE + "sweep: {}", "sweep: is empty"),
        (BASE + "sweep: {nsr: 0.1}", "sweep.nsr: must be a list"),
        (BASE + "sweep: {nsr: [0.1, 1e-1]}", "sweep.nsr: holds 0.1 twice"),
        (BASE + "sweep: {nrs: [0.1]}", "sweep.nrs: unknown key; did you mean 'nsr'"),
        (BASE + "sweep: {kind: {a: {nodes: 1}}}", r"sweep.kind.a.nodes: should be"),
        (BASE + "sweep: {nsr: [0.1], b: {x: {nsr: 1}}}", "sweep.b: sets nsr"),
        (BASE + "rates: {axes: [nsr]}", "rates.axes: 'nsr' is no numeric axis"),
        (BASE + "rates: {tolerence: 1}", "rates.tolerence: unknown key; did you mean 'tolerance'"),
        (BASE + "figures: [eror]", "figures.0: .*did you mean 'error'"),
        ("problem: {family: fredhom}", "problem.family: .*did you mean 'fredholm'"),
        (
            "problem: {family: fredholm, kernel: laplase}",
            "problem.kernel: .*did you mean 'laplace'",
        ),
        ("problem: {family: fredholm, kernel: 1/t}", "problem: .*not finite at t = 0"),
        ("problem: {family: fredholm, nsr: 1, sigma: 1}", "problem: .*not both"),
        ("problem: {family: particles, model: opinon}", "problem.model: .*did you mean 'opinion'"),
        ("problem: {family: matrix, operator: A.npy, truth: x}", "problem.operator: no such file"),
        ("problem: {family: toeplitz, model_error: 1}", "problem.model_error: every lag"),
        ("seed: 1", "problem: is required"),
        ("- 1", "must hold the keys"),
        ("problem:\n\tfamily: fredholm", "line 2: .*not tabs"),
        ("problem: !!python/object/apply:os.system [ls]", "line 1: could not determine"),
        ("problem: &a [*a]", "refers to itself"),
    ],
)
def test_one_message_names_the_file_the_key_and_the_cause(text, message, tmp_path):
    (tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(InputError, match=rf"^\S*bad\.yaml: .*{message}") as caught:
        load_study(tmp_path / "bad.yaml")
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_numbers_line_ends_and_encodings(encoding, tmp_path):
    text = BASE + "title: Café\nsweep: {nsr: [1e-3]}\nreplicates: 1e2\nseed: 010\n"
    (tmp_path / "s.yaml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    valid = load_study(tmp_path / "s.yaml")
    spec = valid.study.spec
    assert (spec.title, valid.families[0].nsr, spec.replicates, spec.seed) == (
        "Café",
        0.001,
        100,
        10,
    )


@pytest.mark.parametrize(
    "text",
    [
        BOMB,
        "problem: " + "[" * 5000,
        "problem: {family: fredholm, nodes: 1e6, observations: 1e6}",
        "problem: {family: toeplitz, n: 1e9}",
        BASE + "replicates: 1e6\nsweep: {nodes: [" + ",".join(map(str, range(2, 99))) + "]}",
        BASE + "sweep: {" + ",".join(f"{k}: {list(range(2, 999))}" for k in ("nodes", "nsr")) + "}",
    ],
    ids=range(6),
)
def test_a_study_past_the_limits_is_refused_within_two_gigabytes(text, tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))

    (tmp_path / "big.yaml").write_text(text)
    output = cli("run", "big.yaml", cwd=tmp_path, succeeds=False, preexec_fn=cap, timeout=60)
    assert output.startswith("error: big.yaml: ")
    assert "limit" in output
    assert not (tmp_path / "results").exists()


@pytest.mark.parametrize(
    "formula",
    [
        "__import__('os').system('true')", "x.__class__", "(lambda: 1)()", "[x for x in x]", "x[0]",
        "open(x)", "'a'*9**9", "9**9**9**9", "1 << 10**9", "x if x else x", "sin(x, x)",
        "sin", "x(1)",
        "-" * 300 + "x", "(" * 190 + "x" + "**x)" * 50, "x^2", "0 < x < 1", "1" * 399, "x;x", "1j",
    ],
)  # fmt: skip
def test_a_formula_cannot_run_code_or_hang(formula):
    with pytest.raises(InputError):
        evaluate(formula, x=np.arange(3.0))


def test_formulas_compute_what_they_say():
    x = np.linspace(-2, 2, 9)
    found = evaluate(
        "where((x > 0) & (x < 1.5), sqrt(x), -x**2) + (x == 0) - max(x, 1) * 2**-1", x=x
    )
    inner = np.where((x > 0) & (x < 1.5), np.abs(x) ** 0.5, -(x**2))
    np.testing.assert_allclose(found, inner + (x == 0) - np.maximum(x, 1) / 2)


def test_every_shipped_study_is_listed_and_valid():
    listed = read_settings({"project": str(ROOT)}).studies
    listed += read_yaml(ROOT / "config" / "paper.yaml")["studies"]
    paths = {study_path(name, ROOT) for name in listed}
    assert paths == set((ROOT / "config" / "studies").rglob("*.yaml"))
    assert all(load_study(path).families for path in paths)


def test_the_list_of_studies_is_checked(tmp_path):
    with pytest.raises(InputError, match="did you mean 'fredholm'"):
        Run({"studies": ["fredholn"]}).plan()
    with pytest.raises(InputError, match="study: unknown key; did you mean 'studies'"):
        Run({"study": "fredholm"}).plan()
    twins = [str(write_study(tmp_path / folder / "s.yaml")) for folder in "ab"]
    with pytest.raises(InputError, match="two are named 's'"):
        Run({"studies": twins}).plan()
