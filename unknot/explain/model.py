"""A program as the matcher sees it, whichever language it was read from."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum, auto
from functools import cached_property

from unknot.explain.findings import Place
from unknot.explain.trees import GLOBAL, NOTHING, Form, Node, SourceFile, free_variables, name
from unknot.program.languages import Language

_SHOWN = 80


class ContainerKind(StrEnum):
    MODULE = auto()
    NAMESPACE = auto()
    CLASS = auto()
    STRUCT = auto()
    UNION = auto()
    ENUM = auto()
    FUNCTION = auto()  # holds a function's nested functions and local classes


@dataclass(frozen=True)
class Annotation:
    name: str
    node: Node
    text: str
    place: Place


@dataclass(eq=False, kw_only=True)
class Declaration:
    name: str
    place: Place
    """Of its head."""
    type: str = ""
    """For a function, what it returns."""
    access: str = ""
    modifiers: tuple[str, ...] = ()
    annotations: tuple[Annotation, ...] = ()


@dataclass(eq=False, kw_only=True)
class Variable(Declaration):
    """A parameter, a local variable or an attribute."""

    value: Node = NOTHING
    """The default, or the first value."""
    inferred: bool = False
    """The type is not declared: it is the class that the value calls."""
    star: str = ""
    """`*` or `**` for a parameter that gathers arguments."""
    is_keyword_only: bool = False
    is_copy: bool = False
    """It holds a copy of what it is given, as a C++ variable without `&` or `*` does."""


@dataclass(eq=False)
class Statement:
    node: Node
    place: Place
    """Without the statements that it holds."""
    text: str
    body: Sequence["Statement"] = ()
    orelse: Sequence["Statement"] = ()
    declares: Sequence[Variable] = ()
    origin: "Function | None" = None
    """Set on a copy that stands in for a call: the function that it comes from."""
    file: SourceFile | None = None
    """Set on those that hold a value."""
    is_rewritten: bool = False
    """It stands in for a loop, whose refactoring has been named."""

    @cached_property
    def parts(self) -> list[Node]:
        return self.node.walk()

    @cached_property
    def variables(self) -> frozenset[Node]:
        return frozenset(part for part in self.parts if part.is_variable)

    @cached_property
    def binds(self) -> list[Node]:
        binders = (Form.ASSIGN, Form.FOR, Form.LAMBDA)
        found = [part.children[0] for part in self.parts if part.form in binders]
        if self.node.form is Form.CATCH:
            found.append(self.node.children[1])
        return [each for target in found for each in target.targets()]

    @cached_property
    def reads(self) -> frozenset[Node]:
        """The variables whose values it uses, without those of its comprehensions and lambdas."""
        return frozenset(free_variables(self.node) if self.node[:2] != GLOBAL else ())

    @cached_property
    def assigns(self) -> list[Node]:
        """What it binds, without the variables of its comprehensions and lambdas."""
        inner = {each for part in self.parts for each in part.own_variables}
        outer = self.node.children[0].targets() if self.node.form in (Form.ASSIGN, Form.FOR) else []
        return [each for each in self.binds if each in outer or each not in inner]

    @property
    def is_loop(self) -> bool:
        return self.node.form in (Form.FOR, Form.WHILE) or self.node.label == "for_statement"

    def set(self, node: Node) -> None:
        self.node = node
        for known in ("parts", "variables", "binds", "reads", "assigns"):
            vars(self).pop(known, None)

    def subtree(self) -> Iterator["Statement"]:
        """Itself and all that it holds."""
        yield self
        for child in (*self.body, *self.orelse):
            yield from child.subtree()


def _defines(statement: Statement, variable: Node) -> bool:
    """Not so `x += 1`; nor in C++ an assignment that is no declaration."""
    is_declaration = bool(statement.declares) or statement.node.form is not Form.ASSIGN
    return is_declaration and variable in statement.assigns and variable not in statement.reads


class Body:
    """A function's statements in the order of the text, and where each one stands."""

    def __init__(self, block: Sequence[Statement]) -> None:
        self.block = block
        self.all = [each for statement in block for each in statement.subtree()]
        self.index = {statement: at for at, statement in enumerate(self.all)}
        self.parent = {c: s for s in self.all for c in (*s.body, *s.orelse)}
        self.in_else = {child for statement in self.all for child in statement.orelse}

    @cached_property
    def uses(self) -> dict[Node, list[Statement]]:
        return self._holders(lambda statement: (p for p in statement.parts if p.is_variable))

    @cached_property
    def bindings(self) -> dict[Node, list[Statement]]:
        return self._holders(lambda statement: statement.binds)

    @cached_property
    def defined(self) -> set[Node]:
        """The names that it gives a value which does not come from their last."""
        bindings = ((v, found) for v, found in self.bindings.items() if not v.is_field)
        return {v for v, found in bindings if any(_defines(each, v) for each in found)}

    def _holders(self, nodes: Callable[[Statement], Iterable[Node]]) -> dict[Node, list[Statement]]:
        found: dict[Node, list[Statement]] = {}
        for statement in self.all:
            for variable in dict.fromkeys(nodes(statement)):
                found.setdefault(variable, []).append(statement)
        return found

    @cached_property
    def globals(self) -> set[Node]:
        """Names that it binds for an outer scope."""
        declarations = (s.node for s in self.all if s.node[:2] == GLOBAL)
        return {each for declaration in declarations for each in declaration.children}

    def block_of(self, statement: Statement) -> Sequence[Statement]:
        if not (parent := self.parent.get(statement)):
            return self.block
        return parent.orelse if statement in self.in_else else parent.body

    @property
    def blocks(self) -> list[Sequence[Statement]]:
        return [self.block, *(block for s in self.all for block in (s.body, s.orelse))]

    @cached_property
    def position(self) -> dict[Statement, int]:
        """Within its own block."""
        return {statement: at for block in self.blocks for at, statement in enumerate(block)}

    def ancestors(self, statement: Statement) -> Iterator[Statement]:
        while parent := self.parent.get(statement):
            yield (statement := parent)


