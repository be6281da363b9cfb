"""Simple code as a beginner might have written it. complications.toml holds the ways."""

import ast
import copy
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from textwrap import dedent, indent

from unknot.core.files import read_toml
from unknot.core.source import compiles
from unknot.program.layout import usual_step
from unknot.program.nodes import COMPREHENSIONS, JUMPS, blocks, names
from unknot.program.pieces import read
from unknot.program.spans import has_elif, line_range, spliced
from unknot.refactor.rules.brackets import grouped, settle
from unknot.refactor.rules.conditions import negated
from unknot.refactor.rules.patterns import Holes
from unknot.refactor.rules.subject import Place, Subject

_HOLE = re.compile(r"\b[A-Z][A-Z_]*\b")
_LOOP = re.compile(r"^( *)for E in G:\n((?:\1 .*\n?)+)", re.MULTILINE)
_WHOLE_LINE = re.compile(r"^( *)(pass|SAME)$", re.MULTILINE)
_CONDITIONAL = (*COMPREHENSIONS, ast.Lambda, ast.IfExp, ast.BoolOp)
_MAKERS: dict[type, str] = {ast.ListComp: "list(G)", ast.SetComp: "set(G)"}
_STEP = "    "


@dataclass(frozen=True)
class Complication:
    short: list[str]
    long: list[str]
    names: tuple[str, ...] = ()
    when: str = ""
    weight: float = 1


COMPLICATIONS = [
    Complication(**row)
    for row in read_toml(Path(__file__).with_name("complications.toml"))["rules"]
]


def complicated(code: str, chance: Random) -> Iterator[str]:
    """Versions with one thing spelt out, in a random order. They compile, and may be wrong."""
    program = Subject(code)
    places: list[Place] = [*program.places(ast.stmt), *program.places(ast.expr)]
    drawn = []
    for rule in COMPLICATIONS:
        sites = [site for place in places if (site := _site(program, rule, place))]
        ways = [(site, long) for site in sites for long in rule.long]
        # A rule's chance to come first follows its weight, at however many places it fits.
        drawn += [(chance.expovariate(rule.weight / len(ways)), *way) for way in ways]
    for _, site, long in sorted(drawn, key=lambda each: each[0]):
        if (found := site.spelt(long, chance)) and compiles(found):
            yield found


@dataclass(frozen=True)
class _Site:
    program: Subject
    rule: Complication
    place: Place
    holes: Holes

    def spelt(self, long: str, chance: Random) -> str | None:
        program, place = self.program, self.place
        statement, texts = program.statement_of(place), self._texts(chance)
        if isinstance(place, ast.expr) and "RESULT" not in long:
            filled = _filled(long, texts)
            return filled and settle(program.spans.replaced({place: grouped(filled)}))
        if isinstance(place, ast.expr):
            if not _is_always_worked_out(program, place):
                return None
            if (own := _assigned(statement, place)) is None:
                own = program.fresh(
                    *chance.sample(self.rule.names, len(self.rule.names)), near=place
                )
                long += "\nSAME"
            texts["RESULT"] = own
        long = self._with_loops(long, texts).replace(_STEP, self._step)
        if (filled := _filled(long, texts)) is None:
            return None
        margin = program.spans.before(statement)
        filled = self._with_blocks(filled, statement, texts.get("RESULT"), margin)
        new = ("el" if program.is_elif(statement) else "") + indent(filled, margin).lstrip()
        return settle(spliced(program.code, [(*program.spans.of(statement), new)]))

    @property
    def _step(self) -> str:
        return usual_step(read(self.program.code).pieces) or _STEP

    def _texts(self, chance: Random) -> dict[str, str]:
        program, holes = self.program, dict(self.holes)
        whole = holes.get("G") or holes.get("A") or self.place
        item = program.item_name(whole) if isinstance(whole, ast.expr) else program.fresh("item")
        index = program.fresh(*chance.sample(["i", "index"], 2), near=self.place)
        texts = {"ITEM": item, "INDEX": index, "E": item, "NOT_E": f"not {item}"}
        if isinstance(given := holes.get("G"), ast.ListComp | ast.SetComp | ast.GeneratorExp):
            holes |= {"E": given.elt, "S": given.generators[0].iter}
        elif given:
            holes["S"] = given
        for name, node in holes.items():
            texts |= {name: program.text(node), f"NOT_{name}": negated(program, node)}
        if earlier := _ruled_out(program, self.place):
            texts["EARLIER"] = negated(program, earlier)
        if isinstance(given, COMPREHENSIONS):
            del texts["G"]  # only its loops can be spelt out
        return texts | {"SAME": "SAME"}

    def _with_loops(self, long: str, texts: dict[str, str]) -> str:
        """Their text goes into `texts`, since it may have capitals of its own."""
        if not isinstance(given := self.holes.get("G"), COMPREHENSIONS):
            return long
        written, heads = self.program.written, list[str]()
        for loop in given.generators:
            heads.append(f"for {written(loop.target)} in {written(loop.iter)}:")
            heads += [f"if {written(test)}:" for test in loop.ifs]
        texts["LOOPS"] = "\n".join(self._step * depth + head for depth, head in enumerate(heads))
        return _LOOP.sub(lambda loop: "LOOPS\n" + indent(loop[2], _STEP * (len(heads) - 1)), long)

    def _with_blocks(self, long: str, statement: ast.stmt, result: str | None, margin: str) -> str:
        swaps = {self.place: result} if result and isinstance(self.place, ast.expr) else None
        same = dedent(margin + self.program.written(statement, swaps))
        lines, bodies = self.program.spans.lines, iter(blocks(statement))

        def block(line: re.Match[str]) -> str:
            if line[2] == "SAME":
                return indent(same, line[1])
            body = next(bodies, [statement])
            rows = slice(line_range(body[0])[0] - 1, line_range(body[-1])[1])
            return indent(dedent("".join(lines[rows])), line[1]).rstrip()

        return _WHOLE_LINE.sub(block, long)


