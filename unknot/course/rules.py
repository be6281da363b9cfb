"""What a course lets a suggestion use."""

import ast
import keyword
from enum import StrEnum
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

RECURSION = "recursion"
_DEFINITIONS = {"def": "FunctionDef", "class": "ClassDef", "del": "Delete"}


class Level(StrEnum):
    """Each allows all that the one before does. `gate/policy/levels.toml` says what it adds."""

    LOOPS_AND_IFS = "loops-and-ifs"
    BUILT_INS = "built-ins"
    COMPREHENSIONS = "comprehensions"
    ANYTHING = "anything"


def is_syntax(name: str) -> bool:
    node = vars(ast).get(name)
    return name == RECURSION or (isinstance(node, type) and issubclass(node, ast.AST))


def _construct(name: str) -> str:
    """A keyword stands for its node: `while` for `While`."""
    if keyword.iskeyword(name):
        return _syntax(_DEFINITIONS.get(name, name.title()))
    return RECURSION if name.lower() == RECURSION else _dotted(name.removeprefix("."))


def _syntax(name: str) -> str:
    if not is_syntax(name):
        raise ValueError(f"{name!r} is not a node of Python's ast module, as ListComp is")
    return name


def _dotted(name: str) -> str:
    if not all(part.isidentifier() for part in name.split(".")):
        raise ValueError(f"{name!r} is not one name, as math or math.sqrt is")
    return name


_Name = Annotated[str, Field(max_length=200)]
_Construct = Annotated[_Name, AfterValidator(_construct)]


class CourseRules(BaseModel):
    """The keys of `assignment.toml` that limit a suggestion. They never change a verdict."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    level: Level = Level.ANYTHING
    allow: tuple[_Construct, ...] = ()
    """Built-ins, methods and syntax beyond the level."""
    allow_imports: tuple[Annotated[_Name, AfterValidator(_dotted)], ...] | None = None
    """None leaves it to the level."""
    forbid: tuple[_Name, ...] = ()
    forbid_syntax: tuple[Annotated[_Construct, AfterValidator(_syntax)], ...] = ()
    keep: tuple[_Construct, ...] = ()
    """What each function that uses it must go on using."""
