"""`unknot mine`, `unknot finetune` and `unknot adapters`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from unknot.cli import options
from unknot.cli.options import complain, model_flags, say, say_json
from unknot.core.errors import InputError
from unknot.finetune.options import MiningOptions, Order, Quarry

adapters = typer.Typer(
    help="List a course's adapters, choose one, roll back, or merge one into its base.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


def _option(name: str, metavar: str | None, help: str, **more: Any) -> Any:
    return typer.Option(*name.split(), metavar=metavar, help=help, show_default=False, **more)


Course = Annotated[Path, typer.Argument(metavar="COURSE", help="A course or an assignment.")]
Quarries = Annotated[
    str | None, _option("--sources", "LIST", "Of targets: history,peers,rules by default; model.")
]
Only = Annotated[
    list[str] | None, _option("--only", "NAME", "An assignment, or a pattern. Repeatable.")
]
HoldOut = Annotated[
    list[str] | None, _option("--hold-out", "NAME", "Never train on this assignment. Repeatable.")
]
Without = Annotated[
    list[str] | None, _option("--without", "AUTHOR", "Leave out their work. Repeatable.")
]
TestShare = Annotated[float, _option("--test-share", "X", "Authors held out: 0.15 by default.")]
SimpleShare = Annotated[
    float, _option("--simple-share", "X", "Pairs that change nothing: at most 0.1 by default.")
]
Most = Annotated[
    int | None, _option("--most", "N", "Training programs from one assignment.", min=1)
]
Repairs = Annotated[bool, _option("--repairs", None, "Also make (wrong, fixed) pairs.")]


def mine(
    course: Course,
    output: Annotated[Path, _option("--output -o", "FILE", "The pairs, one JSON object a line.")],
    sources: Quarries = None,
    only: Only = None,
    hold_out: HoldOut = None,
    without: Without = None,
    test_share: TestShare = MiningOptions.test_share,
    simple_share: SimpleShare = MiningOptions.simple_share,
    most: Most = None,
    repairs: Repairs = False,
    as_json: options.AsJson = False,
    n: options.Samples = None,
    seed: options.Seed = None,
    model: options.Model = None,
    adapter: options.Adapter = None,
    engine_url: options.EngineUrl = None,
    profile: options.Profile = None,
    config: options.Config = None,
) -> None:
    """Make (complex, simpler) training pairs from a course's submissions.

    If it is stopped, the same command goes on where it was.
    """
    from unknot.cli.display import progress_line
    from unknot.core.settings import load_settings
    from unknot.finetune import mining
    from unknot.finetune.pairs import card_path, check_pairs_output, write_pairs
    from unknot.loop.runtime import Runtime

    asked = _mining(sources, only, hold_out, without, test_share, simple_share, most, repairs)
    flags = model_flags(model, adapter, engine_url, n, seed, None)
    check_pairs_output(output)
    with Runtime(load_settings(profile, config, **flags)) as runtime, progress_line() as progress:
        mined = mining.mine(course, runtime, asked, progress)
    write_pairs(output, mined.pairs, card := mined.card)
    if as_json:
        typer.echo(json.dumps({"file": str(output)} | card.model_dump(mode="json")))
        return
    say(f"{len(mined.pairs)} pairs from {card.programs} programs are in {output}")
    counts = {
        "Splits": card.pairs,
        "Training targets from": card.sources,
        "Programs left out": card.left_out,
        "Targets rejected": card.rejected,
    }
    for title, counted in counts.items():
        rows = sorted(counted.items(), key=lambda row: -row[1])
        say(f"{title}: " + (", ".join(f"{k.replace('_', ' ')} {v}" for k, v in rows) or "none"))
    if card.skipped:
        complain(f"{len(card.skipped)} files or assignments cannot be read; the card says why")
    say(f"Data card: {card_path(output)}")


def finetune(
    data: Annotated[
        Path, typer.Argument(metavar="DATA", help="A course, an assignment, or a pairs file.")
    ],
    output: Annotated[
        Path | None, _option("--output -o", "DIR", "Put the adapter here, not with the course.")
    ] = None,
    name: Annotated[str | None, _option("--name", "NAME", "Its name in the course.")] = None,
    course: Annotated[
        Path | None, _option("--course", "DIR", "The course of a pairs file with no card.")
    ] = None,
    recipe: Annotated[
        str | None,
        _option("--recipe", "NAME", "cpu, gpu, multi-gpu or a file. By default, as the profile."),
    ] = None,
    four_bit: Annotated[
        bool | None, _option("--four-bit/--no-four-bit", None, "QLoRA: the base in 4 bits.")
    ] = None,
    epochs: Annotated[float | None, _option("--epochs", "X", "Passes over the pairs.")] = None,
    steps: Annotated[int | None, _option("--steps", "N", "In place of --epochs.")] = None,
    trial: Annotated[
        int, _option("--trial", "N", "Programs in the trial: 100 by default; 0 for none.", min=0)
    ] = Order.trial_size,
    sources: Quarries = None,
    only: Only = None,
    hold_out: HoldOut = None,
    without: Without = None,
    test_share: TestShare = MiningOptions.test_share,
    simple_share: SimpleShare = MiningOptions.simple_share,
    most: Most = None,
    repairs: Repairs = False,
    as_json: options.AsJson = False,
    n: options.Samples = None,
    seed: options.Seed = None,
    model: options.Model = None,
    adapter: options.Adapter = None,
    engine_url: options.EngineUrl = None,
    profile: options.Profile = None,
    config: options.Config = None,
) -> None:
    """Train a LoRA adapter on a course, and try it against its base on held-out programs.

    If it is stopped, the same command goes on where it was.
    """
    from unknot.cli.display import progress_line
    from unknot.core.settings import load_settings
    from unknot.finetune import run
    from unknot.loop.runtime import Runtime

    asked = _mining(sources, only, hold_out, without, test_share, simple_share, most, repairs)
    if data.is_file() and asked != MiningOptions(without=asked.without):
        raise InputError("a pairs file is mined already; give these options to `unknot mine`")
    settings = load_settings(
        profile, config, **model_flags(model, adapter, engine_url, n, seed, None)
    )
    changes = {"four_bit": four_bit, "epochs": epochs, "steps": steps, "seed": seed}
    order = Order(data, output, name, course, recipe, changes, asked, trial)
    with Runtime(settings) as runtime, progress_line() as progress:
        tuned = run.finetune(order, runtime, progress)
    if as_json:
        card = tuned.card
        said = {"better": card.trial.better if card.trial else None, "verdict": card.verdict}
        typer.echo(json.dumps({"adapter": str(tuned.folder)} | said | card.model_dump(mode="json")))
    else:
        say("\n".join(tuned.summary()))


@adapters.command("list")
def list_adapters(course: Course, as_json: options.AsJson = False) -> None:
    """Show a course's adapters, with their trials. * marks the one that it serves."""
    from unknot.finetune.catalogue import listing

    found = listing(_course(course))
    for each in found:
        if as_json:
            say_json(each)
            continue
        made = f", {each.pairs} pairs, {each.created[:10]}" if each.created else ""
        say(f"{'*' if each.chosen else ' '} {each.name} ({each.base}{made})\n    {each.verdict}")
        if each.opted_out:
            say(f"    {each.opted_out} of its authors opted out since. Train a new one.")
    if not (as_json or any(each.chosen for each in found)):
        say(
            "The course serves the base model."
            + " `unknot finetune` makes an adapter." * (not found)
        )


