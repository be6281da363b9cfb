"""Deciding, before any pairing, which programs train and which are held out."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from statistics import median

from unknot.core.cache import digest
from unknot.core.errors import InputError, SourceError
from unknot.eval.programs import CourseListing, course_folder, matching
from unknot.finetune.options import MiningOptions
from unknot.finetune.pairs import Split
from unknot.peers import Peer, opted_out
from unknot.peers.consent import among, opt_out_problem
from unknot.peers.identities import authors_named
from unknot.peers.index import ShapeIndex
from unknot.program.shapes import shape, tree_key

_NEAR_DUPLICATE = 0.97
_IMBALANCE, _NEVER_TOO_MANY = 3, 50


class Reason(StrEnum):
    """Why a program gave no pair."""

    OPTED_OUT = "opted_out"
    NOT_ACCEPTED = "not_accepted"
    DUPLICATE = "duplicate"
    NEAR_DUPLICATE = "near_duplicate"
    SEEN_IN_TRAINING = "seen_in_training"
    """A held-out author's program has the syntax tree of a training program or target."""
    BALANCE = "balance"
    NOTHING_SIMPLER = "nothing_simpler"
    ENOUGH_SIMPLE = "enough_simple"


@dataclass(frozen=True)
class SplitPrograms:
    """One assignment's programs, or versions of one module, in one split.

    A pair is never made across two pools.
    """

    assignment: str
    split: Split
    attempts: tuple[Peer, ...]
    """By author, in time order."""

    def shuffled(self, seed: int) -> list[Peer]:
        return sorted(self.attempts, key=lambda each: digest(seed, each.author, each.code))

    def after(self, attempt: Peer) -> list[Peer]:
        """Its author's later attempts."""
        own = self._by_author[attempt.author]
        return own[own.index(attempt) + 1 :]

    @cached_property
    def _by_author(self) -> dict[str, list[Peer]]:
        found = defaultdict(list)
        for attempt in self.attempts:
            found[attempt.author].append(attempt)
        return found


def refused_authors(
    course: Path | None, without: Collection[str], known: Collection[str] = ()
) -> set[str]:
    """Those who opted out, and those whom `without` means. `known` are a pairs file's authors."""
    if course and (problem := opt_out_problem(course)):
        raise InputError(problem)
    refused = set(opted_out(course) if course else ())
    for name in without:
        try:
            if course is None:
                raise InputError(f"--without {name!r} matches no author of these pairs")
            refused |= authors_named(course, name)  # with the teams that they are in
        except InputError:
            if not among(known, [name]):
                raise
        refused |= among(known, [name])
    return refused


def split(
    course: CourseListing, options: MiningOptions, seed: int, left_out: Counter[str]
) -> list[SplitPrograms]:
    """The training pools come first. An author is on one side in every assignment."""
    authors = {program.author for program in course.programs}
    refused = refused_authors(course_folder(course.root), options.without)
    gone = among(authors, refused)
    held = _drawn(authors, round(options.test_share * len(authors)), seed)
    unseen = held_out_assignments(course, options, seed)
    pools: dict[tuple[Split, str, str], list[Peer]] = defaultdict(list)
    for program in course.programs:
        if (author := program.author) in gone:
            left_out[Reason.OPTED_OUT] += 1
            continue
        side = Split.TEST if author in held or program.assignment in unseen else Split.TRAIN
        module = Path(program.name).name if program.attempt else ""
        pools[side, program.assignment, module].append(Peer(author, course.source(program).code))
    ordered = sorted(pools, key=lambda key: key[0] is Split.TEST)
    return [
        SplitPrograms(name, side, tuple(pools[side, name, module]))
        for side, name, module in ordered
    ]


def held_out_assignments(course: CourseListing, options: MiningOptions, seed: int) -> set[str]:
    if options.hold_out:
        return matching(course.folders, options.hold_out, course.root)
    names = {program.assignment for program in course.programs}
    return _drawn(names, int(options.assignment_share * len(names)), seed)


def _drawn(names: set[str], count: int, seed: int) -> set[str]:
    return set(sorted(names, key=lambda name: digest(seed, name))[:count])


def balanced_size(pools: Sequence[SplitPrograms]) -> int:
    sizes = [len(pool.attempts) for pool in pools if pool.split is Split.TRAIN] or [0]
    return max(_NEVER_TOO_MANY, round(_IMBALANCE * median(sizes)))


def distinct(
    pool: SplitPrograms, seen: set[str], seed: int, left_out: Counter[str]
) -> Iterator[Peer]:
    """In a random order, one program for each syntax tree that is not in `seen`."""
    trees = set()
    for peer in pool.shuffled(seed):
        try:
            tree = tree_key(peer.code)
        except SourceError:
            left_out[Reason.NOT_ACCEPTED] += 1
            continue
        if tree in seen or tree in trees:
            left_out[Reason.SEEN_IN_TRAINING if tree in seen else Reason.DUPLICATE] += 1
        else:
            trees.add(tree)
            yield peer


class Novelty:
    """Tells whether a program differs by more than a few tokens from all those it let through."""

    def __init__(self) -> None:
        self._index = ShapeIndex[None]()

    def admit(self, code: str) -> bool:
        nearest = self._index.nearest(found := shape(code))
        if novel := not nearest or nearest[0][0] < _NEAR_DUPLICATE:
            self._index.add(found, None)
        return novel
