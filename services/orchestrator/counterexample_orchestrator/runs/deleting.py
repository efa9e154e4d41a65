"""Removing runs. A run goes with those that it carried on or that carried it on, since they hold the same files."""

from sqlalchemy import Connection, Engine, delete, select

from counterexample import settings
from counterexample.errors import NotReady
from counterexample.serving.database import erase_deleted, lock, transaction
from counterexample.v1.report_pb2 import RUN_STATE_RUNNING
from counterexample_orchestrator.runs.schema import counterexamples, events, kept_replies, model_calls, requests, runs

_EXPIRED_AT_ONCE = 200


def delete_run(engine: Engine, run_id: str) -> list[str]:
    """Returns the ids of all that went, oldest first."""
    with transaction(engine) as connection:
        lock(connection, "admission")  # so that no one resumes it meanwhile
        while later := connection.scalar(select(requests.c.run_id).where(requests.c.resumes == run_id)):
            run_id = later
        if connection.scalar(select(runs.c.state).where(runs.c.id == run_id)) == RUN_STATE_RUNNING:
            raise NotReady(f"run {run_id} has not ended; cancel it first")
        deleted = _delete_with_earlier(connection, [run_id])[::-1]
    _erase(engine)
    return deleted


def expire_runs(engine: Engine, ended_before: float) -> int:
    """Returns how many went."""
    is_carried_on = select(requests.c.run_id).where(requests.c.resumes == runs.c.id).exists()
    old = select(runs.c.id).where(runs.c.state != RUN_STATE_RUNNING, runs.c.heartbeat_at < ended_before, ~is_carried_on)
    total = 0
    while True:
        with transaction(engine) as connection:
            found = list(connection.scalars(old.order_by(runs.c.number).limit(_EXPIRED_AT_ONCE)))
            if not found:
                break
            lock(connection, "admission")
            total += len(_delete_with_earlier(connection, list(connection.scalars(old.where(runs.c.id.in_(found))))))
    if total:
        _erase(engine)
    return total


def _erase(engine: Engine) -> None:
    """A kept build holds its program's code, and nothing says whose it is, so all of them go."""
    for build in settings.builds_folder().glob("[0-9a-f]" * 64):
        build.unlink(missing_ok=True)
    erase_deleted(engine)


def _delete_with_earlier(connection: Connection, latest: list[str]) -> list[str]:
    doomed: list[str] = []
    while latest:
        doomed += latest
        earlier = select(requests.c.resumes).where(requests.c.run_id.in_(latest), requests.c.resumes.is_not(None))
        latest = list(connection.scalars(earlier))
    for table in (counterexamples, kept_replies, model_calls, events, requests):
        connection.execute(delete(table).where(table.c.run_id.in_(doomed)))
    connection.execute(delete(runs).where(runs.c.id.in_(doomed)))
    return doomed
