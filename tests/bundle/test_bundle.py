"""Bundles with a stand-in for the gigabyte of wheels. benchmarks/offline.py makes a real one."""

import ensurepip
import json
import shutil
import subprocess
import sys
import zipfile
from importlib import metadata
from pathlib import Path

import pytest

from tests.support import write_files
from unknot.bundle import gather, install, wheels
from unknot.core.engine_settings import EngineSettings
from unknot.core.errors import InputError

STAND_IN = {
    "echo.py": "import os, sys\ndef main():\n"
    "    print(os.environ['UNKNOT_CONFIG'], os.environ['HF_HUB_OFFLINE'], *sys.argv[1:], sep='|')",
    "unknot-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: unknot\nVersion: 1\n",
    "unknot-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "unknot-1.dist-info/entry_points.txt": "[console_scripts]\nunknot = echo:main\n",
    "unknot-1.dist-info/RECORD": "",
}
MODEL = ("config.json", "tokenizer.json", "model.safetensors", "LICENSE", "pytorch_model.bin")


def stand_in_wheels(folder, extras):
    folder.mkdir(parents=True)
    places = (Path(ensurepip.__file__).parent / "_bundled", Path("/usr/share/python-wheels"))
    shutil.copy(next(wheel for place in places for wheel in place.glob("pip-*.whl")), folder)
    with zipfile.ZipFile(folder / "unknot-1-py3-none-any.whl", "w") as wheel:
        for name, text in STAND_IN.items():
            wheel.writestr(name, text)


@pytest.fixture
def engine(tmp_path):
    return EngineSettings(model=str(write_files(tmp_path / "tiny", dict.fromkeys(MODEL, "{}"))))


@pytest.fixture
def bundle(tmp_path, engine, monkeypatch):
    monkeypatch.setattr(gather, "gather_wheels", stand_in_wheels)
    return Path(gather.make_bundle(tmp_path / "bundle", engine).folder)


def run(bundle, *arguments):
    command = [sys.executable, "-I", "-S", bundle / "install.py", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done


def reseal(bundle, **changes):
    (bundle / install.SUMS).unlink()
    gather.seal(bundle, json.loads((bundle / install.FACTS).read_text()) | changes)


def test_it_installs_and_a_failed_upgrade_changes_nothing(bundle, tmp_path):
    prefix = tmp_path / "it's 100% here"
    assert run(bundle, prefix).returncode == 0
    expected = f"{prefix}/unknot.toml|1|two words\n"
    command = [prefix / "bin/unknot", "two words"]
    assert subprocess.check_output(command, text=True) == expected
    assert f'model = "{prefix}/current/models/tiny"' in (prefix / "unknot.toml").read_text()
    copied = {path.name for path in (prefix / "current/models/tiny").iterdir()}
    assert copied == set(MODEL) - {"pytorch_model.bin"}
    assert '100%% here/bin/unknot" serve' in (prefix / "unknot.service").read_text()

    (prefix / "unknot.toml").write_text("# mine")
    assert "is kept" in run(bundle, prefix).stdout
    (bundle / "wheels/unknot-1-py3-none-any.whl").write_text("no zip")
    reseal(bundle)
    assert run(bundle, prefix).returncode == 2
    assert subprocess.check_output(command, text=True) == expected
    assert len(list((prefix / "releases").iterdir())) == 1
    assert (prefix / "unknot.toml").read_text() == "# mine"


def test_each_damaged_or_missing_file_is_named_and_nothing_is_installed(bundle, tmp_path):
    assert run(bundle, "--check").returncode == 0
    (bundle / "models/tiny/model.safetensors").write_text("[]")
    (bundle / "models/tiny/config.json").unlink()
    done = run(bundle, tmp_path / "prefix")
    assert done.returncode == 2 and not (tmp_path / "prefix").exists()
    assert "model.safetensors is damaged" in done.stderr and "config.json is missing" in done.stderr


def test_checksums_that_passed_through_windows_still_hold(bundle):
    sums = bundle / install.SUMS
    files = install.verify(bundle)
    sums.write_bytes(b"\xef\xbb\xbf" + sums.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    assert install.verify(bundle) == files


def test_a_list_of_checksums_that_was_cut_short_is_refused(bundle):
    sums = bundle / install.SUMS
    sums.write_text("".join(sums.read_text().splitlines(keepends=True)[:-1]))
    assert "SHA256SUMS is damaged" in run(bundle, "--check").stderr


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"python": "3.99"}, "python3.99"),
        ({"platform": "Linux z80"}, "z80"),
        ({"format": 2}, "format"),
    ],
)
def test_a_bundle_for_another_machine_is_refused(bundle, change, said):
    reseal(bundle, **change)
    done = run(bundle, "--check")
    assert done.returncode == 2 and said in done.stderr


def test_a_refused_bundle_leaves_nothing_behind(tmp_path, engine):
    with pytest.raises(InputError, match="exists already"):
        gather.make_bundle(tmp_path / "tiny", engine)
    with pytest.raises(InputError, match="no extra 'gpus'"):
        gather.make_bundle(tmp_path / "new", engine, extras=["gpus"])
    with pytest.raises(InputError, match="not a peft adapter"):
        gather.make_bundle(tmp_path / "new", engine, adapters=[str(tmp_path)])
    assert [path.name for path in tmp_path.iterdir()] == ["tiny"]


def test_an_adapter_travels_without_its_training_pairs(bundle, tmp_path, engine):
    import numpy
    from safetensors.numpy import save

    weights = save({"x.lora_A.weight": numpy.zeros((2, 4), "float32")})
    files = {"adapter_config.json": "{}", "adapter_model.safetensors": weights, "pairs.jsonl": "x"}
    folder = write_files(tmp_path / "autumn", files)
    gather.make_bundle(tmp_path / "tuned", engine, [str(folder)])
    taken = [name for name in install.verify(tmp_path / "tuned") if name.startswith("adapters/")]
    assert taken == [f"adapters/autumn/{name}" for name in list(files)[:2]]


def test_an_installed_package_becomes_a_wheel_again(tmp_path):
    wheel = wheels.repack(metadata.distribution("tenacity"), tmp_path)
    code = f"import sys; sys.path.append({str(wheel)!r}); import tenacity; print(tenacity.__file__)"
    assert wheel.name in subprocess.check_output([sys.executable, "-ISc", code], text=True)
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if "INSTALLER" in name]
