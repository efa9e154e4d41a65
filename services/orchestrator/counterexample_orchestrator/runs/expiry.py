"""Deleting runs once they have been kept for COUNTEREXAMPLE_KEEP_DAYS."""

import logging
import math
import threading
import time

from counterexample import settings
from counterexample.errors import Unavailable
from counterexample.serving import logs
from counterexample_orchestrator.runs.store import Store

_DAY = 86_400
_LONGEST_PAUSE_SECONDS = 600

_log = logging.getLogger(__name__)


def start_expiring(store: Store) -> None:
    """Raises InvalidInput for a bad setting."""
    if math.isfinite(days := settings.number("KEEP_DAYS", math.inf, 0.00001, 36_500)):
        threading.Thread(target=_keep_expiring, args=(store, days * _DAY), daemon=True).start()


def _keep_expiring(store: Store, seconds: float) -> None:
    while True:
        try:
            if count := store.expire(time.time() - seconds):
                _log.info("runs expired", extra=logs.fields(runs=count))
        except Unavailable as error:
            _log.warning("old runs could not be deleted: %s", error)
        time.sleep(min(_LONGEST_PAUSE_SECONDS, seconds / 2))
