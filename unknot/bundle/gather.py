"""Makes a bundle. `install.py` beside this file describes its layout, and installs it."""

import json
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from unknot import __version__
from unknot.authoring.installing import download_packages
from unknot.bundle import install
from unknot.bundle.wheels import gather_wheels
from unknot.core.engine_settings import EngineSettings
from unknot.core.errors import InputError
from unknot.engine import models
from unknot.engine.adapters import Adapter, copy_card, read_adapter
from unknot.finetune.storing import check_vacant, new_folder

# A model's folder often holds its weights again as pickles, and an adapter's may hold
# checkpoints or training pairs, which are students' code.
_KEPT = (".json", ".safetensors", ".model", ".jinja", ".txt", ".md")


@dataclass(frozen=True)
class Bundle:
    folder: str
    files: int
    bytes: int
    python: str
    platform: str
    sha256: str
    """Of SHA256SUMS, and so of everything."""


def make_bundle(
    folder: Path,
    engine: EngineSettings,
    adapters: Sequence[str] = (),
    extras: Sequence[str] = (),
    progress: Callable[[str], None] = lambda _: None,
    courses: Sequence[Path] = (),
) -> Bundle:
    """`folder` appears only when the bundle is whole. It gets the packages of these `courses`."""
    check_vacant(folder)
    named = _by_name([engine.adapter, *adapters], engine.model)
    model = models.fetch(engine.model)
    for adapter in named.values():
        adapter.check_base(engine.model, model)
    model_name = Path(models.hub_name(engine.model) or model).name
    facts = {
        "format": install.FORMAT,
        "unknot": __version__,
        **install.this_machine(),
        "profile": "gpu" if engine.vllm.launch else "cpu",
        "model": model_name,
        "adapter": next(iter(named)) if engine.adapter else None,
    }
    with new_folder(folder) as draft:
        progress("gathering the wheels")
        gather_wheels(
            draft / "wheels", sorted({*extras, "gpu"} if engine.vllm.launch else {*extras})
        )
        for course in courses:
            download_packages(course, draft / "packages")
        progress("copying the model")
        _copy(model, draft / "models" / model_name)
        for name, adapter in named.items():
            _copy(adapter.folder, draft / "adapters" / name)
        progress("taking checksums")
        seal(draft, facts)
    sizes = [path.stat().st_size for path in folder.rglob("*") if path.is_file()]
    digest = install.sha256(folder / install.SUMS)
    return Bundle(str(folder), len(sizes), sum(sizes), **install.this_machine(), sha256=digest)


def seal(folder: Path, facts: Mapping[str, object]) -> None:
    """Adds the installer, the systemd unit, the facts, and the checksums of all."""
    for name in ("install.py", install.UNIT):
        shutil.copyfile(Path(__file__).with_name(name), folder / name)
    files = sorted(p for p in folder.rglob("*") if p.is_file() and p != folder / install.FACTS)
    (folder / install.FACTS).write_text(json.dumps(facts, indent=2) + "\n")
    files.append(folder / install.FACTS)  # last, so that a list that is cut short lacks it
    rows = [f"{install.sha256(path)}  {path.relative_to(folder).as_posix()}\n" for path in files]
    (folder / install.SUMS).write_text("".join(rows), "utf-8")


def _by_name(paths: Sequence[str | None], model: str) -> dict[str, Adapter]:
    named: dict[str, Adapter] = {}
    for adapter in filter(None, map(read_adapter, paths)):
        adapter.check_base(model, None)
        if (other := named.setdefault(adapter.folder.name, adapter)).folder != adapter.folder:
            raise InputError(f"{other.folder} and {adapter.folder} have one name; rename either")
    return named


def _copy(source: Path, target: Path) -> None:
    target.mkdir(parents=True)
    for path in source.iterdir():
        if path.is_file() and (path.suffix in _KEPT or path.name.startswith(("LICEN", "NOTICE"))):
            shutil.copyfile(path, target / path.name)
    copy_card(source, target)
