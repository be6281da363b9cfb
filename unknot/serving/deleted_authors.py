"""Keyed hashes of the folder names that deletions have removed from a course."""

import hmac
import secrets
from collections.abc import Iterable
from pathlib import Path

from unknot.core.files import read_text
from unknot.core.writing import locked, write_file
from unknot.peers.identities import plain

_FILE = ".deleted-authors"
"""Its first line is the key."""


def remember_deleted(course: Path, authors: Iterable[str]) -> None:
    with locked(course / f"{_FILE}.lock"):
        key, *hashes = _lines(course)
        hashes = sorted({*hashes, *(_hash(key, author) for author in authors)})
        write_file(course / _FILE, "\n".join([key, *hashes, ""]), private=True)


def deleted_among(course: Path, authors: Iterable[str]) -> list[str]:
    key, *hashes = _lines(course)
    return [author for author in authors if _hash(key, author) in hashes]


def _lines(course: Path) -> list[str]:
    stored = read_text(course / _FILE).split() if (course / _FILE).exists() else []
    return stored or [secrets.token_hex(32)]


def _hash(key: str, author: str) -> str:
    return hmac.digest(key.encode(), plain(author).encode(), "sha256").hex()
