"""Benchmarks are not run here. These tests keep them from falling behind the code."""

import ast
import sys
from pathlib import Path

import pytest

from benchmarks import __main__ as benchmarks


@pytest.mark.parametrize("name", benchmarks.summaries())
def test_each_starts_and_says_how_to_run_it(name, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["benchmarks", name, "--help"])
    with pytest.raises(SystemExit, match="0"):
        benchmarks.main()
    assert f"usage: python -m benchmarks {name}" in capsys.readouterr().out


def test_none_imports_from_the_tests():
    for file in Path(benchmarks.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [getattr(node, "module", None) or alias.name for alias in node.names]
                assert "tests" not in [name.partition(".")[0] for name in names], file
