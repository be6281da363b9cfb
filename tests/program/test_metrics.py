import pytest

from unknot.program.metrics import Metrics, measure


@pytest.mark.parametrize(
    ("code", "cc"),
    [
        ("", 1),
        ("for x in y:\n    if x and z:\n        pass\nelse:\n    pass", 5),
        ("def f():\n    pass\ndef g():\n    pass", 1),
        ("def f():\n    def g():\n        while a:\n            pass", 2),
        ("def f():\n    class A:\n        b = 1 if a else 2\n        def g(s): return a or b", 3),
        ("async def f():\n    async for x in y:\n        pass", 2),
        ("f = lambda x: 1 if x else 2", 2),
        ("def f(a=[x for x in y]):\n    pass", 2),
        ("[x for y in z if y for x in y if x if not x]", 6),
        ("match x:\n    case 1: pass\n    case [a]: pass\n    case _: pass", 3),
        ("try:\n    pass\nexcept A:\n    pass\nexcept B:\n    pass\nelse:\n    pass", 4),
        ("with a:\n    assert b", 2),
        ("assert a or all(x for x in y), 'a' if a else 'b'", 5),
        ("match x:\n    case 1 if a and b: pass\n    case n if n: pass\n    case _: pass", 6),
        ("try:\n    a or b\nexcept* A:\n    pass\nexcept* B:\n    pass\nelse:\n    pass", 5),
    ],
)
def test_cc_counts_decisions_in_every_scope(code, cc):
    assert measure(code).cc == cc


def test_all_measures():
    code = "# note\nif a:  # why\n    if b:\n\n        c = '#'\n"
    assert measure(code) == Metrics(cc=3, cognitive=3, loc=5, tokens=9, chars=47, comments=2)
