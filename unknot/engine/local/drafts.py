"""Guessing how a sample goes on, from the prompt and from what all the samples have written.

Tokens are spelt as characters, so that searching for a run of them is `str.find`.
"""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator

_BREAK = chr(sys.maxunicode)  # no token has this number
# By the length of the match: how often the token that followed it then follows it again.
_TRUST = {16: 0.95, 8: 0.9, 5: 0.82, 3: 0.75, 2: 0.55, 1: 0.4}
_LONGEST_MATCH = max(_TRUST)


def spell(tokens: Iterable[int]) -> str:
    return "".join(map(chr, tokens))


class Drafter:
    def __init__(self, texts: Iterable[str]) -> None:
        """Of equally good matches, one in a later text wins."""
        self._known = _BREAK.join(texts) + _BREAK

    def draft(self, text: str, worthwhile: float, limit: int) -> list[int]:
        """Likely next tokens, for as long as the chance that all are right is `worthwhile`."""
        draft, chance = "", 1.0
        while len(draft) < limit:
            token, trust = self._guess(text[-_LONGEST_MATCH:] + draft)
            chance *= trust
            if chance < worthwhile:
                break
            draft += token
        return list(map(ord, draft))

    def _guess(self, text: str) -> tuple[str, float]:
        for length, trust in _TRUST.items():
            if length <= len(text) and (votes := Counter(self._followers(text[-length:]))):
                [(token, count)] = votes.most_common(1)
                return token, trust * count / votes.total()
        return "", 0.0

    def _followers(self, run: str) -> Iterator[str]:
        end = len(self._known)
        while (start := self._known.rfind(run, 0, end)) >= 0:
            if (token := self._known[start + len(run)]) != _BREAK:
                yield token
            end = start + len(run) - 1
