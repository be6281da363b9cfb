"""Asks the model for samples, once, and finds the code in each."""

import re
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass

from unknot.core.cache import digest
from unknot.core.errors import SamplingStoppedError
from unknot.core.source import plain_text
from unknot.engine.base import Engine, Finish, Message, Request, Sample
from unknot.loop.budget import Budget
from unknot.loop.runtime import Runtime

Progress = Callable[[str], None]
"""Told what is going on, in a few words. What it raises ends the work."""

_FENCE = re.compile(r"^ {0,3}```[ \t]*(\w*)[ \t]*$\n?|```\s*\Z", re.MULTILINE)


@dataclass(frozen=True)
class Example:
    """A program and its better version, as a prompt shows them."""

    name: str
    """For a classmate's own pair of programs, their author."""
    before: str
    after: str


def chat(instruction: str, examples: Iterable[Example], question: str) -> tuple[Message, ...]:
    """The messages of a few-shot prompt."""
    messages = [Message("system", instruction)]
    for example in examples:
        messages.append(Message("user", fenced(example.before)))
        messages.append(Message("assistant", fenced(example.after)))
    return (*messages, Message("user", question))


def fenced(code: str) -> str:
    return "```python\n" + code.lstrip("\n").rstrip() + "\n```"


def sample(
    runtime: Runtime,
    request: Request,
    progress: Progress,
    engine: Engine | None = None,
    budget: Budget | None = None,
) -> list[Sample]:
    """`engine` is one from `runtime.engine_for`, which uses a course's adapter.

    When the `budget` runs out, only the samples that are finished come back.
    """
    engine, budget = engine or runtime.engine, budget or Budget(10**9)
    stopped = False

    def tick(finished: int) -> None:
        nonlocal stopped
        runtime.check_open()
        progress(f"writing candidates, {finished} of {request.n} done")
        if stopped := finished < request.n and not budget.allows_sampling:
            raise SamplingStoppedError("the time is up")

    key = digest("samples", engine.identity, asdict(request))
    if rows := runtime.cache.get(key):
        return [Sample(row["text"], Finish(row["finish"])) for row in rows]
    try:
        tick(0)
        with budget.starting_model():
            engine.start()
        samples = engine.sample(request, tick)
    except SamplingStoppedError:
        return []
    if not stopped:
        runtime.cache.put(key, [asdict(each) for each in samples])
    return samples


def extract_code(text: str) -> str:
    """A sample continues an open code block, unless the server made it start one of its own."""
    parts = _FENCE.split(plain_text(text))
    blocks, languages = parts[::2], parts[1::2]
    python = [at for at, name in enumerate(languages) if (name or "").lower().startswith("py")]
    if python and (python[0] % 2 == 0 or not blocks[0].strip()):
        code = blocks[python[0] + 1]
    else:
        opened = languages and (len(languages) % 2 == 0 or not blocks[0].strip())
        code = blocks[1] if opened else blocks[0]
    return code.lstrip("\n").rstrip() + "\n" if code.strip() else ""
