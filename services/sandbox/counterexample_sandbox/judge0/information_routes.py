"""The routes that describe the server."""

import os
import platform
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import psutil
from flask import Flask, Response, abort
from flask.typing import ResponseReturnValue

from counterexample import __version__
from counterexample_sandbox.jail.client import Jail
from counterexample_sandbox.judge0 import VERSION, fields, parameters
from counterexample_sandbox.judge0.access import Access
from counterexample_sandbox.judge0.archived import ARCHIVED
from counterexample_sandbox.judge0.dispatcher import Dispatcher
from counterexample_sandbox.judge0.settings import Published, Settings
from counterexample_sandbox.judge0.store import Store
from counterexample_sandbox.judge0.submissions import Status
from counterexample_sandbox.languages.installed import Installed

_STATISTICS_SECONDS = 600
_DAY = 86_400
_LICENSE = "This is Counterexample, an independent implementation of the Judge0 API. It holds none of Judge0's code.\n"


class InformationRoutes:
    def __init__(
        self,
        settings: Settings,
        access: Access,
        languages: Mapping[int, Installed],
        jail: Jail,
        store: Store,
        dispatcher: Dispatcher,
    ) -> None:
        self._settings = settings
        self._access = access
        self._languages = languages
        self._jail = jail
        self._store = store
        self._dispatcher = dispatcher
        self._statistics: tuple[float, dict[str, object]] = 0, {}

    def register(self, app: Flask) -> None:
        for view in (self.about, self.config_info, self.docs, self.isolate, self.isolation, self.languages):
            app.get(f"/{view.__name__}")(view)
        for view in (self.license, self.statistics, self.statuses, self.system_info, self.version, self.workers):
            app.get(f"/{view.__name__}")(view)
        app.get("/")(self.home)
        app.get("/languages/all")(self.all_languages)
        app.get("/languages/<int:number>")(self.language)
        app.post("/authenticate")(self.authenticate)
        app.post("/authorize")(self.authorize)

    def home(self) -> ResponseReturnValue:
        return self.docs() if self._settings.use_docs_as_homepage else ""

    def docs(self) -> ResponseReturnValue:
        return Path(__file__).with_name("docs.html").read_text()

    def authenticate(self) -> ResponseReturnValue:
        return ""

    def authorize(self) -> ResponseReturnValue:
        self._access.authorize()
        return ""

    def about(self) -> ResponseReturnValue:
        return {"version": VERSION, "homepage": "", "source_code": "", "maintainer": f"Counterexample {__version__}"}

    def version(self) -> ResponseReturnValue:
        return Response(VERSION, mimetype="text/plain")

    def license(self) -> ResponseReturnValue:
        return Response(_LICENSE, mimetype="text/plain")

    def isolate(self) -> ResponseReturnValue:
        text = f"The jail of Counterexample {__version__}, {self._jail.layers.tier} tier; /isolation lists its layers\n"
        return Response(text, mimetype="text/plain")

    def isolation(self) -> ResponseReturnValue:
        layers = self._jail.layers
        described = [{"name": name, "active": active, "detail": detail} for name, active, detail in layers.describe()]
        return {"tier": layers.tier, "layers": described, "gaps": layers.gaps()}

    def statuses(self) -> ResponseReturnValue:
        return [{"id": status.value, "description": status.description} for status in Status]

    def languages(self) -> ResponseReturnValue:
        return [{"id": number, "name": name} for name, number in self._by_name() if number in self._languages]

    def all_languages(self) -> ResponseReturnValue:
        return [
            {"id": number, "name": name, "is_archived": number not in self._languages}
            for name, number in self._by_name()
        ]

    def language(self, number: int) -> ResponseReturnValue:
        installed = self._languages.get(number)
        entry = installed.language if installed and not installed.language.is_project else None
        return {
            "id": number,
            "name": installed.name if installed else ARCHIVED.get(number) or abort(404),
            "is_archived": installed is None,
            "source_file": entry and entry.source_file,
            "compile_cmd": entry and entry.compile,
            "run_cmd": entry and entry.run,
        }

    def config_info(self) -> ResponseReturnValue:
        return {
            **self._settings.model_dump(include=set(Published.model_fields)),
            "allowed_languages_for_compile_options": self._settings.allowed_languages_for_compiler_options,
            "submission_cache_duration": 0.0,
            "enable_network": False,
            "allow_enable_network": False,
        }

    def system_info(self) -> ResponseReturnValue:
        return _processor() | {
            "Mem": _pretty(psutil.virtual_memory().total),
            "Swap": _pretty(psutil.swap_memory().total),
        }

    def workers(self) -> ResponseReturnValue:
        queue, count = self._dispatcher, self._settings.count
        states = {"available": count, "idle": count - queue.working, "working": queue.working, "paused": 0}
        return [{"queue": VERSION, "size": queue.waiting, **states, "failed": queue.failed}]

    def statistics(self) -> ResponseReturnValue:
        if parameters.is_on("invalidate_cache") or time.time() > self._statistics[0]:
            self._statistics = time.time() + _STATISTICS_SECONDS, self._count()
        return self._statistics[1]

    def _by_name(self) -> list[tuple[str, int]]:
        names = ARCHIVED | {number: language.name for number, language in self._languages.items()}
        return sorted((name, number) for number, name in names.items())

    def _count(self) -> dict[str, object]:
        now, counts, size = time.time(), self._store.counts(), self._store.size_bytes
        today = int(now // _DAY)
        days = {
            f"{datetime.fromtimestamp(day * _DAY, UTC):%F}": counts.by_day.get(day, 0)
            for day in range(today - 1, today - 31, -1)
        }
        return {
            "created_at": fields.timestamp(now),
            "cached_until": fields.timestamp(now + _STATISTICS_SECONDS),
            "submissions": {
                "total": sum(counts.by_day.values()),
                "today": counts.by_day.get(today, 0),
                "last_30_days": days,
            },
            "languages": [
                {"language": {"id": number, "name": name}, "count": count}
                for number, name, count in sorted(counts.by_language, key=lambda row: -row[2])
            ],
            "statuses": [
                {"status": {"id": status, "name": Status(status).description}, "count": count}
                for status, count in sorted(counts.by_status.items(), key=lambda row: -row[1])
            ],
            "database": {"size_pretty": _pretty(size), "size_in_bytes": size},
        }


@cache
def _processor() -> dict[str, str]:
    rows = {"Architecture": platform.machine(), "CPU(s)": str(os.cpu_count())}
    with suppress(OSError, subprocess.SubprocessError):
        listing = subprocess.run(["lscpu"], capture_output=True, text=True, timeout=5, check=True).stdout
        rows |= {name.strip(): value.strip() for name, _, value in (row.partition(":") for row in listing.splitlines())}
    return rows


def _pretty(size: int) -> str:
    return next(
        (f"{size / (1 << bits):.1f} {unit}" for bits, unit in ((30, "GB"), (20, "MB")) if size >> bits),
        f"{size >> 10} kB",
    )
