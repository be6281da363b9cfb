"""When a function may run, as the top level of its module goes by."""

import ast

from unknot.clones.extract.sites import Site, SourceModule
from unknot.program.flow import FlowNode
from unknot.program.nodes import DEFINITIONS, last_name

_ONLY_WRAP = (
    "staticmethod",
    "classmethod",
    "property",
    "setter",
    "dataclass",
    "cache",
    "lru_cache",
)


def first_runs(site: Site) -> list[FlowNode]:
    """The module's steps that may run the copy's function, and its end, after which others may."""
    module = site.module
    flow = module.flow(module.names.module)
    found, waiting = [flow.end], [_top_statement(module, site.body[0])]
    for definition in waiting:
        assert isinstance(definition, DEFINITIONS)
        if _is_handed_out(definition):
            found += flow.before[definition]
        for mention in module.names.variables.get((module.names.module, definition.name), ()):
            user = _top_statement(module, mention.node)
            if not (
                isinstance(user, DEFINITIONS) and module.runs_later(mention, module.names.module)
            ):
                found += () if mention.binds else flow.before[user]
            elif user not in waiting:
                waiting.append(user)
    return found


def _top_statement(module: SourceModule, node: ast.AST) -> ast.AST:
    """The innermost statement around it that the module itself runs."""
    steps = module.flow(module.names.module).before
    return next(each for each in (node, *module.ancestors(node)) if each in steps)


def _is_handed_out(definition: ast.AST) -> bool:
    """A decorator may call what it is given, or keep it for a call that does not name it."""
    decorators = (d for node in ast.walk(definition) for d in getattr(node, "decorator_list", ()))
    return any(last_name(getattr(each, "func", each)) not in _ONLY_WRAP for each in decorators)
