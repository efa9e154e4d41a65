"""Logs on stderr, as text or as one JSON object a line. Each line names the run that its thread is working for."""

import json
import logging
from contextvars import ContextVar
from datetime import UTC, datetime

from counterexample import settings

current_run = ContextVar("current_run", default="")


def start_logging(service: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter((_Json if settings.log_format() == "json" else _Text)(service))
    level = logging.getLevelNamesMapping().get(settings.log_level(), logging.WARNING)
    logging.basicConfig(level=level, handlers=[handler])


def fields(**values: str | float) -> dict[str, object]:
    """For a logging call's `extra`."""
    return {"fields": values}


def _fields_of(record: logging.LogRecord) -> dict[str, object]:
    run: dict[str, object] = {"run": current_run.get()} if current_run.get() else {}
    return run | dict(getattr(record, "fields", {}))


class _Text(logging.Formatter):
    def __init__(self, service: str) -> None:
        super().__init__(f"%(asctime)s {service} %(levelname)s %(message)s")

    def formatMessage(self, record: logging.LogRecord) -> str:
        pairs = (f"{name}={json.dumps(value)}" for name, value in _fields_of(record).items())
        return " ".join([super().formatMessage(record), *pairs])


class _Json(logging.Formatter):
    def __init__(self, service: str) -> None:
        super().__init__()
        self._service = service

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "service": self._service,
            "message": record.getMessage(),
            **_fields_of(record),
        }
        return json.dumps(entry | ({"error": self.formatException(record.exc_info)} if record.exc_info else {}))
