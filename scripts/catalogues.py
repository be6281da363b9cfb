"""Brings the catalogues in unknot/locale up to date with the English texts, and counts the gaps.

    python scripts/catalogues.py [advice] [page]

A new text gets an empty translation. A changed text keeps its old one, marked `fuzzy`, which is not
shown until a translator has corrected it and removed the mark.
"""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

from unknot.core.translation import ADVICE, LANGUAGES, LOCALE, MACHINE
from unknot.feedback.texts import shipped_texts

PACKAGE = LOCALE.parent
Text = str | tuple[str, ...]


def _calls(method: str, files: Iterator[Path], keywords: dict) -> Iterator[Text]:
    for file in sorted(files):
        options = {"template_string": True, "parse_template_string": True}
        for _, message, *_ in extract_from_file(method, file, keywords, options=options):
            yield message[:2] if isinstance(message, tuple) else message


def advice() -> Iterator[Text]:
    yield from shipped_texts()
    yield from _calls("python", (PACKAGE / "feedback").rglob("*.py"), {"_": None})


def page() -> Iterator[Text]:
    scripts = (PACKAGE / "serving/web/assets").rglob("*.js")
    own = (file for file in scripts if "vendor" not in file.parts)
    yield from _calls("javascript", own, {"t": None, "tn": (1, 2)})


DOMAINS: dict[str, Callable[[], Iterator[Text]]] = {ADVICE: advice, "page": page}


def update(language: str, domain: str) -> str:
    path = LOCALE / language / f"{domain}.po"
    catalogue = Catalog(
        language,
        domain,
        header_comment=f"# Unknot in {LANGUAGES[language]}. See docs/feedback.md.",
        project="Unknot",
        last_translator=f"{MACHINE}, not checked by a person",
        fuzzy=False,
    )
    if path.exists():
        with path.open("rb") as file:
            catalogue = read_po(file, language)
    template = Catalog(creation_date=catalogue.creation_date)
    for text in DOMAINS[domain]():
        template.add(text)
    catalogue.update(template)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        write_po(file, catalogue, width=0, ignore_obsolete=True)
    left = [m for m in catalogue if m.id and (m.fuzzy or not (m.string and m.string[0]))]
    return f"{path.relative_to(PACKAGE.parent)}: {len(left)} of {len(catalogue)} to translate"


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - DOMAINS.keys():
        sys.exit(f"there is no catalogue {unknown.pop()}; choose from {', '.join(DOMAINS)}")
    for name in sys.argv[1:] or DOMAINS:
        for code in list(LANGUAGES)[1:]:
            print(update(code, name))
