"""Many identical attacks at once. Each should get the verdict that one gets alone."""

import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.attacking import describe, services
from counterexample.client import Client
from counterexample.v1.orchestrator_pb2 import Attack, Budget, StartRunRequest
from counterexample.v1.sandbox_pb2 import File

_COINS = Path(__file__).resolve().parents[2] / "examples" / "coin_change"
_CROWDS = 32, 200


def identical_attacks() -> Iterator[str]:
    with services() as client:
        alone = _outcome(client)
        yield f"alone: {alone}"
        for size in _CROWDS:
            started = time.monotonic()
            with ThreadPoolExecutor(size) as pool:
                outcomes = Counter(pool.map(_outcome, [client] * size))
            yield f"{size} at once: {outcomes.pop(alone, 0)} as alone, in {time.monotonic() - started:.1f} s"
            yield from (f"  {count} times: {outcome}" for outcome, count in outcomes.items())


def _outcome(client: Client) -> str:
    solution, reference, problem = (
        File(name=name, content=(_COINS / name).read_bytes()) for name in ("greedy.py", "brute.py", "problem.md")
    )
    attack = Attack(solution=solution, reference=reference, problem=problem, afresh=True)
    return describe(client.run(StartRunRequest(attack=attack, budget=Budget(), trust_code=True, no_model=True)))
