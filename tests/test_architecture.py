"""Imports run one way, and shared code knows no family or method by name."""

import ast
import graphlib
import inspect

import pytest

import regbench
from regbench.registry import BUILT_IN
from tests.helpers import ROOT

PACKAGE = ROOT / "src" / "regbench"
LAYERS = (
    "__init__", "errors", "bundle", "status", "parameters", "problem", "linalg", "io", "candidates",
    "regularizers", "selectors", "peers", "families", "registry", "analysis", "report", "solving",
    "study", "workflow", "cli", "__main__",
)  # fmt: skip
TREES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts): ast.parse(path.read_text())
    for path in PACKAGE.rglob("*.py")
}


def imports(tree):
    """Those inside functions, and those for type checking, too."""
    for node in ast.walk(tree):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        if isinstance(node, ast.ImportFrom):
            assert not node.level, "a relative import would escape this test"
            names = [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        yield from {
            name.removeprefix("regbench.") for name in names if "regbench." in name
        } & TREES.keys()


def test_no_import_goes_upward():
    def layer(module):
        return LAYERS.index(module.partition(".")[0])

    pairs = [(module, target) for module, tree in TREES.items() for target in imports(tree)]
    assert len(pairs) > 300
    assert [pair for pair in pairs if layer(pair[1]) > layer(pair[0])] == []


def test_there_is_no_import_cycle():
    graph = {module: set(imports(tree)) for module, tree in TREES.items()}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(TREES)


def test_shared_code_names_no_family_method_or_axis():
    # These are also words of their own: a file's role, a figure, a dimension.
    names = {name for kind in BUILT_IN.values() for name in kind}
    names -= {"operator", "lcurve", "particles", "image"}
    names |= {"nsr", "dx", "dt", "samples", "trajectories"}
    shared = (
        "problem",
        "linalg",
        "candidates",
        "analysis",
        "report",
        "solving",
        "study",
        "workflow",
    )
    found = [
        (module, node.value)
        for module, tree in TREES.items()
        if module.startswith(shared) and module != "study.spec"  # which holds the default methods
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and node.value in names
    ]
    assert found == []


@pytest.mark.parametrize("name", regbench.__all__)
def test_a_public_function_documents_every_parameter(name):
    found = getattr(regbench, name)
    assert found.__doc__
    if inspect.isfunction(found):
        parameters, _, returns = found.__doc__.partition("Returns\n")
        assert returns
        assert [p for p in inspect.signature(found).parameters if p not in parameters] == []
