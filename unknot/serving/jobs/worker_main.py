"""What runs in a worker process. The fork server imports this once, for all workers."""

import fcntl
import os
from contextlib import suppress
from multiprocessing.connection import Connection

from unknot.core.settings import Settings
from unknot.core.shipped import fingerprint
from unknot.loop.runtime import Runtime
from unknot.serving.courses.catalog import Catalog
from unknot.serving.jobs.channel import Channel, ChannelClosedError
from unknot.serving.jobs.records import Json, Order, Preview, Sources
from unknot.serving.jobs.shared_engine import AdaptableSharedEngine, SharedEngine
from unknot.serving.jobs.work import Work
from unknot.serving.logs import log_as_json, request_id
from unknot.serving.refusals import problem_for

fingerprint()  # of the code that was imported, and not of files that an upgrade replaces later


def main(pipe: Connection, lifeline: Connection, settings: Settings, adaptable: bool) -> None:
    """A fault of Unknot's own is logged and ends the process, whose state is then in doubt."""
    _end_with(lifeline)
    os.setsid()  # Ctrl-C is for the server to act on
    log_as_json()

    def answer(order: Order, sources: Sources) -> Json | Preview:
        request_id.set(order.request_id)
        return work.answer(order, sources)

    channel = Channel(pipe, {"answer": answer})
    engine = (AdaptableSharedEngine if adaptable else SharedEngine)(
        channel, settings.engine.requests_at_once
    )
    try:
        runtime, catalog = Runtime(settings, engine), Catalog(settings.server)
        work = Work(runtime, catalog, lambda text: channel.notify("progress", text))
        with suppress(ChannelClosedError):
            channel.serve()
    except Exception as error:
        problem_for(error)
    os._exit(0)


def _end_with(lifeline: Connection) -> None:
    """When the server's end closes, the kernel sends SIGIO, which ends even a busy process."""
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    if lifeline.poll():
        os._exit(0)
