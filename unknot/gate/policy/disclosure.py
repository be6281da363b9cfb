"""What borrowed code may not tell a student: who wrote it, and what the hidden tests hold.

No list could hold every name, nickname and student number. So a word may be shown only if it is
an ordinary one in programs, or the student can read it already.
"""

import ast
import builtins
import keyword
import re
import string
import sys
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import count
from pathlib import Path

from unknot.core.errors import SourceError
from unknot.core.source import parse
from unknot.course.assignment import Assignment, Case, File
from unknot.gate.policy.usage import METHODS
from unknot.program.nodes import FUNCTIONS
from unknot.program.pieces import read
from unknot.program.scopes import bound_name
from unknot.program.shapes import bare

HIDDEN_VALUE = "It holds a value that only a hidden test shows."
PERSONAL = "It holds a name or text that may identify a classmate."

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+(?:\.\d+)?|[^\W\dA-Za-z_]+")
_PYTHONS = frozenset({*keyword.kwlist, *dir(builtins)})
_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_ORDINARY = frozenset(
    word.lower()
    for word in _WORD.findall(" ".join([_DATA["ordinary"], *_PYTHONS, *METHODS]))
    if word not in ("credits", "license", "copyright")
)
_RUNS = 2 * string.ascii_lowercase + " " + 2 * string.digits  # as in "abcdef"
_ROUND = re.compile(r"[0.]*\d[0.]*|9+")
_ENDINGS = ("s", "es", "d", "ed", "ped", "ing", "ping")
_EVERYDAY = "0 1 2 True False"
_EQUALITY = (ast.Eq, ast.NotEq, ast.In, ast.NotIn)
_LONGEST_NUMBER = 4  # digits; a longer one may be a student's number


class Disclosure:
    """For one student, who must not be able to test guesses by planting them in their program."""

    def __init__(self, assignment: Assignment, own: str) -> None:
        self._own = own
        self._shown, self._hidden = _shown_and_hidden(assignment)

    def objection(self, code: str) -> str | None:
        """Why `code` may not be shown. None also if it does not compile, which no gate passes."""
        try:
            program = read(code)
        except SourceError:
            return None
        if self.hidden_values(code) - self.hidden_values(self._own):
            return HIDDEN_VALUE
        nodes = list(ast.walk(program.tree))
        texts = [*_literals(nodes), *program.comments, *_modules(nodes)]
        new = set(_words(" ".join(texts))) - self._own_words
        return (
            PERSONAL if self._personal_names(nodes) or not all(map(self._is_plain, new)) else None
        )

    def hidden_values(self, code: str) -> Counter[str]:
        """Those in its literals. An ordinary one counts only where it is singled out."""
        if not self._hidden:
            return Counter()
        nodes = _nodes(code)
        texts = _literals(nodes) if nodes else re.findall(r"\d+|['\"].*['\"]", code)
        quoted = [w for w in _words(" ".join(texts)) if len(w) > 1 and not _is_ordinary_number(w)]
        for node in _singled_out(nodes):
            quoted.append(" ".join(_words(" ".join(_literals(ast.walk(node))))))
        in_hidden = (each for each in quoted if each and f" {each} " in self._hidden)
        return Counter(each for each in in_hidden if f" {each} " not in self._shown)

    def anonymous(self, code: str) -> str:
        """`code`, with every name that it defines cut down to ordinary words, spelt out."""
        nodes = _nodes(code)
        has_members = any(isinstance(node, ast.ClassDef) for node in nodes)
        start = r"\b" if has_members else r"(?<![\w.])"
        taken = {*re.findall(r"\w+", code), *self._own_names}
        for old, node in self._personal_names(nodes).items():
            stem = self._stem(old, node)
            names = (f"{stem}{number}" if number > 1 else stem for number in count(1))
            taken.add(new := next(name for name in names if name not in taken))
            code = re.sub(rf"{start}{old}\b", new, code)
        return code

    def _stem(self, name: str, node: ast.AST) -> str:
        words = list(filter(None, (self._in_full(each) for each in _words(name) if each.isalpha())))
        if not words or "_".join(words) in _PYTHONS:
            words = ["helper" if isinstance(node, (*FUNCTIONS, ast.ClassDef)) else "value"]
        if isinstance(node, ast.ClassDef):
            return "".join(map(str.title, words))
        return "_".join(words).upper() if name.isupper() else "_".join(words)

    def _in_full(self, word: str) -> str | None:
        """The word if it is plain, or else the plain word that it is short for."""
        if self._is_plain(word):
            return word
        shown = [each for each in sorted(set(self._shown.split())) if each.isalpha()]
        begun = (each for each in shown if len(word) > 2 and each.startswith(word))
        clipped = (each for each in (*shown, *sorted(_ORDINARY)) if _without_vowels(each) == word)
        return min([*clipped] or begun, key=len, default=None)

    def _personal_names(self, nodes: list[ast.AST]) -> dict[str, ast.AST]:
        defined = {name: node for node in nodes if (name := _defined_name(node))}
        return {
            name: node
            for name, node in defined.items()
            if not (name in self._own_names or _is_special(name))
            and not all(map(self._is_plain, _words(name)))
        }

    def _is_plain(self, word: str) -> bool:
        """Anyone might have written it for this assignment."""
        if word[0].isdigit() and (len(word) <= _LONGEST_NUMBER or "." in word):
            return True
        stems = {word, *(word.removesuffix(end) for end in _ENDINGS)}
        halves = ({word[:at], word[at:]} for at in range(2, min(len(word) - 2, 20)))
        return (
            (len(word) == 1 and word.isascii())
            or any(f" {form} " in self._shown for form in (*stems, f"{word}s"))
            or word in _RUNS
            or _is_ordinary_number(word)
            or not _ORDINARY.isdisjoint(stems)
            or any(pair <= _ORDINARY for pair in halves)
        )

    @cached_property
    def _own_names(self) -> set[str]:
        return set(re.findall(r"\w+", bare(self._own)))

    @cached_property
    def _own_words(self) -> set[str]:
        return set(_words(" ".join([self._own, *_literals(_nodes(self._own))])))


