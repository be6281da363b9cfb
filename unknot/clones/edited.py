"""Copies with small edits: places that share statements, aligned outwards across the gaps."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product

from rapidfuzz.distance import Indel

from unknot.clones.encoded_files import EncodedFile, EncodedStatement
from unknot.clones.encoding import UNIT
from unknot.clones.runs import Copies, Detail, Segment, in_order, similarity, weight
from unknot.clones.settings import CloneSettings

_NEIGHBOURS = 3  # a seed is tried with so many others, which keeps the work linear
_RARE_ANCHORED, _RARE_SHAPE = 8, 20  # tokens from which two statements make a seed
_SKIPS = sorted(product(range(3), repeat=2), key=sum)
_MATCH = 0.7  # the similarity from which one statement is a version of another
_MAX_SKIP_COST = 8
_FEWEST_UNITS = 3
_LONGER = 1.25  # than the shortest exact copy

Pair = tuple[Segment, Segment]


def seeds(source: EncodedFile) -> dict[int, list[Segment]]:
    """Each statement, by itself and one of the two that follow it."""
    shape, anchored, _ = source.encoding
    statements = source.statements
    ends = [anchored.find(UNIT, each.low + 1) for each in statements]
    spans = [slice(s.low, e if e > 0 else None) for s, e in zip(statements, ends, strict=True)]
    found = defaultdict(list)
    for place, statement in enumerate(statements):
        run, own = Segment(source, statement, statement), spans[place]
        for other in spans[place + 1 : place + 3]:
            both = anchored[own] + anchored[other]
            if len(both) >= _RARE_ANCHORED:
                found[hash(both)].append(run)
            if len(both) >= _RARE_SHAPE:
                found[hash(shape[own] + shape[other])].append(run)
    return found


def edited(buckets: Iterable[Sequence[Segment]], settings: CloneSettings) -> list[Copies]:
    """Each bucket holds the statements that share a seed."""
    aligner = _Aligner()
    pairs = (pair for seed in _promising(buckets) for pair in aligner.around(*seed))
    return _grouped([pair for pair in pairs if _are_copies(*pair, settings)], settings)


def _promising(buckets: Iterable[Sequence[Segment]]) -> list[Pair]:
    """Pairs from functions that share several seeds, since one may be chance."""
    found: dict[tuple[int, int], dict[Pair, None]] = defaultdict(dict)
    for bucket in buckets:
        homes = [_home(run.head) for run in bucket]
        for place, one in enumerate(bucket):
            for later in range(place + 1, min(place + 1 + _NEIGHBOURS, len(bucket))):
                found[homes[place], homes[later]][one, bucket[later]] = None
    pairs = [pair for shared in found.values() if len(shared) > 1 for pair in shared]
    return sorted(pairs, key=lambda pair: (pair[0].position, pair[1].position))


def _home(statement: EncodedStatement) -> int:
    while statement.parent:
        statement = statement.parent
    return id(statement.block)


class _Aligner:
    def __init__(self) -> None:
        self._seen: set[tuple[EncodedStatement, EncodedStatement]] = set()

    def around(self, one: Segment, other: Segment) -> Iterator[Pair]:
        """The best alignment through these two statements, and through each pair around them."""
        a: EncodedStatement | None = one.head
        b: EncodedStatement | None = other.head
        while a and b and (a, b) not in self._seen:
            self._seen.add((a, b))
            one, other = Segment(one.source, a, a), Segment(other.source, b, b)
            if one.overlaps(other):
                return
            if similarity(one, other) >= _MATCH:
                yield self._extended(self._extended((one, other), -1), 1)
            a, b = a.parent, b.parent

    def _extended(self, pair: Pair, way: int) -> Pair:
        best, score, top = pair, 0.0, 0.0
        while step := _next_match(pair, way):
            gain, a, b = step
            pair = _reaching(pair[0], a, way), _reaching(pair[1], b, way)
            score += gain
            if pair[0].overlaps(pair[1]) or score < top - 4 * _MAX_SKIP_COST:
                break
            if score > top:
                best, top = pair, score
                self._seen.add((a, b))
        return best


def _reaching(run: Segment, statement: EncodedStatement, way: int) -> Segment:
    return run._replace(tail=statement) if way > 0 else run._replace(head=statement)


def _next_match(pair: Pair, way: int) -> tuple[float, EncodedStatement, EncodedStatement] | None:
    """The next two statements that match, and their gain less the cost of those skipped."""
    (ours, left), (theirs, right) = _ahead(pair[0], way), _ahead(pair[1], way)
    best = None
    for i, j in _SKIPS:
        if i < len(left) and j < len(right):
            alike = Indel.normalized_similarity(left[i], right[j], score_cutoff=_MATCH)
            if alike and (best is None or alike - 0.1 * (i + j) > best[0]):
                best = alike - 0.1 * (i + j), alike, i, j
            if alike == 1:
                break
    if best is None:
        return None
    _, alike, i, j = best
    cost = max(sum(min(len(text), _MAX_SKIP_COST) for text in s) for s in (left[:i], right[:j]))
    gain = (len(left[i]) + len(right[j])) * (alike - _MATCH) / (1 - _MATCH)
    return gain - cost, ours[i], theirs[j]


def _ahead(run: Segment, way: int) -> tuple[list[EncodedStatement], list[str]]:
    block, text = run.head.block, run.source.encoding.anchored
    if way > 0:
        ahead = block[run.tail.place + 1 : run.tail.place + 4]
    else:
        ahead = block[max(run.head.place - 3, 0) : run.head.place][::-1]
    return ahead, [text[each.low : each.high] for each in ahead]


def _are_copies(one: Segment, other: Segment, settings: CloneSettings) -> bool:
    """Any two pieces of Python share many tokens, so most whole statements must match too."""
    if min(one.tokens, other.tokens) < _LONGER * settings.min_tokens:
        return False
    if min(one.lines, other.lines) < settings.min_lines:
        return False
    if similarity(one, other) < settings.similarity:
        return False
    for detail, margin in ((Detail.ANCHORED, _LONGER), (Detail.SHAPE, 2 * _LONGER)):
        ours, theirs = Counter(one.units(detail)), Counter(other.units(detail))
        shared = ours & theirs
        most = weight(shared.elements()) * 2 >= max(weight(c.elements()) for c in (ours, theirs))
        if most and len(shared) >= _FEWEST_UNITS and weight(shared) >= margin * settings.min_tokens:
            return True
    return False


def _grouped(pairs: list[Pair], settings: CloneSettings) -> list[Copies]:
    """A run joins a group through any new member, if it is also a copy of the first."""
    partners = defaultdict(list)
    for one, other in pairs:
        partners[one].append(other)
        partners[other].append(one)
    groups, placed = [], set[Segment]()
    for first in partners:
        if first in placed:
            continue
        members, taken = [first], _lines(first)
        for member in members:
            for run in () if member in placed else partners[member]:
                if taken.isdisjoint(_lines(run)) and similarity(first, run) >= settings.similarity:
                    members.append(run)
                    taken |= _lines(run)
        placed.update(members)
        groups.append(in_order(members))
    return groups


def _lines(run: Segment) -> set[tuple[EncodedFile, int]]:
    return {(run.source, line) for line in range(run.head.start, run.tail.end + 1)}
