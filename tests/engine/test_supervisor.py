"""Launching and supervision, with a stand-in for vLLM. test_vllm.py runs the real one."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from contextlib import closing, suppress

import psutil
import pytest

from tests.engine import mock_server
from tests.engine.tiny import ask
from unknot.core.errors import EngineError, EnginePausedError, UnknotError
from unknot.core.settings import load_settings
from unknot.engine.adapters import read_adapter
from unknot.engine.factory import open_engine
from unknot.serving.jobs.child import in_child


@pytest.fixture
def settings(tmp_path, llama):
    command = tmp_path / "vllm"
    words = shlex.join([sys.executable, mock_server.__file__, str(tmp_path)])
    command.write_text(f'#!/bin/sh\nexec {words} "$@"\n')
    command.chmod(0o755)
    (tmp_path / "behaviour").touch()

    def make(behaviour="", adapter=None, **vllm):
        (tmp_path / "behaviour").write_text(behaviour)
        table = {"model": str(llama), "adapter": adapter, "retries": 0}
        return load_settings(
            "gpu", engine=table | {"vllm": {"command": str(command)} | vllm}
        ).engine

    return make


@pytest.fixture
def starts(tmp_path):
    (tmp_path / "starts").touch()
    return lambda: [json.loads(line) for line in (tmp_path / "starts").read_text().splitlines()]


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def running(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def all_gone(start):
    return eventually(lambda: not any(map(running, start["pids"])))


def test_the_gpu_profile_starts_vllm_on_use_and_stops_it(settings, starts, capfd, llama, lora):
    with closing(open_engine(settings(adapter=lora))) as engine:
        assert engine.identity and not starts()
        assert len(engine.sample(ask())) == 4
    [start] = starts()
    line = " ".join(start["words"])
    assert line.startswith(f"serve {llama} ") and start["stats_off"] == "1"
    wanted = ("--host 127.0.0.1", "--enable-prefix-caching", "--enable-lora", '"ngram"')
    assert all(words in line for words in (*wanted, read_adapter(lora).name))
    assert all_gone(start)
    assert capfd.readouterr().out == ""


def test_vllm_is_started_again_when_it_dies(settings, starts):
    with closing(open_engine(settings())) as engine:
        engine.start()
        os.kill(starts()[0]["pids"][0], signal.SIGKILL)
        assert eventually(lambda: len(starts()) == 2)
        assert all_gone(starts()[0])
        assert len(engine.sample(ask())) == 4


def test_a_request_survives_the_death_of_vllm(settings, starts):
    with closing(open_engine(settings("die on request"))) as engine:
        assert len(engine.sample(ask())) == 4
    assert len(starts()) == 2


def test_a_failed_start_gives_vllms_reason_and_waits_for_the_next_request(settings, starts):
    with closing(open_engine(settings("fail"))) as engine:
        with pytest.raises(EngineError, match="ValueError: not enough GPU memory"):
            engine.start()
        [start] = starts()
        assert all_gone(start)
        assert len(engine.sample(ask())) == 4


def test_a_start_that_hangs_is_given_up(settings, starts):
    engine = open_engine(settings("hang", start_timeout=1))
    with closing(engine), pytest.raises(EngineError, match="not ready in 1 s"):
        engine.start()
    assert all(map(all_gone, starts()))


def test_vllm_does_not_outlive_a_killed_unknot(settings, starts):
    script = """
import os, sys
from unknot.core.engine_settings import EngineSettings
from unknot.engine.factory import open_engine
open_engine(EngineSettings.model_validate_json(sys.argv[1])).start()
os.kill(os.getpid(), 9)
"""
    done = subprocess.run([sys.executable, "-c", script, settings().model_dump_json()])
    assert done.returncode == -signal.SIGKILL
    assert all_gone(starts()[0])


def test_a_missing_vllm_names_the_cure(settings):
    with pytest.raises(EngineError, match=r"engine\.vllm\.command"):
        open_engine(settings(command="no-such-vllm")).start()


def test_a_pause_frees_the_card_and_vllm_returns_at_its_address(settings, starts):
    with closing(open_engine(settings())) as engine:
        shared = open_engine(engine.ready().settings)
        with engine.paused():
            assert all_gone(starts()[0])
            with pytest.raises(EnginePausedError):
                engine.sample(ask())
            assert len(starts()) == 1
        engine.start()
        assert len(engine.sample(ask())) == len(shared.sample(ask())) == 4
    assert len(starts()) == 2


def test_requests_do_not_wait_for_the_start_after_a_pause(settings):
    with closing(open_engine(settings())) as engine:
        engine.start()
        with engine.paused():
            settings("hang")
        with pytest.raises(EnginePausedError):
            engine.sample(ask())


def crashes_while_training(parent):
    with parent.engine_paused():
        parent("training")
        os._exit(1)


def test_vllm_returns_when_a_training_run_dies(settings, starts):
    def progress(text):
        assert text != "training" or all_gone(starts()[0])

    with closing(open_engine(settings())) as engine:
        engine.start()
        with pytest.raises(UnknotError, match="was killed"):
            in_child(crashes_while_training, progress, engine)
        assert eventually(lambda: len(starts()) == 2)
