"""Sizes past which input is refused. docs/settings.md states them."""

KIB = 1024
MIB = 1024 * KIB
GIB = 1024 * MIB

MAX_SOURCE_BYTES = 64 * KIB
MAX_PROJECT_FILE_BYTES = 2 * MIB  # for commands that only read code: clones, slim and lsp
MAX_NESTING = 100  # levels of the syntax tree; libcst and `ast` recurse on it
MAX_TEST_BYTES = 8 * MIB
MAX_TESTS = 1000
MAX_SAMPLES = 64
MAX_BODY_BYTES = 2 * MIB


def in_gib(size: float) -> str:
    return f"{size / GIB:.1f} GiB"
