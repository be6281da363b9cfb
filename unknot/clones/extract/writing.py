"""The new function, its calls and its imports, as changes to lines."""

import ast
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from unknot.clones.extract import text
from unknot.clones.extract.comments import Remark, remarks, unshared
from unknot.clones.extract.control import Control
from unknot.clones.extract.matching import Column, Matching
from unknot.clones.extract.modules import Modules
from unknot.clones.extract.naming import Namer
from unknot.clones.extract.placing import Receiver
from unknot.clones.extract.signature import Signature
from unknot.clones.extract.sites import Site, SourceModule
from unknot.core.unparsing import unparse
from unknot.program.nodes import is_prose, preamble
from unknot.program.pieces import ended, indent_of, is_comment
from unknot.program.spans import line_range

_Change = tuple[int, int, str]
"""A slice of a file's lines, and the text that takes its place."""


@dataclass
class FunctionWriter:
    name: str
    matching: Matching
    signature: Signature
    control: Control
    receiver: Receiver | None
    repeat_comments: bool

    def files(self, modules: Modules) -> dict[str, str]:
        """Those that change, each with its new text."""
        sites = self.matching.sites
        home, changed = sites[0].module, {}
        for module in dict.fromkeys(site.module for site in sites):
            if module is home:
                changes = [self._definition()]
            else:
                changes = [_import(module, modules.import_line(module.file, home.file, self.name))]
            changes += [self._call(at) for at, site in enumerate(sites) if site.module is module]
            rows = list(map(ended, module.rows))
            for start, end, new in sorted(changes, reverse=True):
                rows[start:end] = [new]
            changed[module.file] = "".join(rows)
        return changed

    @cached_property
    def _first(self) -> Site:
        return self.matching.sites[0]

    @cached_property
    def _namer(self) -> Namer:
        return Namer(self.matching, self.name)

    @cached_property
    def _names(self) -> dict[Column, str]:
        own = dict.fromkeys([*self.signature.parameters, *self.signature.locals])
        return {column: self._namer.variable(column, bool(self.receiver)) for column in own}

    @cached_property
    def _passed(self) -> list[Column]:
        receiver = self.receiver and self.receiver.column
        return [column for column in self.signature.parameters if column != receiver]

    @cached_property
    def _literals(self) -> dict[tuple[str, ...], str]:
        found = self.matching.literals.items()
        return {values: self._namer.literal(places[0]) for values, places in found}

    @cached_property
    def _unshared(self) -> list[list[Remark]]:
        return unshared(self.matching.sites)

    @cached_property
    def _indent(self) -> str:
        line = vars(self._first.scope.node)["lineno"] if self.receiver else 0
        return indent_of(self._first.module.rows[line - 1]) if line else ""

    @cached_property
    def _body(self) -> str:
        renamed = ((c, name) for c, name in self._names.items() if name != c[0][1])
        replaced = {node: name for c, name in renamed for node in self.matching.columns[c]}
        for values, name in self._literals.items():
            replaced |= {nodes[0]: name for nodes in self.matching.literals[values]}
        replaced |= dict.fromkeys(self.control.jumps, "return True")
        indent = self._indent + text.usual_step(self._first)
        body = text.body_of(self._first, replaced, self._unshared[0], indent)
        if shared := [column[0][1] for column in self.signature.globals]:
            body = f"{indent}global {', '.join(shared)}\n{body}"
        if results := [self._names[column] for column in self.signature.results]:
            return f"{body}{indent}return {', '.join(results)}\n"
        return f"{body}{indent}return False\n" if self.control.jumps else body

    def _definition(self) -> _Change:
        site, indent = self._first, self._indent
        parameters = [*(self._names[column] for column in self._passed), *self._literals.values()]
        if self.receiver:
            parameters.insert(0, self._names.get(self.receiver.column, self.receiver.column[0][1]))
        opening = f"async def {self.name}(" if self.control.awaits else f"def {self.name}("
        new = text.listed(opening, parameters, "):", indent, text.usual_step(site)) + self._body
        if self.receiver:
            end = vars(site.scope.node)["end_lineno"]
            decorator = f"{indent}@classmethod\n" if self.receiver.is_class else ""
            return end, end, f"\n{decorator}{new}"
        start = _above(site.module, [site.body[0], *site.around][-2])
        gap = len(list(takewhile(str.isspace, reversed(site.module.rows[:start]))))
        return start, start, ("\n" * (2 - gap) if start > gap else "") + new + "\n\n"

    def _call(self, place: int) -> _Change:
        site, control = self.matching.sites[place], self.control
        arguments = [column[place][1] for column in self._passed]
        for places in self.matching.literals.values():
            arguments.append(text.literal_text(site.module, places[0][place]))
        owner = f"{self.receiver.column[place][1]}." if self.receiver else ""
        suspends = "yield from " if control.yields else "await " if control.awaits else ""
        call = f"{suspends}{owner}{self.name}("
        closing, step = ")", text.usual_step(site)
        if control.yields and (control.returns or control.jumps):
            call, closing = f"({call}", "))"
        if control.returns:
            call = f"return {call}"
        elif control.jumps:
            call = f"if {call}"
            closing += f":\n{site.indent}{step}{unparse(control.jumps[0])}"
        elif results := [column[place][1] for column in self.signature.results]:
            call = f"{', '.join(results)} = {call}"
        kept = remarks(site) if place and self.repeat_comments else self._unshared[place]
        new = "".join(f"{site.indent}{row}\n" for each in kept for row in each.rows)
        new += text.listed(call, arguments, closing, site.indent, step)
        return site.fragment.start - 1, site.fragment.end, new


def _above(module: SourceModule, statement: ast.AST) -> int:
    """The line before a top-level statement and the comments that lead into it."""
    assert isinstance(statement, ast.stmt)
    before = module.tree.body[: module.tree.body.index(statement)]
    start, floor = line_range(statement)[0] - 1, vars(before[-1])["end_lineno"] if before else 0
    if start < floor:  # it shares a line with the statement before
        return _above(module, before[-1])
    own = len(list(takewhile(is_comment, reversed(module.rows[floor:start]))))
    return start if start == own else start - own  # a file's first comments may be its header


def _import(module: SourceModule, line: str) -> _Change:
    """After the imports that the file opens with."""
    if opening := preamble(module.tree):
        end = line_range(opening[-1])[1]
        return end, end, f"\n{line}\n" if is_prose(opening[-1]) else f"{line}\n"
    start = _above(module, module.tree.body[0])
    return start, start, line + "\n\n\n"
