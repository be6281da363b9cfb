"""Who may start a job on this server, and on which cores the running jobs may be."""

from collections.abc import Sequence
from dataclasses import dataclass

SLOW_SECONDS = 1.0


@dataclass(frozen=True)
class Running:
    user: str
    busy: float | None
    """Seconds since it started or last heard from the model. None while it waits for the model."""

    @property
    def slow(self) -> bool:
        return (self.busy or 0) > SLOW_SECONDS


@dataclass(frozen=True)
class Capacity:
    """A lane's. One user never fills it, and slow jobs make room for users who have none."""

    places: int
    cores: int
    spare: int
    """Further places, each of which opens while a job is slow."""

    def barred(self, running: Sequence[Running]) -> set[str] | None:
        """The users who may not start a job now. None stands for everybody."""
        users = {job.user for job in running}
        if not _fills(running, self.places, self.cores + 1):
            share = self.places - 1, self.cores
            return {u for u in users if _fills([j for j in running if j.user == u], *share)}
        opened = min(self.spare, sum(job.slow for job in running))
        return None if _fills(running, self.places + opened, self.cores + 1 + opened) else users


def _fills(jobs: Sequence[Running], places: int, busy_places: int) -> bool:
    return len(jobs) >= places or sum(job.busy is not None for job in jobs) >= busy_places


def cores_for(running: Sequence[Running], cores: set[int]) -> list[set[int]]:
    """Users with a slow job keep to half of the cores while somebody else has a quick one.

    Priorities would not do. Linux weighs them only within a session, which a program can leave,
    and a starved program would fail its tests by the wall clock.
    """
    heavy = {job.user for job in running if job.slow}
    if not any(job.busy is not None and job.user not in heavy for job in running):
        return [cores for _ in running]
    half = set(sorted(cores)[len(cores) // 2 :])
    return [half if job.user in heavy else cores for job in running]
