"""`unknot mine`, `unknot finetune` and `unknot adapters`."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from unknot.cli import options
from unknot.cli.options import complain, expanded, option, say, say_json
from unknot.core.errors import InputError
from unknot.finetune.options import MiningOptions, TargetSource, TuningOptions

adapters = typer.Typer(
    help="List a course's adapters, choose one, roll back, or merge one into its base.",
    no_args_is_help=True,
    rich_markup_mode=None,
)


@dataclass(kw_only=True)
class MiningFlags(options.Flags):
    sources: Annotated[
        str | None,
        option("--sources", "LIST", "Of targets: history,peers,rules,backwards by default; model."),
    ] = None
    only: options.Only = None
    hold_out: Annotated[
        list[str] | None,
        option("--hold-out", "NAME", "Never train on this assignment. Repeatable."),
    ] = None
    without: Annotated[
        list[str] | None, option("--without", "AUTHOR", "Leave out their work. Repeatable.")
    ] = None
    test_share: Annotated[
        float, option("--test-share", "X", "Authors held out: 0.15 by default.")
    ] = MiningOptions.test_share
    assignment_share: Annotated[
        float, option("--assignment-share", "X", "Assignments held out: 0.2 by default.")
    ] = MiningOptions.assignment_share
    variants: Annotated[
        int, option("--variants", "N", "Clumsier versions of each program: 1 by default.", min=1)
    ] = MiningOptions.variants
    simple_share: Annotated[
        float, option("--simple-share", "X", "Pairs that change nothing: none by default.")
    ] = MiningOptions.simple_share
    most: Annotated[
        int | None, option("--most", "N", "Training programs from one assignment.", min=1)
    ] = None
    repairs: Annotated[bool, option("--repairs", None, "Also make (wrong, fixed) pairs.")] = False

    def asked(self) -> MiningOptions:
        names = (self.sources or "").replace(",", " ").split()
        named = frozenset(options.choice(TargetSource, name, "source") for name in names)
        parsed: dict[str, Any] = {
            "sources": named or MiningOptions.sources,
            "only": tuple(self.only or ()),
            "hold_out": tuple(self.hold_out or ()),
            "without": frozenset(self.without or ()),
        }
        return MiningOptions(**vars(self) | parsed)


def mine(
    course: options.CourseFolder,
    output: Annotated[Path, option("--output -o", "FILE", "The pairs, one JSON object a line.")],
    as_json: options.AsJson = False,
    *,
    pairing: MiningFlags,
    flags: options.SamplingFlags,
) -> None:
    """Make (complex, simpler) training pairs from a course's submissions.

    If it is stopped, the same command goes on where it was.
    """
    from unknot.cli.display import progress_line
    from unknot.finetune import mining
    from unknot.finetune.pairs import card_path, check_pairs_output, write_pairs
    from unknot.loop.runtime import Runtime

    check_pairs_output(output)
    with Runtime(flags.settings()) as runtime, progress_line() as progress:
        mined = mining.mine(course, runtime, pairing.asked(), progress)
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
        Path | None, option("--output -o", "DIR", "Put the adapter here, not with the course.")
    ] = None,
    name: Annotated[str | None, option("--name", "NAME", "Its name in the course.")] = None,
    course: Annotated[
        Path | None, option("--course", "DIR", "The course of a pairs file with no card.")
    ] = None,
    recipe: options.RecipeName = None,
    four_bit: Annotated[
        bool | None, option("--four-bit/--no-four-bit", None, "QLoRA: the base in 4 bits.")
    ] = None,
    epochs: Annotated[float | None, option("--epochs", "X", "Passes over the pairs.")] = None,
    steps: Annotated[int | None, option("--steps", "N", "In place of --epochs.")] = None,
    trial: Annotated[
        int, option("--trial", "N", "Programs in the trial: 100 by default; 0 for none.", min=0)
    ] = TuningOptions.trial_size,
    self_train: Annotated[
        int, option("--self-train", "N", "Rounds of learning from its own best samples.", min=0)
    ] = TuningOptions.rounds,
    round_size: Annotated[
        int, option("--round-size", "N", "Programs sampled in a round: 200 by default.", min=1)
    ] = TuningOptions.round_size,
    as_json: options.AsJson = False,
    *,
    pairing: MiningFlags,
    flags: options.SamplingFlags,
) -> None:
    """Train a LoRA adapter on a course, and try Unknot with and without it on held-out programs.

    If it is stopped, the same command goes on where it was.
    """
    from unknot.cli.display import progress_line
    from unknot.finetune import run
    from unknot.loop.runtime import Runtime

    asked = pairing.asked()
    if data.is_file() and asked != MiningOptions(without=asked.without):
        raise InputError("a pairs file is mined already; give these options to `unknot mine`")
    changes = {"four_bit": four_bit, "epochs": epochs, "steps": steps, "seed": flags.seed}
    tuning = TuningOptions(
        data, output, name, course, recipe, changes, asked, trial, self_train, round_size
    )
    with Runtime(flags.settings()) as runtime, progress_line() as progress:
        tuned = run.finetune(tuning, runtime, progress)
    if as_json:
        card = tuned.card
        said = {"better": card.trial.better if card.trial else None, "verdict": card.verdict}
        typer.echo(json.dumps({"adapter": str(tuned.folder)} | said | card.model_dump(mode="json")))
    else:
        say("\n".join(tuned.summary()))


@adapters.command("list")
def list_adapters(course: options.CourseFolder, as_json: options.AsJson = False) -> None:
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
        offer = "" if found else " `unknot finetune` makes an adapter."
        say(f"The course serves the base model.{offer}")


@adapters.command("use")
@expanded
def use(
    course: options.CourseFolder,
    name: Annotated[str, typer.Argument(metavar="NAME", help="An adapter, or none for the base.")],
    *,
    flags: options.ModelFlags,
) -> None:
    """Choose the adapter that a course serves. A running server follows at once."""
    from unknot.engine.adapters import NO_ADAPTER
    from unknot.finetune import catalogue

    engine = flags.settings().engine
    chosen = None if name == NO_ADAPTER else name
    catalogue.choose(_course(course), chosen, flags.model if engine.url else engine.model)
    _say_choice(_course(course), chosen)


@adapters.command("rollback")
def roll_back(course: options.CourseFolder) -> None:
    """Return to the adapter that the course served before."""
    from unknot.engine.registry import AdapterRegistry

    _say_choice(folder := _course(course), AdapterRegistry(folder).roll_back())


@adapters.command("merge")
def merge(
    adapter: Annotated[Path, typer.Argument(metavar="DIR", help="An adapter's folder.")],
    output: Annotated[Path, option("--output -o", "DIR", "The new model's folder.")],
    model: options.Model = None,
) -> None:
    """Fold an adapter into its base, and write the result as one model."""
    from unknot.finetune import merging

    merging.merge(adapter, output, model)
    say(f"The merged model is in {output}. Give it with --model.")


@adapters.command("gguf")
def write_gguf(
    adapter: Annotated[Path, typer.Argument(metavar="DIR", help="An adapter's folder.")],
    model: options.Model = None,
) -> None:
    """Write an adapter in the format of llama.cpp's server, into its own folder."""
    from unknot.finetune.gguf_export import export

    say(f"Start llama-server with --lora {export(adapter, model)}, and keep the file's name.")


