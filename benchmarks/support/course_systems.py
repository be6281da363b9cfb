"""Stand-ins for four course systems: what each exports, and whom it would give an upload to.

The rules are written from each system's source or specification, and use none of Unknot's readers.
"""

import csv
import json
import os
import re
import subprocess
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

NAMES = (
    *("Ann Lee", "Ann Lee", "José Núñez-Öz", "山田 太郎", "Mary_Jo Van_Dyke"),
    *("Siobhán O'Neill", "Иван Петров", "=Eve <b>Roe"),
)
TESTS = {"1.in": "3 8\n", "1.out": "8\n", "2.in": "9 4\n", "2.out": "9\n"}
PROGRAMS = (
    "a, b = map(int, input().split())\nif a > b:\n    m = a\nelse:\n    m = b\nprint(m)\n",
    "xs = [int(x) for x in input().split()]\r\nprint(max(xs))",
    "print(max(map(int, input().split())))\n",
    "a, b = map(int, input().split())\nprint(a if a < b else b)\n",
)
_SYLLABLES = ("ka", "lo", "mi", "nu", "pe", "ra", "si", "to", "vu", "ze")
Received = dict[int, list[bytes]]
"""The files and comments that each student gets, by their place in the class."""


@dataclass(frozen=True)
class Student:
    place: int
    name: str
    team: int
    """Those of one team hand in one program."""

    @property
    def user(self) -> int:
        return 7000 + self.place

    @property
    def is_late(self) -> bool:
        return self.place % 3 == 1

    @property
    def mark(self) -> str:
        """In the team's program, and in no other."""
        return f"draft-{self.team}-end"


