"""Run by root, this repeats the jail's tests as a user with no privileges."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

USER = 54321
HERE = Path(__file__).resolve().parent
REPEATED = ("test_verdicts.py", "test_isolation.py", "test_lifetime.py")


def opening(needed):
    """Commands that, in a private mount namespace, let anyone reach these folders."""
    closed = {p: [up for up in p.parents if not up.stat().st_mode & 1] for p in needed}
    hidden = [(shlex.quote(str(p)), shlex.quote(str(ups[-1]))) for p, ups in closed.items() if ups]
    yield "mount -t tmpfs none /mnt && mkdir -m 1777 /mnt/tmp"
    for n, (path, _) in enumerate(hidden):
        yield f"mkdir /mnt/{n} && mount --rbind {path} /mnt/{n}"
    for top in dict.fromkeys(top for _, top in hidden):
        yield f"mount -t tmpfs none {top}"
    for n, (path, _) in enumerate(hidden):
        yield f"mkdir -p {path} && mount --rbind /mnt/{n} {path}"


@pytest.mark.skipif(os.geteuid() != 0, reason="the other tests already run as an ordinary user")
def test_the_jail_holds_for_an_ordinary_user():
    root = HERE.parent.parent
    needed = sorted({Path(sys.base_prefix).resolve(), Path(sys.prefix).resolve(), root})
    pytest_run = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    pytest_run += ["-k", "not cgroups", *(str(HERE / name) for name in REPEATED)]
    drop = ["setpriv", f"--reuid={USER}", f"--regid={USER}", "--clear-groups"]
    script = [*opening(needed), f"cd {shlex.quote(str(root))}", shlex.join(drop + pytest_run)]
    done = subprocess.run(
        ["unshare", "--mount", "sh", "-ec", "\n".join(script)],
        env={"PATH": os.defpath, "HOME": "/mnt/tmp", "TMPDIR": "/mnt/tmp", "USER": "ordinary"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
