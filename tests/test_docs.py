"""The manual's examples run, and print what it shows. Run this file with Python to rewrite that output."""

import contextlib
import doctest
import io
import os
import re
import shlex
import subprocess
import tempfile
from pathlib import Path
from unittest import mock

import pytest

from glmconsult.cli.main import run

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# A comment above a block may give the shell filter that cuts its excerpt from the whole output.
EXAMPLE = re.compile(
    r"^(?P<lead>(?:<!-- excerpt: (?P<filter>.*) -->\n```console\n)?\$ glmconsult (?P<arguments>.*)\n)"
    r"(?P<shown>(?:(?!\$ |```).*\n)*)",
    re.MULTILINE,
)


def output_of(arguments, shell_filter):
    stream = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True)
    with contextlib.redirect_stdout(stream), contextlib.redirect_stderr(stream):
        status = run(shlex.split(arguments))
    printed = stream.buffer.getvalue()
    assert status == 0, printed
    return (
        subprocess.check_output(shell_filter, shell=True, input=printed) if shell_filter else printed
    ).decode()


def brought_up_to_date(page):
    def rerun(example):
        output = output_of(example["arguments"], example["filter"]).rstrip("\n") + "\n"
        return example["lead"] + (output if example["shown"] else "")

    with (
        tempfile.TemporaryDirectory() as scratch,
        contextlib.chdir(scratch),
        mock.patch.dict(os.environ, COLUMNS="80"),
    ):
        return EXAMPLE.sub(rerun, page.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_the_output_shown_is_current(page):
    assert page.read_text(encoding="utf-8") == brought_up_to_date(page), "Run: python tests/test_docs.py"


def test_the_python_examples(monkeypatch):
    monkeypatch.chdir(ROOT)
    text = (ROOT / "docs/python.md").read_text(encoding="utf-8").replace("```", "\n")
    results = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, "python.md", None, 0))
    assert results.attempted
    assert not results.failed


def test_links_lead_somewhere():
    links = [
        (page, link) for page in PAGES for link in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text("utf-8"))
    ]
    assert [link for page, link in links if not (page.parent / link).exists()] == []


if __name__ == "__main__":
    for each in PAGES:
        each.write_text(brought_up_to_date(each), encoding="utf-8")
