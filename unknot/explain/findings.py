"""What `explain` answers. These are the JSON keys of the command line and of the HTTP API."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum


class RefactoringType(StrEnum):
    """RefactoringMiner's names, and in the last group Fowler's or ours where it has none."""

    RENAME_CLASS = "Rename Class"
    MOVE_CLASS = "Move Class"
    MOVE_AND_RENAME_CLASS = "Move And Rename Class"
    EXTRACT_CLASS = "Extract Class"
    EXTRACT_SUPERCLASS = "Extract Superclass"
    EXTRACT_SUBCLASS = "Extract Subclass"
    COLLAPSE_HIERARCHY = "Collapse Hierarchy"
    CHANGE_TYPE_DECLARATION_KIND = "Change Type Declaration Kind"
    CHANGE_CLASS_ACCESS_MODIFIER = "Change Class Access Modifier"
    ADD_CLASS_MODIFIER = "Add Class Modifier"
    REMOVE_CLASS_MODIFIER = "Remove Class Modifier"
    ADD_CLASS_ANNOTATION = "Add Class Annotation"
    REMOVE_CLASS_ANNOTATION = "Remove Class Annotation"
    MODIFY_CLASS_ANNOTATION = "Modify Class Annotation"

    RENAME_METHOD = "Rename Method"
    MOVE_METHOD = "Move Method"
    MOVE_AND_RENAME_METHOD = "Move And Rename Method"
    PULL_UP_METHOD = "Pull Up Method"
    PUSH_DOWN_METHOD = "Push Down Method"
    EXTRACT_METHOD = "Extract Method"
    EXTRACT_AND_MOVE_METHOD = "Extract And Move Method"
    INLINE_METHOD = "Inline Method"
    MOVE_AND_INLINE_METHOD = "Move And Inline Method"
    MOVE_CODE = "Move Code"
    CHANGE_RETURN_TYPE = "Change Return Type"
    CHANGE_METHOD_ACCESS_MODIFIER = "Change Method Access Modifier"
    ADD_METHOD_MODIFIER = "Add Method Modifier"
    REMOVE_METHOD_MODIFIER = "Remove Method Modifier"
    ADD_METHOD_ANNOTATION = "Add Method Annotation"
    REMOVE_METHOD_ANNOTATION = "Remove Method Annotation"
    MODIFY_METHOD_ANNOTATION = "Modify Method Annotation"

    ADD_PARAMETER = "Add Parameter"
    REMOVE_PARAMETER = "Remove Parameter"
    REORDER_PARAMETER = "Reorder Parameter"
    RENAME_PARAMETER = "Rename Parameter"
    MERGE_PARAMETER = "Merge Parameter"
    SPLIT_PARAMETER = "Split Parameter"
    LOCALIZE_PARAMETER = "Localize Parameter"
    CHANGE_PARAMETER_TYPE = "Change Parameter Type"
    ADD_PARAMETER_MODIFIER = "Add Parameter Modifier"
    REMOVE_PARAMETER_MODIFIER = "Remove Parameter Modifier"

    RENAME_VARIABLE = "Rename Variable"
    EXTRACT_VARIABLE = "Extract Variable"
    INLINE_VARIABLE = "Inline Variable"
    PARAMETERIZE_VARIABLE = "Parameterize Variable"
    REPLACE_VARIABLE_WITH_ATTRIBUTE = "Replace Variable With Attribute"
    CHANGE_VARIABLE_TYPE = "Change Variable Type"
    ADD_VARIABLE_MODIFIER = "Add Variable Modifier"
    REMOVE_VARIABLE_MODIFIER = "Remove Variable Modifier"

    RENAME_ATTRIBUTE = "Rename Attribute"
    MOVE_ATTRIBUTE = "Move Attribute"
    PULL_UP_ATTRIBUTE = "Pull Up Attribute"
    PUSH_DOWN_ATTRIBUTE = "Push Down Attribute"
    EXTRACT_ATTRIBUTE = "Extract Attribute"
    INLINE_ATTRIBUTE = "Inline Attribute"
    ENCAPSULATE_ATTRIBUTE = "Encapsulate Attribute"
    PARAMETERIZE_ATTRIBUTE = "Parameterize Attribute"
    REPLACE_ATTRIBUTE_WITH_VARIABLE = "Replace Attribute With Variable"
    CHANGE_ATTRIBUTE_TYPE = "Change Attribute Type"
    CHANGE_ATTRIBUTE_ACCESS_MODIFIER = "Change Attribute Access Modifier"
    ADD_ATTRIBUTE_MODIFIER = "Add Attribute Modifier"
    REMOVE_ATTRIBUTE_MODIFIER = "Remove Attribute Modifier"

    REPLACE_LOOP_WITH_PIPELINE = "Replace Loop With Pipeline"
    REPLACE_PIPELINE_WITH_LOOP = "Replace Pipeline With Loop"
    MERGE_CONDITIONAL = "Merge Conditional"
    SPLIT_CONDITIONAL = "Split Conditional"
    INVERT_CONDITION = "Invert Condition"
    REPLACE_CONDITIONAL_WITH_TERNARY = "Replace Conditional With Ternary"
    MERGE_CATCH = "Merge Catch"

    REPLACE_CONDITIONAL_WITH_EXPRESSION = "Replace Conditional With Expression"
    SIMPLIFY_CONDITIONAL = "Simplify Conditional"
    REMOVE_REDUNDANT_ELSE = "Remove Redundant Else"
    REMOVE_DEAD_CODE = "Remove Dead Code"
    REWRITE_EXPRESSION = "Rewrite Expression"
    CHANGE_LOOP_FORM = "Change Loop Form"


class ChangeType(StrEnum):
    """What no refactoring accounts for."""

    ADD_CLASS = "Add Class"
    REMOVE_CLASS = "Remove Class"
    MODIFY_CLASS = "Modify Class"
    ADD_METHOD = "Add Method"
    REMOVE_METHOD = "Remove Method"
    MODIFY_METHOD = "Modify Method"
    ADD_STATEMENT = "Add Statement"
    REMOVE_STATEMENT = "Remove Statement"
    MODIFY_STATEMENT = "Modify Statement"
    MOVE_STATEMENT = "Move Statement"


@dataclass(frozen=True, order=True)
class Place:
    file: str
    start: int
    end: int
    """Lines count from 1, and the last is included."""
    name: str = ""
    """What is declared here, if the finding is about that."""

    @property
    def lines(self) -> range:
        return range(self.start, self.end + 1)


@dataclass(frozen=True)
class Finding:
    type: RefactoringType | ChangeType
    description: str
    before: tuple[Place, ...]
    after: tuple[Place, ...]
    lines: tuple[int, ...]
    """The lines of `after` that are in its first file."""
    scope: str
    """The function or class that holds it."""


@dataclass(frozen=True)
class Skipped:
    file: str
    reason: str


@dataclass(frozen=True)
class Explanation:
    refactorings: tuple[Finding, ...] = ()
    behavior_changes: tuple[Finding, ...] = ()
    skipped: tuple[Skipped, ...] = ()


def finding(
    kind: RefactoringType | ChangeType,
    what: str,
    before: Iterable[Place],
    after: Iterable[Place],
    scope: str = "",
) -> Finding:
    old, new = _distinct(before), _distinct(after)
    lines = {line for place in new if place.file == new[0].file for line in place.lines}
    description = f"{what} in {scope}" if scope else what
    return Finding(kind, description, old, new, tuple(sorted(lines)), scope)


def mistake(
    text: str, why: str, before: Iterable[Place], after: Iterable[Place], scope: str
) -> Finding:
    """The behaviour change that comes of a refactoring whose precondition does not hold."""
    return explained(finding(ChangeType.MODIFY_STATEMENT, f"`{text}`", before, after, scope), why)


def explained(found: Finding, why: str) -> Finding:
    """With this reason, unless it has one."""
    has_reason = found.scope and not found.description.endswith(f" in {found.scope}")
    return found if has_reason else replace(found, description=f"{found.description}: {why}")


def _distinct(places: Iterable[Place]) -> tuple[Place, ...]:
    first: dict[tuple[str, int, int], Place] = {}
    for place in places:
        first.setdefault((place.file, place.start, place.end), place)
    return tuple(first.values())
