"""The catalogues hold every text of the student's page."""

import json
import re
from pathlib import Path

import pytest

from unknot.core.translation import LANGUAGES, messages, translator
from unknot.serving import web
from unknot.serving.advice.reader import PRACTICE
from unknot.serving.jobs.answers import WITHOUT_MODEL

ASSETS = Path(web.__file__).with_name("assets")
SCRIPTS = [path for path in ASSETS.rglob("*.js") if path.parent.name != "vendor"]
TEXTS = {
    json.loads(text)
    for path in SCRIPTS
    for text in re.findall(r'\btn?\(("(?:[^"\\]|\\.)*")', path.read_text())
}


def placeholders(text):
    return set(re.findall(r"\{\w+\}", text))


@pytest.mark.parametrize("language", sorted(set(LANGUAGES) - {"en"}))
def test_every_text_is_translated_and_keeps_its_placeholders(language):
    found = messages(language, "page")
    assert set(found) == TEXTS >= {PRACTICE, *WITHOUT_MODEL}
    for english, forms in found.items():
        for form in [forms] if isinstance(forms, str) else forms:
            assert placeholders(form) == placeholders(english), english
    assert translator([language], "page").machine
