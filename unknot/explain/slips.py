"""Finds the one real change that hides a refactoring, by taking small edits back one at a time.

If the new version is a refactoring of the old once `>=` is `>` again, then the change was that
refactoring and that edit.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from unknot.explain.behaviour import changed_statements
from unknot.explain.bodies.decisions import negated
from unknot.explain.bodies.pairing import Pairing, View
from unknot.explain.equivalences import Equivalences
from unknot.explain.findings import ChangeType, Finding, RefactoringType, finding
from unknot.explain.model import Statement
from unknot.explain.trees import ONE, ZERO, Form, Node, name, replacements, similarity

_MAX_CHANGES = 10  # a function with more was rewritten
_MAX_PARTS = 80  # of a statement
_MAX_TRIALS = 32
_MAX_WORK = 2400  # trials times statements
_SIGNS = (("<", "<=", ">", ">="), ("==", "!="), ("in", "not in"), ("is", "is not"))
_REWORDINGS = (RefactoringType.REWRITE_EXPRESSION, RefactoringType.SIMPLIFY_CONDITIONAL)
_OPPOSITES = {"max": "min", "min": "max", "any": "all", "all": "any"}
_Path = tuple[int, ...]
_Guess = Callable[[Node, Sequence[Node]], Iterator[Node]]
"""What a part may have been meant as, given the parts that only the old version has."""


@dataclass(frozen=True)
class _Slip:
    statement: Statement
    """Of the new version."""
    part: Node
    meant: Node
    node: Node
    """The statement with `meant` in place of `part`."""


def with_slip_undone(start: Pairing, undo: Callable[[Pairing], None]) -> Pairing:
    """`start` after `undo`; with one edit taken back first, if that explains more."""
    undo(best := start.fork())
    changes = _changes(best)
    if not 0 < len(changes) <= _MAX_CHANGES:
        return best
    old, new = (start.mapping.changed(body.all) for body in (start.before, start.after))
    if changes[1:] and any(each.type is not ChangeType.MODIFY_STATEMENT for each in changes):
        slips = _slips(old, new, (_near_matches, _other_signs, _other_logic, _other_values))
    else:  # only a condition in other words can be hidden
        slips = _slips(old, [each for each in new if _is_reworded(start, each)], (_other_signs,))
    score = len(changes), -len(_named(best))
    for slip in islice(slips, _trials(start)):
        trial = start.fork()
        View(trial, of_new=True).edit({slip.statement: [replace(slip.statement, node=slip.node)]})
        undo(trial)
        trial.findings.append(_finding(slip, old, trial))
        named = _named(trial)[len(_named(start)) :]
        # Any other edit may itself have put the statement in other words.
        is_sign = slip.part.form is Form.COMPARE and _is_reworded(start, slip.statement)
        found = len(_changes(trial)), -len(_named(trial))
        is_better = found < score if is_sign else found[0] < score[0]
        if is_better and any(is_sign or each.type not in _REWORDINGS for each in named):
            best, score = trial, found
            if score[0] == 1:
                break
    return best


def _trials(pairing: Pairing) -> int:
    """A trial costs more in a long function, and most of all in a long `elif` chain."""
    sides = pairing.before, pairing.after
    depth = max(len(list(body.ancestors(each))) for body in sides for each in body.all)
    return min(_MAX_TRIALS, _MAX_WORK // (sum(len(body.all) for body in sides) + depth**2))


def _is_reworded(pairing: Pairing, statement: Statement) -> bool:
    """It differs from its old self in more than one place."""
    old = pairing.mapping.back.get(statement)
    return old is not None and len(list(replacements(old.node, statement.node))) > 1


def _named(pairing: Pairing) -> list[Finding]:
    return [each for each in pairing.findings if isinstance(each.type, RefactoringType)]


def _changes(pairing: Pairing) -> list[Finding]:
    found = [each for each in pairing.findings if isinstance(each.type, ChangeType)]
    return found + list(changed_statements(pairing, Equivalences(), {}, ()))


def _finding(slip: _Slip, old: Sequence[Statement], pairing: Pairing) -> Finding:
    def likeness(statement: Statement) -> tuple[float, ...]:
        nearest = max(similarity(part, slip.meant) for part in statement.parts[:_MAX_PARTS])
        is_alike = nearest == 1 or statement.is_loop == slip.statement.is_loop
        return is_alike, nearest, similarity(statement.node, slip.node)

    was, now = max(old, key=likeness), slip.statement
    what = f"`{was.text}` to `{now.text}`"
    return finding(ChangeType.MODIFY_STATEMENT, what, [was.place], [now.place], pairing.new.title)


def _slips(
    old: Sequence[Statement], new: Sequence[Statement], guesses: Sequence[_Guess]
) -> Iterator[_Slip]:
    """The likeliest first: what the old version has in the same surroundings."""
    old, new = ([s for s in side if len(s.parts) <= _MAX_PARTS] for side in (old, new))
    had, has = (dict.fromkeys(p for s in side for p in s.parts) for side in (old, new))
    lost = [part for part in had if part not in has]
    seen = set()
    for guess in guesses if old else ():
        for statement in new:
            for part, path in _places(statement.node):
                for meant in guess(part, lost) if part not in had or guess is _other_signs else ():
                    if (key := (statement, _with_part(statement.node, path, meant))) not in seen:
                        seen.add(key)
                        yield _Slip(statement, part, meant, key[1])


def _places(node: Node, path: _Path = ()) -> Iterator[tuple[Node, _Path]]:
    """Each part, the innermost first, with the numbers of the children that lead to it."""
    for at, child in enumerate(node.children):
        yield from _places(child, (*path, at))
    yield node, path


def _with_part(node: Node, path: _Path, part: Node) -> Node:
    if not path:
        return part
    return _with_child(node, path[0], _with_part(node.children[path[0]], path[1:], part))


def _with_child(node: Node, at: int, child: Node) -> Node:
    return node._replace(children=(*node.children[:at], child, *node.children[at + 1 :]))


def _near_matches(part: Node, lost: Sequence[Node]) -> Iterator[Node]:
    """Lost parts that differ from it in their sign, or in one operand."""
    for other in lost if part.children else ():
        if other.form is part.form and len(other.children) == len(part.children):
            pairs = zip(other.children, part.children, strict=True)
            differing = sum(a != b for a, b in pairs) + (other.label != part.label)
            is_a_test = part.form in (Form.IF, Form.WHILE, Form.NOT)
            if differing == 1 and not is_a_test:
                yield other


def _other_signs(part: Node, lost: Sequence[Node]) -> Iterator[Node]:
    for kin in _SIGNS if part.form is Form.COMPARE else ():
        yield from (part._replace(label=each) for each in kin if each != part.label in kin)


def _other_logic(part: Node, lost: Sequence[Node]) -> Iterator[Node]:
    match part:
        case Node(Form.AND | Form.OR):
            yield Node(Form.OR if part.form is Form.AND else Form.AND, "", part.children)
        case Node(Form.NOT, _, (test,)):
            yield test
        case Node(Form.IF | Form.WHILE | Form.TERNARY, _, (test, *_)):
            yield _with_child(part, 0, negated(test))
        case Node(Form.CALL, _, (Node(Form.NAME, word), *_)) if word in _OPPOSITES:
            yield _with_child(part, 0, name(_OPPOSITES[word]))


def _other_values(part: Node, lost: Sequence[Node]) -> Iterator[Node]:
    if part.called == "range" and 1 < len(part.children) < 4:
        callee, *first, last = part.children
        starts = [] if first else [ONE]
        starts += [each for each in (ZERO, ONE) if first and [each] != first]
        yield from (part._replace(children=(callee, each, last)) for each in starts)
        yield _with_child(part, len(first) + 1, Node(Form.OPERATOR, "+", (last, ONE)))
    if part.form is Form.OPERATOR and len(part.children) == 2:
        signs = dict.fromkeys(each.label for each in lost if each.form is Form.OPERATOR)
        yield from (part._replace(label=each) for each in signs if each != part.label)
        if part.children[1].form is Form.LITERAL:
            yield part.children[0]
    values = [each for each in lost if each.form is Form.LITERAL]
    for at, child in enumerate(part.children):
        if child.form is Form.LITERAL:
            yield from (_with_child(part, at, each) for each in values)
