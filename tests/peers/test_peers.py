"""Classmates' programs as candidates and as examples."""

import random

import pytest

from tests.finetune.course import COUNTING, FORMULA, write_course
from tests.support import ScriptedEngine, assignment, calls
from unknot.core.errors import InputError
from unknot.core.settings import load_settings
from unknot.core.source import Source
from unknot.course.folder import load_assignment
from unknot.loop.runtime import Runtime
from unknot.peers import Classmates, Peer, in_names_of, index, opt_out
from unknot.program.shapes import closeness, shape, tree_key
from unknot.refactor.pipeline import refactor


def run(code, task, classmates=None, engine=None, folder=None, **options):
    asked = {"sources": "peers", "rounds": 1} | options
    with Runtime(load_settings(refactor=asked, peers={"folder": folder}), engine) as runtime:
        return refactor(Source(code), task, runtime, classmates=classmates)


@pytest.fixture
def dots(tmp_path):
    course = write_course(tmp_path / "course", dots={"al": COUNTING, "bo": FORMULA})
    return load_assignment(course / "dots")


def test_classmates_are_candidates_only_when_allowed_and_until_they_opt_out(dots):
    assert "// 2" not in run(COUNTING, dots, sources="rules").code
    answer = run(COUNTING, dots)
    assert (answer.source, answer.after.cc) == ("peers", 1) and 0.5 <= answer.similarity < 1
    assert "max(size, 0)" in answer.code and "Bo" not in repr(answer)
    opt_out(dots.folder.parent, "bo")
    assert run(COUNTING, dots).status == "unchanged"


def test_comments_do_not_make_a_far_program_near(dots):
    talkative = "# a long story about triangles, which any rewrite would keep\n" * 20 + COUNTING
    answer = run(talkative, dots, min_similarity=0.8)
    assert answer.status == "unchanged" and "too far" in answer.candidates[0].detail


def test_a_classmates_way_round_a_ban_is_not_passed_on():
    own = "def least(xs):\n    out = list(xs)\n    while len(out) > 2:\n"
    own += "        out.remove(max(out))\n    return sum(out)\n"
    dodge = "import heapq\ndef least(xs):\n    out = heapq.nsmallest(2, xs)\n    return sum(out)\n"
    tests, classmates = [("least([5, 1, 3])", "4")], Classmates([Peer("bo", dodge)])
    assert "heapq" in run(own, calls(tests), classmates, min_similarity=0.3).code
    assert run(own, calls(tests, forbid=["sorted"]), classmates, min_similarity=0.3).code == own


def test_one_function_is_swapped_when_the_whole_program_is_no_simpler():
    sign = "def sign(n):\n    return (n > 0) - (n < 0)\n"
    size = "def size(n):\n    return abs(n)\n"
    long_sign = "def sign(n):\n    if n != 0:\n        return (n > 0) - (n < 0)\n    return 0\n"
    long_size = "def size(n):\n    if n < 0:\n        return -n\n    return abs(n)\n"
    tests = [("sign(-4)", "-1"), ("sign(0)", "0"), ("size(-4)", "4"), ("size(2)", "2")]
    answer = run(long_sign + size, calls(tests), Classmates([Peer("bo", sign + long_size)]))
    assert answer.code == sign + size


def test_one_passage_is_borrowed_from_a_program_that_is_no_simpler():
    reading, total = "xs = list(map(int, input().split()))\n", "print(sum(xs))\n"
    long_total = "total = 0\nfor x in xs:\n    total += x\nprint(total)\n"
    best, long_best = "print(max(xs))\n", "print(max(x for x in xs if x == x))\n"
    task = assignment([("1 5 2\n", "8\n5\n"), ("7 4\n", "11\n7\n")])
    classmates = Classmates([Peer("bo", reading + total + long_best)])
    answer = run(reading + long_total + best, task, classmates)
    assert (answer.source, answer.code) == ("peers", reading + total + best)


def test_a_borrowed_script_keeps_the_students_function_and_guard():
    frame = 'def solve():\n    size = int(input())\n{}\n\nif __name__ == "__main__":\n    solve()\n'
    own = frame.format("    if size < 0:\n        size = -size\n    print(size)\n")
    task = assignment([("-4\n", "4\n"), ("3\n", "3\n"), ("0\n", "0\n")])
    answer = run(own, task, Classmates([Peer("bo", "n = int(input())\nprint(abs(n))\n")]))
    assert answer.code == frame.format("    print(abs(size))\n")


def test_peers_makes_the_nearest_mined_pair_an_example(dots):
    mine = COUNTING.replace("size", "side").replace("# the triangle's dots\n", "")
    engine = ScriptedEngine([mine])
    run(mine, dots, engine=engine, folder=dots.folder.parent, sources="model")
    _, before, after, *_, asked = engine.requests[0].messages
    assert COUNTING in before.content and "max(size, 0)" in after.content and mine in asked.content
    with pytest.raises(InputError, match="holds no submissions"):
        run(mine, dots, engine=engine, folder=dots.folder / "tests", sources="model")


def test_renaming_follows_roles_and_keeps_what_each_name_means():
    student = "def f(items):\n    best = 0\n    for item in items:\n        best += item\n"
    classmate = "def f(item):\n    items = 0\n    for q in item:\n        items += q\n"
    assert in_names_of(student, classmate) == student
    assert tree_key(student) == tree_key(classmate) != tree_key(student.replace("+=", "-="))


def test_the_index_finds_a_planted_neighbour_without_comparing_everything(monkeypatch):
    chance, compared = random.Random(0), []
    words = ["if", "for", "in", "len", "+", "-", "(", ")", "x", "0", "1", "max", "while"]
    programs = [" ".join(chance.choices(words, k=40)) for _ in range(2000)]
    found = index.ShapeIndex()
    for number, code in enumerate(programs):
        found.add(shape(code), number)
    monkeypatch.setattr(index, "closeness", lambda *both: compared.append(1) or closeness(*both))
    wanted = range(0, 2000, 200)
    assert [found.nearest(shape("y = " + programs[at]))[0][1] for at in wanted] == list(wanted)
    assert len(compared) <= 100 * len(wanted)
