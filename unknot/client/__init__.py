"""A typed client of an Unknot server. Its public interface is the names in `__all__`.

It needs the standard library alone, and is also installed by itself, as `unknot_client`. So its
imports are relative, and reach nothing else of Unknot.

>>> client = Client("https://unknot.example.edu", key)  # doctest: +SKIP
>>> client.refactor(code, assignment="rainfall").after.cc  # doctest: +SKIP
"""

from .answers import Job, Judgement, Metrics, Refactoring, Repair, Verification
from .client import Client, Task, Test
from .connection import ClientError

__all__ = [
    "Client",
    "ClientError",
    "Job",
    "Judgement",
    "Metrics",
    "Refactoring",
    "Repair",
    "Task",
    "Test",
    "Verification",
]
