"""Rewrites a test's calls to report their values and arguments to `inside/watcher.py`."""

import ast

from unknot.core.source import parse_fragment
from unknot.core.unparsing import unparse
from unknot.gate.behaviour.calls import is_array

_GUARD = """\
try: pass
except Exception as __fault__:
    if not __raised__(__fault__): raise
"""


def _call(name: str, value: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), [value], [])


def watch_steps(code: str) -> str:
    """The statements, with each one's value, or what the program raises, handed to the watcher."""
    steps: list[ast.stmt] = []
    for step in parse_fragment(watch_arguments(code, "exec")).body:
        if isinstance(step, ast.Pass):
            steps.append(step)
            continue
        if isinstance(step, ast.Expr):
            step.value = _call("__value__", step.value)
        guarded = parse_fragment(_GUARD).body[0]
        vars(guarded)["body"] = [step]
        steps.append(guarded)
    return unparse(ast.Module(steps, []))


def watch_arguments(call: str, mode: str = "eval") -> str:
    """The call, with every argument that may be changed in place handed to the watcher first."""
    tree = parse_fragment(call, mode=mode)

    def watched(value: ast.expr) -> ast.expr:
        mutable = ast.List | ast.Dict | ast.Set | ast.Name
        plain = isinstance(value, mutable | ast.Tuple)
        if is_array(value) or (plain and any(isinstance(n, mutable) for n in ast.walk(value))):
            return _call("__argument__", value)
        return value

    for node in [n for n in ast.walk(tree) if isinstance(n, ast.Call) and not is_array(n)]:
        node.args = [watched(value) for value in node.args]
        for keyword in node.keywords:
            keyword.value = watched(keyword.value)
    return unparse(tree)
