"""Works out the layout of standard input from the tests: the most regular reading wins."""

from collections.abc import Iterator, Sequence

from unknot.gate.behaviour.fields import ENOUGH_TESTS, Field
from unknot.gate.behaviour.order import kept_distinct
from unknot.gate.behaviour.rows import Fields, learn_row
from unknot.gate.behaviour.stdin import Block, OpenRepeat, Repeat, StdinShape, split_lines

Docs = Sequence[Sequence[str]]
"""What is left to explain of each test, as lines."""
Known = dict[Field, list[int]]
"""Whole numbers that may be counts, with their value in each test."""

_USUAL_SENTINELS = {"0", "-1", "-", ".", "#", "end", "quit", "q", "exit", "stop", "done"}
_NO_ACCIDENT = 10  # the credit for counts that differ and all fit; a usual sentinel earns more
_MOST_TESTS, _MOST_SIZE, _MOST_ROWS, _MOST_TRIES = 24, 4000, 16, 400


def learn_layout(tests: Sequence[str]) -> StdinShape:
    texts = sorted(dict.fromkeys(tests), key=len)
    small = [text for text in texts if len(text) <= _MOST_SIZE] or texts[:1]
    docs = [split_lines(text) for text in small[:: len(small) // _MOST_TESTS + 1]]
    return StdinShape(_Learner(len(texts) >= ENOUGH_TESTS).best(docs, {}, 0, True) or [])


def _cost(blocks: Sequence[Block]) -> float:
    return sum(block.cost + 0.01 for block in blocks)


class _Learner:
    def __init__(self, settled: bool) -> None:
        self.settled = settled
        self.tries = 0

    def best(self, docs: Docs, known: Known, depth: int, loops: bool) -> list[Block] | None:
        if not any(docs):
            return []
        self.tries += 1
        if depth > _MOST_ROWS or (self.tries > _MOST_TRIES and depth):
            return None
        readings = [
            *(self._looped(docs, known) if loops and depth < 4 else ()),
            *self._counted(docs, known, depth),
            *self._single(docs, known, depth, loops),
        ]
        return min(readings, key=_cost, default=None)

    def _single(self, docs: Docs, known: Known, depth: int, loops: bool) -> Iterator[list[Block]]:
        if not all(docs):
            return
        row = learn_row([doc[0] for doc in docs], known, self.settled)
        fields = row.fields if isinstance(row, Fields) and len(row.fields) <= 4 else []
        whole = [f for f in fields if all(type(v) is int and v >= 0 for v in f.seen)]
        known = known | {field: list(field.seen) for field in whole}
        rest = self.best([doc[1:] for doc in docs], known, depth + 1, loops)
        if rest is not None:
            yield [row, *rest]

    def _counted(self, docs: Docs, known: Known, depth: int) -> Iterator[list[Block]]:
        for field, counts in list(known.items())[-4:]:
            for span in (1, 2, 3) if max(counts) > 1 else ():
                pairs = list(zip(docs, counts, strict=True))
                if any(count * span > len(doc) for doc, count in pairs):
                    break
                rest = self.best([doc[n * span :] for doc, n in pairs], known, depth + 1, False)
                records = [_cut(doc[: count * span], span) for doc, count in pairs]
                if rest is not None and (body := self._body(records, known)):
                    distinct = span == 1 and self.settled and kept_distinct(records)
                    credit = (_NO_ACCIDENT if len(set(counts)) > 1 else 0.2) * len(docs)
                    yield [Repeat(field, body, distinct, _cost(body) - credit), *rest]

    def _looped(self, docs: Docs, known: Known) -> Iterator[list[Block]]:
        endings = _sentinels(docs)
        docs = [doc[:-1] for doc in docs] if endings else docs
        least = min(*map(len, docs), int(self.settled or not endings))
        usual = len(docs) > 1 and len(endings) == 1 and endings[0].lower() in _USUAL_SENTINELS
        price = -3 * _NO_ACCIDENT if usual else -0.1 if endings else 0.6
        for records in _ways_to_cut(docs):
            if body := self._body(records, known):
                yield [OpenRepeat(body, endings, least, _cost(body) + price * len(docs))]

    def _body(self, records: Sequence[Docs], known: Known) -> list[Block] | None:
        """Explains every test's records at once, each knowing its own test's numbers."""
        spread = {
            field: [value for value, own in zip(values, records, strict=True) for _ in own]
            for field, values in known.items()
        }
        return _Body(self.settled).best([r for own in records for r in own], spread, 0, False)


class _Body(_Learner):
    """A record repeats only by its own counts, which bounds the search."""

    def _counted(self, docs: Docs, known: Known, depth: int) -> Iterator[list[Block]]:
        if depth and len(set(map(len, docs))) > 1:
            yield from super()._counted(docs, known, depth)


def _cut(lines: Sequence[str], span: int) -> Docs:
    return [lines[at : at + span] for at in range(0, len(lines), span)]


def _ways_to_cut(docs: Docs) -> Iterator[list[Docs]]:
    for span in (1, 2, 3):
        if not any(len(doc) % span for doc in docs):
            yield [_cut(doc, span) for doc in docs]
    for head in (1, 2):
        records = [_cut_by_counts(doc, head) for doc in docs]
        if None not in records:
            yield [own for own in records if own is not None]


def _cut_by_counts(lines: Sequence[str], head: int) -> Docs | None:
    """Records of `head` lines, the last of which starts with the number of lines that follow."""
    records = []
    while lines:
        count = lines[head - 1].partition(" ")[0] if len(lines) >= head else ""
        if not (count.isdecimal() and len(count) < 6 and head + int(count) <= len(lines)):
            return None
        records.append(lines[: head + int(count)])
        lines = lines[head + int(count) :]
    return records


def _sentinels(docs: Docs) -> tuple[str, ...]:
    """The tests' last lines, if they share a token that marks the end."""
    if not all(docs) or max(map(len, docs)) < 2:
        return ()
    last = [doc[-1].split() for doc in docs]
    shared = {at: own[0] for at, own in enumerate(zip(*last, strict=False)) if len(set(own)) == 1}
    usual = [token.lower() in _USUAL_SENTINELS for token in shared.values()]
    # A single test shares every token with itself, and `4 0 12 7` is only a list with a zero in it.
    telling = not any(last) or (any(usual) if len(docs) > 1 else 2 * sum(usual) > len(usual))
    if not (telling or (shared and len(docs) > 1)):
        return ()
    endings = tuple(sorted({doc[-1] for doc in docs}))
    # One fixed last line may recur inside a record. Last lines that only look alike may not.
    earlier = [line for doc in docs for line in (doc[:-1] if len(endings) > 1 else doc[:-1][:1])]
    alike = (shared.items() <= dict(enumerate(line.split())).items() for line in earlier)
    return () if shared and any(alike) else endings
