import os
import subprocess
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from unknot.course.folder import submissions
from unknot.importers.records import Note, SkippedItem
from unknot.importers.run import ImportOptions, import_export


@dataclass
class Desk:
    """An instructor's folder: exports go in, and the course is read back."""

    root: Path

    @property
    def course(self):
        return self.root / "course"

    def folder(self, files, name="hw"):
        for place, data in files.items():
            path = self.root / name / place
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data.encode() if isinstance(data, str) else data)
        return self.root / name

    def zip(self, files, name="hw.zip"):
        with zipfile.ZipFile(self.root / name, "w", zipfile.ZIP_DEFLATED) as archive:
            for place, data in files.items():
                archive.writestr(place, data)
        return self.root / name

    def commit(self, repository, files, day=1, author="Ann Archer"):
        folder = self.folder(files, repository)
        date = f"2024-03-{day:02}T12:00:00Z"
        env = {"PATH": os.environ["PATH"], "GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
        who = ["-c", f"user.name={author}", "-c", "user.email=someone@example.edu"]
        for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "work"]):
            subprocess.run(["git", *who, *command], cwd=folder, env=env, check=True)
        return folder

    def run(self, export, **options):
        events = []
        summary = import_export(export, self.course, ImportOptions(**options), events.append)
        self.skipped = {one.path: one.reason for one in events if isinstance(one, SkippedItem)}
        self.notes = " | ".join(one.message for one in events if isinstance(one, Note))
        return summary

    def histories(self, assignment="hw"):
        authors = {}
        for path in submissions(self.course / assignment):
            authors.setdefault(path.parent.name, []).append(path.read_text())
        return sorted(authors.values())

    def snapshot(self):
        files = (path for path in self.course.rglob("*") if path.is_file())
        files = (path for path in files if path.suffix != ".lock")
        return {str(path.relative_to(self.course)): path.read_bytes() for path in files}

    def leaks(self, *words):
        everything = " ".join(f"{name} {data.decode()}" for name, data in self.snapshot().items())
        return [word for word in words if word.lower() in everything.lower()]


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)
