"""Loops and conditionals that gave way to a built-in, though not provably to the same effect.

They get their name, and their statements stay behaviour changes.
"""

from collections import Counter

from unknot.explain.bodies.effects import written
from unknot.explain.bodies.pairing import Pairing, extent
from unknot.explain.findings import RefactoringType
from unknot.explain.matching.candidates import best_pairs, likely_pairs
from unknot.explain.model import Statement
from unknot.explain.trees import JUMPS, Form, Node

_PIPELINES = frozenset(
    {"sum", "max", "min", "any", "all", "sorted", "sort", "join", "count", "index", "map"}
    | {"list", "tuple", "upper", "lower", "filter", "fromkeys", "Counter", "reduce", "prod"}
    | {"swapcase", "replace", "extend"}
    | {"accumulate", "count_if", "find", "find_if", "any_of", "all_of", "transform", "copy_if"}
    | {"max_element", "min_element", "reverse", "fill", "(comprehension)", "(star)", "(repeat)"}
)
_HEADS = frozenset({"zip", "enumerate", "product", "combinations", "reversed", "items"})


def name_rewritten_loops(pairing: Pairing) -> None:
    mapping = pairing.mapping
    old, new = pairing.unexplained(pairing.before), pairing.unexplained(pairing.after)
    had, has = (Counter(word for s in side for word in _words(s)) for side in (old, new))
    gained = set(has - had)
    for loop in (s for s in old if s.is_loop and "range" in _words(s)):
        if (other := mapping.pairs.get(loop)) and gained & _HEADS & _words(other):
            _report(pairing, RefactoringType.CHANGE_LOOP_FORM, loop, other)
    gone = {s for s in old if s.is_loop and s not in mapping.pairs and not s.is_rewritten}
    loops = [s for s in old if s in gone and gone.isdisjoint(pairing.before.ancestors(s))]
    kept = {s for s in mapping.pairs if mapping.is_kept(s) and s.node.form not in JUMPS}
    loops = [s for s in loops if kept.isdisjoint(s.subtree())]
    steps = [s for s in new if not s.is_loop and gained & _PIPELINES & _words(s)]
    pairs = likely_pairs(loops, steps, _variables)
    scored = ((len(_variables(a) & _variables(b)), a, b) for a, b in pairs if _has_same_ends(a, b))
    for loop, step in best_pairs(scored).items():
        _report(pairing, RefactoringType.REPLACE_LOOP_WITH_PIPELINE, loop, step)


def _has_same_ends(loop: Statement, step: Statement) -> bool:
    """The step takes what the loop's head took, and gives its result where the loop did."""
    inside = list(loop.subtree())
    called = {part.children[0] for each in inside for part in each.parts if part.form is Form.CALL}
    bound = {variable for each in inside for variable in each.assigns}
    taken = {v for each in inside if each.is_loop for v in each.reads} - called
    results = {variable for each in inside for variable in written(each)}
    gives = step.node.form is not Form.ASSIGN or not results.isdisjoint(step.variables)
    return gives and (not taken - bound or not taken.isdisjoint(step.reads))


def name_lookup_tables(pairing: Pairing) -> None:
    """A new dictionary whose keys are what a lost chain of `if`s compared with."""
    mapping = pairing.mapping
    lost = (s for s in pairing.before.all if s.node.form is Form.IF and not mapping.is_kept(s))
    tests = {p.children[1]: s for s in lost for p in s.parts if p[:2] == (Form.COMPARE, "==")}
    for statement in mapping.added if tests else ():
        keys = [p.children[0] for p in statement.parts if p[:2] == (Form.OTHER, ":")]
        if len(keys) > 2 and sum(key in tests for key in keys) >= len(keys) - 1:
            arms = [tests[key] for key in keys if key in tests]
            kind = RefactoringType.REPLACE_CONDITIONAL_WITH_EXPRESSION
            what = f"`{arms[0].text}` to `{statement.text}`"
            pairing.report(kind, what, [each.place for each in arms], [statement.place])


def _words(statement: Statement) -> set[str]:
    return {_word(part) for part in statement.parts}


def _word(node: Node) -> str:
    match node:
        case Node(Form.COMPREHENSION):
            return "(comprehension)"
        case Node(Form.OPERATOR, "star"):
            return "(star)"
        case Node(Form.OPERATOR, "*", (Node(Form.LITERAL, text), _)) if text[0] in "'\"":
            return "(repeat)"
    return node.called


def _variables(statement: Statement) -> set[Node]:
    return {variable for each in statement.subtree() for variable in each.variables}


def _report(pairing: Pairing, kind: RefactoringType, loop: Statement, other: Statement) -> None:
    named = (place for each in pairing.findings if each.type is kind for place in each.before)
    if not any(loop.place.start in place.lines for place in named):
        before = [loop.place] if kind is RefactoringType.CHANGE_LOOP_FORM else extent([loop])
        pairing.report(kind, f"`{loop.text}` to `{other.text}`", before, [other.place])
