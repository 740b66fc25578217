"""Imports flow one way."""

import ast
from pathlib import Path

PACKAGE = Path(__file__).parent.parent / "glmconsult"
LAYERS = [
    {
        "version",
        "errors",
        "arrays",
        "progress",
        "threads",
        "spec",
        "figure",
        "report",
        "numerals",
        "command",
        "names",
        "combinations",
        "shells",
        "algebra",
    },
    {"data"},
    {"design"},
    {"models"},
    {"fitting"},
    {"inference"},
    {"checks"},
    {"estimands"},
    {"narrate"},
    {"analysis", "assembly", "consult", "predict", "what_if", "compare", "export"},
    {"render"},
    {"api", "__init__", "cli", "__main__"},
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("glmconsult."):
            yield node.module.split(".")[1]
        elif isinstance(node, ast.Import):
            yield from (each.name.split(".")[1] for each in node.names if each.name.startswith("glmconsult."))


def test_nothing_is_imported_by_a_string():
    ways = ("import_module", "resolve_name", "__import__")
    assert [
        path.name for path in PACKAGE.rglob("*.py") if any(map(path.read_text("utf-8").count, ways))
    ] == []


def test_every_public_call_comes_from_the_package_itself():
    import glmconsult
    from glmconsult.compare import compare
    from glmconsult.render.formats import render
    from glmconsult.what_if import what_if

    assert (glmconsult.compare, glmconsult.render, glmconsult.what_if) == (compare, render, what_if)
    assert all(callable(getattr(glmconsult, name)) for name in glmconsult.__all__ if name != "__version__")


def test_a_module_imports_only_from_the_layers_above_it():
    upstream = [
        (str(path.relative_to(PACKAGE)), part)
        for path in PACKAGE.rglob("*.py")
        for part in imported_parts(path)
        if DEPTH[part] > DEPTH[path.relative_to(PACKAGE).parts[0].removesuffix(".py")]
    ]
    assert upstream == []
