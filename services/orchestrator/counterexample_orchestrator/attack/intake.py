"""From a request to a job that is ready to run, or to a refusal."""

from counterexample.errors import InvalidInput, NeedsConsent, NotReady
from counterexample.v1 import sandbox_pb2
from counterexample.v1.events_pb2 import RunStarted
from counterexample.v1.orchestrator_pb2 import Attack, StartRunRequest
from counterexample_orchestrator.attack.job import AttackJob
from counterexample_orchestrator.execution.backend import Backend
from counterexample_orchestrator.execution.programs import TOOLCHAINS
from counterexample_orchestrator.problem import files
from counterexample_orchestrator.problem.spec import Spec
from counterexample_orchestrator.problem.understanding import Submission, understand
from counterexample_orchestrator.runs.budget import Budget

_LONGEST_NAME = 4096


def prepare(request: StartRunRequest, backend: Backend) -> tuple[RunStarted, AttackJob]:
    attack = request.attack
    budget = Budget(request.budget)
    spec = understand(_submission(attack))
    offer = backend.describe()
    _check_offer(offer, spec, request.trust_code)
    started = RunStarted(
        seed=request.seed,
        solution_name=attack.solution.name,
        repeat_arguments=_repeat_arguments(request),
        isolation=offer.isolation,
    )
    return started, AttackJob(spec, backend, budget, request.seed, request.trust_code, attack.skip_examples)


def _submission(attack: Attack) -> Submission:
    def read(file: sandbox_pb2.File) -> files.TextFile:
        if len(file.name) > _LONGEST_NAME or "\0" in file.name:
            raise InvalidInput(f"a file's name may have at most {_LONGEST_NAME:,} characters, and no NUL")
        return files.decode(file.name, file.content)

    if not attack.HasField("solution"):
        raise InvalidInput("the request has no solution to attack")
    return Submission(
        solution=read(attack.solution),
        reference=read(attack.reference) if attack.HasField("reference") else None,
        problem=read(attack.problem) if attack.HasField("problem") else None,
        spec=read(attack.spec) if attack.HasField("spec") else None,
        function=attack.function,
        requirements=list(attack.requirements),
        time_limit=attack.time_limit_seconds if attack.HasField("time_limit_seconds") else None,
        memory_limit_mib=attack.memory_limit_mib if attack.HasField("memory_limit_mib") else None,
    )


def _check_offer(offer: sandbox_pb2.DescribeSandboxResponse, spec: Spec, trust_code: bool) -> None:
    needed = {TOOLCHAINS[target.file.language] for target in (spec.solution, spec.reference) if target}
    for toolchain in offer.toolchains:
        if toolchain.name in needed and not toolchain.usable:
            raise NotReady(toolchain.problem)
    most = offer.most_limits
    if 0 < most.cpu_seconds < spec.time_limit:
        raise NotReady(
            f"the server cannot give a call {spec.time_limit:g} s; pass --time-limit {most.cpu_seconds:g} or less"
        )
    if 0 < most.memory_bytes < spec.memory_limit_mib << 20:
        remedy = f"pass --memory-limit {most.memory_bytes >> 20} or less"
        raise NotReady(f"the server cannot give a call {spec.memory_limit_mib} MiB; {remedy}")
    if offer.isolation.tier == sandbox_pb2.TIER_LIMITS_ONLY and not trust_code:
        raise NeedsConsent(
            "the sandbox here can limit time and memory but cannot keep code away from your files or the network; "
            "if you trust this code, pass --trust-my-code"
        )


def _repeat_arguments(request: StartRunRequest) -> list[str]:
    attack, budget = request.attack, request.budget
    name = attack.solution.name
    words = ["attack", f"./{name}" if name.startswith("-") else name]
    for flag in ("reference", "problem", "spec"):
        words += [f"--{flag}", getattr(attack, flag).name] if attack.HasField(flag) else []
    words += ["--function", attack.function] if attack.function else []
    words += [word for requirement in attack.requirements for word in ("--require", requirement)]
    numbers = {
        "--time-limit": attack.HasField("time_limit_seconds") and attack.time_limit_seconds,
        "--memory-limit": attack.HasField("memory_limit_mib") and attack.memory_limit_mib,
        "--max-seconds": budget.HasField("max_seconds") and budget.max_seconds,
        "--max-runs": budget.HasField("max_runs") and budget.max_runs,
    }
    words += [word for flag, number in numbers.items() if number for word in (flag, str(number).removesuffix(".0"))]
    words += ["--skip-examples"] if attack.skip_examples else []
    words += ["--trust-my-code"] if request.trust_code else []
    return [*words, "--seed", str(request.seed)]
