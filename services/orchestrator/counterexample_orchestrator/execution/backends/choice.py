"""The back end that the settings name. There is never a fallback to another."""

from importlib.util import find_spec

from counterexample import settings
from counterexample.errors import InvalidInput
from counterexample_orchestrator.execution.backend import Backend
from counterexample_orchestrator.execution.backends.sandbox_backend import SandboxBackend
from counterexample_orchestrator.execution.backends.sandbox_pool import SandboxPool


def chosen_backend(sandbox_address: str) -> Backend:
    """`sandbox_address` may list several, with commas. A single Unix socket is a child, which no other can replace."""
    if settings.backend() == "sandbox":
        if sandbox_address.startswith("unix:") and ",unix:" not in sandbox_address:
            return SandboxBackend(sandbox_address)
        if not (addresses := sandbox_address.replace(",", " ").split()):
            raise InvalidInput("--sandbox takes a sandbox's address, or several with commas between them")
        return SandboxPool(addresses)
    if settings.backend() == "judge0":
        # Loaded only now: requests and pydantic would slow every start.
        from counterexample_orchestrator.execution.backends.judge0.backend import Judge0Backend

        return Judge0Backend.from_settings()
    if settings.backend() == "contree":
        if not find_spec("contree_client"):
            raise InvalidInput(
                "COUNTEREXAMPLE_BACKEND=contree needs an extra; in a clone, run pip install '.[contree]'"
            )
        from counterexample_orchestrator.execution.backends.contree.backend import ContreeBackend

        return ContreeBackend.from_settings()
    raise InvalidInput(f"COUNTEREXAMPLE_BACKEND can be sandbox or judge0 or contree, not {settings.backend()[:40]!r}")
