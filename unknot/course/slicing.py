"""Which statements of a test file each case needs, and a copy without what only some need.

Variables, attributes, fixtures and strings that spell a name all count as one kind of name, so a
statement may be taken as needed when it is not, but hardly the other way round.
"""

import ast
import re
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass

from unknot.core.unparsing import unparse
from unknot.program.nodes import FUNCTIONS
from unknot.program.spans import Spans, Splice, line_range, spliced

_SET_UP = re.compile(r"(async)?set_?up", re.I)
_PATCHING = frozenset({"patch", "start", "enterContext", "addCleanup", "chdir"})
_CALLED_BY_RUNNER = re.compile(r"(?i:(async)?(set_?up|tear_?down))|load_tests$|pytest|test|__")


@dataclass(frozen=True, eq=False)
class Dependency:
    node: ast.stmt
    binds: frozenset[str]
    """The names that it defines, or whose values it changes."""
    uses: frozenset[str]

    @property
    def runs_unasked(self) -> bool:
        """Whether it has an effect though no other statement names it."""
        if isinstance(self.node, FUNCTIONS):
            decorators = "".join(map(unparse, self.node.decorator_list))
            return "autouse" in decorators or bool(_CALLED_BY_RUNNER.match(self.node.name))
        patches = not isinstance(self.node, ast.ClassDef) and self.uses & _PATCHING
        return not self.binds or bool(patches)


def statement(node: ast.stmt, imported: Set[str] = frozenset()) -> Dependency:
    """To change what is `imported`, as `sys.path.append` does, binds no name."""
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            binds = {node.name}
        case ast.Import(aliases) | ast.ImportFrom(names=aliases):
            binds = {one.asname or one.name.partition(".")[0] for one in aliases} - {"*"}
        case _:
            binds = set(_changed(node)) - imported
    return Dependency(node, frozenset(binds), names_in(node))


def names_in(node: ast.AST) -> frozenset[str]:
    """The names that it takes from elsewhere."""
    found, own = set(), set()
    for inner in ast.walk(node):
        match inner:
            case ast.Name(name, ast.Store()):
                own.add(name)
            case ast.Name(name) | ast.arg(name):
                found.add(name)
    if isinstance(node, (*FUNCTIONS, ast.For, ast.With)):
        found -= own
    for inner in ast.walk(node):
        match inner:
            case ast.Attribute(attr=name) | ast.alias(name, str()) | ast.Global([name, *_]):
                found.add(name)
            case ast.Constant(str(text)) if re.fullmatch(r"[\w.]{1,200}", text):
                found.update(text.split("."))
    return frozenset(found)


def imported_names(tree: ast.AST) -> frozenset[str]:
    imports = (node for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom))
    return frozenset(name for node in imports for name in statement(node).binds)


def _changed(node: ast.AST) -> Iterator[str]:
    for inner in ast.walk(node):
        match inner:
            case ast.Name(ctx=ast.Store()) | ast.Attribute(ctx=ast.Store()):
                yield _owner(inner)
            case ast.Subscript(owner, ctx=ast.Store()) | ast.Expr(
                ast.Call(ast.Attribute(owner))
            ) if (name := _owner(owner)) not in ("", "self", "cls"):
                yield name
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                yield name


def _owner(node: ast.AST) -> str:
    """`rows` for `rows[0].cells`, and for `self.rows`."""
    match node:
        case ast.Name(name) | ast.Attribute(ast.Name("self" | "cls"), name):
            return name
        case ast.Attribute(inner) | ast.Subscript(inner):
            return _owner(inner)
    return ""


def needed_by(roots: Iterable[Dependency], among: Sequence[Dependency]) -> set[Dependency]:
    """The roots, what they name, what that names, and so on."""
    found: set[Dependency] = set()
    new = set(roots)
    while new:
        found |= new
        names = {name for each in new for name in each.uses}
        new = {each for each in among if each.binds & names} - found
    return found


def split(tree: ast.Module, cases: Set[ast.AST], cut: Set[ast.AST]) -> tuple[list[ast.stmt], ...]:
    """What the `cut` ones of the test `cases` need, and the part of it that nothing else needs."""
    every = list(_statements(tree.body, cases, cut, imported_names(tree)))
    roots = {each for each in every if _is_cut(each.node, cases, cut)}
    theirs = needed_by(roots, every)
    others = [each for each in every if each.node not in cut]
    kept = needed_by((each for each in others if each not in theirs or each.runs_unasked), others)
    return [each.node for each in theirs], [each.node for each in theirs - kept]


def _is_cut(node: ast.AST, cases: Set[ast.AST], cut: Set[ast.AST]) -> bool:
    """A class goes whole if all its cases do, unless it may inherit others."""
    if not isinstance(node, ast.ClassDef):
        return node in cut
    own = cases & set(ast.walk(node))
    inherits = any(not re.search(r"TestCase$|^object$", unparse(base)) for base in node.bases)
    return bool(own) and own <= cut and not inherits


def _statements(
    body: Sequence[ast.AST], cases: Set[ast.AST], cut: Set[ast.AST], imported: Set[str]
) -> Iterator[Dependency]:
    """Whatever holds cases is taken apart, and so is a set-up method."""
    for node in body:
        is_set_up = isinstance(node, FUNCTIONS) and _SET_UP.match(node.name)
        holds_cases = node not in cases and not cases.isdisjoint(ast.walk(node))
        if not (is_set_up or holds_cases):
            yield statement(node, imported) if isinstance(node, ast.stmt) else _use_of(node)
            continue
        if _is_cut(node, cases, cut) and isinstance(node, ast.ClassDef):
            yield statement(node)
            yield from map(statement, cut & set(ast.walk(node)))  # type: ignore[arg-type]
            continue
        yield from _statements(list(ast.iter_child_nodes(node)), cases, cut, imported)


def _use_of(node: ast.AST) -> Dependency:
    """A base class, a decorator or a condition, which always stays."""
    return Dependency(ast.Pass(), frozenset(), names_in(node))


def without(code: str, removed: Iterable[ast.stmt]) -> str:
    """Their comments go with them. The other lines keep their numbers."""
    spans = Spans(code)
    return spliced(code, [splice for node in removed for splice in replacing(spans, [node])])


def replacing(spans: Spans, block: Sequence[ast.stmt], new: str = "pass") -> Iterator[Splice]:
    """Puts one statement, and as many lines, in the place of these and their comments."""
    first, last = line_range(block[0])[0], line_range(block[-1])[1]
    indent = spans.before(block[0])
    start, end = spans.offset(first, len(indent)), spans.of(block[-1])[1]
    if spans.code[end : spans.offset(last + 1)].lstrip().startswith(";"):
        yield start, end, new + "\\\n" * (last - first)
        return
    deeper = re.compile(rf"[^\n]*(\n\s*^{re.escape(indent)}[ \t]+#.*)*", re.M)
    end += len(found[0]) if (found := deeper.match(spans.code, end)) else 0
    yield start, end, new + "\n" * spans.code.count("\n", start, end)
    while first > 1 and not indent.strip() and re.fullmatch(r"\s*#.*\n", spans.lines[first - 2]):
        first -= 1
        if not re.search("\"\"\"|'''", spans.lines[first - 1]):  # it may end a string
            yield spans.offset(first), spans.offset(first + 1), "\n"
