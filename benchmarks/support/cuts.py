"""The fall in mean CC over some answers."""

from collections.abc import Sequence

from unknot.eval.stats import ratio


def cut_in_cc(answers: Sequence[dict]) -> str:
    """With a 95% bootstrap interval over programs."""
    before = [answer["before"]["cc"] for answer in answers]
    cut = ratio(
        [cc - answer["after"]["cc"] for cc, answer in zip(before, answers, strict=True)], before
    )
    return f"{cut.value:.1%} ({cut.low:.1%} to {cut.high:.1%})" if cut else "none"
