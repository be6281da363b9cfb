"""gettext catalogues, in `locale/LANGUAGE/DOMAIN.po`. English is the fallback for every message."""

import io
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel.messages import Catalog

LOCALE = Path(__file__).resolve().parent.parent / "locale"
LANGUAGES = {"en": "English", "es": "Español", "ja": "日本語"}
ADVICE = "advice"
"""The domain of lessons, hints and the files that `unknot feedback` writes."""
MACHINE = "Machine translation"
"""A catalogue whose Last-Translator starts with this has not been checked by a person."""

_WISH = re.compile(r"\s*([A-Za-z][\w-]*)\s*(?:;\s*q\s*=\s*([01](?:\.\d*)?))?\s*")


@dataclass(frozen=True)
class Translator:
    language: str = "en"
    machine: bool = False
    """Whether readers should be told that a machine made the translation."""
    _catalogue: NullTranslations = field(default_factory=NullTranslations, repr=False)

    def gettext(self, message: str) -> str:
        return self._catalogue.gettext(message) if message else ""  # "" names the file's header

    def ngettext(self, singular: str, plural: str, number: int) -> str:
        return self._catalogue.ngettext(singular, plural, number)


def translator(languages: Iterable[str | None], domain: str = ADVICE) -> Translator:
    """For the first of `languages` that Unknot has. `es-MX` and `es_MX` count as `es`."""
    return _translator(next(filter(None, map(known_language, languages)), "en"), domain)


def known_language(tag: str | None) -> str | None:
    language = re.split(r"[-_.]", (tag or "").strip().lower())[0]
    return language if language in LANGUAGES else None


def accepted_languages(header: str) -> list[str]:
    """Those of an Accept-Language header, the most wanted first."""
    wishes = filter(None, map(_WISH.fullmatch, header.split(",")[:50]))
    weights = {wish[1]: float(wish[2] or 1) for wish in wishes}
    return sorted(filter(weights.get, weights), key=lambda tag: -weights[tag])


def messages(language: str, domain: str) -> dict[str, str | list[str]]:
    """Each translation by its English text. A message with plural forms has a list."""
    found: dict[str, str | list[str]] = {}
    for message in _read(language, domain) or ():
        forms = [message.string] if isinstance(message.string, str) else list(message.string or ())
        if message.id and forms and all(forms) and not message.fuzzy:
            found[_singular(message.id)] = forms if message.pluralizable else forms[0]
    return found


def _singular(english: str | tuple[str, ...] | list[str]) -> str:
    return english if isinstance(english, str) else english[0]


@cache
def _translator(language: str, domain: str) -> Translator:
    if (catalogue := _read(language, domain)) is None:
        return Translator(language)
    from babel.messages.mofile import write_mo

    write_mo(compiled := io.BytesIO(), catalogue)
    compiled.seek(0)
    is_machine = catalogue.last_translator.startswith(MACHINE)
    return Translator(language, is_machine, GNUTranslations(compiled))


@cache
def _read(language: str, domain: str) -> "Catalog | None":
    if language not in LANGUAGES or not (path := LOCALE / language / f"{domain}.po").is_file():
        return None
    from babel.messages.pofile import read_po  # English needs none of Babel

    with path.open("rb") as file:
        return read_po(file, language)
