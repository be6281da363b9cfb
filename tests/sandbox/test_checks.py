import sys

import pytest

from tests.support import assignment, write_files
from unknot.core.settings import SandboxSettings, load_settings
from unknot.loop.runtime import Runtime
from unknot.sandbox import jail
from unknot.sandbox.cgroups import cgroup_options
from unknot.sandbox.checks import check_sandbox, cures


def test_a_working_jail_passes():
    assert [check.ok for check in check_sandbox(SandboxSettings())] == [True]


def test_a_missing_nsjail_is_named(tmp_path):
    (check,) = check_sandbox(SandboxSettings(nsjail=tmp_path / "absent"))
    assert not check.ok
    assert "sandbox.nsjail" in check.cure


@pytest.mark.parametrize(
    ("file", "content", "cure"),
    [
        ("proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n", "apparmor_parser -r"),
        ("proc/sys/user/max_user_namespaces", "0\n", "sysctl -w user.max_user_namespaces"),
        (".dockerenv", "", "compose.yaml"),
    ],
)
def test_each_cause_has_its_cure(tmp_path, file, content, cure):
    (found,) = cures(sys.executable, write_files(tmp_path, {file: content}))
    assert cure in found


@pytest.mark.parametrize(("controllers", "used"), [("cpu memory pids", True), ("cpu", False)])
def test_cgroups_v2_are_used_where_they_are_delegated(tmp_path, controllers, used):
    files = {"own": "0::/service/leaf\n", "service/cgroup.subtree_control": controllers}
    options = cgroup_options(write_files(tmp_path, files), tmp_path / "own")
    assert options == ["--use_cgroupv2", f"--cgroupv2_mount={tmp_path}/service"] * used


def test_cgroups_that_fail_are_done_without(runtime, tmp_path):
    runtime.sandbox.cgroups = [f"--cgroup_mem_mount={tmp_path}/absent"]
    assert runtime.judge_for(assignment([("", "1")])).judge("print(1)").accepted


def test_a_named_interpreter_brings_its_packages(runtime):
    task, code = assignment([("", "1")]), "import iniconfig\nprint(1)"
    assert "ModuleNotFoundError" in runtime.judge_for(task).judge(code).message
    with Runtime(load_settings(sandbox={"python": sys.executable})) as other:
        assert other.judge_for(task).judge(code).accepted


def test_a_python_that_fails_in_the_jail_is_not_blamed_on_the_machine(monkeypatch):
    monkeypatch.setattr(jail, "_BOOTSTRAP", "import os; os.no_such_call")
    (check,) = check_sandbox(SandboxSettings())
    assert "no_such_call" in check.detail and "sandbox.python" in check.cure


def test_a_python_without_pidfd_open_judges(monkeypatch):
    monkeypatch.setattr(
        jail, "_BOOTSTRAP", "import os; vars(os).pop('pidfd_open', 0)" + jail._BOOTSTRAP
    )
    assert check_sandbox(SandboxSettings())[0].ok
