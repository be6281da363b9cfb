"""nsjail's cgroup options, where this process may make cgroups under its own."""

import os
from pathlib import Path

ROOT = Path("/sys/fs/cgroup")


def cgroup_options(root: Path = ROOT, membership: Path = Path("/proc/self/cgroup")) -> list[str]:
    """Empty where no cgroup is writable. The jail then relies on rlimits alone."""
    try:
        rows = [line.split(":", 2) for line in membership.read_text().splitlines()]
    except OSError:
        return []
    own = {controller: path.lstrip("/") for _, controller, path in rows}
    if "memory" in own and "pids" in own:
        return _version_1(root / "memory" / own["memory"], root / "pids" / own["pids"])
    return _version_2(root / own.get("", ""))


def _version_1(memory: Path, pids: Path) -> list[str]:
    if not (os.access(memory, os.W_OK) and os.access(pids, os.W_OK)):
        return []
    return [
        *(f"--cgroup_mem_mount={memory}", "--cgroup_mem_parent=."),
        *(f"--cgroup_pids_mount={pids}", "--cgroup_pids_parent=."),
    ]


def _version_2(own: Path) -> list[str]:
    # A cgroup that holds processes cannot give its children controllers, so a delegated service
    # runs in a leaf (systemd's DelegateSubgroup=) and its jails become that leaf's siblings.
    for folder in (own, own.parent):
        control = folder / "cgroup.subtree_control"
        if os.access(control, os.W_OK) and {"memory", "pids"} <= set(control.read_text().split()):
            return ["--use_cgroupv2", f"--cgroupv2_mount={folder}"]
    return []
