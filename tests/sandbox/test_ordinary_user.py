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


def bind(source, target):
    make = f"if [ -d {source} ]; then mkdir -p {target}; else install -D /dev/null {target}; fi"
    return f"{make}; mount --rbind {source} {target}"


def opening(needed):
    """Commands that, in a private mount namespace, let anyone reach these folders."""
    closed = {p: [up for up in p.parents if not up.stat().st_mode & 1] for p in needed}
    hidden = [(shlex.quote(str(p)), shlex.quote(str(ups[-1]))) for p, ups in closed.items() if ups]
    yield "umask 022 && mount -t tmpfs none /mnt && mkdir -m 1777 /mnt/tmp"
    for n, (path, _) in enumerate(hidden):
        yield bind(path, f"/mnt/{n}")
    for top in dict.fromkeys(top for _, top in hidden):
        yield f"mount -t tmpfs none {top}"
    for n, (path, _) in enumerate(hidden):
        yield bind(f"/mnt/{n}", path)


@pytest.mark.skipif(os.geteuid() != 0, reason="the other tests already run as an ordinary user")
@pytest.mark.skipif(not HERE.stat().st_mode & 1, reason="no other user may read this checkout")
def test_the_jail_holds_for_an_ordinary_user():
    root = HERE.parent.parent
    own = [root / name for name in ("unknot", "configs", "examples", "tests", "pyproject.toml")]
    needed = sorted({Path(sys.base_prefix).resolve(), Path(sys.prefix).resolve(), *own})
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
