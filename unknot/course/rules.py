"""What a course lets a suggestion use."""

import ast

from pydantic import BaseModel, ConfigDict, field_validator


class CourseRules(BaseModel):
    """The keys of `assignment.toml` that limit a suggestion. They never change a verdict."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    forbid: tuple[str, ...] = ()
    forbid_syntax: tuple[str, ...] = ()

    @field_validator("forbid_syntax")
    @classmethod
    def _names_nodes(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        for name in names:
            node = vars(ast).get(name)
            if not (isinstance(node, type) and issubclass(node, ast.AST)):
                raise ValueError(f"{name!r} is not a node of Python's ast module, as ListComp is")
        return names
