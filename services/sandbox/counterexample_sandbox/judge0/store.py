"""Submissions in the database."""

import re
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import (
    Connection,
    Engine,
    Integer,
    RowMapping,
    Select,
    bindparam,
    cast,
    delete,
    func,
    insert,
    select,
    update,
)

from counterexample import settings
from counterexample.serving.database import erase_deleted, transaction
from counterexample_sandbox.judge0.schema import programs, submissions
from counterexample_sandbox.judge0.submissions import Options, Program, Result, Status, Submission

_OUTPUTS = ("stdout", "stderr", "compile_output")
OWN_INPUTS = ("stdin", "expected_output")
INPUTS = ("source_code", "additional_files", *OWN_INPUTS)
_LARGE = frozenset((*INPUTS, *_OUTPUTS))
_TOKEN = re.compile(r"[0-9a-f-]{36}")
_DAY = 86_400
_EXPIRED_AT_ONCE = 500

# Built once: building a statement takes longer than running it.
_ADD_PROGRAM, _ADD = insert(programs).returning(programs.c.number), insert(submissions)
_CHANGE = update(submissions).where(submissions.c.token == bindparam("wanted"))
_CHANGE_UNFINISHED = _CHANGE.where(submissions.c.finished_at.is_(None))

# More work for the same transaction.
Also = Callable[[Connection], None] | None


class Counts(NamedTuple):
    by_day: dict[int, int]  # days since 1970
    by_language: list[tuple[int, str, int]]
    by_status: dict[int, int]