def _site(program: Subject, rule: Complication, place: Place) -> _Site | None:
    if isinstance(getattr(place, "ctx", None), ast.Store | ast.Del):
        return None
    holes = program.match(_without_blocks(place), *rule.short)
    if isinstance(place, ast.expr) and _MAKERS.get(type(place)) in rule.short:
        holes = {"G": place}
    if holes is None or (rule.when == "truth" and not _is_a_test(program, holes["C"])):
        return None
    if "EARLIER" in rule.long[0] and not _ruled_out(program, place):
        return None
    return _Site(program, rule, place, holes)


def _without_blocks(place: Place) -> Place:
    if not isinstance(place, ast.If | ast.For | ast.While) or has_elif(place):
        return place
    emptied = copy.copy(place)
    emptied.body, emptied.orelse = [ast.Pass()], [ast.Pass() for _ in place.orelse[:1]]
    return emptied


def _is_a_test(program: Subject, node: ast.expr) -> bool:
    return program.kind(node) is bool and not isinstance(node, ast.Constant | ast.Name)


def _ruled_out(program: Subject, test: Place) -> ast.expr | None:
    """The test that must have failed, if `test` is that of an `elif` or follows an early exit."""
    branch = program.parent[test]
    if not isinstance(branch, ast.If) or branch.test is not test:
        return None
    match [program.parent[branch]] if program.is_elif(branch) else program.before(branch)[-1:]:
        case [ast.If(earlier, [*_, last])] if program.is_elif(branch) or isinstance(last, JUMPS):
            return earlier
    return None


def _is_always_worked_out(program: Subject, node: ast.expr) -> bool:
    """Once, as its statement starts. Then it can be worked out just above."""
    statement = program.statement_of(node)
    is_inside = program.around(node, ast.stmt, *_CONDITIONAL) is not statement
    return not (is_inside or isinstance(statement, ast.While) or program.is_elif(statement))


def _assigned(statement: ast.stmt, value: ast.expr) -> str | None:
    match statement:
        case ast.Assign([ast.Name(name)], given) if given is value and name not in names(value):
            return name
    return None


def _filled(template: str, texts: dict[str, str]) -> str | None:
    """None if it has a hole that nothing fills here."""
    if not set(_HOLE.findall(template)) <= texts.keys():
        return None
    return _HOLE.sub(lambda hole: texts[hole[0]], template)
