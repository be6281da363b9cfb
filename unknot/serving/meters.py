"""What `/metrics` reports. No label names a user, a course or an assignment."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

_SECONDS = (0.01, 0.05, 0.25, 1, 2.5, 5, 15, 30, 60, 120, 300, 1800)


class Meters:
    def __init__(self) -> None:
        self.registry = at = CollectorRegistry()
        ProcessCollector(registry=at)
        self.requests = Counter(
            "unknot_requests", "Requests answered.", ["method", "route", "status"], registry=at
        )
        self.waits = Histogram(
            "unknot_request_seconds", "Time to answer.", ["route"], buckets=_SECONDS, registry=at
        )
        self.ended = Counter(
            "unknot_jobs_ended", "Jobs that this server ended.", ["kind", "state"], registry=at
        )
        self.work = Histogram(
            "unknot_work_seconds",
            "A job's time in a lane.",
            ["lane"],
            buckets=_SECONDS,
            registry=at,
        )
        self.recovered = Counter(
            "unknot_jobs_recovered", "Jobs taken back from silent servers.", registry=at
        )
        self.unfinished = Gauge(
            "unknot_jobs", "Unfinished jobs, on all servers.", ["lane", "state"], registry=at
        )
        self.working = Gauge("unknot_up", "1 for a part that works.", ["part"], registry=at)
