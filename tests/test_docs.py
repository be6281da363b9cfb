import re
import subprocess
import sys
from pathlib import Path

import pytest
from pydantic import BaseModel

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


def _keys(table, prefix=""):
    for key, value in table:
        is_table = isinstance(value, BaseModel)
        yield from _keys(value, f"{prefix}{key}.") if is_table else [prefix + key]


def _undocumented(keys):
    """A key needs a row in its page's table. The engine's and repair's have no prefix there."""
    missing = []
    for key in keys:
        page = {"engine": "engines", "repair": "repair"}.get(key.partition(".")[0], "settings")
        name = key if page == "settings" else key.rpartition(".")[2]
        first_cells = re.findall(r"^\|[^|]*", (ROOT / f"docs/{page}.md").read_text(), re.MULTILINE)
        if not any(f"`{name}`" in cell for cell in first_cells):
            missing.append(key)
    return missing


def test_every_setting_is_documented():
    keys = list(_keys(load_settings()))
    assert {"cache_dir", "engine.vllm.launch", "repair.effort", "peers.folder"} <= set(keys)
    unknown = ["speed", "engine.speed", "engine.vllm.speed", "repair.speed", "peers.speed"]
    assert _undocumented([*keys, *unknown]) == unknown


def test_every_key_of_an_assignment_is_documented():
    rules = CourseRules.model_fields.keys()
    others = AssignmentSettings.model_fields.keys() - rules
    for page, names in (("assignments", others), ("course-rules", rules)):
        text = (ROOT / f"docs/{page}.md").read_text()
        assert [name for name in names if f"`{name}`" not in text] == []
