"""What a run was made under: enough to make it again, and to notice that it would differ."""

import platform
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

from unknot import __version__
from unknot.core.cache import digest
from unknot.core.settings import Settings
from unknot.core.shipped import fingerprint
from unknot.engine.adapters import read_adapter
from unknot.eval.ledger import Ledger
from unknot.eval.options import Options
from unknot.eval.tasks import ANSWER
from unknot.refactor.prompts import EXAMPLES, INSTRUCTION

FORMAT_VERSION = 1
_PROMPTS = {"instruction": INSTRUCTION, "examples": [asdict(each) for each in EXAMPLES.values()]}


def terms(settings: Settings, options: Options) -> dict[str, Any]:
    """What may not change while a run goes on. It holds no address and no key."""
    refactor = settings.refactor
    fixed = {"sources": sorted(refactor.sources), "seed": refactor.seed}
    chosen = {"sample": options.sample, "protocol": options.protocol}
    if "model" not in refactor.sources:
        return fixed | chosen
    adapter = read_adapter(settings.engine.adapter)
    engine = {"model": settings.engine.model, "adapter": adapter and adapter.name}
    return refactor.model_dump() | fixed | chosen | engine | {"prompts": digest(_PROMPTS)[:16]}


def manifest(ledger: Ledger, options: Options) -> dict[str, Any]:
    settings = ledger.settings
    programs: dict[str, list[tuple[str, str]]] = {}
    for program in ledger.programs:
        programs.setdefault(program.assignment, []).append((program.name, program.digest))
    return {
        "version": FORMAT_VERSION,
        "software": {
            "unknot": __version__,
            "fingerprint": fingerprint(),
            "python": platform.python_version(),
            **{name: version(name) for name in ("radon", "ruff", "scipy")},
        },
        "run": ledger.store.terms() | {"select_by": options.score if options.protocol else None},
        "shard": asdict(options.shard),
        "engine": settings.engine.model_dump(mode="json", exclude={"url", "api_key", "vllm"}),
        "sandbox": settings.sandbox.model_dump(mode="json"),
        "prompts": _PROMPTS,
        "assignments": {
            name: {
                "programs": len(listed),
                "programs_sha256": digest(listed),
                "tests_sha256": ledger.tests_digest(name),
                "examples": ledger.examples(name, ANSWER),
            }
            for name, listed in programs.items()
        },
    }
