"""A program's variables, and another program in the student's names.

This works on tokens: it is quick enough for dozens of programs, and the student's may not compile.
A renaming that changes what a program does is caught when it runs.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise

from rapidfuzz.distance import LCSseq

from unknot.program.spans import spliced
from unknot.program.tokens import BRACKETS
from unknot.repair.text.outline import outline
from unknot.repair.text.tokens import is_name, is_string, spans, words

_ASSIGNS = frozenset({"=", "+=", "-=", "*=", "/=", "//=", "%="})
_FIELD = re.compile(r"\{[^{}]*\}")
_NAME = re.compile(r"(?<![\w.'\"!])[^\W\d]\w*")
_PARAMETER = 1000  # votes; a place in the signature outweighs any similarity


@lru_cache(maxsize=4096)
def variables(code: str) -> tuple[str, ...]:
    """The names that `code` gives values to, in order. Functions and imports are none."""
    return tuple({name: None for line in outline(code).lines for name in _bound(line.text)})


@lru_cache(maxsize=1 << 14)
def _bound(text: str) -> tuple[str, ...]:
    own = words(text)
    if own[0] in ("import", "from", "class"):
        return ()
    found = list(_parameters(own))
    depth, binding = 0, False
    for at, word in enumerate(own):
        depth += BRACKETS.get(word, 0)
        binding = word in ("for", "lambda", "as") or (binding and word not in ("in", ":"))
        if binding:
            found.append(word)
        elif word in _ASSIGNS and not depth and not {"[", "."} & set(own[1:at]):
            found += own[:at]
    return tuple(filter(is_name, found))


def _parameters(own: Sequence[str]) -> Iterator[str]:
    if own and own[0] == "def":
        pairs = pairwise(own)
        yield from (word for last, word in pairs if last in ("(", ",", "*", "**") and is_name(word))


@lru_cache(maxsize=8192)
def shape(code: str) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """The tokens of `code`, and a number for each that is the same for every variable."""
    own = set(variables(code))
    tokens = [w for line in outline(code).lines if not line.is_prose for w in (*line.words, "\n")]
    return tuple(tokens), tuple(0 if w in own else hash(w.replace('"', "'")) for w in tokens)


def in_names_of(student: str, other: str) -> str:
    """`other`, with each variable named after the student's that plays the same part."""
    ours, theirs = variables(student), variables(other)
    taken = set(shape(other)[0]).difference(theirs)
    names: dict[str, str] = {}
    for (old, new), _ in _votes(student, other).most_common():
        if old in theirs and new in ours and old not in names and new not in taken:
            names[old] = new
            taken.add(new)
    tokens = shape(student)[0]  # a name that the student uses and never sets may well be this one
    taken.update(ours, (word for word, then in pairwise(tokens) if then == "("))
    for old in (name for name in theirs if name not in names):
        new = old
        while new in taken or (new != old and new in theirs):
            new += "2"
        names[old] = new
        taken.add(new)
    return renamed(other, names)


def _votes(student: str, other: str) -> Counter[tuple[str, str]]:
    (ours, our_shape), (theirs, their_shape) = shape(student), shape(other)
    votes: Counter[tuple[str, str]] = Counter()
    for a, b, size in LCSseq.opcodes(their_shape, our_shape).as_matching_blocks():
        for n in range(size):
            if not their_shape[a + n]:
                votes[theirs[a + n], ours[b + n]] += 4 * min(size, 5)
    for old, here in _contexts(other).items():
        for new, there in _contexts(student).items():
            votes[old, new] += 6 * len(here & there) + (1 if old == new else 0)
    signatures = (_parameters(tokens[: tokens.index("\n")]) for tokens in (theirs, ours) if tokens)
    if ours[:2] == theirs[:2] and ours:
        for old, new in zip(*signatures, strict=False):
            votes[old, new] += _PARAMETER
    return votes


@lru_cache(maxsize=4096)
def _contexts(code: str) -> dict[str, set[tuple[int, ...]]]:
    """The tokens between which each variable stands."""
    tokens, numbers = shape(code)
    found: dict[str, set[tuple[int, ...]]] = {}
    for at, number in enumerate(numbers):
        if not number:
            around = {numbers[max(0, at - 1) : at + 2], numbers[at : at + 3]}
            found.setdefault(tokens[at], set()).update(around)
    return found


def renamed(code: str, names: Mapping[str, str]) -> str:
    """Attributes and the names of keyword arguments stay."""
    splices, last, depth, signature = [], "", 0, False
    tokens = spans(code)
    for at, token in enumerate(tokens):
        word = new = token[0]
        depth += BRACKETS.get(word, 0)
        signature = word == "def" or (signature and word != ":")
        if word in names and last != ".":
            follows = tokens[at + 1][0] if at + 1 < len(tokens) else ""
            new = word if depth and follows == "=" and not signature else names[word]
        elif word[0] in "fF" and is_string(word):
            new = _FIELD.sub(lambda f: _NAME.sub(lambda n: names.get(n[0], n[0]), f[0]), word)
        if new != word:
            splices.append((*token.span(), new))
        last = word
    return spliced(code, splices)
