"""The little of `sh` that tests use to start a program, since the jail holds no shell.

It is run as `python shell.py LINE`, and knows quoting, `|`, `;`, `&&`, redirections, and `cd`,
`echo`, `printf` and `cat`. A pipeline's commands run one after another.
"""

from __future__ import annotations

import codecs
import os
import re
import shlex
import sys

_TOKEN = re.compile(
    r"""(2>&1|&&|2>|>>|[|;<>])|((?:[^\s|;<>&"'\\]|\\.|"(?:\\.|[^"\\])*"|'[^']*')+)""", re.S
)
_WRITE = os.O_WRONLY | os.O_CREAT
_REDIRECTIONS = {
    "<": (0, os.O_RDONLY),
    ">": (1, _WRITE | os.O_TRUNC),
    ">>": (1, _WRITE | os.O_APPEND),
    "2>": (2, _WRITE | os.O_TRUNC),
}


def main(line: str) -> int:
    status, piped, joint = 0, None, ""
    words: list[tuple[str, str]] = []
    tokens = _TOKEN.findall(line)
    for at, (sign, word) in enumerate([*tokens, (";", "")]):
        if sign not in ("|", ";", "&&"):
            words.append((sign, word))
            continue
        if words and not (status and joint == "&&"):
            output = os.open("/tmp", os.O_TMPFILE | os.O_RDWR, 0o600) if sign == "|" else None
            status = _command(words, piped, output, last=at == len(tokens))
            piped = output
        words, joint = [], sign
    return status


def _command(
    words: list[tuple[str, str]], piped: int | None, output: int | None, last: bool
) -> int:
    if words[0][1] == "cd":
        os.chdir(_plain(words[-1][1]))
        return 0
    if not last and (pid := os.fork()):
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    try:
        if piped is not None:
            os.lseek(piped, 0, os.SEEK_SET)
            os.dup2(piped, 0)
        if output is not None:
            os.dup2(output, 1)
        _become(_redirected(words))
    except OSError as error:
        os.write(2, f"sh: {words[0][1]}: {error.strerror}\n".encode())
        os._exit(127)
    os._exit(0)


def _redirected(words: list[tuple[str, str]]) -> list[str]:
    arguments, rest = [], iter(words)
    for sign, word in rest:
        if sign == "2>&1":
            os.dup2(1, 2)
        elif sign:
            fd, flags = _REDIRECTIONS[sign]
            os.dup2(os.open(_plain(next(rest)[1]), flags, 0o600), fd)
        else:
            arguments.append(_plain(word))
    return arguments


def _plain(word: str) -> str:
    return shlex.split(word)[0]


def _become(words: list[str]) -> None:
    name, *arguments = words
    if name in ("echo", "printf"):
        options = "".join(word for word in arguments[:1] if re.fullmatch("-[ne]+", word))
        end = "\n" if name == "echo" and "n" not in options else ""
        text = " ".join(arguments[1:] if options else arguments) + end
        os.write(1, codecs.escape_decode(text)[0])
    elif name == "cat":
        for path in arguments or [0]:  # type: ignore[list-item]
            with open(path, "rb") as file:
                os.write(1, file.read())
    elif name == "pytest":
        os.execv(sys.executable, [sys.executable, "-m", name, "-pno:cacheprovider", *arguments])
    elif name.endswith(".py"):  # nothing in the program's folder may be executed
        os.execv(sys.executable, [sys.executable, *words])
    else:
        os.execvp(name, words)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
