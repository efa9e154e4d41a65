"""The outcomes and costs of live repairs, which the router reads."""

from sqlalchemy import Engine, func, insert, select

from counterexample.serving.database import transaction
from counterexample.v1.repair_pb2 import Calibration
from counterexample_orchestrator.runs.schema import calibration


class CalibrationData:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def add(self, run_id: str, kind: str, tier: str, model: str, verified: bool, nano_usd: int) -> None:
        row = {"run_id": run_id, "kind": kind, "tier": tier, "model": model}
        with transaction(self._engine) as connection:
            connection.execute(insert(calibration), {**row, "verified": int(verified), "nano_usd": nano_usd})

    def summary(self) -> list[Calibration]:
        groups = calibration.c.kind, calibration.c.tier, calibration.c.model
        query = select(*groups, func.count(), func.sum(calibration.c.verified), func.sum(calibration.c.nano_usd))
        with transaction(self._engine) as connection:
            rows = connection.execute(query.group_by(*groups).order_by(*groups)).all()
        return [
            Calibration(kind=kind, tier=tier, model=model, repairs=repairs, verified=int(verified), nano_usd=int(cost))
            for kind, tier, model, repairs, verified, cost in rows
        ]
