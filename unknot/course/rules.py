"""What a course lets a suggestion use."""

import ast
import builtins
import keyword
import re
import sys
from enum import StrEnum
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, field_validator, model_validator

RECURSION = "recursion"
_DEFINITIONS = {"def": "FunctionDef", "class": "ClassDef", "del": "Delete"}
_OPERATORS = {"+": "Add", "-": "Sub", "*": "Mult", "/": "Div", "//": "FloorDiv", "%": "Mod"}
_OPERATORS |= {"**": "Pow", "<<": "LShift", ">>": "RShift", ":=": "NamedExpr"}
_METHODS = frozenset(name for kind in (str, list, dict, set) for name in dir(kind))
_PACKAGES = ("numpy", "pandas", "scipy", "sympy", "torch")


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
    """A keyword or an operator stands for its node: `while` for `While`, and `**` for `Pow`."""
    if name in _OPERATORS:
        return _OPERATORS[name]
    if keyword.iskeyword(name):
        return _syntax(_DEFINITIONS.get(name, name.title()))
    return RECURSION if name.lower() == RECURSION else _dotted(name)


def _syntax(name: str) -> str:
    if not is_syntax(name):
        raise ValueError(f"{name!r} is not a node of Python's ast module, as ListComp is")
    return name


def _dotted(name: str) -> str:
    if not all(part.isidentifier() for part in name.split(".")):
        raise ValueError(f"{name!r} is not one name, as math or math.sqrt is")
    return name


def _bare(written: str) -> str:
    """`sum` for `sum()`, `Sum` and `` `sum(xs)` ``; `sort` for `.sort` and `xs.sort()`."""
    name = re.sub(r"\s*\(.*\)$|^import\s+", "", written.strip(" \t`'\"")).strip(".")
    name = re.sub(r"^from\s+(\S+)\s+import\s+", r"\1.", name).removesuffix(".*")
    owner, _, last = name.rpartition(".")
    is_variable = owner.isidentifier() and owner not in {*sys.stdlib_module_names, *dir(builtins)}
    if is_variable and last in _METHODS and owner not in _PACKAGES:
        return last
    is_known = name.lower() in {*_METHODS, *dir(builtins)}
    return name.lower() if is_known and not is_syntax(name) else name


_Name = Annotated[str, Field(max_length=200), AfterValidator(_bare)]
_Construct = Annotated[_Name, AfterValidator(_construct)]


class CourseRules(BaseModel):
    """The keys of `assignment.toml` that limit a suggestion. They never change a verdict."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    level: Level = Level.ANYTHING
    allow: tuple[_Construct, ...] = ()
    """Built-ins, methods and syntax beyond the level."""
    allow_imports: tuple[Annotated[_Name, AfterValidator(_dotted)], ...] | None = None
    """None leaves it to the level."""
    forbid: tuple[_Construct, ...] = ()
    forbid_syntax: tuple[Annotated[_Construct, AfterValidator(_syntax)], ...] = ()
    keep: tuple[_Construct, ...] = ()
    """What each function that uses it must go on using."""

    @field_validator("forbid", mode="before")
    @classmethod
    def _one_name_each(cls, given: object) -> object:
        """One entry may list several. The form of 0.1.0 split `sorted(xs, key)` into two."""
        if not isinstance(given, list | tuple) or not all(isinstance(one, str) for one in given):
            return given
        bare = re.sub(r"\([^()]*\)", "", ",".join(given))
        return [name for name in re.split("[,;]", bare) if name.strip()]

    @model_validator(mode="after")
    def _sort_bans(self) -> Self:
        """Syntax in `forbid` is meant for `forbid_syntax`."""
        if syntax := tuple(filter(is_syntax, self.forbid)):
            names = tuple(name for name in self.forbid if name not in syntax)
            # The model is frozen for everyone else.
            vars(self).update(forbid=names, forbid_syntax=(*self.forbid_syntax, *syntax))
            self.model_fields_set.add("forbid_syntax")
        return self
