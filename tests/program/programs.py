"""Small programs, drawn at random, that use every way to bind a name."""

from textwrap import indent

from hypothesis import settings
from hypothesis import strategies as st

QUICK = settings(derandomize=True, max_examples=60, deadline=None, database=None)
NAMES = ("a", "b", "é", "合計", "len")

_SIMPLE = (
    "{0} = 'ü😀' + {1}",
    "print('é', {0}); {1} += {2}",
    "{0}, *{1} = (\n  {2},  # ü\n  1)",
    "print([{0} for {1} in {2}])",
    "print(lambda {0}={1}: {2})",
    "print(f'é{{{0}}}', x.{1}, {2}=1)",
    "print({0} := {1})",
    "import os as {0}",
    "del {0}",
    "global {0}",
)
_HEADERS = (
    "def {0}({1}, /, *, k={2}):",
    "class {0}({1}):",
    "for {0} in {1}:",
    "with {0} as {1}:",
    "if {0}: pass\nelif {1}:",
    "try: pass\nexcept {0} as {1}:",
    "match {0}:\n case {{1: [*{1}], **{2}}}:",
)


def _lines(templates):
    names = st.lists(st.sampled_from(NAMES), min_size=3, max_size=3)
    return st.builds(lambda line, own: line.format(*own) + "\n", st.sampled_from(templates), names)


def _blocks(inner):
    block = st.lists(inner, min_size=1, max_size=3).map("".join)
    return st.builds(lambda head, body: head + indent(body, "    "), _lines(_HEADERS), block)


def _compiles(code):
    try:
        return bool(compile(code, "program", "exec"))
    except SyntaxError:
        return False


_statements = st.recursive(_lines(_SIMPLE), _blocks, max_leaves=5)
programs = (
    st.lists(_statements.filter(_compiles), min_size=1, max_size=4).map("".join).filter(_compiles)
)
