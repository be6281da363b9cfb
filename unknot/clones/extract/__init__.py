"""Extract Method: one function in place of every copy, or the reason why not.

`matching` compares the copies node by node; `control` and `signature` find the jumps and variables
that enter and leave them; `placing` chooses where the function goes; `comments` chooses what goes
with it; `writing` writes it.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

from unknot.clones.extract.control import control
from unknot.clones.extract.matching import Matching
from unknot.clones.extract.modules import Modules
from unknot.clones.extract.naming import function_name, suggestion
from unknot.clones.extract.placing import check_imports, home_first, receiver
from unknot.clones.extract.signature import signature
from unknot.clones.extract.sites import Declined, Site, lines_of, locate
from unknot.clones.extract.writing import FunctionWriter
from unknot.clones.groups import CloneGroup, Fragment
from unknot.core.errors import InputError, SourceError
from unknot.core.source import parse

__all__ = ["Declined", "Extraction", "extract", "extract_finding"]

_TRIMS = ((0, 1), (1, 0), (1, 1))
_FEWEST_LINES = 4


@dataclass(frozen=True)
class Extraction:
    name: str
    fragments: tuple[Fragment, ...]
    """The lines that became calls."""
    files: dict[str, str]
    """The new text of those that change."""
    parameters: int
    results: int
    lines_saved: int


def extract_finding(
    files: Mapping[str, str],
    finding: CloneGroup,
    name: str | None = None,
    *,
    repeat_comments: bool = False,
) -> Extraction:
    """Extracts the whole copies if that is safe, and otherwise most of their lines.

    `files` is the project's code by name. With `repeat_comments`, a comment that moves into the
    function also stays with each other copy's call.
    """
    modules = Modules(files)
    try:
        return extract(modules, finding.fragments, name, repeat_comments)
    except Declined:
        for part in _smaller(modules, finding):
            with suppress(Declined):
                return extract(modules, part, name, repeat_comments)
        raise


def extract(
    modules: Modules, fragments: Sequence[Fragment], name: str | None, repeat_comments: bool = False
) -> Extraction:
    """Extracts exactly these lines. Raises `Declined`, or `InputError` for a bad name."""
    sites = home_first(_sites(modules, fragments), modules)
    matching, leaves = Matching(sites), control(sites)
    check_imports(sites, modules)
    found = signature(matching, leaves, modules)
    owner = receiver(sites, found.parameters)
    private = owner or (len({site.module for site in sites}) == 1 and sites[0].module.is_library)
    suggested = ("_" if private else "") + suggestion(sites, found)
    name = function_name(name, suggested, list(modules.files.values()))
    _check_unused(name, sites, bool(owner))
    changed = FunctionWriter(name, matching, found, leaves, owner, repeat_comments).files(modules)
    for file, code in changed.items():
        try:
            parse(code)
        except SourceError as error:
            raise Declined(f"{file} is laid out so that its lines cannot be moved") from error
    parameters = len(found.parameters) + len(matching.literals)
    saved = sum(_size(modules.files[file]) - _size(code) for file, code in changed.items())
    places = tuple(sorted(fragments))
    return Extraction(name, places, changed, parameters, len(found.results), saved)


def _size(code: str) -> int:
    return sum(row.strip()[:1] not in ("", "#") for row in code.split("\n"))


def _sites(modules: Modules, fragments: Sequence[Fragment]) -> list[Site]:
    ordered = sorted(fragments)
    if not ordered or any(a.file == b.file and b.start <= a.end for a, b in pairwise(ordered)):
        raise Declined("there must be copies, and none may overlap another")
    return [locate(modules.open(fragment.file), fragment) for fragment in ordered]


def _smaller(modules: Modules, finding: CloneGroup) -> Iterator[Sequence[Fragment]]:
    """Its parts; and it and they without a first or last statement, often the only obstacle."""
    for fragments in (finding.fragments, *finding.parts):
        if fragments is not finding.fragments:
            yield fragments
        sites = _sites(modules, fragments)
        for first, last in _TRIMS:
            bodies = {site: site.body[first : len(site.body) - last] for site in sites}
            if all(bodies.values()):
                part = [lines_of(site.module, body) for site, body in bodies.items()]
                if all(each.end - each.start + 1 >= _FEWEST_LINES for each in part):
                    yield part


def _check_unused(name: str, sites: Sequence[Site], is_method: bool) -> None:
    for module in dict.fromkeys(site.module for site in sites):
        used = {mention.name for mention in module.names.mentions}
        if name in used or (is_method and any(vars(n).get("attr") == name for n in module.parent)):
            raise InputError(f"`{name}` is already used in {module.file}; choose another name")