@adapters.command("forget")
def forget(
    course: options.CourseFolder,
    author: Annotated[
        str, typer.Argument(metavar="AUTHOR", help="Their folder's name, id or address.")
    ],
    pairs: Annotated[
        list[Path] | None, option("--pairs", "FILE", "A pairs file kept elsewhere. Repeatable.")
    ] = None,
) -> None:
    """Opt an author out, delete their pairs, and name the adapters that learnt from them."""
    from unknot.finetune import catalogue
    from unknot.finetune.pairs import read_pairs, remove_author
    from unknot.peers import opt_out
    from unknot.peers.identities import authors_named

    folder, files = _course(course), pairs or ()
    for file in files:
        read_pairs(file)  # a mistyped name stops the command before it changes anything
    opt_out(folder, author)
    done = catalogue.forget(folder, *(names := authors_named(folder, author)))
    removed = done.pairs + sum(remove_author(file, *names) for file in files)
    say(f"{author} has opted out. Pairs deleted: {removed}.")
    if done.adapters:
        say(f"These learnt from their work, so train new ones: {', '.join(done.adapters)}")


def _course(path: Path) -> Path:
    from unknot.eval.programs import course_folder

    if not path.is_dir():
        raise InputError(f"there is no course at {path}")
    return course_folder(path)


def _say_choice(course: Path, name: str | None) -> None:
    from unknot.finetune.catalogue import listing

    say(f"The course has now chosen {name or 'the base model'}.")
    for each in listing(course):
        if each.name == name:
            say(each.verdict)
