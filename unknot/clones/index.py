"""A project's files, ready to be searched. Changing one file reads only that file again."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from unknot.clones.edited import edited, seeds
from unknot.clones.encoded_files import EncodedFile, encode_file
from unknot.clones.groups import CloneGroup
from unknot.clones.measures import Values, measure
from unknot.clones.recommending import Recommender
from unknot.clones.repeats import repeats, windows
from unknot.clones.runs import Copies, Segment, kind_of, similarity
from unknot.clones.selection import select
from unknot.clones.settings import CloneSettings
from unknot.core.errors import SourceError

_Keyed = dict[int, list[Segment]]


@dataclass
class _Entry:
    source: EncodedFile
    windows: _Keyed
    seeds: _Keyed
    keywords: frozenset[str]

    @cached_property
    def functions(self) -> list[Values]:
        bodies = (Segment(self.source, body[0], body[-1]) for body in self.source.functions)
        return [measure(body, self.keywords) for body in bodies]


class Index:
    def __init__(self, settings: CloneSettings) -> None:
        self.settings = settings
        self._entries: dict[str, _Entry] = {}

    @property
    def files(self) -> dict[str, str]:
        return {file: entry.source.code for file, entry in self._entries.items()}

    def update(self, file: str, code: str) -> None:
        """Raises `SourceError`, and then holds nothing of the file."""
        if file in self._entries and self._entries[file].source.code == code:
            return
        self.remove(file)
        read, settings = encode_file(file, code), self.settings
        entry = _Entry(read, windows(read, settings), seeds(read), settings.keywords.words)
        self._entries[file] = entry

    def remove(self, file: str) -> None:
        self._entries.pop(file, None)

    def findings(self, touching: Collection[str] | None = None) -> list[CloneGroup]:
        """Every duplicate, or those with a copy in one of these files. In order of position."""
        entries = dict(sorted(self._entries.items()))
        exact = _shared({file: entry.windows for file, entry in entries.items()}, touching)
        groups = [group for bucket in exact for group in repeats(bucket, self.settings)]
        if self.settings.similarity < 1:
            near = _shared({file: entry.seeds for file, entry in entries.items()}, touching)
            groups += edited(near, self.settings)
        recommender = Recommender(
            self.settings, lambda: [f for e in entries.values() for f in e.functions]
        )
        wanted = (
            group
            for group in groups
            if len(group) >= self.settings.min_copies
            and (touching is None or any(run.source.file in touching for run in group))
        )
        found = [_finding(group, parts, recommender) for group, parts in select(wanted)]
        return sorted(found, key=lambda finding: finding.fragments)


def find_clones(
    files: Mapping[str, str], settings: CloneSettings | None = None
) -> list[CloneGroup]:
    """`files` holds code by name. Raises `SourceError` for one that does not parse."""
    index = Index(settings or CloneSettings())
    for file, code in files.items():
        try:
            index.update(file, code)
        except SourceError as error:
            raise SourceError(f"{file}: {error}") from error
    return index.findings()


def _shared(
    keyed: Mapping[str, _Keyed], touching: Collection[str] | None
) -> Iterator[list[Segment]]:
    """The runs that share each key."""
    wanted = {key for file in touching or () for key in keyed.get(file, ())}
    buckets: _Keyed = defaultdict(list)
    for own in keyed.values():
        for key in own if touching is None else own.keys() & wanted:
            buckets[key] += own[key]
    return (bucket for bucket in buckets.values() if len(bucket) > 1)


def _finding(group: Copies, parts: Sequence[Copies], recommender: Recommender) -> CloneGroup:
    advice = recommender.judge(group)
    least = round(min(similarity(group[0], run) for run in group[1:]), 2)
    whole, *inner = (tuple(run.fragment for run in copies) for copies in (group, *parts))
    return CloneGroup(whole, advice.passed, kind_of(group), least, advice.reasons, tuple(inner))
