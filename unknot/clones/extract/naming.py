"""Names for the new function and its parameters."""

import ast
import builtins
import keyword
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from unknot.clones.extract.matching import Column, Matching
from unknot.clones.extract.signature import Signature
from unknot.clones.extract.sites import Site
from unknot.core.errors import InputError
from unknot.program.nodes import called
from unknot.program.renaming import fresh_name

_RESERVED = frozenset({*keyword.kwlist, *dir(builtins)})


def function_name(wanted: str | None, suggested: str, texts: Sequence[str]) -> str:
    """A name that none of `texts` uses."""
    if wanted is None:
        return _unused(suggested, {word for text in texts for word in re.findall(r"\w+", text)})
    name = unicodedata.normalize("NFKC", wanted)
    if not name.isidentifier() or keyword.iskeyword(name) or name.startswith("__"):
        raise InputError(f"{wanted!r} cannot be the name of a function")
    return name


def suggestion(sites: Sequence[Site], found: Signature) -> str:
    """From what it gives back, or from the functions that it comes from."""
    if found.results:
        last = [name for _, name in found.results[-1]]
        return "compute_" + (_common(last) or last[0]).strip("_").lower()
    owners = {getattr(site.scope.node, "name", "") for site in sites}
    if len(owners) > 1 and (shared := _topic(sorted(owners))):
        return f"shared_{shared}"
    calls = set(map(called, sites[0].nodes))
    if calls & {"input", "readline"}:
        return "read_input"
    if "print" in calls:
        return "print_results"
    return f"{_topic([min(owners)]) or 'shared'}_steps"


def _topic(functions: Sequence[str]) -> str:
    """Never `test`, or the new function would be run as one."""
    return re.sub(r"^(test_?)+", "", _common(functions))


class Namer:
    """Hands out names that the first copy does not use."""

    def __init__(self, matching: Matching, function: str) -> None:
        self._matching = matching
        self._site = matching.sites[0]
        self._uses = Counter(column[0] for column in matching.columns)
        self._taken = {function, *(name for _, name in self._uses)}

    def variable(self, column: Column, is_method: bool) -> str:
        """The first copy's name, unless that fits only the first copy."""
        (scope, own), names = column[0], [name for _, name in column]
        mentions = self._matching.columns[column]
        if not all(isinstance(node, ast.Name) for node in mentions):
            return own
        if own == "self" and not is_method:
            return self._fresh("instance")
        alone = self._uses[column[0]] == 1
        if alone and len(set(names)) == 1 and scope:
            return own
        shared = _common(names)
        if shared.isidentifier() and shared not in self._taken | _RESERVED:
            return self._fresh(shared)
        if own[0].isupper() and not own.isupper():
            return self._fresh("kind")
        if getattr(self._site.module.parent[mentions[0]], "func", None) is mentions[0]:
            return self._fresh("function")
        is_visited = getattr(self._site.module.parent[mentions[0]], "iter", None) is mentions[0]
        if is_visited and len(set(names)) > 1:
            return self._fresh("items")
        return own if alone and scope and not own.isupper() else self._fresh("value")

    def literal(self, nodes: Sequence[ast.AST]) -> str:
        parent = self._site.module.parent[nodes[0]]
        is_text = isinstance(getattr(nodes[0], "value", None), str)
        match parent:
            case ast.keyword(str(name)) | ast.Assign([ast.Attribute(_, name)]):
                return self._fresh(name.strip("_") or "value")
            case ast.Assign([ast.Name(name)]):
                return self._fresh(f"initial_{name}")
            case ast.Subscript():
                return self._fresh("key" if is_text else "index")
            case ast.Compare() if not is_text:
                return self._fresh("limit")
            case ast.BinOp(op=ast.Mult() | ast.Div()) if not is_text:
                return self._fresh("factor")
        return self._fresh("text" if is_text else "value")

    def _fresh(self, name: str) -> str:
        self._taken.add(name := _unused(name, self._taken))
        return name


def _unused(name: str, taken: Iterable[str]) -> str:
    return fresh_name(name, {*taken, *_RESERVED}.__contains__, "_")


def _common(names: Sequence[str]) -> str:
    """The words that all of the names have: `scores`, of `math_scores` and `artScores2`."""
    words = [re.findall(r"[A-Z]+(?![a-z])|[^\W\d_][^\WA-Z\d_]*", name) for name in names]
    lowered = [[word.lower() for word in each] for each in words]
    return "_".join(word for word in lowered[0] if all(word in each for each in lowered))
