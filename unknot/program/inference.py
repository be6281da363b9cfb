"""The types that a program's literals, annotations and assignments give away."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Mapping

from unknot.program import types
from unknot.program.assignments import Assignments
from unknot.program.flow import jumps, leaves
from unknot.program.nodes import FUNCTIONS, called, contains, last_name, number_value
from unknot.program.scopes import Names, Variable
from unknot.program.types import NOTHING, TEXT, UNKNOWN, Type, common, either, item_of

_MOST_ROUNDS = 12
_MOST_BINDINGS = 40
_DISPLAYS = {ast.List: list, ast.Tuple: tuple, ast.Set: set}
_BUILT = {ast.ListComp: list, ast.SetComp: set, ast.GeneratorExp: Iterator}
_DICTIONARIES = ("Counter", "OrderedDict")


class Inference:
    """Every binding starts as having no value, and all are worked out again until none changes."""

    def __init__(self, parent: Mapping[ast.AST, ast.AST], names: Names) -> None:
        self._parent, self._names = parent, names
        self._assignments = Assignments(parent, names)
        self._reaching: dict[ast.Name, list[ast.AST]] = {}
        self._members: dict[str, list[ast.AST]] = defaultdict(list)
        """What gives a value to the attributes and methods of each name."""
        self._fillers: dict[Variable | str, list[ast.AST]] = defaultdict(list)
        """What may put items into the collection in each variable or attribute."""
        self._bound = {mention.node: NOTHING for mention in names.mentions if mention.binds}
        for node in parent:
            self._index(node)
        for _ in range(_MOST_ROUNDS):
            before = dict(self._bound)
            for node in before:
                self._bound[node] = either([before[node], self._given(node)])
            if self._bound == before:
                return
        self._bound = dict.fromkeys(self._bound, UNKNOWN)

    def type_of(self, node: ast.expr) -> Type:
        return Type(*(None if kind is types.Nothing else kind for kind in self._type(node)))

    def reaching(self, use: ast.Name) -> list[ast.AST]:
        """The bindings that may have given it its value. None are told for a much-used name."""
        if use not in self._reaching:
            mentions = self._names.variables[self._names.variable_at[use]]
            is_few = sum(mention.binds for mention in mentions) <= _MOST_BINDINGS
            self._reaching[use] = self._assignments.reaching(use) if is_few else []
        return self._reaching[use]

    def is_own_member(self, name: str) -> bool:
        """Whether the program gives some class or object a method or an attribute of this name."""
        return name in self._members

    def imported_as(self, node: ast.expr) -> str:
        """`module.name`, for a name that comes from a module. Empty for any other node."""
        if isinstance(node, ast.Attribute):
            return (module := self.imported_as(node.value)) and f"{module}.{node.attr}"
        match self.reaching(node) if isinstance(node, ast.Name) else []:
            case [ast.alias(name) as alias]:
                module = getattr(self._parent[alias], "module", None) or ""
                return f"{module}.{name}" if module else name
        return ""

    def _index(self, node: ast.AST) -> None:
        match node:
            case ast.Attribute(_, name, ast.Store()):
                self._members[name].append(node)
            case ast.Subscript(holder, _, ast.Store()):
                self._fillers[self._holder(holder)].append(node)
            case ast.Call(ast.Attribute(holder, method)) if method in types.FILLING:
                self._fillers[self._holder(holder)].append(node)
            case ast.ClassDef():
                for mention in self._names.mentions:
                    if mention.binds and mention.scope.node is node:
                        self._members[mention.name].append(mention.node)
                return
            case ast.arguments():  # stands for what its function returns
                pass
            case _:
                return
        self._bound[node] = NOTHING

    def _holder(self, node: ast.expr) -> Variable | str:
        return self._names.variable_at.get(node) or last_name(node)

    # What a binding gives

    def _given(self, node: ast.AST) -> Type:
        match node:
            case ast.arg():
                return self._parameter(node)
            case ast.arguments():
                return self._result(self._parent[node])
            case ast.Call(ast.Attribute(_, "append" | "add" | "insert"), [*_, value]):
                return self._type(value)
            case ast.Subscript(holder, key) if self._type(holder).kind is dict:
                return self._type(key)
            case ast.Subscript(_, ast.Slice()):
                return UNKNOWN
            case ast.Name() | ast.Attribute() | ast.Subscript():
                return self._stored(node)
        return UNKNOWN

    def _parameter(self, node: ast.arg) -> Type:
        listed = self._parent[node]
        assert isinstance(listed, ast.arguments)
        if node.arg == "self":
            return Type(object)
        defaults = dict(zip(listed.args[::-1], listed.defaults[::-1], strict=False))
        own = types.annotated(node.annotation) if node in listed.args else UNKNOWN
        return either([own, self._type(defaults[node])]) if node in defaults else own

    def _result(self, function: ast.AST) -> Type:
        if not isinstance(function, ast.FunctionDef) or function.decorator_list:
            return UNKNOWN
        if contains(function, ast.Yield, ast.YieldFrom):
            return Type(Iterator)
        values = [vars(each)["value"] for each in jumps(function.body, ast.Return)]
        is_complete = leaves(function.body) and None not in values
        return either(map(self._type, values)) if is_complete else UNKNOWN

    def _stored(self, target: ast.expr) -> Type:
        match self._parent[target]:
            case ast.Assign(value=value) | ast.NamedExpr(value=value):
                return self._type(value)
            case ast.AnnAssign(value=ast.expr() as value):
                return self._type(value)
            case ast.AugAssign(_, operator, value):
                return types.operated(self._type(target), operator, self._type(value))
            case ast.For(iter=source) | ast.comprehension(iter=source):
                return item_of(self._type(source))
            case ast.Tuple(targets) | ast.List(targets) as whole:
                return self._unpacked(whole, targets.index(target))
        return UNKNOWN

    def _unpacked(self, whole: ast.expr, index: int) -> Type:
        match self._parent[whole]:
            case ast.Assign(value=ast.Tuple(values)) if not contains([whole, *values], ast.Starred):
                return self._type(values[index]) if index < len(values) else UNKNOWN
            case ast.For(iter=source) | ast.comprehension(iter=source):
                name = self._built_in(getattr(source, "func", source))
                given = getattr(source, "args", [])
                if name == "enumerate" and given:
                    return item_of(self._type(given[0])) if index else Type(int)
                if name == "zip" and index < len(given) and not contains(given, ast.Starred):
                    return item_of(self._type(given[index]))
        return item_of(self._stored(whole))

    # What an expression gives

    def _type(self, node: ast.expr) -> Type:
        match node:
            case ast.Constant(value):
                return TEXT if isinstance(value, str) else Type(type(value))
            case ast.Name() | ast.Attribute():
                return self._variable(node)
            case ast.Call():
                return self._call(node)
            case ast.Subscript(holder, index):
                whole = self._type(holder)
                if whole.kind not in (*types.SEQUENCES, types.Nothing):
                    return UNKNOWN
                return whole if isinstance(index, ast.Slice) else item_of(whole)
        return self._operation(node) or self._display(node)

    def _operation(self, node: ast.expr) -> Type | None:
        match node:
            case ast.Compare() | ast.UnaryOp(ast.Not()):
                return Type(bool)
            case ast.UnaryOp(_, operand):
                return types.operated(Type(int), ast.Sub(), self._type(operand))
            case ast.BinOp(left, ast.Pow(), right) if (number_value(right) or 0) >= 1:
                return types.operated(self._type(left), ast.Mult(), self._type(right))
            case ast.BinOp(left, operator, right):
                return types.operated(self._type(left), operator, self._type(right))
            case ast.BoolOp(_, values):
                return either(map(self._type, values))
            case ast.IfExp(_, yes, no):
                return either([self._type(yes), self._type(no)])
        return None

    def _display(self, node: ast.expr) -> Type:
        match node:
            case ast.JoinedStr():
                return TEXT
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return Type(_DISPLAYS[type(node)], common(self._type(x).kind for x in items))
            case ast.ListComp(item) | ast.SetComp(item) | ast.GeneratorExp(item):
                return Type(_BUILT[type(node)], self._type(item).kind)
            case ast.Dict(keys):
                return Type(dict, common(self._type(key).kind if key else None for key in keys))
            case ast.DictComp(key):
                return Type(dict, self._type(key).kind)
        return UNKNOWN

    def _variable(self, node: ast.Name | ast.Attribute) -> Type:
        if name := self.imported_as(node):
            return types.LIBRARY.get(name, UNKNOWN)
        if isinstance(node, ast.Name):
            sources = self.reaching(node)
        else:
            sources = self._members.get(node.attr, []) if last_name(node.value) == "self" else []
        if not sources:
            return UNKNOWN
        kind, item = either(self._bound[source] for source in sources)
        added = (self._bound[each].kind for each in self._fillers.get(self._holder(node), ()))
        return Type(kind, common([item, *added]) if kind in (list, set, dict) else item)

    def _built_in(self, node: ast.expr) -> str:
        scope, name = self._names.variable_at.get(node, (None, ""))
        return "" if scope else name

    def _call(self, call: ast.Call) -> Type:
        function, name = call.func, called(call)
        if self._built_in(function):
            if name == "map" and call.args:
                return Type(Iterator, types.returned(self._built_in(call.args[0]), [UNKNOWN]).kind)
            has_default = any(each.arg in ("default", "start", None) for each in call.keywords)
            return UNKNOWN if has_default else types.returned(name, [*map(self._type, call.args)])
        if imported := self.imported_as(function):
            is_object = name[:1].isupper() and name not in _DICTIONARIES
            return Type(object) if is_object else types.LIBRARY.get(imported, UNKNOWN)
        if isinstance(function, ast.Name):
            return self._own_call(self.reaching(function))
        return self._method_call(function) if isinstance(function, ast.Attribute) else UNKNOWN

    def _method_call(self, method: ast.Attribute) -> Type:
        receiver = self._type(method.value)
        if receiver.kind is types.Nothing:
            return NOTHING
        if receiver.kind in (None, object) and self.is_own_member(method.attr):
            return self._own_call(self._members[method.attr]) if receiver.kind else UNKNOWN
        if method.attr == "copy" or receiver.kind is object:
            return receiver if receiver.kind in types.COLLECTIONS else UNKNOWN
        return types.METHODS.get(method.attr, UNKNOWN)

    def _own_call(self, definitions: list[ast.AST]) -> Type:
        match definitions:
            case [ast.ClassDef()]:
                return Type(object)
            case [function] if isinstance(function, FUNCTIONS):
                return self._bound[function.args]
        return UNKNOWN
