"""A real PostgreSQL in a folder of its own, reached by a socket there."""

import os
import shutil
import subprocess
import uuid
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg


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
        debian = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{program}"))
        found = shutil.which(program) or next(reversed(debian), None)
        assert found, "these tests need PostgreSQL: apt-get install postgresql"
        user = "nobody" if os.getuid() == 0 else None  # it refuses to run as root
        command = [found, "-D", "data", *arguments]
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
