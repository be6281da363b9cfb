"""What a name, a member or a call refers to in one version, in either language."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import PurePosixPath

from unknot.explain.matching.programs import Snapshot
from unknot.explain.model import (
    Container,
    ContainerKind,
    Declaration,
    Function,
    Statement,
    base_name,
)
from unknot.explain.trees import SELF, Form, Node

Definition = Declaration | Statement
"""A function, a class or a parameter; or the statement that assigns or imports a name."""
_BUILT_IN_MEMBERS = {word for kind in (str, list, dict, set, float) for word in dir(kind)}
_BUILT_IN_MEMBERS |= {"read", "write", "close", "size", "length", "empty", "first", "second"}
_BUILT_IN_MEMBERS |= {"push", "push_back", "top", "front", "back", "begin", "end", "erase", "at"}


class Definitions:
    def __init__(self, snapshot: Snapshot) -> None:
        self.modules = [*snapshot.modules, *snapshot.context]
        self.containers = [each for module in self.modules for each in module.subtree()]
        self.functions = [f for home in self.containers for f in (home.code, *home.functions)]
        """With the statements that stand directly in a module or a class."""
        self._holders = {each.inner: each for each in self.functions if each.inner}
        self._classes: dict[str, list[Container]] = defaultdict(list)
        for each in filter(lambda each: each.is_class, self.containers):
            self._classes[each.name].append(each)
        self.locals, self.members = cache(self._locals), cache(self._members)

    def statements(self) -> Iterator[tuple[Function, Statement]]:
        return ((function, each) for function in self.functions for each in function.body.all)

    # Names

    def _locals(self, function: Function) -> dict[str, list[Definition]]:
        """The names that a function, or the top of a module or a class, defines."""
        home = function.owner if function is function.owner.code else function.inner
        found: dict[str, list[Definition]] = defaultdict(list)
        for each in (*function.parameters, *((*home.functions, *home.children) if home else ())):
            found[each.name].append(each)
        for statement in function.body.all:
            for word in _defined(statement, function):
                found[word].append(statement)
        for word, statement in function.imports.items():
            found[word].append(statement)
        for each in home.all_functions() if home and not home.parent else ():
            for variable in each.body.globals & each.body.defined:
                found[variable.label] += each.body.bindings[variable]
        return dict(found)

    def scope_of(self, word: str, function: Function) -> Function | None:
        """Whose name it is, seen from `function`. None for a built-in or an unknown name."""
        return next((each for each in self._outwards(function) if word in self.locals(each)), None)

    def lookup(self, word: str, function: Function) -> list[Definition]:
        scope = self.scope_of(word, function)
        return self.locals(scope)[word] if scope else []

    def _outwards(self, function: Function) -> Iterator[Function]:
        yield function
        home: Container | None = function.owner
        while home:
            if home in self._holders:
                yield self._holders[home]
            elif not home.is_class or home.is_cpp:
                yield home.code
            home = home.parent
        if function.owner.is_cpp:
            open_ = (c for c in self.containers if not c.is_class or c.kind is ContainerKind.ENUM)
            yield from (each.code for each in open_ if each not in self._holders)
        for word in function.owner.module.imports:
            if word.endswith(".*") and (module := self.module(word[:-2])):
                yield module.code

    @cached_property
    def _by_stem(self) -> dict[str, list[Container]]:
        found = defaultdict(list)
        for module in self.modules:
            found[PurePosixPath(module.name).stem].append(module)
        return found

    def module(self, dotted: str) -> Container | None:
        """The one file of the program that an import of this name can mean."""
        tail = f"/{dotted.lstrip('.').replace('.', '/')}.py"
        found = self._by_stem.get(dotted.rpartition(".")[2], ())
        found = [each for each in found if f"/{each.name}".endswith(tail)]
        return found[0] if len(found) == 1 else None

    def target(self, node: Node, function: Function) -> Definition | None:
        """The one thing that `f` or `module.f` is, through an import too."""
        if node.form is Form.MEMBER:
            home = self.imported_module(node.children[0], function)
            found = self.locals(home.code).get(node.label, []) if home else []
        else:
            found = self.lookup(node.label, function) if node.form is Form.NAME else []
        match found:
            case [Statement(Node(Form.MEMBER, word, (source,)))]:
                module = self.module(source.label)
                found = self.locals(module.code).get(word, []) if module else []
        return found[0] if len(found) == 1 else None

    def imported_module(self, node: Node, function: Function) -> Container | None:
        match self.lookup(node.label, function) if node.form is Form.NAME else []:
            case [Statement(Node(Form.NAME, word))]:
                return self.module(word)
        return None

    # Members

    def lineage(self, made: Container) -> list[Container]:
        """A class and those of its ancestors that are in the program, the nearest first."""
        found = [made]
        for each in found:
            bases = (c for base in each.bases for c in self._classes.get(base_name(base), ()))
            found += [base for base in dict.fromkeys(bases) if base not in found]
        return found

    def _members(self, made: Container) -> dict[str, list[Declaration]]:
        found: dict[str, list[Declaration]] = {}
        for home in reversed(self.lineage(made)):
            own: dict[str, list[Declaration]] = defaultdict(list)
            for each in (*home.attributes.values(), *home.functions, *home.children):
                own[each.name].append(each)
            found |= own
        return found

    @cached_property
    def by_member(self) -> dict[str, list[Declaration]]:
        """The members of all classes."""
        found = defaultdict(list)
        for home in filter(lambda each: each.is_class, self.containers):
            for each in (*home.attributes.values(), *home.functions, *home.children):
                found[each.name].append(each)
        return dict(found)

    def class_of(self, node: Node, function: Function) -> Container | None:
        """Of `self`, of a new object, or of a variable that is only given objects of one class."""
        if node == SELF:
            return function.owner if function.owner.is_class else None
        if node.form is Form.CALL:
            made = self.target(node.children[0], function)
            return made if isinstance(made, Container) and made.is_class else None
        found = self.lookup(node.label, function) if node.form is Form.NAME else []
        types = set(map(_type_name, found))
        classes = self._classes.get(types.pop(), []) if len(types) == 1 else []
        return classes[0] if len(classes) == 1 else None

    def member(self, node: Node, function: Function, is_called: bool = True) -> list[Declaration]:
        """What `x.m` may be. If the class of `x` is unknown, any class's member of that name."""
        (receiver,) = node.children
        if receiver.called == "super" and function.owner.is_class:
            above = (self.members(each) for each in self.lineage(function.owner)[1:])
            return next((each[node.label] for each in above if node.label in each), [])
        if made := self.class_of(receiver, function):
            return self.members(made).get(node.label, [])
        may_be_built_in = node.label in _BUILT_IN_MEMBERS and (is_called or function.owner.is_cpp)
        if may_be_built_in or self.is_imported(receiver, function):
            return []
        return self.by_member.get(node.label, [])

    def is_imported(self, node: Node, function: Function) -> bool:
        while node.children:
            node = node.children[0]
        scope = self.scope_of(node.label, function)
        return scope is not None and node.label in scope.imports

    def callees(self, call: Node, function: Function) -> list[Function]:
        """The program's functions that a call may reach. Several if classes share a method name."""
        node = call.children[0]
        found: Sequence[Definition | None] = [target := self.target(node, function)]
        if isinstance(target, Container):
            made = [f for home in self.lineage(target) for f in home.functions if f.is_constructor]
            return made[:1] if not (target.is_cpp and made[1:]) else []
        if not target and node.form is Form.MEMBER:
            found = self.member(node, function)
            if not function.owner.is_cpp and isinstance(
                self.target(node.children[0], function), Container
            ):
                return []  # `Base.method(self)` is given its object as an argument
            if function.owner.is_cpp and found[1:]:
                return []  # overloads are told apart by types
        return [each for each in found if isinstance(each, Function)]

    def callee(self, call: Node, function: Function) -> Function | None:
        found = self.callees(call, function)
        return found[0] if len(found) == 1 else None


def _type_name(definition: Definition) -> str:
    if isinstance(definition, Statement):
        return _type_name(definition.declares[0]) if len(definition.declares) == 1 else ""
    return base_name(definition.type).strip("&*").removeprefix("const ")


def _defined(statement: Statement, function: Function) -> list[str]:
    """In C++ only a declaration defines a name. `x += 1` defines none in either language."""
    if function.owner.is_cpp:
        own = [v for part in statement.parts for v in part.own_variables]
        caught = statement.binds if statement.node.form is Form.CATCH else []
        return [
            *(each.name for each in statement.declares),
            *(each.label for each in (*own, *caught)),
        ]
    is_update = statement.node.form is Form.ASSIGN and statement.node.label
    found = (each for each in statement.assigns if not each.is_field and not is_update)
    return [each.label for each in found if each not in function.body.globals]