@adapters.command("use")
def use(
    course: Course,
    name: Annotated[str, typer.Argument(metavar="NAME", help="An adapter, or none for the base.")],
    model: options.Model = None,
    profile: options.Profile = None,
    config: options.Config = None,
) -> None:
    """Choose the adapter that a course serves. A running server follows at once."""
    from unknot.core.settings import load_settings
    from unknot.engine.adapters import NO_ADAPTER
    from unknot.finetune import catalogue

    engine = load_settings(profile, config, engine={"model": model}).engine
    chosen = None if name == NO_ADAPTER else name
    catalogue.choose(_course(course), chosen, model if engine.url else engine.model)
    _say_choice(chosen)


@adapters.command("rollback")
def roll_back(course: Course) -> None:
    """Return to the adapter that the course served before."""
    from unknot.engine.registry import AdapterRegistry

    _say_choice(AdapterRegistry(_course(course)).roll_back())


@adapters.command("merge")
def merge(
    adapter: Annotated[Path, typer.Argument(metavar="DIR", help="An adapter's folder.")],
    output: Annotated[Path, _option("--output -o", "DIR", "The new model's folder.")],
    model: options.Model = None,
) -> None:
    """Fold an adapter into its base, and write the result as one model."""
    from unknot.finetune import merging

    merging.merge(adapter, output, model)
    say(f"The merged model is in {output}. Give it with --model.")


@adapters.command("forget")
def forget(
    course: Course,
    author: Annotated[str, typer.Argument(metavar="AUTHOR", help="As their folder is named.")],
    pairs: Annotated[
        list[Path] | None, _option("--pairs", "FILE", "A pairs file kept elsewhere. Repeatable.")
    ] = None,
) -> None:
    """Opt an author out, delete their pairs, and name the adapters that learnt from them."""
    from unknot.finetune import catalogue
    from unknot.finetune.pairs import remove_author
    from unknot.peers import opt_out

    opt_out(folder := _course(course), author)
    done = catalogue.forget(folder, author)
    removed = done.pairs + sum(remove_author(file, author) for file in pairs or ())
    say(f"{author} has opted out. Pairs deleted: {removed}.")
    if done.adapters:
        say(f"These learnt from their work, so train new ones: {', '.join(done.adapters)}")


def _course(path: Path) -> Path:
    from unknot.finetune.splitting import course_folder

    if not path.is_dir():
        raise InputError(f"there is no course at {path}")
    return course_folder(path)


def _say_choice(name: str | None) -> None:
    say(f"The course now serves {name or 'the base model'}.")


def _mining(
    sources: str | None,
    only: list[str] | None,
    hold_out: list[str] | None,
    without: list[str] | None,
    test_share: float,
    simple_share: float,
    most: int | None,
    repairs: bool,
) -> MiningOptions:
    named = set((sources or "").lower().replace(",", " ").split())
    if unknown := named - set(Quarry):
        raise InputError(f"there is no source {min(unknown)!r}; choose from {', '.join(Quarry)}")
    quarries = frozenset(map(Quarry, named)) or MiningOptions.sources
    picked = (tuple(only or ()), tuple(hold_out or ()))
    return MiningOptions(
        quarries, *picked, test_share, simple_share, most, repairs, without=frozenset(without or ())
    )
