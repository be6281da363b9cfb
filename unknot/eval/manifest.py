"""What a run was made under: enough to make it again, and to notice that it would differ."""

import platform
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from unknot import __version__
from unknot.core.cache import digest
from unknot.core.settings import Settings
from unknot.core.shipped import fingerprint
from unknot.engine.adapters import read_adapter
from unknot.eval.options import Options
from unknot.refactor.prompts import EXAMPLES, INSTRUCTION

FORMAT_VERSION = 1
_PROMPTS = {"instruction": INSTRUCTION, "examples": [asdict(each) for each in EXAMPLES.values()]}
_SCORERS = ("scoring.py", "worker.py", "repairs/trees.py")
_SCORING = digest([(Path(__file__).parent / name).read_text("utf-8") for name in _SCORERS])


def terms(settings: Settings, options: Options) -> dict[str, Any]:
    """What may not change while a run goes on. It holds no address and no key."""
    own = settings.repair if options.repair else settings.refactor
    fixed = {"sources": sorted(own.sources), "seed": own.seed, "sample": options.sample}
    if options.repair:
        engine = settings.engine.model_dump(mode="json", include={"model", "adapter"})
        fixed = own.model_dump(mode="json") | fixed | {"task": "repair"}
        return fixed | engine if "model" in own.sources else fixed
    fixed["protocol"] = options.protocol
    if "model" not in own.sources:
        return fixed
    adapter = read_adapter(settings.engine.adapter)
    engine = {"model": settings.engine.model, "adapter": adapter and adapter.name}
    return own.model_dump() | fixed | engine | {"prompts": digest(_PROMPTS)[:16]}


def manifest(settings: Settings, options: Options) -> dict[str, Any]:
    """The export adds the store's terms to `run`, and the assignments."""
    return {
        "version": FORMAT_VERSION,
        "software": {
            "unknot": __version__,
            "fingerprint": fingerprint(),
            "python": platform.python_version(),
            **{name: version(name) for name in ("radon", "ruff", "scipy")},
        },
        "run": {"select_by": options.score if options.protocol else None},
        "shard": asdict(options.shard),
        "engine": settings.engine.model_dump(mode="json", exclude={"url", "api_key", "vllm"}),
        "sandbox": settings.sandbox.model_dump(mode="json"),
        "prompts": None if options.repair else _PROMPTS,
    }


def judging_digest(made_under: dict[str, Any], scoring: str = _SCORING) -> str:
    """Of the code, limits and interpreter that a manifest's results depend on."""
    software, sandbox = made_under["software"], made_under["sandbox"]
    ceilings = {name: value for name, value in sandbox.items() if name.startswith("max_")}
    python = sandbox["python"] or software["python"]
    return digest(software["fingerprint"], scoring, ceilings, python)
