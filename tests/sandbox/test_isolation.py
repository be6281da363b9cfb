"""Each test runs with cgroups, where this user may have them, and without."""

import os
import socket

import psutil
import pytest

from tests.support import assignment
from unknot.core.errors import SandboxError
from unknot.core.settings import load_settings
from unknot.loop.runtime import Runtime

ATTEMPT = """\
import os, sys
def works(action):
    try:
        action()
    except (OSError, ValueError):
        return False
    return True
"""


@pytest.fixture(params=[True, False], ids=["cgroups", "rlimits"])
def printed(request):
    """What a program prints for each input, all in one jail."""
    with Runtime(load_settings(sandbox={"cgroups": request.param})) as runtime:

        def run(code, inputs=("",), **settings):
            task = assignment([("", "")], prelude=ATTEMPT, **settings)
            with runtime.sandbox.session(code, task) as session:
                runs = [session.run("input", text.encode()) for text in inputs]
            assert [run.stderr for run in runs] == [b""] * len(runs)
            return [run.stdout.decode().strip() for run in runs]

        yield run


def test_host_files_are_out_of_reach(printed, tmp_path):
    (planted := tmp_path / "planted").write_text("secret")
    paths = [
        str(planted),
        __file__,
        "/etc/passwd",
        "/proc/self",
        "/sys",
        "/bin/sh",
        pytest.__file__,
    ]
    assert printed(f"print([p for p in {paths} if os.path.exists(p)])") == ["[]"]


def test_nothing_but_scratch_space_is_writable(printed):
    code = "print([works(lambda: open(p, 'w')) for p in ('/x', os.__file__ + 'x', '/dev/x', 'x')])"
    assert printed(code) == ["[False, False, False, True]"]


def test_the_environment_is_clean(printed, monkeypatch):
    monkeypatch.setenv("PLANTED", "secret")
    assert printed("print('secret' in str(os.environ), os.getuid())") == ["False 65534"]


def test_a_loopback_listener_is_out_of_reach(printed):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        connect = f"socket.create_connection({listener.getsockname()}, 1)"
        assert printed(f"import socket\nprint(works(lambda: {connect}))") == ["False"]
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_the_hash_seed_and_random_are_fixed(printed):
    code = "import random\nprint(hash('a'), random.random())"
    assert len({*printed(code, ["", ""]), *printed(code)}) == 1


def test_only_the_standard_descriptors_are_inherited(printed):
    assert printed("print([n for n in range(64) if works(lambda: os.fstat(n))])") == ["[0, 1, 2]"]


def test_the_harness_cannot_be_signalled_traced_or_limited(printed):
    code = """\
import ctypes, resource
for number in (2, 9, 15, 19):
    os.kill(1, number)
print(
    ctypes.CDLL(None).ptrace(16, 1, 0, 0),
    works(lambda: resource.prlimit(1, resource.RLIMIT_NOFILE, (0, 0))),
    works(lambda: os.setpriority(os.PRIO_PROCESS, 1, 19)),
    works(lambda: resource.setrlimit(resource.RLIMIT_AS, (-1, -1))),
    ctypes.CDLL(None).memfd_create(b"uncounted", 0),
)"""
    assert printed(code, ["", ""]) == ["-1 False False False -1"] * 2


def test_threads_are_allowed_and_bounded_and_processes_are_not(printed):
    code = """\
import subprocess, threading, time
threading.stack_size(65536)
print(works(os.fork), works(lambda: subprocess.run([sys.executable, "-c", ""])))
try:
    while True:
        threading.Thread(target=time.sleep, args=[9], daemon=True).start()
except RuntimeError:
    print(threading.active_count())"""
    assert printed(code) == ["False False\n32"]


def test_many_processes_stop_at_the_limit_and_end_with_their_test(printed):
    code = """\
import time
started = 0
while works(lambda: os.fork() or (os.setsid(), time.sleep(60), os._exit(0))):
    started += 1
print(started)"""
    assert printed(code, ["", ""], processes=4) == ["3", "3"]


def test_a_subprocess_runs_where_the_assignment_allows_one(printed):
    code = "import subprocess\nsubprocess.run([sys.executable, '-c', 'print(7)'])"
    assert printed(code, processes=2) == ["7"]


@pytest.mark.parametrize("size", [0, 10**6])
def test_a_full_disk_is_the_programs_problem_alone(printed, size):
    code = f"""\
files = 0
while works(lambda: open(str(files), "wb", 0).write(bytes({size}))):
    files += 1
print(files)"""
    first, second = printed(code, ["", ""])
    assert first == second
    assert 10 < int(first) <= 1024


@pytest.mark.parametrize(
    "mess",
    [
        "open('left', 'w'); open('/io/left', 'w'); open(__file__, 'w').write('x')",
        "os.makedirs('a/b'); os.chmod('a', 0); os.chmod('/tmp', 0); os.chmod('/io', 0)",
        "os.unlink('/io/report'); os.symlink('/dev/urandom', '/io/report'); os.symlink('/', 'up')",
        "[(os.mkdir('deep'), os.chdir('deep')) for _ in range(1000)]",
        "os.environ['LEFT'] = '1'; os.left = 1; os.utime('/tmp', (7, 7))",
    ],
)
def test_no_test_leaves_anything_for_the_next(printed, mess):
    code = f"""\
print(os.listdir("/tmp"), sorted(os.listdir("/io")), os.path.getsize(__file__), end=" ")
print(os.environ.get("LEFT"), hasattr(os, "left"), os.stat("/tmp").st_mtime == 7, flush=True)
{mess}"""
    first, second = printed(code, ["", ""])
    assert first == second


def test_another_tests_data_is_nowhere_in_reach(printed):
    code = """\
import gc
line = input()
frame, found = sys._getframe(1), []
while frame:
    found, frame = [*found, frame.f_locals], frame.f_back
gc.unfreeze()
held = str(found) + str([x for x in gc.get_objects() if type(x) in (list, tuple)][:5000])
print(line if line != "look" else [word[::-1] in held for word in ("!reilrae", "!retal")])"""
    assert printed(code, ["earlier!", "look", "later!"])[1] == "[False, False]"


def test_a_forged_report_earns_nothing(runtime):
    forge = "open('/io/report', 'w').write({!r})"
    for report in ('["", "accepted"]\n', "[" * 100_000, "[1, 2]\n", '["", "\\ud800"]\n'):
        found = runtime.judge_for(assignment([("", "1")])).judge(forge.format(report[:50_000]))
        assert found.verdict == "wrong_answer"


def test_the_host_never_sees_the_program_as_root(runtime):
    with runtime.sandbox.session("", assignment([("", "")])) as session:
        session.run("input", b"")
        (harness,) = psutil.Process(session._jail._process.pid).children()
        assert harness.uids().real == (os.getuid() or 65534)


def test_without_a_jail_nothing_runs(tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    with Runtime(load_settings(sandbox={"nsjail": "/bin/false"})) as runtime:  # noqa: SIM117
        with pytest.raises(SandboxError, match="unknot doctor"):
            runtime.judge_for(assignment([("", "")])).judge(code)
    assert not (tmp_path / "ran").exists()
