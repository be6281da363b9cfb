"""Seconds a program for n samples: Unknot's sampler, `generate`, vLLM's CPU build, llama-server.

    python -m benchmarks sampling COURSE [COURSE ...] -o results.jsonl

All get the same model, prompts, stop string and token cap. Each runs alone in a fresh process and
is timed after one warm-up request. Every sample is kept in the output, and judged at the end. Run
again with the same output file, it measures only what is missing. docs/results.md has the method.
"""

import json
import multiprocessing
import os
import random
import time
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from statistics import mean

import psutil
from rich.console import Console
from rich.table import Table

from benchmarks.support.arguments import parser_for
from unknot.core.cache import Cache, digest
from unknot.core.engine_settings import EngineSettings, VllmSettings
from unknot.core.settings import load_settings
from unknot.core.source import Source
from unknot.course.folder import assignment_folders, load_assignment, submissions
from unknot.engine import models
from unknot.engine.factory import open_engine
from unknot.program.metrics import measure
from unknot.refactor.prompts import request_for
from unknot.sandbox.judge import Judge
from unknot.sandbox.sandbox import Sandbox

VERSION = 1
CONTENDERS = ("unknot", "unknot-bfloat16", "unknot-float32", "vllm", "generate", "llama")
VLLM = str(Path(__file__).parents[1] / ".venv-vllm/bin/vllm")


def main():
    options = _options()
    with closing(Sandbox(load_settings().sandbox)) as sandbox:
        judges = pick(options, sandbox)
        for contender in options.contenders:
            done = _rows(options, contender)
            if missing := [path for path in judges if str(path) not in done]:
                process = multiprocessing.get_context("spawn").Process(
                    target=compete, args=(contender, missing, options)
                )
                process.start()
                process.join()
                if process.exitcode:
                    raise SystemExit(f"{contender} failed")
        report(options, judges)


def pick(options, sandbox):
    """Accepted programs within the size limits, by seed, from each course in turn."""
    courses = [_accepted(course, options, sandbox) for course in options.courses]
    judges = {}
    for turn in range(options.programs):
        course = turn % len(courses)
        path, judge = next(courses[course], (None, None))
        if path is None:
            raise SystemExit(f"{options.courses[course]} has too few programs that qualify")
        judges[path] = judge
    return judges


def _accepted(course, options, sandbox):
    paths = [
        (folder, path) for folder in assignment_folders(course) for path in submissions(folder)
    ]
    random.Random(options.seed).shuffle(paths)
    for folder, path in paths:
        if options.min_bytes <= path.stat().st_size <= options.max_bytes:
            judge = Judge(sandbox, load_assignment(folder), Cache(Path(), 0))
            if judge.judge(Source.read(path).code).accepted:
                yield path, judge


def compete(contender, paths, options):
    settings = load_settings(refactor={"n": options.n, "seed": options.seed}).refactor
    began = time.perf_counter()
    sample, close = _open(contender, options)
    try:
        sample(replace(request_for("print(1)", settings), n=1, max_tokens=4))
        start_up = time.perf_counter() - began
        for path in paths:
            request = request_for(Source.read(path).code, settings)
            began, others = time.perf_counter(), _others_cpu_seconds()
            samples = sample(request)
            seconds = time.perf_counter() - began
            row = {
                "version": VERSION,
                "setup": _setup(options),
                "contender": contender,
                "file": str(path),
                "seconds": seconds,
                "start_up_seconds": start_up,
                "other_cores": max(0, _others_cpu_seconds() - others) / seconds,
                "peak_bytes": _peak_bytes(),
                "samples": [vars(each) for each in samples],
            }
            with options.output.open("a") as file:
                print(json.dumps(row), file=file)
            print(f"{contender}: {seconds:.1f} s for {path}", flush=True)
    finally:
        close()


def _open(contender, options):
    model = options.model
    settings = EngineSettings(model=model, context=2048, timeout=3600)
    if contender == "generate":
        from unknot.engine.local.model import load

        loaded = load(models.fetch(model), None, settings, fast=False)
        return lambda request: loaded.sample(request, lambda finished: None), lambda: None
    if contender == "llama":
        return _open_llama(options, settings)
    if contender == "vllm":
        os.environ.update(VLLM_CPU_KVCACHE_SPACE="4", VLLM_CPU_NUM_OF_RESERVED_CPU="0")
        from unknot.engine.local.kernels import choose

        # With no adapter to serve, LoRA support could only slow it down.
        dtype = str(choose("auto").dtype).removeprefix("torch.")
        arguments = ("--dtype", dtype, "--enforce-eager", "--no-enable-lora")
        arguments += ("--no-enable-chunked-prefill",)
        changes = {"vllm": VllmSettings(launch=True, command=VLLM, arguments=arguments)}
    else:
        changes = {"precision": contender.partition("-")[2] or "auto"}
    engine = open_engine(settings.model_copy(update=changes))
    return engine.sample, engine.close


