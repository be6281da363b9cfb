#!/usr/bin/env python3
"""Verifies this bundle of Unknot and installs it. It needs Python and nothing else.

A bundle holds wheels/, models/NAME/, adapters/NAME/, unknot.service, bundle.json and SHA256SUMS.
Each bundle goes in PREFIX/releases/, and PREFIX/current moves to it once it is whole, so a failed
upgrade changes nothing. PREFIX/unknot.toml is yours: it is written only if there is none.
"""

# An older Python must get as far as the message that names the right one.
from __future__ import annotations

import argparse
import hashlib
import json
import os
import platform
import shlex
import shutil
import subprocess
import sys
import venv
from pathlib import Path
from typing import Any

FORMAT = 1
FACTS, SUMS, UNIT = "bundle.json", "SHA256SUMS", "unknot.service"
USUAL_PREFIX = "/opt/unknot"

_COMMAND = """\
#!/bin/sh
prefix={prefix}
export UNKNOT_CONFIG="${{UNKNOT_CONFIG:-$prefix/unknot.toml}}"
export UNKNOT_PROFILE="${{UNKNOT_PROFILE:-{profile}}}" HF_HUB_OFFLINE=1
export PATH="$prefix/current/venv/bin:$PATH"
exec "$prefix/current/venv/bin/unknot" "$@"
"""


class RefusalError(Exception):
    """Its message is written for the administrator."""


def this_machine() -> dict[str, str]:
    return {
        "python": f"{sys.version_info.major}.{sys.version_info.minor}",
        "platform": f"{platform.system()} {platform.machine()}",
    }


def sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        for block in iter(lambda: file.read(1 << 20), b""):
            digest.update(block)
    return digest.hexdigest()


def verify(bundle: Path) -> list[str]:
    """The bundle's files, each of which is as it was made. Any other file is never used."""
    rows = [row.partition("  ") for row in (bundle / SUMS).read_text("utf-8-sig").splitlines()]
    sums = {name: digest for digest, _, name in rows if digest or name}
    strays = [name for name in sums if not name or name[0] == "/" or ".." in Path(name).parts]
    if strays or not {FACTS, UNIT} <= sums.keys():
        raise RefusalError(f"{SUMS} is damaged; copy the bundle again")
    faults = [
        f"{name} is {'damaged' if (bundle / name).is_file() else 'missing'}"
        for name, digest in sums.items()
        if not (bundle / name).is_file() or sha256(bundle / name) != digest
    ]
    if faults:
        raise RefusalError("\n".join([*faults, "Nothing was installed. Copy these again."]))
    return list(sums)


def read_facts(bundle: Path) -> dict[str, Any]:
    facts: dict[str, Any] = json.loads((bundle / FACTS).read_bytes())
    if facts.get("format") != FORMAT:
        raise RefusalError("this bundle has another format; use the install.py that came in it")
    for key, here in this_machine().items():
        if facts[key] != here:
            raise RefusalError(
                f"this bundle is for Python {facts['python']} on {facts['platform']}, and this "
                f"{key} is {here}. Run it with python{facts['python']} on such a machine, or make "
                "the bundle on a machine like this one."
            )
    return facts


def install(bundle: Path, files: list[str], facts: dict[str, Any], prefix: Path) -> None:
    release = prefix / "releases" / f"{facts['unknot']}-{sha256(bundle / SUMS)[:8]}"
    if not (release / FACTS).exists():
        shutil.rmtree(release, ignore_errors=True)
        try:
            _unpack(bundle, files, release)
        except BaseException:
            shutil.rmtree(release, ignore_errors=True)
            raise
    _configure(prefix, facts, (bundle / UNIT).read_text("utf-8"))
    link = prefix / ".current"
    link.unlink(missing_ok=True)
    link.symlink_to(release.relative_to(prefix))
    link.replace(prefix / "current")


def _unpack(bundle: Path, files: list[str], release: Path) -> None:
    wheels = [bundle / name for name in files if name.startswith("wheels/")]
    pip = next(wheel for wheel in wheels if wheel.name.startswith("pip-")) / "pip"
    venv.create(release / "venv", symlinks=True)
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("PIP_", "PYTHON"))}
    environment["PIP_CONFIG_FILE"] = os.devnull
    # Run as a module, pip will install itself too.
    command = [f"{release}/venv/bin/python", "-P", "-m", "pip", "install", "--no-index", "--quiet"]
    options = ["--disable-pip-version-check", "--force-reinstall", "--no-warn-script-location"]
    environment["PYTHONPATH"] = str(pip.parent)
    if subprocess.run([*command, *options, *wheels], env=environment).returncode:
        raise RefusalError("pip could not install the wheels, and has said why above")
    for name in files:
        if name.startswith(("models/", "adapters/")):
            (release / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(bundle / name, release / name)
    shutil.copyfile(bundle / FACTS, release / FACTS)  # last: it marks the release as whole


def _configure(prefix: Path, facts: dict[str, Any], unit: str) -> None:
    paths = {
        key: json.dumps(str(prefix / "current" / f"{key}s" / facts[key]), ensure_ascii=False)
        for key in ("model", "adapter")
        if facts[key]
    }
    engine = "[engine]\n" + "".join(f"{key} = {path}\n" for key, path in paths.items())
    settings = prefix / "unknot.toml"
    if not settings.exists():
        settings.write_text(engine, "utf-8")
    elif any(path.encode() not in settings.read_bytes() for path in paths.values()):
        print(f"{settings} is kept. To use this bundle's model, it needs:\n{engine}")
    command = prefix / "bin" / "unknot"
    command.parent.mkdir(exist_ok=True)
    script = _COMMAND.format(prefix=shlex.quote(str(prefix)), profile=facts["profile"])
    command.write_text(script, "utf-8")
    command.chmod(0o755)
    quoted = json.dumps(str(command), ensure_ascii=False).replace("%", "%%")
    (prefix / UNIT).write_text(unit.replace(f"{USUAL_PREFIX}/bin/unknot", quoted), "utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(description="Verifies this bundle of Unknot and installs it.")
    parser.add_argument(
        "prefix", nargs="?", default=USUAL_PREFIX, help=f"where to; {USUAL_PREFIX} by default"
    )
    parser.add_argument("--check", action="store_true", help="verify, and install nothing")
    arguments = parser.parse_args()
    bundle, prefix = Path(__file__).resolve().parent, Path(arguments.prefix).resolve()
    os.umask(0o022)  # the service's user and the jail's must be able to read it
    try:
        files = verify(bundle)
        print(f"{len(files)} files verified. SHA-256 of {SUMS}: {sha256(bundle / SUMS)}")
        facts = read_facts(bundle)
        if not arguments.check:
            print(f"Installing Unknot {facts['unknot']} in {prefix} ...", flush=True)
            install(bundle, files, facts, prefix)
            print(f"Done. Next: {shlex.quote(str(prefix / 'bin/unknot'))} doctor")
    except (RefusalError, OSError, UnicodeError) as error:
        print(f"install.py: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
