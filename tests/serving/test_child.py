"""The process of an evaluation or a training run."""

import os

import psutil
import pytest

from unknot.core.errors import CancelledError, InputError
from unknot.serving.jobs.child import in_child
from unknot.serving.refusals import JobFailedError


def endless(progress):
    while True:
        progress(str(os.getpid()))


def refused(_):
    raise InputError("no such assignment")


def test_a_run_ends_with_its_process_when_it_is_cancelled():
    reported = []

    def cancel_once_started(text):
        if text.isdigit():
            reported.append(int(text))
            raise CancelledError("stopped")

    with pytest.raises(CancelledError):
        in_child(endless, cancel_once_started)
    assert not psutil.pid_exists(reported[0])


def test_a_runs_refusal_reaches_its_job():
    with pytest.raises(JobFailedError, match="no such assignment") as failure:
        in_child(refused, lambda _: None)
    assert failure.value.problem.status == 422
