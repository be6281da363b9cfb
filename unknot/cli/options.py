"""Options, exit statuses and plain output that commands share."""

import json
import re
from collections.abc import Callable
from dataclasses import asdict, dataclass
from enum import IntEnum, StrEnum
from functools import wraps
from inspect import Signature, isclass, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from unknot.core.errors import InputError

if TYPE_CHECKING:
    from unknot.core.settings import Settings
    from unknot.loop.runtime import Runtime

E = TypeVar("E", bound=StrEnum)

_SOURCES = "Any of model,rules,peers. By default model,rules, and all three for a repair."
_TABLES = {  # each flag with its key
    "engine": {"model": "model", "adapter": "adapter", "engine_url": "url"},
    "refactor": {"n": "n", "seed": "seed", "sources": "sources"},
    "peers": {"peers": "folder"},
}


class Exit(IntEnum):
    DONE = 0
    NO = 1
    BAD_INPUT = 2
    BROKEN = 3
    INTERRUPTED = 130


def option(names: str, metavar: str | None, help: str, **more: Any) -> Any:
    return typer.Option(*names.split(), metavar=metavar, help=help, show_default=False, **more)


Files = Annotated[list[Path], typer.Argument(metavar="FILE...", help="Python programs.")]
CourseFolder = Annotated[Path, typer.Argument(metavar="COURSE", help="A course or an assignment.")]
AssignmentFolder = Annotated[
    Path, option("--assignment -a", "DIR", "An assignment, or a folder of tests.")
]
Only = Annotated[
    list[str] | None, option("--only", "NAME", "An assignment, or a pattern. Repeatable.")
]
AsJson = Annotated[bool, option("--json", None, "Print one JSON object a line.")]
Profile = Annotated[str | None, option("--profile", "NAME", "cpu (default), gpu or gpu-small.")]
Config = Annotated[Path | None, option("--config", "FILE", "A settings file.")]
RecipeName = Annotated[
    str | None,
    option("--recipe", "NAME", "cpu, gpu, multi-gpu or a file. By default, as the profile."),
]
Model = Annotated[str | None, option("--model", "NAME", "A hub name or a folder.")]


@dataclass(kw_only=True)
class Flags:
    """A group of options. A command takes them all as one parameter of the group's class."""


@dataclass(kw_only=True)
class ModelFlags(Flags):
    model: Model = None
    profile: Profile = None
    config: Config = None

    def table(self, name: str) -> dict[str, object]:
        """The flags that belong to one table of the settings file."""
        return {key: getattr(self, flag, None) for flag, key in _TABLES[name].items()}

    def settings(self, **tables: object) -> "Settings":
        from unknot.core.settings import load_settings

        given = {name: self.table(name) for name in _TABLES}
        return load_settings(self.profile, self.config, **given | tables)


@dataclass(kw_only=True)
class EngineFlags(ModelFlags):
    adapter: Annotated[str | None, option("--adapter", "DIR", "A LoRA adapter, or none.")] = None
    engine_url: Annotated[
        str | None, option("--engine-url", "URL", "A running vLLM, as http://127.0.0.1:8000/v1.")
    ] = None


@dataclass(kw_only=True)
class SamplingFlags(EngineFlags):
    n: Annotated[int | None, option("-n", "N", "Samples a prompt: 10 by default.")] = None
    seed: Annotated[int | None, option("--seed", "N", "The sampling seed: 0 by default.")] = None


@dataclass(kw_only=True)
class ProposerFlags(SamplingFlags):
    sources: Annotated[str | None, option("--sources", "LIST", _SOURCES)] = None


@dataclass(kw_only=True)
class ClassmateFlags(ProposerFlags):
    peers: Annotated[
        Path | None, option("--peers", "DIR", "A copy of the assignment with classmates' work.")
    ] = None


def expanded(command: Callable[..., None]) -> Callable[..., None]:
    """`command` as Typer needs it: with each group's options as parameters of their own.

    An option that the command declares itself takes the place of a group's.
    """
    own = dict(signature(command).parameters)
    kinds = {name: each.annotation for name, each in own.items() if isclass(each.annotation)}
    groups = {name: kind for name, kind in kinds.items() if issubclass(kind, Flags)}
    members = {
        name: [each for each in signature(kind).parameters.values() if each.name not in own]
        for name, kind in groups.items()
    }

    @wraps(command)
    def regrouped(**given: Any) -> None:
        for name, kind in groups.items():
            given[name] = kind(**{each.name: given.pop(each.name) for each in members[name]})
        command(**given)

    flat = [each for name in own for each in members.get(name, [own[name]])]
    regrouped.__signature__ = Signature([p.replace(kind=p.KEYWORD_ONLY) for p in flat])  # type: ignore[attr-defined]
    regrouped.__annotations__ = {each.name: each.annotation for each in flat}
    return regrouped


def choice(kind: type[E], name: str, noun: str) -> E:
    """The member that an option names, in any letter case."""
    if name.lower() not in list(kind):
        raise InputError(f"there is no {noun} {name!r}; choose from {', '.join(kind)}")
    return kind(name.lower())


def open_runtime(profile: str | None, config: Path | None) -> "Runtime":
    from unknot.core.settings import load_settings
    from unknot.loop.runtime import Runtime

    return Runtime(load_settings(profile, config))


def printable(text: object) -> str:
    """Students' text must not steer the terminal."""
    controls = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
    return re.sub(controls, lambda found: ascii(found[0])[1:-1], str(text))


def say(text: object) -> None:
    typer.echo(printable(text))


def say_json(result: Any, **first: object) -> None:
    """`result` is a dataclass."""
    typer.echo(json.dumps(first | asdict(result)))


def complain(error: object) -> None:
    typer.echo(printable(f"unknot: {error}"), err=True)


def fault_report(error: Exception) -> str:
    """For a fault of Unknot's own. The details may quote a program, so their file is private."""
    import tempfile
    import traceback

    said = f"a fault in Unknot itself ({type(error).__name__})"
    try:
        with tempfile.NamedTemporaryFile(
            "w", prefix="unknot-fault-", suffix=".txt", errors="replace", delete=False
        ) as file:
            traceback.print_exception(error, file=file)
    except OSError:
        return said
    return f"{said}; the details, for a bug report, are in {file.name}"
