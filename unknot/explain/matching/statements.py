"""Maps the statements of one body to those of another: equal ones first, then with replacements."""

from collections.abc import Callable, Hashable, Iterable
from functools import cache
from operator import eq

from rapidfuzz.distance import Indel, LCSseq

from unknot.explain.matching.candidates import best_pairs, equal_pairs, likely_pairs
from unknot.explain.model import Body, Statement
from unknot.explain.trees import Form, Node, name, similarity

_UNKNOWN = name("?")
_VALUED = (Form.ASSIGN, Form.RETURN, Form.CALL)
_ALIKE = 0.6


class Mapping:
    """A variable that only one side has is masked, so a rename hides no match."""

    def __init__(self, old: Body, new: Body, parameters: Iterable[Node] = ()) -> None:
        self.old, self.new = old, new
        self.pairs: dict[Statement, Statement] = {}
        self.back: dict[Statement, Statement] = {}
        self.strength: dict[Statement, float] = {}
        """Of each old statement's match: 1 if only variables differ, 0 if it only has its place."""
        given = set(parameters)
        local = {*given, *old.bindings, *new.bindings}
        one_sided = old.uses.keys() ^ new.uses.keys()
        one_sided |= (old.defined ^ new.defined) - given
        self._masks = {each: _UNKNOWN for each in one_sided if each in local or each.is_field}
        self._masked, self._words = cache(self._mask), cache(self._spell)
        self._map()

    @property
    def removed(self) -> list[Statement]:
        return [each for each in self.old.all if each not in self.pairs]

    @property
    def added(self) -> list[Statement]:
        return [each for each in self.new.all if each not in self.back]

    def is_kept(self, statement: Statement) -> bool:
        """It is on the other side, word for word."""
        other = self.pairs.get(statement) or self.back.get(statement)
        return other is not None and other.node == statement.node

    def changed(self, statements: Iterable[Statement]) -> list[Statement]:
        return [each for each in statements if not self.is_kept(each)]

    def masked(self, node: Node) -> Node:
        return node.substitute(self._masks)

    def _map(self) -> None:
        self._in_sequence(self._in_context)
        self._in_sequence(self._masked)
        self._add(equal_pairs(self.removed, self.added, self._masked), 1)
        pairs = likely_pairs(self.removed, self.added, self._words)
        scores = {(old, new): self._similarity(old, new) for old, new in pairs}
        ranked = ((s + self._context(*pair), *pair) for pair, s in scores.items() if s)
        for old, new in best_pairs(ranked).items():
            self._add({old: new}, scores[old, new])
        self._by_children()
        self._by_place()

    def _add(self, pairs: dict[Statement, Statement], strength: float) -> None:
        for old, new in pairs.items():
            self.pairs[old], self.back[new], self.strength[old] = new, old, strength

    def _mask(self, statement: Statement) -> Node:
        is_plain = self._masks.keys().isdisjoint(statement.variables)
        return statement.node if is_plain else self.masked(statement.node)

    def _spell(self, statement: Statement) -> list[str]:
        return self._masked(statement).words()

    def _in_context(self, statement: Statement) -> Hashable:
        parent = self.old.parent.get(statement) or self.new.parent.get(statement)
        first = statement.body[0] if statement.body else None
        return tuple(each and self._masked(each) for each in (parent, statement, first))

    def _in_sequence(self, key: Callable[[Statement], Hashable]) -> None:
        old, new = self.removed, self.added
        numbers: dict[Hashable, int] = {}
        keys = ([numbers.setdefault(key(s), len(numbers)) for s in side] for side in (old, new))
        for i, j, size in LCSseq.opcodes(*keys).as_matching_blocks():
            self._add(dict(zip(old[i : i + size], new[j : j + size], strict=True)), 1)

    def _similarity(self, old: Statement, new: Statement) -> float:
        a, b = self._masked(old), self._masked(new)
        if a.form is not b.form:
            have_values = a.form in _VALUED and b.form in _VALUED
            return _ALIKE if have_values and _is_close(_value(a), _value(b)) else 0
        if a.form is Form.BLOCK and a.label != b.label:
            return 0
        score = Indel.normalized_similarity(self._words(old)[1:], self._words(new)[1:])
        if score >= _ALIKE:
            return min(score, 0.99)
        return max(score, 0.3) if _has_same_subject(old.node, new.node) else 0

    def _context(self, old: Statement, new: Statement) -> float:
        """A tie-break: the same surroundings."""
        i, j = self.old.index[old], self.new.index[new]
        before = i and j and self.pairs.get(self.old.all[i - 1]) is self.new.all[j - 1]
        parent = self.old.parent.get(old)
        above = (parent and self.pairs.get(parent, parent)) is self.new.parent.get(new)
        drift = abs(i / len(self.old.all) - j / len(self.new.all))
        return (0.1 if above else 0) + (0.05 if before else 0) + 0.05 * (1 - drift)

    def _by_children(self) -> None:
        for old in reversed(self.removed):
            moved = (self.pairs[child] for child in old.body if child in self.pairs)
            homes = (self.new.parent.get(child) for child in moved if child not in self.new.in_else)
            for new in homes:
                if new and new not in self.back and _is_same_kind(old, new):
                    self._add({old: new}, 0.3)
                    break

    def _by_place(self) -> None:
        """Statements of one kind that follow the same statement, or open the same block."""
        for old in self.removed:
            new = self._opposite(old)
            if new and new not in self.back and _is_same_kind(old, new):
                self._add({old: new}, 0)

    def _opposite(self, old: Statement) -> Statement | None:
        block, at = self.new.block, self.old.position[old]
        if neighbour := self.old.block_of(old)[at - 1] if at else self.old.parent.get(old):
            if not (anchor := self.pairs.get(neighbour)):
                return None
            if at:
                block, at = self.new.block_of(anchor), self.new.position[anchor] + 1
            else:
                block = anchor.orelse if old in self.old.in_else else anchor.body
        return block[at] if at < len(block) else None


def _is_same_kind(old: Statement, new: Statement) -> bool:
    a, b = old.node, new.node
    return a.form is b.form and (a.label == b.label or a.form is not Form.BLOCK)


def _value(node: Node) -> Node:
    return node if node.form is Form.CALL else node.children[-1]


def _is_close(old: Node, new: Node) -> bool:
    return bool(old.children) and similarity(old, new) >= 0.75


def _has_same_subject(old: Node, new: Node) -> bool:
    if old.form in (Form.ASSIGN, Form.FOR) and any(map(eq, old.children, new.children)):
        return True
    return old.form in _VALUED and _value(old).called == _value(new).called != ""
