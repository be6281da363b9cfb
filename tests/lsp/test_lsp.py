import asyncio
import time

from hypothesis import given
from hypothesis import strategies as st
from pygls.workspace import PositionCodec

from tests.clones.samples import FIRST, SECOND
from tests.lsp.editor import at, edited, editing
from tests.serving.test_serve import JOB, serving
from tests.support import write_files
from unknot.core.source import plain_text
from unknot.lsp.documents import Document

PASTED = SECOND.replace("1)\n", "1)  # 平均 😀\n").replace("\n", "\r\n")
HEAD = "# 😀 \u2028 \f one line\r\n"
SIGN = "n = int(input())\nif n > 0:\n    print(True)\nelse:\n    print(False)\n"
TESTS = {
    "tests/1.in": "3\n",
    "tests/1.out": "True\n",
    "tests/2.in": "0\n",
    "tests/2.out": "False\n",
}


def test_a_paste_is_flagged_and_extracted_with_two_projects_open(tmp_path):
    files = {f"{name}/a.py": FIRST for name in ("one", "two")}
    files |= {f"{name}/b é.py": HEAD for name in ("one", "two")}
    files["one/unknot.toml"] = "[clones]\ndelay = 0.5\n"
    files["two/pyproject.toml"] = "[tool.unknot.clones]\ndelay = 0\nmin_copies = 3\n"
    write_files(tmp_path, files)

    async def session():
        async with editing([tmp_path / "one", tmp_path / "two"]) as editor:
            one, two = (editor.open(tmp_path / name / "b é.py") for name in ("one", "two"))
            assert await editor.diagnostics(one) == await editor.diagnostics(two) == []
            pasted = time.monotonic()
            editor.type(one, at(1), PASTED)
            editor.type(two, at(1), PASTED)
            [found] = await editor.diagnostics(one)
            assert time.monotonic() - pasted >= 0.5
            assert (str(found.range), "also at a.py:2-8." in found.message) == ("2:4-8:42", True)
            assert await editor.diagnostics(two) == []

            editor.type(one, at(0, 5), "x")
            editor.type(one, at(1), "def half(\r\n")
            assert await editor.diagnostics(one) == []
            assert list(await editor.actions(one, 4)) == ["Simplify this program", "Give me a hint"]
            editor.type(one, at(1, 9), "): ...")
            assert await editor.lenses(one) == [(1, "CC 1"), (2, "CC 3")]
            editor.type(one, at(1), "(\r\n")
            assert await editor.lenses(one) == [(2, "CC 1"), (3, "CC 3")]
            editor.type(one, at(1, 1), ")")

            first = editor.open(tmp_path / "one/a.py")
            title = "Extract Method `compute_mean` from 2 copies"
            editor.apply((await editor.actions(one, 6))[title].edit)
            assert "def compute_mean(scores, limit):\n" in editor.buffers[first]
            assert editor.buffers[one].startswith("# 😀 x\u2028 \f one line\r\nfrom a import ")
            assert "😀\r\n    mean = compute_mean(scores, 40)\r\n" in editor.buffers[one]
            assert await editor.diagnostics(one) == await editor.diagnostics(first) == []

            write_files(tmp_path, {"two/a.py": "", "two/pyproject.toml": ""})
            editor.type(two, at(1), FIRST)
            assert "cannot be the name" in await editor.run("unknot.extract", two, 3, "if")
            assert "done" in await editor.run("unknot.extract", two, 3, "moyenne_é")
            assert editor.buffers[two].count("moyenne_é(scores, ") == 3
            assert "needs the assignment's tests" in await editor.run("unknot.simplify", two)

    asyncio.run(session())


def test_tips_simplify_and_hints_on_this_machine(tmp_path):
    files = {
        "right.py": SIGN,
        "wrong.py": SIGN.replace(">", ">="),
        "unknot.toml": "[clones]\nx = 1",
    }
    write_files(tmp_path, TESTS | files)

    async def session():
        async with editing([tmp_path], "--sources", "rules") as editor:
            right = editor.open(tmp_path / "right.py")
            await editor.diagnostics(right)
            tip = next(iter((await editor.actions(right, 1)).values()))
            assert tip.title == "Return condition"
            assert "print(n > 0)" in edited(SIGN, tip.edit.document_changes[0].edits)
            assert "clones.x: unknown key" in editor.messages[0]
            assert "CC 2 -> 1. It passes the tests" in await editor.run("unknot.simplify", right)
            assert "print(n > 0)" in editor.buffers[right]

            wrong = editor.open(tmp_path / "wrong.py")
            told = [await editor.run("unknot.hint", wrong) for _ in range(3)]
            assert "wrong answer on test 2" in told[0] and "Line 2: look here." in told[1]
            fix = "Apply the fix (it passes the tests)"
            assert "look here" not in told[2] and fix not in await editor.actions(wrong, 1)
            await editor.run("unknot.hint", wrong)
            editor.apply((await editor.actions(wrong, 1))[fix].edit)
            assert "it passes its tests" in await editor.run("unknot.hint", wrong)

    asyncio.run(session())


def test_simplify_and_hint_through_a_server(tmp_path):
    settings = "[editor]\nassignment = 'rainfall'\ntips = false\n"
    write_files(tmp_path, {"a.py": JOB["code"], "unknot.toml": settings})

    async def session(url):
        async with editing([tmp_path], "--server", url) as editor:
            uri = editor.open(tmp_path / "a.py")
            assert "It passes the tests" in await editor.run("unknot.simplify", uri)
            assert len(editor.buffers[uri]) < len(JOB["code"])
            editor.type(uri, at(0), "if True\n    pass\n")
            assert "syntax error" in await editor.run("unknot.hint", uri)
            assert "Line 1: look here." in await editor.run("unknot.hint", uri)
            write_files(tmp_path, {"unknot.toml": settings.replace("rainfall", "snowfall")})
            assert "snowfall" in await editor.run("unknot.simplify", uri)

    with serving("--sources", "rules") as (_, client):
        asyncio.run(session(str(client.base_url)))


TEXTS = st.lists(st.sampled_from(["a", "😀", "é", "\n", "\n", "\r\n", "\f"])).map("".join)


@given(TEXTS, TEXTS)
def test_edits_give_the_new_code(text, code):
    edits = Document("untitled:1", text, PositionCodec()).edits(plain_text(code))
    assert plain_text(edited(text, edits)) == plain_text(code)
