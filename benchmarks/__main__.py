"""`python -m benchmarks` lists the benchmarks, and `python -m benchmarks NAME ...` runs one."""

import ast
import importlib
import sys
from pathlib import Path

from unknot.core.errors import UnknotError


def summaries() -> dict[str, str]:
    """The first line of each docstring. Nothing is imported, since some would load torch."""
    files = sorted(Path(__file__).parent.glob("[a-z]*.py"))
    texts = {file.stem: ast.get_docstring(ast.parse(file.read_text())) or "" for file in files}
    return {name: text.partition("\n")[0] for name, text in texts.items()}


def main() -> int | str | None:
    known = summaries()
    name = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if name not in known:
        print("Usage: python -m benchmarks NAME [--help]\n")
        print(*(f"{each:17} {summary}" for each, summary in known.items()), sep="\n")
        return None if name in ("-h", "--help") else f"\nThere is no benchmark named {name}."
    sys.argv[:2] = [f"python -m benchmarks {name}"]
    try:
        return importlib.import_module(f"benchmarks.{name}").main()
    except UnknotError as error:
        return str(error)


if __name__ == "__main__":
    sys.exit(main())
