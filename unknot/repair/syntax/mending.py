"""The ways to make a program compile with few edits, the likeliest first."""

import builtins
import heapq
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from unknot.repair.syntax.blocks import fit_together
from unknot.repair.syntax.slips import HEADERS, has_lone_quote, lacks_colon, moves, unmatched
from unknot.repair.text.naming import variables
from unknot.repair.text.outline import Line, fault, is_idle, outline
from unknot.repair.text.tokens import is_name, words

_MOST_BAD_LINES, _LONGEST_LINE = 30, 1000
_DEPTH, _WIDTH, _KEPT = 5, 6, 30
_MOST_TEXT = 150_000  # characters, in all versions together
_MOST_VERSIONS, _UNLIKELY = 80, 2.0
_NO_HEADER = 2  # the cost of leaving a block without its header
_PROSE = re.compile(r"(//|/\*|\*/|[-=*_]{3}).*|[^\W\d]+:?(,? [\w']+)+[.:!?]*|(\w+:)?[\d ,.]*|\w+:")
_BLOCK_END = re.compile(r"\}|end\s*(if|for|while)?|```\w*")

_BUILT_IN = frozenset(vars(builtins))

Fixes = list[tuple[float, str]]


def mended(code: str) -> dict[str, float]:
    """Each version with how much less likely it is than the first.

    Empty if some line is beyond these rules. No version drops a statement.
    """
    program = outline(code)
    bad = [at for at, line in enumerate(program.lines) if fault(line.text)]
    if len(bad) > _MOST_BAD_LINES:
        return {}
    uses = Counter(word for line in program.lines for word in set(line.words))
    uses.update(variables(code) * 2)
    options: list[Fixes] = []
    for at in bad:
        if not (fixes := _fixes(program.lines[at].text, uses, program.end(at) > at + 1)):
            return {}
        options.append(fixes)
    versions: dict[str, float] = {}
    most = min(_MOST_VERSIONS, 1 + _MOST_TEXT // (len(code) + 1))
    for tried, (cost, texts) in enumerate(islice(_cheapest_first(options), most)):
        lines = list(program.lines)
        for at, text in zip(bad, texts, strict=True):
            lines[at] = _with_fix(lines[at], text)
        for version, more in fit_together(
            program, lines, most=2 if tried > 2 else min(most, 16)
        ).items():
            versions.setdefault(version, cost + more)
        if len(versions) >= most or (tried >= 12 and not versions):
            break
    least = min(versions.values(), default=0)
    ranked = sorted(versions, key=versions.__getitem__)
    return {each: versions[each] - least for each in ranked if versions[each] - least <= _UNLIKELY}


def keeps_logic(before: str, after: str) -> bool:
    """Deleting what the student wrote is no way to mend its syntax."""
    old, new = (Counter(re.findall(r"\w+", " ".join(words(code)))) for code in (before, after))
    return old.total() - new.total() <= 2 and (old - new).total() <= max(3, old.total() // 3)


def _with_fix(line: Line, text: str) -> Line:
    if text.startswith("#"):
        return line._replace(text="", trail=text + line.trail)
    return line.with_text(text)


def _fixes(text: str, uses: Counter[str], has_block: bool) -> Fixes:
    if len(text) > _LONGEST_LINE:
        return []
    if _BLOCK_END.fullmatch(text):
        return [(1, "")]
    found = _valid_lines(text, has_block)
    found = {new: cost for new, cost in found.items() if not is_idle(new)} or found
    fixes = [(cost + _penalty(new, uses), new) for new, cost in found.items()]
    if _PROSE.fullmatch(text) and not lacks_colon(text.rstrip(":")) and "\n" not in text:
        known = any(uses[word] > 1 and is_name(word) for word in words(text)[:2])
        fixes.append((4 if known else 1, "# " + text.removeprefix("//").strip()))
    return sorted(fixes, key=lambda fix: fix[0])[:_KEPT]


def _valid_lines(text: str, has_block: bool) -> dict[str, float]:
    """A search through up to `_DEPTH` moves, that follows those which get Python furthest.

    A header with several slips may be one move from some other statement, so it looks further.
    """
    found: dict[str, float] = {}
    beam, seen = [(0.0, text)], {text}
    for _ in range(_DEPTH):
        reached: dict[str, float] = {}
        for spent, current in beam:
            for cost, new in moves(current, fault(current)):
                if (new := new.strip()) not in seen and words(new):
                    reached[new] = min(spent + cost, reached.get(new, spent + cost))
        seen.update(reached)
        valid = (
            new for new in reached if not (unmatched(new) or has_lone_quote(new) or fault(new))
        )
        found |= {new: reached[new] for new in valid if _keeps_words(text, new)}
        if fitting := {new for new in found if _fits(text, new, has_block)}:
            return {new: found[new] + (0 if new in fitting else _NO_HEADER) for new in found}
        if not (flaws := {new: _flaws(new, has_block) for new in reached if new not in found}):
            break
        fewest = min(flaws.values())
        hopeful = [(fault(new), reached[new], new) for new in flaws if flaws[new] == fewest]
        cheap = heapq.nsmallest(_WIDTH // 2, hopeful, key=lambda state: state[1])
        beam = [state[1:] for state in dict.fromkeys(cheap + heapq.nsmallest(_WIDTH // 2, hopeful))]
    return found


def _fits(old: str, new: str, has_block: bool) -> bool:
    """A line above a block is a header. One that began as a header is one, or holds its body."""
    if has_block or not lacks_colon(old):
        return new.endswith(":") or not has_block
    return words(new)[0] in HEADERS and not is_idle(new.rpartition(":")[2].strip() or "pass")


def _flaws(text: str, has_block: bool) -> int:
    if has_lone_quote(text):
        return 100
    return (
        len(unmatched(text))
        + (_unlike_a_header(text) if has_block or lacks_colon(text) else 0)
        + sum(not w.isascii() for w in words(text) if len(w) == 1)
    )


def _unlike_a_header(text: str) -> int:
    return (0 if words(text)[0] in HEADERS else 1) + (0 if text.endswith(":") else 1)


def _keeps_words(before: str, after: str) -> bool:
    old, new = (len(re.findall(r"\w+", text)) for text in (before, after))
    return old - new <= max(1, old // 3) or after == "else:"


def _penalty(text: str, uses: Counter[str]) -> float:
    """Names that nothing else knows, built-ins that are not called, and lines of no effect."""
    own = words(text)
    pairs = list(zip(("", *own), own, (*own[1:], ""), strict=False))
    unknown = sum(
        is_name(word)
        and last != "."
        and then != "="
        and uses[word] < (3 if word in _BUILT_IN else 2)
        and not (word in _BUILT_IN and (then == "(" or last in ("(", "==", "=")))
        for last, word, then in pairs
    )
    annotation = len(own) > 2 and own[1] == ":" and is_name(own[0])
    return 1.2 * unknown + (2 if annotation else 0) + (3 if is_idle(text) else 0)


def _cheapest_first(options: Sequence[Fixes]) -> Iterator[tuple[float, list[str]]]:
    """Every choice of one fix for each line."""
    first = (0,) * len(options)
    queue, seen = [(sum(fixes[0][0] for fixes in options), first)], {first}
    while queue:
        spent, choice = heapq.heappop(queue)
        yield spent, [fixes[n][1] for fixes, n in zip(options, choice, strict=True)]
        for at, n in enumerate(choice):
            other = (*choice[:at], n + 1, *choice[at + 1 :])
            if n + 1 < len(options[at]) and other not in seen:
                seen.add(other)
                cost = sum(fixes[k][0] for fixes, k in zip(options, other, strict=True))
                heapq.heappush(queue, (cost, other))
