"""`unknot admin`: works on a server's database and folders, whether or not it is running."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from unknot.cli import options
from unknot.cli.options import complain, option, say, say_json
from unknot.core.errors import InputError

if TYPE_CHECKING:
    from unknot.core.settings import Settings
    from unknot.serving.courses.enrolment import RosterPreview
    from unknot.serving.data import ServerData

app = typer.Typer(
    help="Keys, rosters, course systems, deletion and backups. Give it the server's settings.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

User = Annotated[str, typer.Argument(metavar="USER")]
Archive = Annotated[Path, typer.Argument(metavar="FILE", help="A zip.")]
Courses = Annotated[list[Path] | None, option("--course", "DIR", "As for `serve`.")]
DryRun = Annotated[bool, option("--dry-run", None, "Say what would change, and change nothing.")]
_ERASED = {
    "submissions": "submissions",
    "teams": "folders of their teams",
    "jobs": "jobs",
    "answers": "classmates' answers",
    "pairs": "pairs",
}


def course_flags(courses: list[Path] | None) -> dict[str, object]:
    """They take the place of both settings."""
    return {"course": courses[0], "courses": courses[1:]} if courses else {}


@app.command()
def key(
    user: User,
    administrator: Annotated[
        bool | None, option("", None, "Give or take the user's right to do everything.")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Revoke their other keys.")] = False,
    as_json: options.AsJson = False,
    config: options.Config = None,
) -> None:
    """Make a key and print it, this once. From the first key on, every caller needs one."""
    with _opened(config, create=True) as (_, data):
        made = data.accounts.new_key(_name(user), administrator, replace)
    _make_output_private()
    say_json(made) if as_json else say(made.key)


@app.command()
def roster(
    file: Annotated[
        Path, typer.Argument(metavar="CSV", help="Columns user, role and author; or a gradebook.")
    ],
    course: Courses = None,
    keys: Annotated[bool, typer.Option(help="Make a key for each who has not used one.")] = True,
    dry_run: DryRun = False,
    as_json: options.AsJson = False,
    config: options.Config = None,
) -> None:
    """Add a course's people, and print their keys as CSV."""
    from unknot.core.limits import MAX_BODY_BYTES
    from unknot.core.source import read_bytes
    from unknot.serving.access.roster import keys_as_csv
    from unknot.serving.courses.enrolment import RosterUpload

    with _opened(config, course, create=True) as (_, data):
        if len(courses := list(data.catalog.courses.values())) != 1:
            raise InputError("name the roster's course with one --course")
        courses[0].assignment_folders()
        upload = RosterUpload(data.accounts, courses[0], read_bytes(file, MAX_BODY_BYTES), keys)
        preview = upload.preview()
        if dry_run:
            say_json(preview) if as_json else say("\n".join(_roster_lines(preview)))
            return
        enrolled = upload.apply()
        locked_out = keys and not data.accounts.administrators_keys()
    _make_output_private()
    if as_json:
        for each in enrolled:
            say_json(each)
    else:
        typer.echo(keys_as_csv(enrolled), nl=False)
    typer.echo("\n".join(_roster_lines(preview)), err=True)
    if locked_out:
        advice = "`unknot admin key NAME --administrator` makes yours"
        typer.echo(f"The server now needs a key from everyone; {advice}.", err=True)


@app.command("keys")
def list_keys(as_json: options.AsJson = False, config: options.Config = None) -> None:
    """List the keys' ids, with their users."""
    with _opened(config, create=True) as (_, data):
        found = data.accounts.keys()
    for each in found:
        marks = "".join(
            f" ({flag})" for flag in ("administrator", "revoked") if getattr(each, flag)
        )
        say_json(each) if as_json else say(f"{each.id}  {each.created[:10]}  {each.user}{marks}")


@app.command()
def revoke(
    key_id: Annotated[str, typer.Argument(metavar="ID", help="As `keys` lists it.")],
    config: options.Config = None,
) -> None:
    """End a key and its browsers' sessions, at once."""
    with _opened(config) as (_, data):
        data.accounts.revoke(_name(key_id))


@app.command()
def platform(
    name: Annotated[str, typer.Argument(metavar="NAME", help="Your own name for it.")],
    file: Annotated[Path, typer.Argument(metavar="TOML", help="Its issuer, client_id and so on.")],
    course: Courses = None,
    config: options.Config = None,
) -> None:
    """Register a course system for LTI 1.3, or change it. Prints this server's public key."""
    from unknot.core.files import read_toml, validated
    from unknot.serving.lti.platforms import Platform, Platforms

    with _opened(config, course, create=True) as (settings, data):
        if not (settings.server.proxies or data.accounts.ever_had_a_key()):
            raise InputError("make your own key first: `unknot admin key NAME --administrator`")
        platforms = Platforms(data.database, data.catalog)
        platforms.register(_name(name), validated(Platform, read_toml(file), file))
        say(platforms.own_key().export_to_pem().decode().strip())


