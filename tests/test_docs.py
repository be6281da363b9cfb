import re
import subprocess
import sys
from pathlib import Path

import pytest

from unknot.core.settings import load_settings
from unknot.course.assignment import AssignmentSettings
from unknot.course.rules import CourseRules

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_command_reference_is_what_help_prints():
    made = subprocess.check_output([sys.executable, ROOT / "scripts/commands.py"], text=True)
    assert (ROOT / "docs/commands.md").read_text() == made, "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        path = page.parent / (target or page.name)
        assert path.exists(), target
        titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]


def test_every_setting_is_documented():
    tables = load_settings().model_dump()
    keys = [
        f"{table}.{key}" for table in ("refactor", "sandbox", "server") for key in tables[table]
    ]
    rules = CourseRules.model_fields.keys()
    others = AssignmentSettings.model_fields.keys() - rules
    for page, names in (("settings", keys), ("assignments", others), ("course-rules", rules)):
        text = (ROOT / f"docs/{page}.md").read_text()
        assert [name for name in names if f"`{name}`" not in text] == []