class Store:
    """Every method raises Unavailable if the database fails."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._file = Path(engine.url.database or "") if engine.dialect.name == "sqlite" else None
        # SQLite makes a second writer sleep and try again, which is slower than waiting in turn.
        self._lock: AbstractContextManager[object] = threading.Lock() if self._file else nullcontext()

    @property
    def lock_file(self) -> Path:
        if self._file:
            return self._file.with_name(f"{self._file.name}-seats")
        settings.home().mkdir(mode=0o700, parents=True, exist_ok=True)
        return settings.home() / "seats"

    @property
    def size_bytes(self) -> int:
        if self._file:
            return sum(path.stat().st_size for path in self._file.parent.glob(f"{self._file.name}*"))
        with self._transaction() as connection:
            return int(connection.execute(select(func.pg_database_size(func.current_database()))).scalar_one())

    def add(self, groups: Sequence[Sequence[Submission]], seat: int, also: Also = None) -> None:
        """All or none. The submissions of a group share their program."""
        with self._transaction() as connection:
            for group in groups:
                number = connection.scalar(_ADD_PROGRAM, group[0].program._asdict())
                shared = {"program": number, "seat": seat, "status": Status.IN_QUEUE, "result": {}}
                copied = ("token", "created_at", "callback_state", "stdin", "expected_output")
                rows = [
                    {name: getattr(each, name) for name in copied} | {"options": each.options._asdict()}
                    for each in group
                ]
                connection.execute(_ADD, [row | shared for row in rows])
            if also:
                also(connection)

    def get(self, token: str, wanted: Collection[str]) -> Submission | None:
        """Of the large fields, only those that are `wanted` are read."""
        if not _TOKEN.fullmatch(token):
            return None
        with self._transaction() as connection:
            row = connection.execute(_by_token(_LARGE.intersection(wanted)), {"wanted": token}).mappings().first()
        return _submission(row) if row else None

    def page(self, skipped: int, size: int) -> tuple[list[str], int]:
        """Tokens, newest first, and how many there are in all."""
        query = select(submissions.c.token).order_by(submissions.c.number.desc()).offset(skipped).limit(size)
        with self._transaction() as connection:
            return list(connection.scalars(query)), connection.scalar(select(func.count(submissions.c.number))) or 0

    def unfinished(self, tokens: Sequence[str]) -> list[str]:
        query = select(submissions.c.token).where(submissions.c.token.in_(tokens), submissions.c.finished_at.is_(None))
        with self._transaction() as connection:
            return list(connection.scalars(query.order_by(submissions.c.number)))

    def mark_processing(self, token: str) -> None:
        with self._transaction() as connection:
            connection.execute(_CHANGE_UNFINISHED, {"wanted": token, "status": Status.PROCESSING.value})

    def finish(self, submission: Submission, also: Also = None) -> None:
        """The first result stands, should two servers both run it."""
        result = submission.result._asdict()
        changes = {name: result.pop(name) for name in ("status", *_OUTPUTS)}
        changes |= {"result": result, "finished_at": submission.finished_at}
        changes |= {} if submission.callback_state else {"seat": None}
        with self._transaction() as connection:
            if connection.execute(_CHANGE_UNFINISHED, {"wanted": submission.token, **changes}).rowcount and also:
                also(connection)

    def called_back(self, token: str, state: str) -> None:
        with self._transaction() as connection:
            connection.execute(_CHANGE, {"wanted": token, "callback_state": state, "seat": None})

    def remove(self, token: str) -> None:
        self._remove(submissions.c.token == token)

    def expire(self, finished_before: float) -> None:
        old = select(submissions.c.number).where(
            submissions.c.finished_at < finished_before, submissions.c.seat.is_(None)
        )
        while self._remove(submissions.c.number.in_(old.limit(_EXPIRED_AT_ONCE))):
            pass

    def seats_with_work(self) -> list[int]:
        with self._transaction() as connection:
            return list(connection.scalars(select(submissions.c.seat).where(submissions.c.seat >= 0).distinct()))

    def take_over(self, seat: int, ours: int) -> list[tuple[int, str, bool]]:
        """Returns each one's program, its token, and whether only its callback is left; oldest first."""
        columns = submissions.c
        query = select(columns.program, columns.token, columns.finished_at).where(columns.seat == seat)
        with self._transaction() as connection:
            rows = connection.execute(query.order_by(columns.number)).all()
            connection.execute(update(submissions).where(columns.seat == seat), {"seat": ours})
        return [(program, token, finished_at is not None) for program, token, finished_at in rows]

    def counts(self) -> Counts:
        days = submissions.c.created_at / _DAY
        # A cast cuts off in SQLite, which may have no floor, and rounds in PostgreSQL.
        day, total = cast(days if self._file else func.floor(days), Integer).label("day"), func.count()
        language = programs.c.language_id
        languages = select(language, func.max(programs.c.language_name), total).select_from(submissions.join(programs))
        with self._transaction() as connection:
            return Counts(
                dict(connection.execute(select(day, total).group_by("day")).tuples().all()),
                list(connection.execute(languages.group_by(language)).tuples()),
                dict(connection.execute(select(submissions.c.status, total).group_by("status")).tuples().all()),
            )

    def _remove(self, condition: Any) -> bool:
        in_use = select(submissions.c.number).where(submissions.c.program == programs.c.number).exists()
        with self._transaction() as connection:
            rows = connection.execute(select(submissions.c.number, submissions.c.program).where(condition)).all()
            if rows:
                numbers, their_programs = zip(*rows, strict=True)
                connection.execute(delete(submissions).where(submissions.c.number.in_(numbers)))
                connection.execute(delete(programs).where(programs.c.number.in_(their_programs), ~in_use))
        if rows:
            erase_deleted(self._engine)
        return bool(rows)

    @contextmanager
    def _transaction(self) -> Iterator[Connection]:
        with self._lock, transaction(self._engine) as connection:
            yield connection


@lru_cache
def _by_token(large: frozenset[str]) -> Select[Any]:
    columns = [column for column in (*submissions.c, *programs.c) if column.name not in {"number", *_LARGE} - large]
    return select(*columns).select_from(submissions.join(programs)).where(submissions.c.token == bindparam("wanted"))


def _submission(row: RowMapping) -> Submission:
    return Submission(
        row["token"],
        Program._make(map(row.get, Program._fields)),
        Options(**row["options"]),
        row.get("stdin"),
        row.get("expected_output"),
        row["created_at"],
        row["finished_at"],
        Result(Status(row["status"]), *map(row.get, _OUTPUTS), **row["result"]),
        row["callback_state"],
    )
