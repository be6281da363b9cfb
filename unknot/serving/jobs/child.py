"""Runs long work in a process of its own, at a low priority, in step with the job's progress.

The child waits for an answer to each report, so holding the answer back pauses it.
"""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection

from unknot.core.errors import CancelledError, UnknotError
from unknot.engine.remote.supervisor import SupervisedEngine
from unknot.loop.sampling import Progress
from unknot.serving.jobs.channel import Channel, ChannelClosedError
from unknot.serving.jobs.records import Json
from unknot.serving.logs import log_as_json
from unknot.serving.refusals import JobFailedError, problem_for

_STOP_SECONDS = 5


class Parent:
    """The server, as the child sees it. Calling it reports progress."""

    def __init__(self, channel: Channel) -> None:
        self._channel = channel

    def __call__(self, text: str) -> None:
        self._call("progress", text)

    @contextmanager
    def engine_paused(self) -> Iterator[None]:
        """After an error, the server starts its vLLM again once this process has ended."""
        self._call("pause")
        yield
        self._call("resume")

    def _call(self, name: str, *arguments: str) -> None:
        try:
            self._channel.call(name, *arguments)
        except (CancelledError, ChannelClosedError):
            raise KeyboardInterrupt from None


def in_child(
    work: Callable[[Parent], Json], progress: Progress, engine: SupervisedEngine | None = None
) -> Json:
    """`work` must be one that pickle takes. What `progress` raises ends the process.

    The work may pause `engine`.
    """
    pause = ExitStack()
    latest = "starting"

    def note(text: str) -> None:
        nonlocal latest
        progress(latest := text)

    def resume() -> None:
        pause.close()
        if engine:
            engine.ready(lambda _: progress("starting the model again"))

    handlers: dict[str, Callable[..., object]] = {"progress": note, "resume": resume}
    handlers["pause"] = lambda: engine and pause.enter_context(engine.paused())
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_main, args=(work, theirs))
    process.start()
    theirs.close()
    try:
        with ours:
            return dict(Channel(ours, handlers, lambda: progress(latest)).call("work"))
    except ChannelClosedError:
        raise UnknotError("the run's process was killed, perhaps for lack of memory") from None
    finally:
        process.terminate()
        process.join(_STOP_SECONDS)
        process.kill()
        process.join()
        pause.close()


def _main(work: Callable[[Parent], Json], parent: Connection) -> None:
    os.setsid()  # Ctrl-C is for the server to act on
    os.nice(10)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    log_as_json()

    def do() -> Json:
        try:
            return work(Parent(channel))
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
