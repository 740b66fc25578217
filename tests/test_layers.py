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
    },
    {"data"},
    {"design"},
    {"models"},
    {"fitting"},
    {"inference"},
    {"checks"},
    {"estimands", "narrate"},
    {"analysis", "assembly", "consult", "predict", "what_if", "compare", "__init__"},
    {"render"},
    {"cli", "__main__"},
]
DEPTH = {name: depth for depth, names in enumerate(LAYERS) for name in names}


def imported_parts(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("glmconsult."):
            yield node.module.split(".")[1]


def test_a_module_imports_only_from_the_layers_above_it():
    upstream = [
        (str(path.relative_to(PACKAGE)), part)
        for path in PACKAGE.rglob("*.py")
        for part in imported_parts(path)
        if DEPTH[part] > DEPTH[path.relative_to(PACKAGE).parts[0].removesuffix(".py")]
    ]
    assert upstream == []
