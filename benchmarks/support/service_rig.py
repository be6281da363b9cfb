"""Real servers with the real jail, and a scripted engine, all on loopback."""

import json
import multiprocessing
import os
import re
import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import psutil

ENGINE_SECONDS = 0.2
PROGRAM = "def f({0}):\n    if {0} > 0:\n        return True\n    return False\n"
SIMPLER = "def f({0}):\n    return {0} > 0\n"


_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["unknot.cli", "unknot.serving.server", __name__])


class Process:
    """Started again on the same port after each kill, from a parent that has done the imports."""

    def __init__(self, main: Callable[[int], None], log: Path) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        self.log, self._main = log, main
        self.start()

    def start(self) -> None:
        self.process = _FORKS.Process(target=_logged, args=(self._main, self.port, self.log))
        self.process.start()

    def wait_until_up(self) -> None:
        while self.process.is_alive():
            with suppress(ConnectionError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.3)
        sys.exit(self.log.read_text()[-2000:])

    def client(self, key: str) -> httpx.Client:
        signed = {"Authorization": f"Bearer {key}"}
        return httpx.Client(base_url=self.url, headers=signed, timeout=120, trust_env=False)

    def resident_mib(self) -> int:
        """With its workers. Pages that they share count once."""
        server, total = psutil.Process(self.process.pid), 0
        for process in [server, *server.children(recursive=True)]:
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
        return total >> 20

    def kill(self) -> None:
        self.process.kill()
        self.process.join()

    def close(self) -> None:
        self.process.terminate()
        self.process.join()


@contextmanager
def started(main: Callable[[int], None], log: Path) -> Iterator[Process]:
    with closing(Process(main, log)) as process:
        process.wait_until_up()
        yield process


def _logged(main: Callable[[int], None], port: int, log: Path) -> None:
    os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND), sys.stderr.fileno())
    main(port)


def serve(config: Path, port: int) -> None:
    from unknot.cli import main

    sys.argv = ["unknot", "serve", "--config", str(config), "--port", str(port)]
    main()


def write_course(folder: Path) -> None:
    (tests := folder / "sign/tests").mkdir(parents=True)
    for number, given in enumerate((3, -3, 0)):
        (tests / f"{number}.call").write_text(f"f({given})")
        (tests / f"{number}.out").write_text(str(given > 0))


def write_settings(folder: Path, engine: str, database: str | None, lease: float) -> Path:
    (file := folder / "unknot.toml").write_text(
        f'cache_dir = "{folder}/cache"\n[engine]\nurl = "{engine}/v1"\n[refactor]\nn = 2\n'
        f'[server]\ncourse = "{folder}/course"\ndata_dir = "{folder}/data"\nlease = {lease}\n'
        + (f'database = "{database}"\n' if database else "")
    )
    return file


def enrol(config: Path, students: int) -> tuple[list[str], str]:
    """The students' keys, and an administrator's."""
    from unknot.core.settings import load_settings
    from unknot.serving.access.accounts import Accounts
    from unknot.serving.access.people import Member, Role
    from unknot.serving.store.database import Database

    names = [f"student{number}" for number in range(students)]
    with closing(Database(load_settings(config=config).server)) as database:
        database.migrate()
        if (accounts := Accounts(database)).ever_had_a_key():
            sys.exit("give an empty database")
        enrolled = accounts.enrol([Member(name, "course", Role.STUDENT, name) for name in names])
        return [each.key for each in enrolled], accounts.new_key("admin", True).key


class Engine(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self._reply({"data": [{"id": "scripted"}]})

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        answer = SIMPLER.format(re.findall(r"def f\((\w+)\)", body)[-1])
        time.sleep(ENGINE_SECONDS)
        choices = [{"message": {"content": text}} for text in (answer, answer.replace(">", "<"))]
        self._reply({"choices": choices})

    def _reply(self, body: object) -> None:
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


def engine(port: int) -> None:
    ThreadingHTTPServer(("127.0.0.1", port), Engine).serve_forever()
