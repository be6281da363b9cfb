"""`eval --repair` in the batch runner: it resumes, shards, merges and needs no course on a node."""

import pickle
import shutil

import pytest

from benchmarks.support.eval_runs import repairs, scripted_server
from tests.eval.course import BEST, run, write_course
from unknot.core.errors import InputError
from unknot.core.settings import load_settings
from unknot.core.shipped import fingerprint
from unknot.eval import cluster, worker
from unknot.eval.comparing import compare_runs
from unknot.eval.options import Shard
from unknot.peers import opt_out

FAILING = {
    "lou": BEST.replace("max", "min"),
    "max": BEST.replace("max(a, b)", "a"),
    "nan": BEST.replace("max(a, b)", "b"),
}
BY_PEERS = {"repair": True, "refactor": {"sources": "peers"}}


@pytest.fixture
def course(tmp_path):
    return write_course(tmp_path / "course", FAILING | {"kim": BEST})


@pytest.fixture
def repaired(monkeypatch):
    """The programs that `repair` has been given."""
    seen, real = [], worker.repair

    def counting(source, *rest, **more):
        seen.append(source.code)
        return real(source, *rest, **more)

    monkeypatch.setattr(worker, "repair", counting)
    return seen


def test_merged_shards_equal_one_run_and_repair_nothing_again(course, out, tmp_path, repaired):
    whole = run(course, tmp_path / "whole", **BY_PEERS)
    parts = (tmp_path / "0", tmp_path / "1")
    sizes = [run(course, p, shard=Shard(at, 2), **BY_PEERS).programs for at, p in enumerate(parts)]
    assert sum(sizes) == whole.programs == 3 and all(sizes) and whole.repaired.value == 1
    run(course, out, merge=parts, **BY_PEERS)
    assert repairs(out) == repairs(tmp_path / "whole") and len(repaired) == 6


def test_a_fault_stops_nothing_and_only_it_is_tried_again(course, out, repaired, monkeypatch):
    def faulty(source, *rest, real=worker.repair, **more):
        if "min" in source.code:
            raise RecursionError("too deep")
        return real(source, *rest, **more)

    with monkeypatch.context() as patched:
        patched.setattr(worker, "repair", faulty)
        summary = run(course, out, **BY_PEERS)
    assert (summary.programs, summary.errors) == (2, 1)
    assert "too deep" in (out / "skipped.csv").read_text()
    assert run(course, out, **BY_PEERS).programs == len(repaired) == 3


def test_an_opt_out_takes_her_patches_out_of_the_next_run(course, out):
    assert run(course, out, sample=1, **BY_PEERS).sources == {"peers": 1}
    opt_out(course, "kim")
    assert run(course, out, sample=1, **BY_PEERS).sources == {}


def test_the_models_samples_are_stored_and_scored_again(tmp_path, out):
    course = write_course(tmp_path / "course", {"lou": FAILING["lou"]})
    with scripted_server(lambda body: [BEST] * body["n"]) as server:
        assert run(course, out, server, repair=True).sources == {"model": 1}
    first = repairs(out)
    assert run(course, out, server, repair=True, rescore=True).errors == 0  # the server is gone
    assert repairs(out) == first


def test_a_ray_node_needs_none_of_the_courses_files(course, out, monkeypatch):
    sent, real = [], worker.BatchWorker.run
    with monkeypatch.context() as patched:
        patched.setattr(
            worker.BatchWorker,
            "run",
            lambda w, task: sent.append(pickle.dumps(task)) or real(w, task),
        )
        run(course, out, sample=1, **BY_PEERS)
    shutil.rmtree(course)
    settings = load_settings(cache_size=0, repair={"sources": "peers"})
    try:
        row = cluster._on_node(settings, fingerprint(), pickle.loads(sent[-1])).row
    finally:
        cluster.shared_worker(settings).close()
    assert (row["source"], row["code"]) == ("peers", repairs(out)[0]["code"])


def test_one_task_does_not_replace_the_others_run(course, out):
    run(course, out, refactor={"sources": "peers"})
    with pytest.raises(InputError, match="only one of the two has --repair"):
        run(course, out, **BY_PEERS)
    assert compare_runs(out, out).programs == 1
