import ast
import symtable
from collections import Counter

from hypothesis import given

from tests.program.programs import NAMES, QUICK, programs
from unknot.program.nodes import DEFINITIONS
from unknot.program.scopes import Names


def tables(table):
    yield table
    for child in table.get_children():
        yield from tables(child)


@QUICK
@given(programs)
def test_each_definition_has_the_local_and_outer_variables_that_the_compiler_gives_it(code):
    def kind(scope, name):
        owner = scope.owner(name)
        return "local" if owner is scope else "free" if owner and owner.parent else "global"

    mentions = {(each.scope, each.name) for each in Names(ast.parse(code)).mentions}
    ours = Counter(
        (scope.node.lineno, name, kind(scope, name))
        for scope, name in mentions
        if isinstance(scope.node, DEFINITIONS) and name in NAMES
    )
    compilers = Counter(
        (table.get_lineno(), name, "local" if s.is_local() else "free" if s.is_free() else "global")
        for table in tables(symtable.symtable(code, "program", "exec"))
        for s in table.get_symbols()
        if table.get_name() in NAMES and (name := s.get_name()) in NAMES
        if s.is_referenced() or s.is_local() or s.is_declared_global()
    )
    assert ours == compilers
