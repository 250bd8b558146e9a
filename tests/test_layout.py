import ast
import importlib
import re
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
    "panel": ["RunResult", "Study", "run", "run_async"],
}


def imports(folder):
    """The full name of everything that a folder's files import."""
    for path in (ROOT / folder).rglob("*.py"):
        package = ["blindpanel", *path.relative_to(ROOT).parts[:-1]]
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                base = package[: len(package) - node.level + 1] if node.level else []
                yield from (
                    ".".join(filter(None, [*base, node.module, a.name])) for a in node.names
                )


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_go_one_way(package):
    names = [name.split(".") for name in imports(package)]
    assert {name[1] for name in names if name[0] == "blindpanel"} - {package} == MAY_IMPORT[package]
    libraries = {name[0] for name in names}
    assert ("duckdb" in libraries) == (package == "store")
    assert ("aiohttp" in libraries) == (package == "panel")


def test_the_scheduler_knows_nothing_of_cues_or_statistics():
    assert not [name for name in imports("panel/running") if ".cues" in name or ".analysis" in name]


@pytest.mark.parametrize("package", PUBLIC)
def test_the_public_names_are_exactly_these(package):
    module = importlib.import_module(f"blindpanel.{package}")
    assert module.__all__ == PUBLIC[package]
    assert all(getattr(module, name).__doc__ for name in module.__all__)
    assert (ROOT / package / "py.typed").exists()


def test_no_pattern_repeats_a_group_possessively_which_python_3_11_2_gets_wrong():
    possessive = re.compile(r"\)([*+?]|\{+[\d,]+\}+)\+(?!`)")
    assert not [
        path for path in ROOT.glob("transforms/**/*.py") if possessive.search(path.read_text())
    ]