def class_of(size: int, teams: bool = False) -> list[Student]:
    def name(place: int) -> str:
        if place % 50 < len(NAMES):
            return NAMES[place % 50]
        word = "".join(_SYLLABLES[int(digit)] for digit in f"{place:03}")
        return f"{word.title()} {word[::-1].title()}son"

    return [Student(at, name(at), at // 2 if teams else at) for at in range(size)]


def submitters(students: Sequence[Student]) -> Iterator[list[Student]]:
    teams = defaultdict(list)
    for student in students:
        teams[student.team].append(student)
    return iter(teams.values())


def program(team: Sequence[Student]) -> bytes:
    first = team[0]
    signed = f"# Name: {first.name}\n" if first.team % 50 < len(NAMES) else ""
    return f"{signed}# {first.mark}\n{PROGRAMS[first.team % len(PROGRAMS)]}".encode()


def _zip(path: Path, files: dict[str, bytes]) -> Path:
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def _unzip(path: Path) -> Iterator[tuple[str, bytes]]:
    with zipfile.ZipFile(path) as archive:
        yield from ((name, archive.read(name)) for name in archive.namelist())


@dataclass
class Moodle:
    """mod/assign: classes/downloader.php, and feedback/file/importziplib.php."""

    students: Sequence[Student]

    def _participants(self) -> dict[int, list[Student]]:
        """A group's id may equal the participant number of somebody in another group."""
        return {100 + team[0].team: team for team in submitters(self.students)}

    def _group(self, student: Student) -> str:
        has_teams = len(self._participants()) < len(self.students)
        return f"Équipe_{student.team}" if has_teams else ""

    def export(self, folder: Path) -> Path:
        files = {}
        for number, team in self._participants().items():
            name = re.sub("[<>]", "", self._group(team[0]) or team[0].name)
            name = name if number % 2 else name.replace("_", " ")  # Moodle's own has none
            ending = ("/", "_/", "_")[number % 3]
            files[f"{name}_{number}_assignsubmission_file{ending}my_lab.py"] = program(team)
        return _zip(folder / "export.zip", files)

    def deliver(self, output: Path) -> Received:
        received, participants = defaultdict(list), self._participants()
        for name, data in _unzip(output / "lab.zip"):
            parts = name.partition("/")[0].split("_", 4)
            is_file = len(parts) > 3 and parts[2:4] == ["assignsubmission", "file"]
            if is_file and parts[1].isdigit() and not name.rpartition("/")[2].startswith("."):
                for student in participants.get(int(parts[1]), ()):
                    received[student.place].append(data)
        return received

    def worksheet(self, path: Path, prefix: str, header: Sequence[str]) -> Path:
        """`header` has the identifier, name, address, group, grade, its date, and the comments."""
        rows = [list(header)]
        for each in self.students:
            date = "-" if each.place % 2 else "2027年 3月 1日 17:05"
            who = f"{prefix}{100 + each.place}", each.name, f"u{each.user}@example.edu"
            rows.append([*who, self._group(each), "7,50", date, f"Seen {each.place}."])
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file).writerows(rows)
        return path

    def comments(self, path: Path, prefix: str, header: Sequence[str]) -> dict[int, str]:
        """feedback/offline/importgradeslib.php finds columns by their exact headings."""
        identifier, *_, grade, date, comments = header
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = [row for row in csv.DictReader(file) if row[grade] == "7,50" and row[date]]
        return {int(row[identifier][len(prefix) :]) - 100: row[comments] for row in rows}


@dataclass
class Canvas:
    """lib/content_zipper.rb, and app/models/abstract_assignment.rb."""

    students: Sequence[Student]

    def export(self, folder: Path) -> Path:
        files = {}
        for first, *others in submitters(self.students):
            name = f"Team {first.team}" if others else " ".join(reversed(first.name.split()))
            parts = [re.sub(r"\W", "", name.lower()), "LATE" if first.is_late else ""]
            original = ("my_lab.py", "2027_01_lab-1.py", "übung 1.py")[first.place % 3]
            parts += [str(first.user), str(first.user * 11), original]
            files["_".join(filter(None, parts))] = program([first])
        return _zip(folder / "export.zip", files)

    def deliver(self, output: Path) -> Received:
        received, teams = defaultdict(list), {t[0].user: t for t in submitters(self.students)}
        for name, data in _unzip(output / "lab.zip"):
            parts = name.rpartition("/")[2].split("_")
            user, attachment = [int(part) for part in parts if re.fullmatch("[0-9]+", part)][:2]
            if attachment == user * 11 and not parts[-1].startswith("link"):
                for student in teams.get(user, ()):
                    received[student.place].append(data)
        return received


@dataclass
class Gradescope:
    """The autograder specification, and its page on submission metadata."""

    students: Sequence[Student]

    def export(self, folder: Path) -> Path:
        files, metadata = {}, ["---"]
        for team in submitters(self.students):
            name = f"submission_{team[0].user}"
            files[f"export/{name}/my_lab.py"] = program(team)
            day = 9 if team[0].is_late else 1
            metadata += [f"{name}:", f"  :created_at: 2027-03-0{day} 10:00:00 Z", "  :submitters:"]
            for each in team:
                metadata += [f"  - :name: {json.dumps(each.name, ensure_ascii=False)}"]
                metadata += [f"    :sid: '{each.user}'", f"    :email: u{each.user}@example.edu"]
        files["export/submission_metadata.yml"] = "\n".join([*metadata, ""]).encode()
        return _zip(folder / "export.zip", files)

    def deliver(self, output: Path) -> Received:
        """Runs each submission's autograder again. Advice counts only if the score is the same."""
        from unknot.client.__main__ import main

        received, results = defaultdict(list), output.parent / "results.json"
        for team in submitters(self.students):
            results.write_text(json.dumps({"tests": [{"score": 1.5, "max_score": 2}]}))
            advice = output / f"lab/submission_{team[0].user}/results.json"
            main(["gradescope", "--advice", str(advice), "--results", str(results)])
            tests = json.loads(results.read_text())["tests"]
            totals = [sum(test[key] for test in tests) for key in ("score", "max_score")]
            texts = [t["output"] for t in tests if t.get("output_format") == "text"]
            for student in team if totals == [1.5, 2] else ():
                received[student.place] += [text.encode() for text in texts]
        return received


@dataclass
class Classroom:
    """A repository ASSIGNMENT-LOGIN for each student or team, and Git itself."""

    students: Sequence[Student]

    def _repository(self, folder: Path, team: Sequence[Student]) -> Path:
        return folder / "clones" / f"lab-{'team' if team[1:] else 'user_x'}-{team[0].team}"

    def export(self, folder: Path) -> Path:
        for team in submitters(self.students):
            home = self._repository(folder, team)
            file = home / ("my_lab.py", "src/übung 1.py")[team[0].team % 3 == 1]
            file.parent.mkdir(parents=True)
            file.write_bytes(program(team))
            who = ["-c", f"user.name={team[0].name}", "-c", f"user.email=u{team[0].user}@x.edu"]
            for command in (["init", "-q"], ["add", "."], [*who, "commit", "-qm", "Work"]):
                _git(home, *command).check_returncode()
        return folder / "clones"

    def deliver(self, output: Path) -> Received:
        """Feedback counts only if its patch applies, and leaves a program that compiles."""
        received = defaultdict(list)
        for team in submitters(self.students):
            home = self._repository(output.parent, team)
            folder = output / "lab" / home.name
            patches = list(folder.glob("*.patch"))
            if any(_git(home, "apply", str(patch)).returncode for patch in patches):
                continue
            for file in home.rglob("*.py"):
                compile(file.read_bytes(), file.name, "exec")
            for student in team:
                received[student.place] += [f.read_bytes() for f in folder.glob("FEEDBACK.md")]
                received[student.place] += [patch.read_bytes() for patch in patches]
        return received


def _git(folder: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    env = {"PATH": os.environ["PATH"], "LC_ALL": "C.UTF-8"}
    return subprocess.run(["git", *arguments], cwd=folder, env=env, capture_output=True)


SYSTEMS = {"moodle": Moodle, "canvas": Canvas, "gradescope": Gradescope, "classroom": Classroom}


def faults(students: Sequence[Student], received: Received) -> Iterator[str]:
    """A student must get something, with no pseudonym and with nothing of another team's."""
    for student in students:
        text = b"\n".join(received.get(student.place, ())).decode()
        own = {each.name for each in students if each.team == student.team}
        marks = set(re.findall(r"draft-\d+-end", text)) - {student.mark}
        named = {each.name for each in students if each.name in text} - own
        fails = student.team % len(PROGRAMS) == len(PROGRAMS) - 1
        if not text:
            yield f"{student.place} got nothing"
        elif others := marks | named | set(re.findall(r"\bs[0-9a-f]{12}\b", text)):
            yield f"{student.place} got {sorted(others)}"
        elif fails != ("wrong answer" in text):
            yield f"{student.place} got advice on another program"
