"""What a student reads, kept as a template and its values so that it can be translated."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_LONGEST_QUOTE = 60


@dataclass(frozen=True)
class Sentence:
    """One or more whole sentences."""

    id: str
    template: str
    values: dict[str, str] = field(default_factory=dict, hash=False)
    """Code and comments from the program, which are never translated."""

    @property
    def text(self) -> str:
        return self.fill(self.template)

    def fill(self, template: str) -> str:
        """Another wording with these values. Braces that name no value stay as they are."""
        return _PLACEHOLDER.sub(lambda found: self.values.get(found[1], found[0]), template)


def brief(text: str) -> str:
    """Code or a comment on one line, short enough to quote."""
    text = " ".join(text.split()).encode(errors="replace").decode()
    return text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 3] + "..."


def text_of(sentences: Iterable[Sentence]) -> str:
    return " ".join(sentence.text for sentence in sentences)