def _open_llama(options, settings):
    """The same weights in Q8_0, which are kept beside the output. `llama-server` is on PATH."""
    from benchmarks.support.llama_server import llama_server, write_model

    file = options.output.with_name(f"{Path(options.model).name}-Q8_0.gguf")
    if not file.exists():
        write_model(models.fetch(options.model), file, "Q8_0")
    stack = ExitStack()
    url = stack.enter_context(llama_server(file, "-np", options.n, *options.llama.split()))
    engine = open_engine(EngineSettings(url=url, timeout=settings.timeout))
    stack.callback(engine.close)
    return engine.sample, stack.close


def _family():
    return [psutil.Process(), *psutil.Process().children(recursive=True)]


def _others_cpu_seconds():
    times = psutil.cpu_times()
    busy = times.user + times.nice + times.system + times.steal
    for process in _family():
        with suppress(psutil.NoSuchProcess):
            busy -= sum(process.cpu_times()[:2])
    return busy


def _peak_bytes():
    """The sum of each process's peak resident size, loading included."""
    total = 0
    for process in _family():
        with suppress(OSError, IndexError):
            status = Path(f"/proc/{process.pid}/status").read_text()
            total += int(status.split("VmHWM:")[1].split()[0]) * 1024
    return total


def report(options, judges):
    table = Table("", *options.contenders, title=f"{len(judges)} programs, n = {options.n}")
    columns = []
    for contender in options.contenders:
        rows = _rows(options, contender)
        columns.append(_figures({path: rows[str(path)] for path in judges}, judges))
    for column in columns:
        column["times the first"] = column["seconds a program"] / columns[0]["seconds a program"]
    for name in columns[0]:
        table.add_row(name, *(f"{round(column[name], 2):g}" for column in columns))
    Console(width=120).print(table)


def _figures(rows, judges):
    passing = {
        path: [
            sample["text"]
            for sample in row["samples"]
            if sample["finish"] == "stop" and judges[path].screen(sample["text"]).accepted
        ]
        for path, row in rows.items()
    }
    samples = [sample for row in rows.values() for sample in row["samples"]]
    return {
        "seconds a program": mean(row["seconds"] for row in rows.values()),
        "start-up seconds": max(row["start_up_seconds"] for row in rows.values()),
        "peak GB": max(row["peak_bytes"] for row in rows.values()) / 1e9,
        "cores busy with other work": mean(row["other_cores"] for row in rows.values()),
        "characters a second": sum(len(each["text"]) for each in samples)
        / sum(row["seconds"] for row in rows.values()),
        "characters a sample": mean(len(sample["text"]) for sample in samples),
        "% of samples cut off": 100 * mean(sample["finish"] != "stop" for sample in samples),
        "% of samples that pass": 100 * sum(map(len, passing.values())) / len(samples),
        "programs with a pass of lower CC": sum(
            any(measure(text).cc < measure(Source.read(path).code).cc for text in texts)
            for path, texts in passing.items()
        ),
    }


def _setup(options):
    """Rows from another model, prompt or seed are never mixed in."""
    settings = load_settings(refactor={"n": options.n, "seed": options.seed}).refactor
    return digest(VERSION, options.model, repr(request_for("", settings)))[:12]


def _rows(options, contender):
    lines = options.output.read_text().splitlines() if options.output.exists() else []
    wanted = (contender, _setup(options))
    rows = map(json.loads, lines)
    return {row["file"]: row for row in rows if (row["contender"], row["setup"]) == wanted}


def _options():
    parser = parser_for(__doc__)
    parser.add_argument("courses", nargs="+", type=Path, metavar="COURSE")
    parser.add_argument("-o", "--output", type=Path, default=Path("sampling.jsonl"))
    parser.add_argument("--model", default=EngineSettings().model)
    parser.add_argument("--programs", type=int, default=10)
    parser.add_argument("--min-bytes", type=int, default=100)
    parser.add_argument("--max-bytes", type=int, default=1000)
    parser.add_argument("-n", type=int, default=10)
    parser.add_argument(
        "--llama", default="-c 8192 --kv-unified -fa off", help="llama-server's arguments"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--contenders", nargs="+", choices=CONTENDERS, default=["unknot", "vllm", "generate"]
    )
    return parser.parse_args()