@app.command()
def delete(
    user: User,
    course: Courses = None,
    account_only: Annotated[
        bool, option("--account-only", None, "Go on though no work is linked to them.")
    ] = False,
    dry_run: DryRun = False,
    as_json: options.AsJson = False,
    config: options.Config = None,
) -> None:
    """Delete a student's account, and their work wherever the server and its courses hold it."""
    from unknot.core.cache import Cache
    from unknot.serving.erasure import Eraser

    with (
        _opened(config, course, create=True) as (settings, data),
        closing(Cache(settings.cache_dir, settings.cache_size)) as cache,
    ):
        name = _name(user)
        for member in data.accounts.members(user=name):
            if member.course not in data.catalog.courses:
                raise InputError(f"{name} is in {member.course}; give its folder with --course")
        eraser = Eraser(data, name, None, account_only)
        gone = eraser.preview() if dry_run else eraser.erase(cache, settings)
    if as_json:
        say_json(gone)
        return
    counts = ", ".join(f"{label}: {getattr(gone, key)}" for key, label in _ERASED.items())
    if dry_run:
        say(f"Deleting {name} would remove {counts}.")
    else:
        say(f"Deleted {name} and cleared the cache. Removed {counts}.")
    if gone.runs:
        say(f"Evaluations that lose their rows, and stay: {gone.runs}.")
    if not gone.account:
        folder = data.database.folder
        say(f"The database in use has no account {name}; server.data_dir is {folder}.")
    if gone.adapters:
        say(f"These adapters learned from them, so train anew: {', '.join(gone.adapters)}")
    for note in gone.notes:
        complain(note)


@app.command()
def backup(file: Archive, course: Courses = None, config: options.Config = None) -> None:
    """Save the database, the runs, the courses and their imports' keys. The server may run."""
    from unknot.peers.identities import read_directory
    from unknot.serving.store.backup import back_up

    with _opened(config, course) as (_, data):
        saved = back_up(data.database, folders := data.catalog.folders, file)
    say(f"Saved the database and these courses in {file}: {', '.join(saved.courses) or 'none'}")
    for folder in folders.values():
        if missing := read_directory(folder).missing_keys:
            complain(f"the backup is not complete: {missing}")


@app.command()
def restore(file: Archive, course: Courses = None, config: options.Config = None) -> None:
    """Put a backup into an empty database, and each course into the empty folder of its name."""
    from unknot.serving.store.restoring import restore

    with _opened(config, course, create=True, migrate=False) as (_, data):
        saved = restore(data.database, folders := data.catalog.folders, file)
    say(f"Restored the database and these courses: {', '.join(folders) or 'none'}")
    if left := [name for name in saved.courses if name not in folders]:
        complain(f"no --course names {', '.join(left)}; the zip has it under courses/")


@contextmanager
def _opened(
    config: Path | None,
    courses: list[Path] | None = None,
    create: bool = False,
    migrate: bool = True,
) -> Iterator[tuple["Settings", "ServerData"]]:
    from unknot.core.settings import load_settings
    from unknot.serving.data import ServerData
    from unknot.serving.refusals import DATABASE_AWAY

    settings = load_settings(None, config, server=course_flags(courses))
    data = ServerData(settings.server, create)
    with closing(data.database):
        try:
            if migrate:
                data.database.migrate()
            yield settings, data
        except DATABASE_AWAY as error:
            raise InputError(f"cannot use the database: {getattr(error, 'orig', error)}") from error


def _roster_lines(preview: "RosterPreview") -> Iterator[str]:
    changed = len({each.user for each in preview.changed})
    yield (
        f"New people: {len(preview.added)}. Changed: {changed}. Unchanged: {preview.unchanged}. "
        f"New keys: {preview.keys}."
    )
    for each in preview.changed:
        yield f"{each.user}: {each.field} from {each.before!r} to {each.after!r}"
    yield from (f"Note: {note}." for note in preview.notes)


def _make_output_private() -> None:
    """Keys are usually redirected to a file, which the shell made readable by everyone."""
    with suppress(OSError):
        if stat.S_ISREG(os.fstat(sys.stdout.fileno()).st_mode):
            os.fchmod(sys.stdout.fileno(), 0o600)


def _name(text: str) -> str:
    from unknot.serving.access.people import user_name

    try:
        return user_name(text)
    except ValueError as error:
        raise InputError(f"{text!r}: {error}") from error
