"""What `/metrics` reports. No label names a user, a course or an assignment."""

from functools import partial

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_SECONDS = (0.01, 0.05, 0.25, 1, 2.5, 5, 15, 30, 60, 120, 300, 1800)


class Meters:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        counter = partial(Counter, namespace="unknot", registry=self.registry)
        gauge = partial(Gauge, namespace="unknot", registry=self.registry)
        timer = partial(Histogram, namespace="unknot", registry=self.registry, buckets=_SECONDS)
        self.requests = counter("requests", "Requests answered.", ["method", "route", "status"])
        self.waits = timer("request_seconds", "Time to answer.", ["route"])
        self.ended = counter("jobs_ended", "Jobs that this server ended.", ["kind", "state"])
        self.work = timer("work_seconds", "A job's time in a lane.", ["lane"])
        self.recovered = counter("jobs_recovered", "Jobs taken back from silent servers.")
        self.unfinished = gauge("jobs", "Unfinished jobs, on all servers.", ["lane", "state"])
        self.working = gauge("up", "1 for a part that works.", ["part"])
