"""Restoring, editing and splicing, on generated programs with untidy layout."""

import ast
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from unknot.change.comment_fates import without_stale_comments
from unknot.change.description import sentences_for
from unknot.change.edits import Change
from unknot.change.functions import functions, splice
from unknot.change.lessons import lesson_for
from unknot.change.renames import undo_renames
from unknot.change.restore import meaning, restore, rewrite
from unknot.program.pieces import read

SIMPLE = [
    "a=1",
    "b = (a)",
    "g( 'é#' )",
    "pass",
    "a+=1;b=2",
    "'note'",
    "g(1,  # in\n 2)",
    "import m",
]
SIMPLE += ["c = '''x\n y'''", "b=[c for c in a]"]
COMPOUND = [
    ["if a :"],
    ["if(b):", "else:"],
    ["if a:", "elif b:", "else:"],
    ["for c in a:"],
    ["try:", "except E:", "finally:"],
    ["def f(a):"],
    ["def h(b:int):"],
    ["class K:"],
]
ABOVE = ["", "", "", "\n", "{}# one\n", "# two\n", "{}   # three\n\n"]
TRAIL = ["", "", "", "  ", " # four"]


@st.composite
def programs(draw):
    def pick(options):
        return draw(st.sampled_from(options))

    step = pick(["  ", "    ", "\t"])

    def block(indent, depth):
        return "".join(statement(indent, depth) for _ in range(pick([1, 2, 3])))

    def line(indent, text):
        return pick(ABOVE).format(indent) + indent + text + pick(TRAIL) + "\n"

    def statement(indent, depth):
        if depth == 2 or pick([True, False]):
            return line(indent, pick(SIMPLE))
        return "".join(clause(indent, header, depth) for header in pick(COMPOUND))

    def clause(indent, header, depth):
        if pick([False, False, False, True]):
            return line(indent, header + pick(["", " "]) + pick(SIMPLE))
        return line(indent, header) + block(indent + step, depth + 1)

    return (block("", 0) + pick(ABOVE).format(step)).removesuffix(pick(["", "\n"]))


quick = settings(derandomize=True, deadline=None, max_examples=100, database=None)


def notes(code):
    program = read(code)
    return Counter(program.comments + [piece.key for piece in program.pieces if piece.is_prose])


@quick
@given(programs())
def test_reformatting_is_undone_piece_by_piece(program):
    written = rewrite(read(program), read(ast.unparse(ast.parse(program))))
    assert meaning(written) == meaning(program)
    assert notes(written) == notes(program)


@quick
@given(programs(), programs())
def test_any_candidate_keeps_its_meaning_and_gets_the_students_notes(original, candidate):
    restored = restore(original, candidate)
    assert meaning(restored) == meaning(undo_renames(original, candidate))
    assert notes(restored) == notes(original)
    shown = without_stale_comments(original, restored)
    assert ast.dump(ast.parse(shown)) == ast.dump(ast.parse(restored))
    assert without_stale_comments(original, shown) == shown
    assert without_stale_comments(original, original) == original


@quick
@given(programs(), programs())
def test_edits_lead_from_one_program_to_the_other(before, after):
    change = Change(before, after)
    every = list(range(len(change.edits)))
    assert change.apply([]) == before
    assert change.apply(every) == after
    assert sorted(index for group in change.groups for index in group) == every
    assert all(each.text for each in sentences_for(lesson_for(before, after), before, after))


@quick
@given(programs())
def test_a_program_spliced_into_itself_is_unchanged(program):
    for function in functions(program):
        assert splice(program, function.name, program) == program