@dataclass(eq=False, kw_only=True)
class Function(Declaration):
    owner: "Container"
    extent: Place
    parameters: list[Variable] = field(default_factory=list)
    """Without Python's `self`."""
    block: list[Statement] = field(default_factory=list)
    inner: "Container | None" = None
    doc: str = ""
    is_constructor: bool = False
    has_wrong_self: bool = False
    """A Python method lacks `self`, or has it though it is static."""
    imports: dict[str, Statement] = field(default_factory=dict)
    """Those that stand in it, by the name that each one binds."""
    prototypes: list[Place] = field(default_factory=list)
    """Where C++ declares it apart from its definition."""

    @cached_property
    def body(self) -> Body:
        return Body(self.block)

    @property
    def parameter_names(self) -> list[str]:
        return [each.name for each in self.parameters]

    def variable(self, node: Node) -> Variable | None:
        """The parameter of this name, or else the first declaration in its body."""
        declared = (each for s in self.body.bindings.get(node, ()) for each in s.declares)
        return next((v for v in (*self.parameters, *declared) if name(v.name) == node), None)

    def parameter(self, variable: Node) -> Variable | None:
        return next((each for each in self.parameters if name(each.name) == variable), None)

    @property
    def title(self) -> str:
        return self.owner.title if self is self.owner.code else self.owner.qualify(self.name)

    @property
    def address(self) -> str:
        return self.title if self.owner.parent else f"{self.name} of {self.place.file}"


@dataclass(eq=False, kw_only=True)
class Container(Declaration):
    kind: ContainerKind
    extent: Place
    parent: "Container | None" = None
    bases: tuple[str, ...] = ()
    functions: list[Function] = field(default_factory=list)
    attributes: dict[str, Variable] = field(default_factory=dict)
    children: list["Container"] = field(default_factory=list)
    imports: dict[str, Statement] = field(default_factory=dict)
    """By the name that each one binds."""
    language: Language | None = None
    """Of a module."""
    has_own_headers: bool = False
    """A C++ file includes headers of the project, which may declare anything."""

    @cached_property
    def code(self) -> Function:
        """The statements that stand directly in it, attributes' declarations among them."""
        return Function(name="", place=self.place, extent=self.extent, owner=self)

    @property
    def is_class(self) -> bool:
        return self.kind not in (
            ContainerKind.MODULE,
            ContainerKind.NAMESPACE,
            ContainerKind.FUNCTION,
        )

    @property
    def module(self) -> "Container":
        return self.parent.module if self.parent else self

    @property
    def is_cpp(self) -> bool:
        return self.module.language is Language.CPP

    @property
    def title(self) -> str:
        return self.parent.qualify(self.name) if self.parent else self.place.file

    @cached_property
    def used_by_functions(self) -> set[Node]:
        """The variables that its functions take from outside themselves."""
        found: set[Node] = set()
        for function in self.all_functions():
            body = function.body
            own = {*body.bindings, *map(name, function.parameter_names)} - body.globals
            found |= body.uses.keys() - own
        return found

    def declares(self, variable: Variable) -> bool:
        """By a statement that stands directly in it, and not in a method."""
        return any(variable in statement.declares for statement in self.code.block)

    def qualify(self, name: str) -> str:
        return f"{self.title}.{name}" if self.parent else name

    def add_child(self, kind: ContainerKind, head: Place, extent: Place) -> "Container":
        child = Container(kind=kind, name=head.name, place=head, extent=extent, parent=self)
        self.children.append(child)
        return child

    def all_functions(self) -> list[Function]:
        return [function for home in self.subtree() for function in home.functions]

    def subtree(self) -> Iterator["Container"]:
        """Itself and all that it holds, in functions too."""
        yield self
        for child in (*self.children, *(each.inner for each in self.functions if each.inner)):
            yield from child.subtree()


def new_module(file: str, code: str, language: Language) -> Container:
    whole = Place(file, 1, code.removesuffix("\n").count("\n") + 1, file)
    return Container(
        kind=ContainerKind.MODULE,
        name=file,
        place=replace(whole, end=1),
        extent=whole,
        language=language,
    )


def new_inner(function: Function, title: str) -> Container:
    """For the functions and classes that are defined in `function`."""
    place, extent, parent = function.place, function.extent, function.owner
    return Container(
        kind=ContainerKind.FUNCTION, name=title, place=place, extent=extent, parent=parent
    )


def one_line(text: str) -> str:
    text = " ".join(text[: 4 * _SHOWN].split())
    return text if len(text) <= _SHOWN else text[: _SHOWN - 3] + "..."


def base_name(written: str) -> str:
    """A class's own name, from `a.B[T]` or `a::B<T>`."""
    return re.split(r"\.|::", re.split(r"[<\[(]", written)[0])[-1]
