"""From a request to a job that is ready to run, or to a refusal."""

from counterexample import money
from counterexample.errors import InvalidInput, NeedsConsent, NotReady
from counterexample.v1 import sandbox_pb2
from counterexample.v1.events_pb2 import RunStarted
from counterexample.v1.orchestrator_pb2 import Attack, StartRunRequest
from counterexample_orchestrator.attack import notes
from counterexample_orchestrator.attack.job import AttackJob
from counterexample_orchestrator.attack.outside import Outside
from counterexample_orchestrator.attack.preparation import Help
from counterexample_orchestrator.execution.backend import Backend
from counterexample_orchestrator.execution.programs import TOOLCHAINS
from counterexample_orchestrator.problem import files
from counterexample_orchestrator.problem.domains import ANYTHING, Domain
from counterexample_orchestrator.problem.parameters import UnknownType
from counterexample_orchestrator.problem.spec import Spec
from counterexample_orchestrator.problem.understanding import Submission, Supplement, understand
from counterexample_orchestrator.runs.budget import Budget

_LONGEST_NAME = 4096


def prepare(request: StartRunRequest, backend: Backend, outside: Outside | None = None) -> tuple[RunStarted, AttackJob]:
    attack, outside = request.attack, outside or Outside()
    budget = Budget(request.budget, backend.slowness)
    submission = _submission(attack)
    if request.no_model and request.HasField("replay"):
        raise InvalidInput("--replay serves a model's replies, and --no-model wants none; pass one of them")
    wants_model = request.HasField("replay") or (outside.has_model and not request.no_model)
    spec = _understand_for_model(submission) if wants_model else understand(submission)
    has_statement = bool(submission.problem or spec.solution.function.documentation.strip())
    help = Help(submission, outside, research=attack.research if attack.HasField("research") else None)
    if wants_model and has_statement:
        help = _with_model(help, request, spec)
    elif wants_model:
        spec = understand(submission)
    offer = backend.describe()
    _check_offer(offer, spec, request.trust_code, needs_python=bool(help.provider and not spec.reference))
    started = RunStarted(
        seed=request.seed,
        solution_name=attack.solution.name,
        repeat_arguments=_repeat_arguments(request),
        isolation=offer.isolation,
    )
    suggestions = []
    if not (spec.reference or help.provider or request.no_model):
        suggestions = [notes.NO_MODEL, notes.PASTE_THE_PROMPT] if has_statement else [notes.NO_STATEMENT]
    job = AttackJob(spec, backend, budget, request.seed, request.trust_code, attack.skip_examples, help, suggestions)
    return started, job


def oracle_prompt(attack: Attack) -> str:
    from counterexample_orchestrator.attack.brief import Brief

    submission = _submission(attack)
    brief = Brief(submission, _understand_for_model(submission))
    if not brief.statement:
        raise InvalidInput("an oracle is written from a statement; pass --problem FILE, or write a docstring")
    prompt = brief.oracle()
    return f"{prompt.instructions}\n\n{prompt.request}"


def _understand_for_model(submission: Submission) -> Spec:
    """A type that nothing gives is left open, for the model to read."""
    open_types: dict[str, Domain] = {}
    while True:
        try:
            return understand(submission, Supplement(types=open_types))
        except UnknownType as error:
            open_types[error.parameter] = ANYTHING


def _with_model(help: Help, request: StartRunRequest, spec: Spec) -> Help:
    from counterexample_orchestrator.attack.brief import Brief
    from counterexample_orchestrator.models.replay import ReplayProvider

    provider = ReplayProvider(request.replay) if request.HasField("replay") else help.outside.provider
    designs_inputs = not request.attack.skip_model_generators
    return help._replace(provider=provider, brief=Brief(help.submission, spec), designs_inputs=designs_inputs)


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


def _check_offer(offer: sandbox_pb2.DescribeSandboxResponse, spec: Spec, trust_code: bool, needs_python: bool) -> None:
    needed = {TOOLCHAINS[target.file.language] for target in (spec.solution, spec.reference) if target}
    needed |= {TOOLCHAINS["python"]} if needs_python else set()  # a model's oracle is always in Python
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
        "--max-wall-seconds": budget.HasField("max_wall_seconds") and budget.max_wall_seconds,
    }
    words += [word for flag, number in numbers.items() if number for word in (flag, str(number).removesuffix(".0"))]
    words += ["--max-model-calls", str(budget.max_model_calls)] if budget.HasField("max_model_calls") else []
    words += ["--max-usd", money.digits(budget.max_nano_usd)] if budget.HasField("max_nano_usd") else []
    words += ["--replay", request.replay.name] if request.HasField("replay") else []
    switches = {
        "--research" if attack.research else "--no-research": attack.HasField("research"),
        "--no-model": request.no_model,
        "--no-model-generators": attack.skip_model_generators,
        "--skip-examples": attack.skip_examples,
        "--trust-my-code": request.trust_code,
    }
    words += [flag for flag, is_on in switches.items() if is_on]
    return [*words, "--seed", str(request.seed)]