def _nodes(code: str) -> list[ast.AST]:
    try:
        return list(ast.walk(parse(code, grammar_only=True)))
    except SourceError:
        return []


@lru_cache(maxsize=8)
def _shown_and_hidden(assignment: Assignment) -> tuple[str, str]:
    """The words that every student can read, and those of the hidden tests."""
    shown = [_EVERYDAY, assignment.statement, assignment.starter]
    shown += re.findall(r"def \w+", assignment.prelude)
    hidden: list[str] = []
    for test in assignment.tests:
        (hidden if test.hidden else shown).extend(_texts(test))
    hidden += [_text(file) for file in assignment.private_files if not file.path.endswith(".py")]
    return _spaced(shown), _spaced(hidden)


def _texts(test: Case) -> Iterator[str]:
    yield from (test.given, test.expected, test.stdin, *test.args)
    files = (*test.files, *test.writes)
    yield from (_text(file) for file in files if test.hidden or not file.private)


def _text(file: File) -> str:
    return file.data.decode(errors="replace")


def _words(text: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(text)]


def _without_vowels(word: str) -> str:
    """`ltr` for `letter`."""
    return re.sub(r"(.)\1", r"\1", word[0] + re.sub("[aeiou]", "", word[1:]))


def _spaced(texts: Iterable[str]) -> str:
    """The words between spaces, so that a run of them can be looked for."""
    return "".join(f" {' '.join(_words(text))} \n" for text in texts)


def _is_ordinary_number(word: str) -> bool:
    return word[0].isdigit() and (word in _ORDINARY or bool(_ROUND.fullmatch(word)))


def _is_special(name: str) -> bool:
    return hasattr(int, name) or hasattr(list, name)


def _literals(nodes: Iterable[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str | bytes | int | float):
            yield str(node.value)


def _modules(nodes: list[ast.AST]) -> list[str]:
    """Those that are not Python's own."""
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    roots = (name.partition(".")[0] for name in names)
    return [root for root in roots if root not in sys.stdlib_module_names]


def _defined_name(node: ast.AST) -> str | None:
    match node:
        case ast.alias(asname=name) | ast.arg(arg=name) | ast.Attribute(attr=name, ctx=ast.Store()):
            return name
    return bound_name(node)


def _singled_out(nodes: list[ast.AST]) -> Iterator[ast.AST]:
    """The values that a program treats as cases of their own, and the items of each."""
    for node in nodes:
        values: list[ast.expr] = []
        if isinstance(node, ast.Compare) and isinstance(node.ops[0], _EQUALITY):
            values = [node.left, *node.comparators]
        elif isinstance(node, ast.Dict):
            values = list(filter(None, node.keys))
        elif isinstance(node, ast.MatchValue):
            values = [node.value]
        for value in values:
            if isinstance(value, ast.Constant | ast.UnaryOp | ast.List | ast.Tuple | ast.Set):
                yield from (value, *getattr(value, "elts", ()))
