import ast
import graphlib
import importlib
import re
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MAY_IMPORT = {
    "transforms": set(),
    "store": set(),
    "analysis": {"store", "transforms"},
    "panel": {"analysis", "store", "transforms"},
}
PUBLIC = {
    "transforms": ["InputError"],
    "store": ["LogError", "query"],
    "analysis": [
        "Audit",
        "Comparison",
        "Power",
        "Results",
        "analyse",
        "audit",
        "compare",
        "export",
        "power",
    ],
    "panel": [
        "RunResult",
        "Study",
        "freeze",
        "import_verdicts",
        "merge",
        "plan",
        "run",
        "run_async",
        "run_comparison",
        "show",
        "status",
    ],
}


def imports(folder):
    return (name for path in (ROOT / folder).rglob("*.py") for name in imports_of(path))


def imports_of(path):
    """The full name of everything that a file imports, also inside its functions."""
    package = ["blindpanel", *path.relative_to(ROOT).parts[:-1]]
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else []
            yield from (".".join(filter(None, [*base, node.module, a.name])) for a in node.names)


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_go_one_way(package):
    names = [name.split(".") for name in imports(package)]
    assert {name[1] for name in names if name[0] == "blindpanel"} - {package} == MAY_IMPORT[package]
    libraries = {name[0] for name in names}
    assert ("duckdb" in libraries) == (package == "store")
    assert ("aiohttp" in libraries) == (package == "panel")


def test_the_scheduler_imports_only_the_store_and_the_providers():
    ours = [name for name in imports("panel/scheduler") if name.startswith("blindpanel.")]
    allowed = ("blindpanel.store.", "blindpanel.panel.providers.", "blindpanel.panel.scheduler.")
    assert [name for name in ours if not name.startswith(allowed)] == []


def test_no_modules_import_each_other_in_a_circle():
    paths = {
        ".".join(["blindpanel", *path.relative_to(ROOT).with_suffix("").parts]): path
        for package in MAY_IMPORT
        for path in (ROOT / package).rglob("*.py")
    }
    paths = {name.removesuffix(".__init__"): path for name, path in paths.items()}
    graph = {
        module: {name if name in paths else name.rpartition(".")[0] for name in imports_of(path)}
        for module, path in paths.items()
    }
    graphlib.TopologicalSorter(graph).prepare()


@pytest.mark.parametrize("package", PUBLIC)
def test_the_public_names_are_exactly_these(package):
    module = importlib.import_module(f"blindpanel.{package}")
    assert module.__all__ == PUBLIC[package]
    assert all(getattr(module, name).__doc__ for name in module.__all__)
    assert (ROOT / package / "py.typed").exists()


def test_a_wheel_holds_every_kind_of_file_that_the_packages_have():
    setuptools = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]
    packed = {Path(pattern).suffix for pattern in setuptools["package-data"]["*"]}
    kinds = {path.suffix for package in MAY_IMPORT for path in (ROOT / package).rglob("*.*")}
    assert kinds - {".py", ".pyc", ""} <= packed


def test_no_pattern_repeats_a_group_possessively_which_python_3_11_2_gets_wrong():
    possessive = re.compile(r"\)([*+?]|\{+[\d,]+\}+)\+(?!`)")
    assert not [
        path for path in ROOT.glob("transforms/**/*.py") if possessive.search(path.read_text())
    ]
