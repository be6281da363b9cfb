"""The People view loses no key, and says what it will do."""

import pytest
from playwright.sync_api import expect

from tests.serving.live import KNOTTED, live_server
from tests.serving.web.actions import button, downloaded, follow, heading, pick, sign_in
from tests.support import write_files


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    """The first test gives this server its first keys."""
    with live_server(tmp_path_factory.mktemp("keyless"), keys=False) as running:
        yield running


def enrol(page, *users):
    pick(page, "Upload a roster…", "roster.csv", "\n".join(["user", *users]).encode())
    expect(page.locator(".question")).to_contain_text(users[-1])
    button(page, "Enrol them").click()
    expect(page.get_by_role("cell", name=users[-1], exact=True)).to_be_visible()


def saved_keys(page):
    rows = downloaded(page, "Download the keys").decode("utf-8-sig").replace('"', "").split()
    return {user: key for user, _, key in (row.split(",") for row in rows[1:])}


def test_from_the_first_roster_to_a_deletion(visit, live):
    def works(key):
        headers = {"Authorization": f"Bearer {key}"}
        return page.request.get(f"{live.url}/v1/me", headers=headers).ok

    page = visit(None, "people")
    enrol(page, "kim", "old")
    expect(page.locator(".who")).to_have_text("admin")
    enrol(page, "lou")
    follow(page, "Class")
    page.reload()
    follow(page, "People")
    keys = saved_keys(page)
    assert keys.keys() == {"kim", "old", "lou", "admin"} and all(map(works, keys.values()))
    button(page, "I have saved them").click()
    assert "unknot_" not in page.evaluate("JSON.stringify(sessionStorage)")
    button(page, "Sign out").click()
    sign_in(page, keys["admin"])
    follow(page, "People")

    button(page, "New key for kim").click()
    new = saved_keys(page)["kim"]
    assert works(new) and not works(keys["kim"])
    button(page, "Revoke the key of kim").click()
    expect(page.get_by_role("row", name="kim")).to_contain_text("None")
    assert not works(new) and works(keys["lou"])

    write_files(live.course, {"sign/submissions/old/02.py": KNOTTED})
    button(page, "Delete old").click()
    expect(page.locator(".question")).to_contain_text("2 submissions")
    assert (live.course / "sign/submissions/old").exists()
    button(page, "Delete for good").click()
    expect(page.get_by_role("status")).to_contain_text("Deleted old: 2 submissions")

    write_files(live.course, {"opt-out.txt": b"\0\1\x81"})
    page.reload()
    expect(heading(page, "People")).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("opt-out.txt")
