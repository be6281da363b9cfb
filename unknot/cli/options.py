"""Options, exit statuses and plain output that commands share."""

import json
import re
from enum import IntEnum
from pathlib import Path
from typing import Annotated, Any

import typer


class Exit(IntEnum):
    DONE = 0
    NO = 1
    BAD_INPUT = 2
    BROKEN = 3
    INTERRUPTED = 130


def _option(*names: str, metavar: str | None = None, help: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, show_default=False)


Files = Annotated[list[Path], typer.Argument(metavar="FILE...", help="Python programs.")]
AssignmentFolder = Annotated[
    Path, _option("--assignment", "-a", metavar="DIR", help="An assignment, or a folder of tests.")
]
AsJson = Annotated[bool, _option("--json", help="Print one JSON object a line.")]
Profile = Annotated[str | None, _option("--profile", metavar="NAME", help="cpu (default) or gpu.")]
Config = Annotated[Path | None, _option("--config", metavar="FILE", help="A settings file.")]
Model = Annotated[str | None, _option("--model", metavar="NAME", help="A hub name or a folder.")]
Adapter = Annotated[
    str | None, _option("--adapter", metavar="DIR", help="A LoRA adapter, or none.")
]
EngineUrl = Annotated[
    str | None,
    _option("--engine-url", metavar="URL", help="A running vLLM, as http://127.0.0.1:8000/v1."),
]
Samples = Annotated[int | None, _option("-n", metavar="N", help="Samples a prompt: 10 by default.")]
Seed = Annotated[
    int | None, _option("--seed", metavar="N", help="The sampling seed: 0 by default.")
]
Sources = Annotated[
    str | None,
    _option("--sources", metavar="LIST", help="Proposers: model,rules by default; peers."),
]
Peers = Annotated[
    Path | None,
    _option("--peers", metavar="DIR", help="A copy of the assignment with classmates' work."),
]


def model_flags(
    model: str | None,
    adapter: str | None,
    engine_url: str | None,
    n: int | None,
    seed: int | None,
    sources: str | None,
    peers: Path | None = None,
) -> dict[str, dict[str, object]]:
    """The flags in the shape of the settings file."""
    return {
        "engine": {"model": model, "adapter": adapter, "url": engine_url},
        "refactor": {"n": n, "seed": seed, "sources": sources},
        "peers": {"folder": peers},
    }


def printable(text: object) -> str:
    """Students' text must not steer the terminal."""
    controls = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
    return re.sub(controls, lambda found: ascii(found[0])[1:-1], str(text))


def say(text: object) -> None:
    typer.echo(printable(text))


def say_json(result: Any, **first: object) -> None:
    """`result` is a dataclass."""
    from dataclasses import asdict

    typer.echo(json.dumps(first | asdict(result)))


def complain(error: object) -> None:
    typer.echo(printable(f"unknot: {error}"), err=True)
