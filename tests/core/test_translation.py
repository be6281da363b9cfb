import re
from collections import Counter

import pytest

from unknot.core.translation import ADVICE, accepted_languages, messages, translator


@pytest.mark.parametrize(
    ("header", "language"),
    [
        ("ja-JP,ja;q=0.9,en;q=0.8", "ja"),
        ("de, en;q=0.2, ES_mx;q=0.7", "es"),
        ("en-GB,es", "en"),
        ("es;q=0, *", "en"),
        ("../es, ;;, ja;q=much", "en"),
    ],
)
def test_the_most_wanted_language_that_unknot_has_is_chosen(header, language):
    chosen = translator(accepted_languages(header))
    assert (chosen.language, chosen.machine) == (language, language != "en")


def test_a_text_with_no_translation_stays_in_english():
    spanish = translator([None, "es"])
    assert [*map(spanish.gettext, ("Hint", "Not there.", ""))] == ["Pista", "Not there.", ""]


@pytest.mark.parametrize("language", ["es", "ja"])
def test_translations_keep_code_and_placeholders(language):
    found = messages(language, ADVICE)
    assert len(found) > 200
    for texts in found.items():
        english, translated = (Counter(re.findall(r"`[^`]*`|\{\w+\}", text)) for text in texts)
        assert english == translated, texts
