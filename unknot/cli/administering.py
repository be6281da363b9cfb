"""`unknot admin`: works on a server's database and folders, whether or not it is running."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from unknot.cli import options
from unknot.cli.options import complain, say, say_json
from unknot.core.errors import InputError

if TYPE_CHECKING:
    from unknot.core.settings import Settings
    from unknot.serving.store.database import Database

app = typer.Typer(
    help="Keys, rosters, deleting a student, backup and restore. Give it the server's settings.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

User = Annotated[str, typer.Argument(metavar="USER")]
Archive = Annotated[Path, typer.Argument(metavar="FILE", help="A zip.")]
Courses = Annotated[
    list[Path] | None,
    typer.Option("--course", metavar="DIR", help="As for `serve`.", show_default=False),
]


def course_flags(courses: list[Path] | None) -> dict[str, object]:
    """They take the place of both settings."""
    return {"course": courses[0], "courses": courses[1:]} if courses else {}


@app.command()
def key(
    user: User,
    administrator: Annotated[
        bool | None,
        typer.Option(help="Give or take the user's right to do everything.", show_default=False),
    ] = None,
    as_json: options.AsJson = False,
    config: options.Config = None,
) -> None:
    """Make a key and print it, this once. From the first key on, every caller needs one."""
    from unknot.serving.access.accounts import Accounts

    with _opened(config) as (_, database):
        made = Accounts(database).new_key(_name(user), administrator)
    say_json(made) if as_json else say(made.key)


@app.command()
def roster(
    file: Annotated[Path, typer.Argument(metavar="CSV", help="Columns: user, role, author.")],
    course: Courses = None,
    keys: Annotated[bool, typer.Option(help="Make a key for each who has none.")] = True,
    as_json: options.AsJson = False,
    config: options.Config = None,
) -> None:
    """Add a course's people, and print their keys as CSV."""
    from unknot.core.limits import MAX_BODY_BYTES
    from unknot.core.source import read_bytes
    from unknot.serving.access.accounts import Accounts
    from unknot.serving.access.roster import keys_as_csv, read_roster
    from unknot.serving.courses.catalog import Catalog

    with _opened(config, course) as (settings, database):
        if len(courses := list(Catalog(settings.server).courses.values())) != 1:
            raise InputError("name the roster's course with one --course")
        courses[0].assignment_folders()
        members = read_roster(read_bytes(file, MAX_BODY_BYTES), courses[0].name)
        enrolled = Accounts(database).enrol(members, keys)
    for each in enrolled if as_json else ():
        say_json(each)
    if not as_json:
        typer.echo(keys_as_csv(enrolled), nl=False)


@app.command("keys")
def list_keys(as_json: options.AsJson = False, config: options.Config = None) -> None:
    """List the keys' ids, with their users."""
    from unknot.serving.access.accounts import Accounts

    with _opened(config) as (_, database):
        found = Accounts(database).keys()
    for each in found:
        marks = " (administrator)" * each.administrator + " (revoked)" * bool(each.revoked)
        say_json(each) if as_json else say(f"{each.id}  {each.created[:10]}  {each.user}{marks}")


@app.command()
def revoke(
    key_id: Annotated[str, typer.Argument(metavar="ID", help="As `keys` lists it.")],
    config: options.Config = None,
) -> None:
    """End a key and its browsers' sessions, at once."""
    from unknot.serving.access.accounts import Accounts

    with _opened(config) as (_, database):
        Accounts(database).revoke(_name(key_id))


@app.command()
def delete(
    user: User,
    course: Courses = None,
    as_json: options.AsJson = False,
    config: options.Config = None,
) -> None:
    """Delete a student's account, submissions, jobs, cache entries and pairs."""
    from unknot.core.cache import Cache
    from unknot.serving.access.accounts import Accounts
    from unknot.serving.courses.catalog import Catalog
    from unknot.serving.privacy import Privacy

    with (
        _opened(config, course) as (settings, database),
        closing(Cache(settings.cache_dir, settings.cache_size)) as cache,
    ):
        catalog, name = Catalog(settings.server), _name(user)
        for member in Accounts(database).members(user=name):
            if member.course not in catalog.courses:
                raise InputError(f"{name} is in {member.course}; give its folder with --course")
        gone = Privacy(database, catalog, cache).erase(name)
    if as_json:
        say_json(gone)
        return
    counts = (f"{what}: {vars(gone)[what]}" for what in ("submissions", "jobs", "pairs", "runs"))
    say(f"Deleted {name} and cleared the cache. Removed {', '.join(counts)}.")
    if gone.adapters:
        say(f"These adapters learned from them, so train anew: {', '.join(gone.adapters)}")


@app.command()
def backup(file: Archive, course: Courses = None, config: options.Config = None) -> None:
    """Save the database, the runs and the courses with their adapters. The server may run."""
    from unknot.serving.store.backup import back_up

    with _opened(config, course) as (settings, database):
        saved = back_up(database, _folders(settings), file)
    say(f"Saved the database and these courses in {file}: {', '.join(saved.courses) or 'none'}")


@app.command()
def restore(file: Archive, course: Courses = None, config: options.Config = None) -> None:
    """Put a backup into an empty database, and each course into the empty folder of its name."""
    from unknot.serving.store.backup import restore

    with _opened(config, course, migrate=False) as (settings, database):
        saved = restore(database, folders := _folders(settings), file)
    say(f"Restored the database and these courses: {', '.join(folders) or 'none'}")
    if left := [name for name in saved.courses if name not in folders]:
        complain(f"no --course names {', '.join(left)}; the zip has it under courses/")


@contextmanager
def _opened(
    config: Path | None, courses: list[Path] | None = None, migrate: bool = True
) -> Iterator[tuple["Settings", "Database"]]:
    from unknot.core.settings import load_settings
    from unknot.serving.refusals import DATABASE_AWAY
    from unknot.serving.store.database import Database

    settings = load_settings(None, config, server=course_flags(courses))
    with closing(Database(settings.server)) as database:
        try:
            if migrate:
                database.migrate()
            yield settings, database
        except DATABASE_AWAY as error:
            raise InputError(f"cannot use the database: {getattr(error, 'orig', error)}") from error


def _folders(settings: "Settings") -> dict[str, Path]:
    from unknot.serving.courses.catalog import Catalog

    return {name: course.folder for name, course in Catalog(settings.server).courses.items()}


def _name(text: str) -> str:
    from unknot.serving.access.people import user_name

    try:
        return user_name(text)
    except ValueError as error:
        raise InputError(f"{text!r}: {error}") from error
