"""A course through `refactor` or `repair` and, on request, through the paper's protocol."""

from collections.abc import Callable

from unknot.core.errors import InputError
from unknot.core.settings import Settings
from unknot.course.selection import save_selection
from unknot.eval import exports
from unknot.eval.batch import CourseBatch, open_batch
from unknot.eval.choosing import ONE_SHOTS, choose, example_scores
from unknot.eval.manifest import terms
from unknot.eval.options import Options
from unknot.eval.programs import ListedProgram, draw, prepare, read_course
from unknot.eval.repairs.report import RepairSummary
from unknot.eval.store import open_store
from unknot.eval.summary import Summary
from unknot.eval.tasks import FEW_SHOT, FIRST_ROUND, SCREEN, ZERO_SHOT
from unknot.loop.sampling import Progress

PAPER_TEMPERATURE = 0.2
NO_BUDGET = 1e9

Warn = Callable[[str], None]


def run_batch(
    options: Options,
    settings: Settings,
    progress: Progress = lambda _: None,
    warn: Warn = lambda _: None,
) -> Summary | RepairSummary:
    """Does what `options.output` still lacks, then writes the results and the report there."""
    settings = for_batches(settings, options)
    course = read_course(options.course, options.only, with_folders=not options.repair)
    exports.check_output(options.output)
    with open_store(options.output) as store:
        store.begin(terms(settings, options))
        for other in options.merge:
            store.merge(other)
        if options.rescore:
            store.forget_outcomes()
        with open_batch(course, store, settings, options, progress) as batch:
            plan, everyone = batch.results.plan, _choose_programs(batch, settings, options)
            plan.programs = [each for each in everyone if options.shard.holds(each.digest)]
            if not options.protocol or _protocol(batch, settings, options, everyone, warn):
                _answers(batch, settings, options)
        progress("writing the report")
        return exports.write_all(batch.results, options.output)


def evaluate(options: Options, settings: Settings, progress: Progress = lambda _: None) -> Summary:
    """`run_batch` for a caller that only refactors."""
    summary = run_batch(options, settings, progress)
    assert isinstance(summary, Summary)
    return summary


def for_batches(settings: Settings, options: Options) -> Settings:
    """The time budget is lifted, or answers would depend on the machine's load."""
    own = getattr(settings, task := "repair" if options.repair else "refactor")
    if options.protocol and options.repair:
        raise InputError("--protocol measures refactoring, so it takes no --repair")
    if options.protocol and not ("model" in own.sources and own.shots):
        raise InputError("--protocol needs `model` among the sources, and at least one shot")
    defaults = {"time_budget": NO_BUDGET}
    if options.protocol:
        defaults["temperature"] = PAPER_TEMPERATURE
    unset = {key: value for key, value in defaults.items() if key not in own.model_fields_set}
    return settings.model_copy(update={task: own.model_copy(update=unset)})


def _choose_programs(
    batch: CourseBatch, settings: Settings, options: Options
) -> list[ListedProgram]:
    """The accepted programs, or for repair the failing ones."""
    plan = batch.results.plan
    if not (options.sample or options.protocol):  # these two look at every shard's programs
        plan.screened = [each for each in plan.screened if options.shard.holds(each.digest)]
    batch.run([SCREEN], plan.screened)
    tokens: dict[ListedProgram, int] = {}
    failing: dict[ListedProgram, str] = {}
    for program in plan.screened:
        row = batch.results.row(program, SCREEN)
        if row and row["measures"]:
            tokens[program] = row["measures"]["tokens"]
        elif row:
            failing[program] = row["verdict"].replace("_", " ")
    if options.repair:
        return draw(list(failing), options.sample, settings.repair.seed)
    seed = settings.refactor.seed
    dropped = prepare(list(tokens), tokens, options.sample, seed) if options.sample else {}
    plan.skipped |= {program.name: reason for program, reason in (failing | dropped).items()}
    return [program for program in tokens if program not in dropped]


def _protocol(
    batch: CourseBatch,
    settings: Settings,
    options: Options,
    everyone: list[ListedProgram],
    warn: Warn,
) -> bool:
    """False for a shard that cannot select examples until it has the others' one-shots."""
    plan, store = batch.results.plan, batch.results.store
    plan.conditions = [ZERO_SHOT, *ONE_SHOTS]
    batch.run(plan.conditions, plan.programs, later=2 * len(plan.programs))
    if not all(store.outcome(plan.key(p, c)) for c in ONE_SHOTS for p in everyone):
        warn("this shard's one-shots are done; --merge every shard to go on from there")
        return False
    scores = example_scores(batch.results, everyone, options.score)
    for name, examples in choose(scores, settings.refactor.shots).items():
        plan.assignments[name].examples = examples
        try:
            if options.save and options.shard.count == 1:
                folder = batch.course.folders[name]
                save_selection(folder, examples, settings.engine.model, options.score)
        except InputError as error:
            warn(f"{error}; the selection is in manifest.json")
    plan.conditions.append(FEW_SHOT)
    batch.run([FEW_SHOT], plan.programs, later=len(plan.programs))
    return True


def _answers(batch: CourseBatch, settings: Settings, options: Options) -> None:
    results, plan = batch.results, batch.results.plan
    with exports.growing_results(results, options.output) as add:
        batch.run([plan.final], plan.programs, finished=add)
    if "model" in settings.refactor.sources and not (options.protocol or options.repair):
        plan.conditions = [FIRST_ROUND]
        batch.run(plan.conditions, list(filter(results.is_done, plan.programs)))
