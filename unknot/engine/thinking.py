"""Models that think aloud before they answer. Their drafts are no answers."""

import re

NO_THINKING = {"enable_thinking": False}
"""For a chat template. One that has no such switch ignores it."""
_OPENED = re.compile(r"\s*<think>")


def with_thought_closed(prompt: str) -> str:
    """Some templates open a thought whatever they are told."""
    return f"{prompt.rstrip()}\n\n</think>\n\n" if prompt.rstrip().endswith("<think>") else prompt


def after_thought(text: str) -> str | None:
    """None if the thought never ends. Its opening tag may be in the prompt, and not in `text`."""
    if end := re.search(r"</think>" if _OPENED.match(text) else r"(?m)^</think>", text):
        return text[end.end() :].lstrip()
    return None if _OPENED.match(text) else text
