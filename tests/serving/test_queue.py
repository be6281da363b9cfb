"""The queue, on SQLite and on PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from unknot.core.errors import InputError
from unknot.core.settings import ServerSettings
from unknot.serving.jobs.history import History
from unknot.serving.jobs.queue import MOST_LOSSES, Queue
from unknot.serving.jobs.records import Lane, Order, Preview, State
from unknot.serving.refusals import BusyError, ConflictError
from unknot.serving.store.database import Database
from unknot.serving.store.tables import jobs, metadata


@pytest.fixture
def server(database_url, tmp_path):
    """Each call is another server's view of one database."""

    def connect(**settings):
        settings = ServerSettings(data_dir=tmp_path, database=database_url, **settings)
        database = stack.enter_context(closing(Database(settings)))
        database.migrate()
        return database, Queue(database, settings)

    with ExitStack() as stack:
        yield connect


def order(user, background=False, **request):
    return Order("judge", user, request, Lane.JAIL, background)


def drain(queue):
    return list(iter(lambda: queue.claim(Lane.JAIL), None))


def fall_silent(database):
    with database.writing() as connection:
        connection.execute(jobs.update().values(lease=0))


def test_the_migrations_make_the_tables_and_a_newer_database_is_refused(server):
    database, _ = server()
    with database.writing() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(InputError, match="newer version"):
        server()


def test_users_take_turns_and_batch_work_goes_last(server):
    database, queue = server()
    ids = [queue.add(order(user, user == "z"))[0] for user in "zzaaaabbc"]
    places = [History(database).get(each).position for each in ids]
    claims = drain(queue)
    assert "".join(claim.order.user for claim in claims) == "abcabaazz"
    assert [claims[place - 1].id for place in places] == ids


def test_those_who_have_had_least_time_go_first_and_nobody_starves(server):
    database, queue = server()
    for _ in range(2):
        queue.add(order("heavy"))
    claim = queue.claim(Lane.JAIL)
    queue.cancel(claim.id)
    queue.settle(claim, None, seconds=100)
    for user in ("heavy", "light", "light", "light"):
        queue.add(order(user))
    assert queue.claim(Lane.JAIL, barred={"heavy", "light"}) is None
    assert [queue.claim(Lane.JAIL).order.user for _ in range(3)] == ["light"] * 3
    with database.writing() as connection:
        connection.execute(jobs.update().values(created=jobs.c.created - 200))
    queue.add(order("new"))
    assert [claim.order.user for claim in drain(queue)] == ["heavy", "heavy", "new"]


def test_the_queue_is_bounded_in_all_and_for_each_user(server):
    _, queue = server(queue_size=3, jobs_per_user=2)
    for user in "zzzaa":
        last, _ = queue.add(order(user, user == "z"))
    with pytest.raises(BusyError, match="you have 2"):
        queue.add(order("a"))
    queue.add(order("b"))
    for refused in (order("c"), order("z", background=True)):
        with pytest.raises(BusyError, match="full"):
            queue.add(refused)
    queue.cancel(last)
    assert queue.add(order("c"))[1]


def test_one_users_background_jobs_turn_no_one_else_away(server):
    _, queue = server(queue_size=3, jobs_per_user=2)
    for user in "zzzaab":
        queue.add(order(user, background=True))
    for user in "zac":
        with pytest.raises(BusyError, match="full"):
            queue.add(order(user, background=True))
    assert queue.add(Order("evaluation", "z", {}, Lane.BATCH, background=True))[1]


def test_two_servers_make_one_job_of_a_retry_and_give_out_each_job_once(server):
    queues = [server(jobs_per_user=99)[1] for _ in range(2)] * 3
    with ThreadPoolExecutor(6) as pool:
        added = pool.map(lambda q: [q.add(order("a"), f"key {n}") for n in range(10)], queues)
        added = [each for some in added for each in some]
        claimed = [claim.id for some in pool.map(drain, queues) for claim in some]
    assert len(claimed) == 10 and sorted(claimed) == sorted(id for id, new in added if new)
    assert queues[0].add(order("b"), "key 0")[1]
    with pytest.raises(ConflictError):
        queues[0].add(order("a", code="other"), "key 0")


def test_a_silent_servers_job_is_done_again_and_has_one_result(server):
    database, queue = server()
    queue.add(order("a", code="\0"))
    (first,) = drain(queue)
    assert queue.recover() == 0
    fall_silent(database)
    assert queue.recover() == 1
    (second,) = drain(queue)
    assert queue.renew([first.token, second.token], {}) == {second.token}
    assert queue.settle(first, {"by": "first"}) is None
    assert queue.settle(second, {"by": "\0\ud800"}) is State.DONE
    assert queue.settle(second, None) is None
    queue.cancel(second.id)
    job = History(database).get(first.id)
    assert (job.state, job.result) == (State.DONE, {"by": "\0\ud800"})


def test_a_job_that_keeps_killing_servers_fails(server):
    database, queue = server()
    job_id, _ = queue.add(order("a"))
    for _ in range(MOST_LOSSES):
        assert drain(queue)
        fall_silent(database)
        queue.recover()
    assert History(database).get(job_id).state is State.FAILED


def test_a_preview_moves_the_job_to_the_model_and_a_cancelled_job_takes_no_result(server):
    _, queue = server()
    queue.add(order("a"))
    queue.settle(queue.claim(Lane.JAIL), Preview({"early": 1}))
    assert not drain(queue)
    claim = queue.claim(Lane.MODEL)
    queue.cancel(claim.id)
    assert (claim.preview, queue.settle(claim, {"late": 1})) == ({"early": 1}, None)
