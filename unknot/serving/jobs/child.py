"""Runs long work in a process of its own, at a low priority, in step with the job's progress.

The child waits for an answer to each report, so holding the answer back pauses it.
"""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection

from unknot.core.errors import CancelledError, UnknotError
from unknot.loop.sampling import Progress
from unknot.serving.jobs.channel import Channel, ChannelClosedError
from unknot.serving.jobs.records import Json
from unknot.serving.logs import log_as_json
from unknot.serving.refusals import JobFailedError, problem_for

_STOP_SECONDS = 5


def in_child(work: Callable[[Progress], Json], progress: Progress) -> Json:
    """`work` must be one that pickle takes. What `progress` raises ends the process."""
    latest = "starting"

    def note(text: str) -> None:
        nonlocal latest
        progress(latest := text)

    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_main, args=(work, theirs))
    process.start()
    theirs.close()
    try:
        with ours:
            return dict(Channel(ours, {"progress": note}, lambda: progress(latest)).call("work"))
    except ChannelClosedError:
        raise UnknotError("the run's process was killed, perhaps for lack of memory") from None
    finally:
        process.terminate()
        process.join(_STOP_SECONDS)
        process.kill()
        process.join()


def _main(work: Callable[[Progress], Json], parent: Connection) -> None:
    os.setsid()  # Ctrl-C is for the server to act on
    os.nice(10)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    log_as_json()

    def report(text: str) -> None:
        try:
            channel.call("progress", text)
        except (CancelledError, ChannelClosedError):
            raise KeyboardInterrupt from None

    def do() -> Json:
        try:
            return work(report)
        except Exception as error:
            raise JobFailedError(problem_for(error, staff=True)) from None

    channel = Channel(parent, {"work": do})
    with suppress(KeyboardInterrupt, ChannelClosedError):
        channel.serve()
    os._exit(0)


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_STOP_SECONDS)
    os._exit(1)
