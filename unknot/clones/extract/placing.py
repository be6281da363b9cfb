"""Where the new function goes: into the copies' class, or at the top of one of their files."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass

from unknot.clones.extract.matching import Column
from unknot.clones.extract.modules import Modules
from unknot.clones.extract.sites import Declined, Site
from unknot.core.unparsing import unparse
from unknot.program.nodes import FUNCTIONS, called, last_name

_IMPLICIT = {"__new__", "__init_subclass__", "__class_getitem__", "__getattribute__"}


@dataclass(frozen=True)
class Receiver:
    """`self` or `cls`, of a new method."""

    column: Column
    is_class: bool


def home_first(sites: Sequence[Site], modules: Modules) -> list[Site]:
    """The first copy is one in a file that the others can import. Raises `Declined`."""
    files = list(dict.fromkeys(site.fragment.file for site in sites))
    refusals = []
    for home in files:
        try:
            for file in files:
                if file != home:
                    modules.import_line(file, home, "_")
        except Declined as refusal:
            refusals.append(refusal)
        else:
            return sorted(sites, key=lambda site: site.fragment.file != home)
    raise refusals[0]


def receiver(sites: Sequence[Site], parameters: Sequence[Column]) -> Receiver | None:
    """None for a plain function. Raises `Declined` if they need a class and share none."""
    needs = next((node for node in sites[0].nodes if _needs_class(node)), None)
    found = [_receiver(site) for site in sites]
    if None not in found and len({(each[0], each[2]) for each in found if each}) == 1:
        column = tuple((s.scope, each[1]) for s, each in zip(sites, found, strict=True) if each)
        if needs or column in parameters:
            return Receiver(column, any(each and each[2] for each in found))
    if needs:
        raise sites[0].decline(f"`{unparse(needs)}` works only within its own class", needs)
    return None


def check_imports(sites: Sequence[Site], modules: Modules) -> None:
    packages = {(modules.root(s.module.file), *modules.package(s.module.file)) for s in sites}
    for node in sites[0].nodes if len(packages) > 1 else ():
        if isinstance(node, ast.ImportFrom) and node.level:
            raise sites[0].decline("this relative import means something else in each copy", node)


def _needs_class(node: ast.AST) -> bool:
    name = last_name(node)
    mangled = name.startswith("__") and not name.endswith("__")
    plain_super = isinstance(node, ast.Call) and called(node) == "super" and not node.args
    return mangled or plain_super or (isinstance(node, ast.Name) and name == "__class__")


def _receiver(site: Site) -> tuple[ast.AST, str, bool] | None:
    """Its method's class and first parameter, and whether that is the class."""
    method = site.scope.node
    owner = site.module.parent.get(method)
    if not isinstance(method, FUNCTIONS) or not isinstance(owner, ast.ClassDef):
        return None
    decorators = set(map(unparse, method.decorator_list))
    first = next((each.arg for each in (*method.args.posonlyargs, *method.args.args)), "")
    is_class = "classmethod" in decorators
    is_static = "staticmethod" in decorators or method.name in _IMPLICIT
    if is_static or not (is_class or first == "self"):
        return None
    bindings = site.module.assignments((site.scope, first))
    return (owner, first, is_class) if len(bindings) == 1 else None
