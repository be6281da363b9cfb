"""Adding advice to an autograder's `results.json`, as a test that is worth no points."""

import json
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from . import answers, texts
from .answers import Job, Json, decode
from .client import Client
from .connection import ClientError
from .modules import beside
from .programs import ProgramFile

RESULTS = Path("/autograder/results/results.json")
_NO_POINTS = {"score": 0, "max_score": 0}
_AS_TEXT = {"name_format": "text", "output_format": "text", "extra_data": {"unknot": True}}


def read_results(path: Path) -> Json:
    """With neither a score nor a test, ours would turn a broken run into a grade of zero."""
    results = _read(path)
    if not (results.get("tests") or "score" in results):
        raise ClientError(400, f"{path} has no score and no tests; run the autograder first")
    return results


def prepared_advice(path: Path) -> list[Json]:
    """From a file of `unknot feedback --format gradescope`."""
    tests = _read(path).get("tests")
    if not tests or not all(_is_ours(test) and "output" in test for test in tests):
        raise ClientError(400, f"{path} was not written by `unknot feedback`")
    return list(tests)


def served_advice(
    client: Client, files: Sequence[Path], body: Mapping[str, object], seconds: float
) -> list[Json]:
    """Steps for a program that passes, and hints for one that fails."""
    if not client.is_student():
        raise ClientError(
            403,
            "this key is not a student's, so its answers would ignore release dates, hint levels "
            "and review; give the autograder a student's account of its own",
        )
    deadline = time.monotonic() + seconds

    def watch(job: Job) -> None:
        if time.monotonic() > deadline:
            with suppress(ClientError):
                client.cancel(job.id)
            raise ClientError(0, f"the server gave no advice within {seconds:g} seconds")

    def advice(file: Path) -> str:
        request = {**body, "code": ProgramFile.read(file).program(client), **beside(file)}
        simpler = decode(answers.Refactoring, client.run("refactor", request, watch))
        if simpler.status != "input_fails":
            return texts.refactoring(simpler)
        return texts.repair(decode(answers.Repair, client.run("repair", request, watch)))

    return [{"name": f"Advice on {file.name}", "output": advice(file)} for file in files]


def add_advice(path: Path, results: Json, advice: Sequence[Json]) -> None:
    """It takes the place of any earlier advice, and follows the visibility of the whole run."""
    own = [test for test in results.get("tests") or () if not _is_ours(test)]
    added = [{"name": each.get("name"), "output": each["output"]} for each in advice]
    tests = [*own, *(each | _NO_POINTS | _AS_TEXT for each in added)]
    try:
        with TemporaryDirectory(prefix=".unknot-", dir=path.resolve().parent) as folder:
            draft = Path(folder, path.name)
            draft.write_text(json.dumps(results | {"tests": tests}, indent=1), "ascii")
            draft.chmod(path.stat().st_mode)
            draft.replace(path.resolve())
    except OSError as error:
        raise ClientError(400, f"cannot write {path}: {error.strerror}") from error


def _is_ours(test: object) -> bool:
    return isinstance(test, dict) and test.get("extra_data") == _AS_TEXT["extra_data"]


def _read(path: Path) -> Json:
    try:
        found = json.loads(path.read_bytes())
    except OSError as error:
        raise ClientError(400, f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise ClientError(400, f"{path} is not valid JSON: {error}") from error
    if not isinstance(found, dict) or not isinstance(found.get("tests") or [], list):
        raise ClientError(400, f"{path} is not an autograder's results.json")
    return found
