"""This loop multiplies values into a running product. `prod`, from `math`, does the multiplying, so
there is no product to set up and update.
"""

import ast
from collections.abc import Iterator

from unknot.program.types import NUMBERS
from unknot.refactor.rules.edits import Edit
from unknot.refactor.rules.loops import scans
from unknot.refactor.rules.preconditions import proven_if
from unknot.refactor.rules.subject import Subject


def find(program: Subject, loop: ast.For) -> Iterator[Edit]:
    for scan in scans(program, loop):
        found = program.match(scan.body, "N *= E")
        start = scan.setup(found["N"], "1") if found else None
        if (
            found
            and start
            and scan.varies(value := found["E"])
            and not scan.sees(found["N"], value)
        ):
            name, imports = program.imported("math", "prod", loop)
            safety = proven_if(program.kind(value) in NUMBERS)
            yield [*scan.stored(start, f"{name}({scan.each(value)})", safety), *imports]
