"""Gets common uses of macros past a parser that expands none. Every line keeps its number."""

import re

_MACRO = r"\b[A-Z][A-Z0-9]*_[A-Z0-9_]+\b"
_ARGUMENTS = r"\((?:[^()\n]|\((?:[^()\n]|\([^()\n]*\))*\))*\)"
# `class API Name`, and a macro on its own line. These would parse, but as something else.
_DECORATION = re.compile(
    r"(?:(?<=\bclass )|(?<=\bstruct ))[A-Z][A-Z0-9_]+(?= +(?!final\b)\w+\s*(?:final\s*)?[:{])"
    rf"|^[ \t]*{_MACRO}(?=[ \t]*$)",
    re.MULTILINE,
)
_SPECIFIER = re.compile(rf"{_MACRO}(?=[ \t]+\w[\w:<>]*[ \t*&]+[\w~])")
_LINKAGE = re.compile(r'#[ \t]*ifdef __cplusplus\s+(?:extern "C"\s*\{|\})[^\n]*\s+#[ \t]*endif')
_LOOP_DEFINITION = re.compile(r"#[ \t]*define[ \t]+(\w+)\([^)\n]*\)[\s\\]*(?:for|while|if)\b")
_LOOP_NAME = re.compile(r"r?(?:rep|REP)\w?|R?FOR\w*|(?i:\w*for_?each\w*)|SECTION|GIVEN|WHEN|THEN")
_HEAD = re.compile(rf"^[ \t]*#.*|\b(\w+)[ \t]*{_ARGUMENTS}(?=\s*[\w{{*+-])", re.MULTILINE)
_TEST_CASE = re.compile(r'^([A-Z][A-Z_]+)\((".*")\)(?=\s*\{)', re.MULTILINE)
_SMALL_REPAIRS = {
    r"\b(public|protected|private) +slots *:": r"\1:",  # Qt
    r"(?m)^([ \t]*)signals *:": r"\1public:",
    r"= *\{ *\}(?= *[,)])": "= auto_{}",  # the grammar lacks `{}` as a default argument
}


def undecorated(code: str) -> str:
    return _DECORATION.sub(_blank, code)


def repaired(code: str) -> str:
    """For code that does not parse as it is. A loop macro `rep(i, n)` becomes a `while` on it."""
    loops = set(_LOOP_DEFINITION.findall(code))

    def head(found: re.Match[str]) -> str:
        is_loop = found[1] and (found[1] in loops or _LOOP_NAME.fullmatch(found[1]))
        return f"while ({found[0]})" if is_loop else found[0]

    def title(found: re.Match[str]) -> str:
        return "{}(_{})".format(found[1], "_".join(re.findall(r"\w+", found[2], re.ASCII)))

    code = _SPECIFIER.sub(_blank, _LINKAGE.sub(_blank, code))
    for pattern, replacement in _SMALL_REPAIRS.items():
        code = re.sub(pattern, replacement, code)
    return _HEAD.sub(head, _TEST_CASE.sub(title, code))


def _blank(found: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", found[0])
