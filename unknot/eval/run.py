"""A course through the product's pipeline and, on request, through the paper's protocol."""

from collections.abc import Callable
from contextlib import closing

from unknot.core.errors import InputError
from unknot.core.settings import Settings
from unknot.course.selection import save_selection
from unknot.eval import exports
from unknot.eval.choosing import ONE_SHOTS, choose, example_scores
from unknot.eval.ledger import Ledger
from unknot.eval.manifest import terms
from unknot.eval.options import Options
from unknot.eval.programs import Program, prepare, read_course
from unknot.eval.runner import Runner
from unknot.eval.store import open_store
from unknot.eval.summary import Summary, summarise
from unknot.eval.tasks import ANSWER, FEW_SHOT, FIRST_ROUND, SCREEN, ZERO_SHOT
from unknot.loop.sampling import Progress

PAPER_TEMPERATURE = 0.2
_NO_BUDGET = 1e9

Warn = Callable[[str], None]


def evaluate(
    options: Options,
    settings: Settings,
    progress: Progress = lambda _: None,
    warn: Warn = lambda _: None,
) -> Summary:
    """Does what `options.output` still lacks, then writes the results and the report there."""
    settings = _for_batches(settings, options)
    course = read_course(options.course, options.only, with_folders=True)
    exports.check_unused(options.output)
    with open_store(options.output) as store:
        store.begin(terms(settings, options))
        for other in options.merge:
            store.merge(other)
        if options.rescore:
            store.forget_outcomes()
        ledger = Ledger(course, store, settings)
        with closing(Runner(ledger, options, progress)) as runner:
            everyone = _accepted(ledger, runner, options)
            ledger.programs = [each for each in everyone if options.shard.holds(each.digest)]
            if not options.protocol or _protocol(ledger, runner, options, everyone, warn):
                _answers(ledger, runner, options)
        progress("writing the report")
        summary = summarise(ledger)
        exports.write_all(ledger, options, summary)
        return summary


def _for_batches(settings: Settings, options: Options) -> Settings:
    """The time budget is lifted, or answers would depend on the machine's load."""
    refactor = settings.refactor
    if options.protocol and not ("model" in refactor.sources and refactor.shots):
        raise InputError("--protocol needs `model` among the sources, and at least one shot")
    defaults = {"time_budget": _NO_BUDGET}
    if options.protocol:
        defaults["temperature"] = PAPER_TEMPERATURE
    unset = {key: value for key, value in defaults.items() if key not in refactor.model_fields_set}
    return settings.model_copy(update={"refactor": refactor.model_copy(update=unset)})


def _accepted(ledger: Ledger, runner: Runner, options: Options) -> list[Program]:
    course = ledger.course
    if not (options.sample or options.protocol):  # these two look at every shard's programs
        course.programs = [each for each in course.programs if options.shard.holds(each.digest)]
    runner.run([SCREEN], course.programs)
    tokens: dict[Program, int] = {}
    for program in course.programs:
        row = ledger.row(program, SCREEN)
        if row and row["measures"]:
            tokens[program] = row["measures"]["tokens"]
        elif row:
            course.skipped[program.name] = row["verdict"].replace("_", " ")
    seed = ledger.settings.refactor.seed
    dropped = prepare(list(tokens), tokens, options.sample, seed) if options.sample else {}
    course.skipped |= {program.name: reason for program, reason in dropped.items()}
    return [program for program in tokens if program not in dropped]


def _protocol(
    ledger: Ledger, runner: Runner, options: Options, everyone: list[Program], warn: Warn
) -> bool:
    """False for a shard that cannot select examples until it has the others' one-shots."""
    ours = ledger.programs
    ledger.conditions = [ZERO_SHOT, *ONE_SHOTS]
    runner.run(ledger.conditions, ours, later=2 * len(ours))
    if not all(ledger.store.outcome(ledger.key(p, c)) for c in ONE_SHOTS for p in everyone):
        warn("this shard's one-shots are done; --merge every shard to go on from there")
        return False
    scores = example_scores(ledger, everyone, options.score)
    ledger.selection = choose(scores, ledger.settings.refactor.shots)
    if options.save and options.shard.count == 1:
        _save(ledger, options, warn)
    ledger.conditions.append(FEW_SHOT)
    runner.run([FEW_SHOT], ours, later=len(ours))
    return True


def _save(ledger: Ledger, options: Options, warn: Warn) -> None:
    model = ledger.settings.engine.model
    for name, examples in ledger.selection.items():
        try:
            save_selection(ledger.course.folders[name], examples, model, options.score)
        except InputError as error:
            warn(f"{error}; the selection is in manifest.json")


def _answers(ledger: Ledger, runner: Runner, options: Options) -> None:
    with exports.growing_results(ledger, options.output) as add:
        runner.run([ANSWER], ledger.programs, finished=add)
    if "model" in ledger.settings.refactor.sources and not options.protocol:
        ledger.conditions = [FIRST_ROUND]
        complete = [p for p in ledger.programs if ledger.store.done(ledger.key(p, ANSWER))]
        runner.run(ledger.conditions, complete)
