"""MMAPR's ablations, with the model as the only proposer.

python -m benchmarks repair_ablations COURSE [--programs N] [--only TEXT] [--parts NAME,...]

The model and the number of samples come from the settings. Samples are cached, so parts that send
the same prompt pay for it once, and a run that was stopped goes on where it was.
"""

from pathlib import Path
from statistics import fmean

from benchmarks.repairing import read_assignment
from benchmarks.support.arguments import parser_for
from unknot.core.cache import digest
from unknot.core.settings import RepairSettings, load_settings
from unknot.eval.programs import read_course
from unknot.loop.runtime import Runtime
from unknot.repair import by_peers
from unknot.repair.pipeline import repair
from unknot.repair.text.outline import syntax_error

SYNTAX_ONLY = {"small_patch": 10**9}
PARTS = {
    "syntax": SYNTAX_ONLY,
    "syntax-no-message": SYNTAX_ONLY | {"compiler_message": False},
    "syntax-no-chunks": SYNTAX_ONLY | {"chunking": False},
    "one-prompt": {"shots": 0, "prompts": "diagnostics+statement+tests"},
    "one-prompt-one-phase": {
        "shots": 0,
        "prompts": "diagnostics+statement+tests",
        "syntax_phase": False,
    },
    "one-prompt-shots": {"prompts": "diagnostics+statement+tests"},
    "ensemble": {"shots": 0},
    "ensemble-shots": {},
}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("course", type=Path)
    parser.add_argument("--programs", type=int, default=20)
    parser.add_argument("--only", default="01.py", help="programs whose path holds this text")
    parser.add_argument("--parts", default=",".join(PARTS))
    asked = parser.parse_args()
    by_peers.propose = lambda *_: None  # classmates give shots, and no patches
    course = read_course(asked.course)
    programs = sorted(
        (p for p in course.programs if asked.only in p.name), key=lambda p: digest(p.name)
    )
    with Runtime(load_settings()) as runtime:
        own = runtime.settings.repair.model_dump() | {"sources": "model,peers", "time_budget": 1e9}
        for part in asked.parts.split(","):
            answers = []
            for program in programs[: asked.programs]:
                assignment, classmates = read_assignment(
                    course.folders[program.assignment], alone=False
                )
                others = classmates.without([Path(program.name).parent.name])
                settings = RepairSettings(**own | PARTS[part])
                source = course.source(program)
                answers.append(repair(source, assignment, runtime, settings, classmates=others))
            valid = [each.distance for each in answers if not syntax_error(each.code)]
            fixed = [each.distance for each in answers if each.status == "repaired"]
            print(
                f"{part}: of {len(answers)},"
                f" {len(valid)} compile (distance {fmean(valid or [0]):.1f})"
                f" and {len(fixed)} pass (distance {fmean(fixed or [0]):.1f})",
                flush=True,
            )
