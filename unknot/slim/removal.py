"""Removing a program's least important tokens."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from unknot.core.errors import InputError
from unknot.program.languages import Language
from unknot.slim.categories import Category, Token, categorise

_IMPORTANCE = {
    Category.SYMBOLS: 0,
    Category.OTHER: 1,
    Category.CONTROL: 2,
    Category.INVOCATIONS: 2,
    Category.IDENTIFIERS: 3,
    Category.SIGNATURES: 4,
}


@dataclass(frozen=True)
class Slimmed:
    code: str
    tokens_before: int
    tokens_after: int


def slim(
    code: str,
    ratio: float | None,
    language: Language = Language.PYTHON,
    only: Collection[Category] = (),
    count: Callable[[str], int] | None = None,
) -> Slimmed:
    """`code` without that share of its tokens, the least important going first.

    With `only`, nothing outside those categories goes, and with no ratio all of them do. With
    `count`, the share is of the tokens that it counts, such as a model's.
    """
    if ratio is None and not only:
        raise InputError("give a ratio, or the categories to remove")
    if ratio is not None and not 0 <= ratio <= 1:
        raise InputError(f"the ratio is a share from 0 to 1, such as 0.3; {ratio} is not")
    data = code.encode(errors="replace")
    tokens = categorise(data, language)
    wanted = frozenset(only or Category)
    order = sorted((token for token in tokens if token.categories & wanted), key=_rank)

    def text(removed: int) -> str:
        return without(data, tokens, order[:removed])

    def size(removed: int) -> int:
        return count(text(removed)) if count else len(tokens) - removed

    before = size(0)
    target = -1 if ratio is None else before - round(before * ratio)
    removed = bisect_left(range(len(order)), True, key=lambda removed: size(removed) <= target)
    return Slimmed(text(removed), before, size(removed))


def _rank(token: Token) -> tuple[int, int, int]:
    """A symbol stays a symbol wherever it stands. Among equals, the last goes first."""
    levels = [_IMPORTANCE[category] for category in token.categories]
    level = min(levels) if Category.SYMBOLS in token.categories else max(levels)
    return level, len(levels), -token.start


def without(code: bytes, tokens: Sequence[Token], removed: Collection[Token]) -> str:
    """Line breaks and indentation stay, and a space keeps new neighbours apart."""
    if not removed:
        return code.decode()
    gone = {token.start for token in removed}
    parts: list[bytes] = []
    end, gap = 0, b"\n"
    for token in tokens:
        space = code[end : token.start]
        end = token.end
        if b"\n" in space:
            gap = space[space.rindex(b"\n") :]
        if token.start in gone:
            gap = gap or b" "
        else:
            parts += [gap or space, code[token.start : end]]
            gap = b""
    return b"".join(parts).decode(errors="replace").removeprefix("\n") + "\n" if parts else ""
