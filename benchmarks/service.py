"""A class on the evening of a deadline: many clients and, with --kills, `kill -9` among them.

Each client has a key of its own, and sends its next program when it has its answer. Half the
programs are new to the cache. The exit status is 1 if a job was lost or a reply was a 5xx.
"""

import argparse
import asyncio
import json
import random
import ssl
import statistics
import sys
import time
import uuid
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from benchmarks.support import service_rig as rig
from benchmarks.support.arguments import parser_for

_TLS = ssl.create_default_context()  # unused, but each client would load one
_PATIENCE_SECONDS = 1200


class Evening:
    def __init__(self, servers: list[rig.Process], engine: rig.Process) -> None:
        self.servers, self.engine = servers, engine
        self.open = True
        self.statuses, self.kills = Counter[int](), Counter[str]()
        self.dropped = 0
        self.accepted: set[str] = set()
        self.results: dict[str, dict] = {}
        self.wrong: list[str] = []
        self.health: list[float | None] = []
        self.memory: list[int] = []

    async def call(self, http: httpx.AsyncClient, method: str, path: str, **given) -> dict:
        """Tries until some server answers, as a client behind a load balancer does."""
        while True:
            try:
                reply = await http.request(method, random.choice(self.servers).url + path, **given)
            except httpx.TransportError:
                self.dropped += 1
                await asyncio.sleep(1)
                continue
            self.statuses[reply.status_code] += 1
            if reply.status_code != 429 and not reply.is_server_error:
                return reply.raise_for_status().json()
            await asyncio.sleep(int(reply.headers.get("Retry-After", 1)))

    async def student(self, key: str) -> None:
        await asyncio.sleep(random.random())
        async with client(key) as http:
            while self.open:
                name = random.choice(["n", f"n{uuid.uuid4().hex[:8]}"])
                body = {"assignment": "sign", "code": rig.PROGRAM.format(name), "kind": "refactor"}
                retry = {"Idempotency-Key": uuid.uuid4().hex}
                job = await self.call(http, "POST", "/v1/jobs", json=body, headers=retry)
                self.accepted.add(job["id"])
                while not job["finished"]:
                    job = await self.call(http, "GET", f"/v1/jobs/{job['id']}?wait=20")
                self.results[job["id"]] = job
                if (job["result"] or {}).get("code") != rig.SIMPLER.format(name):
                    self.wrong.append(str(job["error"] or job["result"])[:300])

    def observe(self, seconds: int) -> None:
        server, end = self.servers[0], time.monotonic() + seconds
        with httpx.Client(timeout=10, verify=_TLS, trust_env=False) as http:
            while (asked := time.monotonic()) < end:
                self.health.append(None)
                with suppress(httpx.HTTPError):
                    http.get(f"{server.url}/healthz").raise_for_status()
                    self.health[-1] = time.monotonic() - asked
                self.memory.append(server.resident_mib())
                time.sleep(0.25)

    def kill(self, times: int) -> None:
        """Every third kill is the engine's, which then stays away for long enough to be missed."""
        for number in range(1, times + 1):
            enough, end = len(self.results) + 2, time.monotonic() + 60
            while len(self.results) < enough and time.monotonic() < end:  # work is under way again
                time.sleep(0.2)
            time.sleep(random.random())
            victim = random.choice(self.servers) if number % 3 else self.engine
            victim.kill()
            self.kills["engine" if victim is self.engine else "server"] += 1
            time.sleep(random.uniform(0, 5) if victim is self.engine else 0)
            victim.start()
            victim.wait_until_up()

    async def audit(self, key: str) -> dict[str, int]:
        """What the servers hold and have logged, against what the clients were told."""
        stored, page = {}, ""
        async with client(key) as http:
            while jobs := await self.call(http, "GET", f"/v1/jobs?limit=500{page}"):
                stored |= {job["id"]: job["finished"] for job in jobs}
                page = f"&before={jobs[-1]['id']}"
        endings = Counter(line["job"] for line in self.log() if line["message"] == "job ended")
        return {
            "5xx": sum(count for status, count in self.statuses.items() if status >= 500),
            "lost": len(self.accepted - (self.results.keys() & stored.keys())),
            "made twice": len(stored.keys() - self.accepted),
            "ended twice": sum(
                endings[id] > 1 or stored.get(id) != job["finished"]
                for id, job in self.results.items()
            ),
            "wrong or failed": len(self.wrong),
            "/healthz unanswered": self.health.count(None),
        }

    def log(self) -> list[dict]:
        lines = (line for each in self.servers for line in each.log.read_text().splitlines())
        return [json.loads(line) for line in lines if line.startswith("{") and line.endswith("}")]

    def report(self) -> None:
        degraded = sum(bool((job["result"] or {}).get("degraded")) for job in self.results.values())
        print(f"accepted {len(self.accepted)}, ended {len(self.results)}, degraded {degraded}")
        print(f"statuses {dict(self.statuses)}, connections that failed {self.dropped}")
        print(f"kills {dict(self.kills)}, taken back {sum(x.get('jobs', 0) for x in self.log())}")
        if waits := sorted(filter(None, self.health)):
            median = statistics.median(waits)
            print(f"/healthz {len(waits)} times: median {median:.3f} s, longest {waits[-1]:.3f} s")
            print("MiB resident, by eighths:", self.memory[:: max(1, (len(self.memory) - 1) // 8)])
            print("MiB resident after the last job:", self.servers[0].resident_mib())
        faults = [(line["error"], line["trace"][-5:]) for line in self.log() if "trace" in line]
        print(*self.wrong[:3], *faults[:3], sep="\n")


def client(key: str) -> httpx.AsyncClient:
    signed = {"Authorization": f"Bearer {key}"}
    return httpx.AsyncClient(headers=signed, timeout=120, verify=_TLS, trust_env=False)


async def spend(evening: Evening, keys: list[str], admin: str, args: argparse.Namespace) -> bool:
    students = asyncio.gather(*map(evening.student, keys))
    if args.kills:
        await asyncio.to_thread(evening.kill, args.kills)
    else:
        await asyncio.to_thread(evening.observe, args.seconds)
    evening.open = False
    with suppress(TimeoutError):
        await asyncio.wait_for(students, _PATIENCE_SECONDS)
    faults = await evening.audit(admin)
    evening.report()
    print(", ".join(f"{name}: {count}" for name, count in faults.items()))
    return not any(faults.values())


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--clients", type=int, default=200)
    parser.add_argument("--seconds", type=int, default=120, help="without --kills")
    parser.add_argument("--kills", type=int, default=0)
    parser.add_argument("--servers", type=int, default=1)
    parser.add_argument("--database", help="the URL of an empty PostgreSQL database")
    args = parser.parse_args()
    with TemporaryDirectory() as scratch, ExitStack() as stack:
        folder = Path(scratch)

        def start(name: str, main: Callable[[int], None]) -> rig.Process:
            return stack.enter_context(rig.started(main, folder / name))

        engine = start("engine.log", rig.engine)
        rig.write_course(folder / "course")
        config = rig.write_settings(folder, engine.url, args.database, 3 if args.kills else 20)
        keys, admin = rig.enrol(config, args.clients)
        serve = partial(rig.serve, config)
        servers = [start(f"server{number}.log", serve) for number in range(args.servers)]
        sys.exit(not asyncio.run(spend(Evening(servers, engine), keys, admin, args)))
