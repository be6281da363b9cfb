from dataclasses import replace

from tests.eval.course import CLUMSY, run, write_course
from tests.feedback.samples import PROGRAM, refactoring, repair
from tests.support import write_files
from unknot.eval.teaching import StudentWork, what_to_teach


def work(assignment, author, given):
    return StudentWork(assignment, author, given[1], given[0])


def test_students_count_once_and_the_change_is_over_the_term(tmp_path):
    works = [work("lab2", author, refactoring()) for author in ("ann", "ann", "bob")]
    works += [work("lab10", "ann", refactoring()), work("lab10", "bob", repair())]
    teaching = what_to_teach(works, tmp_path)
    assert (teaching.students, teaching.assignments) == (2, ("lab2", "lab10"))
    lesson = next(each for each in teaching.lessons if each.name == "use-sum")
    assert [(share.students, share.of) for share in lesson.term] == [(2, 2), (1, 2)]
    assert (lesson.students, lesson.change) == (2, -0.5)
    assert "found += x" in lesson.example.before and "sum(xs)" in lesson.example.after
    mistakes = {each.name: each.change for each in teaching.mistakes}
    assert mistakes == {"hint-comparison": 0.5, "hint-number": 0.5}
    dates = {"lab2/assignment.toml": "release = 2027-05-01"}
    write_files(tmp_path, dates | {"lab10/assignment.toml": "release = 2027-02-01"})
    assert what_to_teach(works, tmp_path).assignments == ("lab10", "lab2")


def test_no_example_names_anybody_or_comes_from_an_opt_out(tmp_path):
    write_course(tmp_path, {"cy": CLUMSY})
    (tmp_path / "opt-out.txt").write_text("cy\n")
    programs = {
        "kimberly": PROGRAM.replace("total", "kimberly_total"),
        "bob": PROGRAM.replace("(xs):", '(xs, by="Lou Reed"):'),
        "s0123456789ab": PROGRAM.replace("total", "s0123456789ab"),
        "cy": PROGRAM,
    }
    works = [work("lab", author, refactoring(code)) for author, code in programs.items()]

    def example():
        lessons = what_to_teach(works, tmp_path, ["Lou Reed"]).lessons
        return next(each.example for each in lessons if each.name == "use-sum")

    assert example() is None
    commented = PROGRAM.replace("(xs):", '(xs):  # by Didi\n    """Didi wrote this."""')
    works.append(work("lab", "di", refactoring(commented)))
    assert example().before.startswith("def total(xs):\n    found = 0\n")


def test_a_failure_without_a_fix_is_counted_by_how_it_fails(tmp_path):
    answer, source = repair()
    crash = replace(answer, hints=(), verdict=type(answer.verdict).RUNTIME_ERROR)
    crash = replace(crash, message='  File "main.py", line 2\nIndexError: out of range')
    works = [work("lab", "ann", (crash, source))]
    works += [work("lab", name, (replace(answer, hints=()), source)) for name in ("bob", "cy")]
    found = [(m.name, m.students, m.example.note) for m in what_to_teach(works, tmp_path).mistakes]
    assert found == [
        ("wrong-answer", 2, "input: 3\n8\nexpected: 8\ngot: 3"),
        ("IndexError", 1, "IndexError: out of range"),
    ]


def test_a_runs_page_opens_with_what_to_teach(tmp_path, out):
    run(write_course(tmp_path / "course", {"ann": CLUMSY, "bob": "print([][0])\n"}), out)
    page = (out / "report.html").read_text()
    opening = page[: page.index("GPT-3.5")]
    assert "if a &gt; b:" in opening and "IndexError</strong>: 1 of 2 students" in opening
    assert "ann" not in opening and "two numbers" not in opening
