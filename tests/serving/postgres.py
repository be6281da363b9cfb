"""A real PostgreSQL in a folder of its own, reached by a socket there."""

import os
import shutil
import subprocess
import uuid
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from tests.support import need


def find(program):
    debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{program}"))
    return need(shutil.which(program) or next(reversed(debian), None), "PostgreSQL")


class Postgres:
    def __init__(self, folder):
        self._folder = folder

    def new_database(self):
        name = f"unknot_{uuid.uuid4().hex}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def start(self):
        options = f"-k {self._folder} -c listen_addresses='' -c shared_buffers=16MB"
        self.run("pg_ctl", "start", "-o", options, "-l", "log")

    def stop(self):
        self.run("pg_ctl", "stop", "-m", "immediate")

    def run(self, program, *arguments):
        user = "nobody" if os.getuid() == 0 else None  # it refuses to run as root
        command = [find(program), "-D", "data", *arguments]
        subprocess.run(command, cwd=self._folder, user=user, check=True, stdout=subprocess.DEVNULL)

    def _url(self, name):
        return f"postgresql://unknot@/{name}?host={self._folder}"


@contextmanager
def running_postgres():
    with TemporaryDirectory(prefix="unknot-pg-", dir="/tmp") as folder:  # a socket's path is short
        if os.getuid() == 0:
            shutil.chown(folder, "nobody")
        postgres = Postgres(folder)
        postgres.run("initdb", "-U", "unknot", "-A", "trust", "-E", "UTF8", "--no-locale", "-N")
        postgres.start()
        try:
            yield postgres
        finally:
            postgres.stop()
