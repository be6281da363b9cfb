"""How a call's arguments meet a function's parameters."""

from unknot.explain.model import Function
from unknot.explain.trees import NOTHING, Form, Node, name

_KEEP_PARAMETERS = ("staticmethod", "classmethod", "cache", "lru_cache", "abstractmethod")


def arguments(call: Node, function: Function) -> dict[str, Node]:
    """What a call gives for each parameter that it names or reaches."""
    given = call.children[1:]
    named = [each for each in function.parameters if not each.star]
    positional = (each for each in given if each.form is not Form.KEYWORD)
    found = dict(zip((p.name for p in named if not p.is_keyword_only), positional, strict=False))
    keywords = {each.label[:-1]: each.children[0] for each in given if each.form is Form.KEYWORD}
    return found | {each.name: keywords[each.name] for each in named if each.name in keywords}


def misfit(call: Node, function: Function) -> str:
    """Why the call fails. Empty if it fits, or if a decorator or a `*` hides whether it does."""
    word, given = call.called, call.children[1:]
    decorators = {each.name.rpartition(".")[2] for each in function.annotations}
    if "property" in decorators:
        return f"{word} is a property, and is not to be called"
    is_wrapped = not function.owner.is_cpp and not decorators.issubset(_KEEP_PARAMETERS)
    if is_wrapped or any(each.label in ("star", "**=") and each.children for each in given):
        return ""
    if function.has_wrong_self and call.children[0].children[:1] != (name(function.owner.name),):
        return f"{word} is static, and yet takes self" if decorators else f"{word} lacks self"
    stars = {each.star for each in function.parameters}
    keywords = [each.label[:-1] for each in given if each.form is Form.KEYWORD]
    unknown = [each for each in keywords if each not in function.parameter_names]
    if unknown and "**" not in stars:
        return f"{word} has no parameter for the keyword {unknown[0]}"
    found = arguments(call, function)
    if len(given) - len(unknown) > len(found) and "*" not in stars:
        return f"it gives {word} too many arguments"
    required = (each for each in function.parameters if each.value == NOTHING and not each.star)
    missing = [each.name for each in required if each.name not in found]
    return f"it gives {word} nothing for {missing[0]}" if missing else ""
