"""A program on stdin and stdout, as something that Runner can call. harnesses/console_harness.py has the lines."""

from typing import cast

from counterexample.v1 import sandbox_pb2 as pb
from counterexample_orchestrator import languages
from counterexample_orchestrator.execution import crashes, outcomes, programs
from counterexample_orchestrator.execution.backend import Backend, Conversation, Jailing
from counterexample_orchestrator.execution.builds import COMMAND_FILE, holding
from counterexample_orchestrator.execution.faults import Fault
from counterexample_orchestrator.execution.jail_per_run import JailPerRun
from counterexample_orchestrator.execution.outcomes import RawOutcome
from counterexample_orchestrator.execution.programs import Harnessed, harnesses
from counterexample_orchestrator.languages.protocol import LaunchTerms, Recipe, flags_for
from counterexample_orchestrator.languages.scripts import OWN_FOLDER
from counterexample_orchestrator.spec.signature import Target
from counterexample_orchestrator.spec.spec import Spec

MOST_OUTPUT = 32 << 20

_DRIVER_BYTES = 24 << 20


def harness(target: Target, spec: Spec, trust_code: bool) -> Harnessed:
    """A request is `[stdin]`, and the answer is what was printed, with its white space normalised."""
    return assemble(target, spec, spec.memory_limit_mib << 20, trust_code, is_tool=False)


def assemble(target: Target, spec: Spec, memory: int, trust_code: bool, *, is_tool: bool) -> Harnessed:
    """A tool has no sanitizer, and each reply about it is whole: its status, its stdout and its stderr."""
    support = languages.support(target.file.language)
    launch = support.launch(target.file, LaunchTerms(spec, memory, not is_tool, flags_for(target, spec)))
    settings = {
        "source": launch.source,
        "is_built": bool(launch.compilation),
        "flags": launch.flags,
        "entry": launch.entry,
        "host": launch.host,
        "is_sanitized": support.has_sanitizers and not is_tool,
        "is_quick": False,
        "check": launch.check,
        "verbatim": is_tool,
        "most_output": MOST_OUTPUT,
    }
    files = {**launch.files, **harnesses(__file__)}
    recipe = Recipe("python", (f"{OWN_FOLDER}/console_harness.py",), files, settings, launch.compilation)
    code = programs.assemble(target, recipe._replace(uses_packages=launch.uses_packages), memory, trust_code)
    if code.plain:
        # The jail's limit has room for the driver too, so the program's own peak is held to the problem's limit.
        code.plain.settings.update(host=None, is_sanitized=False, most_memory=memory)
    quick = settings | {"is_sanitized": False, "is_quick": True, "flags": (*launch.flags, *launch.quick_flags)}
    if launch.compilation and launch.quick_options:
        unchecked = launch.compilation._replace(options=launch.quick_options, plain_options=None)
        rebuilt = recipe._replace(settings=quick, compilation=unchecked)
        code = code._replace(quick=programs.assemble(target, rebuilt, memory, trust_code))
    elif launch.quick_flags or not launch.compilation:
        code = code._replace(quick=code._replace(settings=quick))
    for build in filter(None, (code, code.plain, code.quick)):
        limits = build.program.limits
        limits.memory_bytes = min(limits.memory_bytes + _DRIVER_BYTES + launch.runtime_bytes, 16 << 30)
        limits.file_bytes, limits.disk_bytes, limits.processes = MOST_OUTPUT, 8 * MOST_OUTPUT, 128
    return code


def drives(code: Harnessed) -> bool:
    return "verbatim" in code.settings


def converse(backend: Backend, code: Harnessed, program: pb.Program) -> Conversation:
    # Mono reads its own memory map, which a jail shows only to its first process.
    if drives(code) and code.target.file.language == "csharp" and isinstance(backend, Jailing):
        return JailPerRun(backend, without_driver(code, program), bool(code.settings["verbatim"]))
    return backend.converse(program)


def without_driver(code: Harnessed, built: pb.Program) -> pb.Program:
    """The program as a jail's first process."""
    program = holding(built, (file for file in built.files if file.name not in harnesses(__file__)))
    program.arguments[:] = [str(code.settings["source"])]
    if code.build:
        tool, *words = next(file.content for file in built.files if file.name == COMMAND_FILE).decode().split()
        flags, entry = (cast(tuple[str, ...], code.settings[key]) for key in ("flags", "entry"))
        program.toolchain, program.arguments[:] = "", [tool, *words[:-1], *flags, *(entry or words[-1:])]
    return program


def outcome(code: Harnessed, reply: bytes, *, is_load: bool) -> RawOutcome:
    """The harness only says how a program ended; its stderr is read here."""
    ended = crashes.read_exit(reply) if is_load or not code.settings["verbatim"] else None
    return fault_of(code, ended) if ended else reply


def fault_of(code: Harnessed, ended: crashes.Exit) -> Fault:
    source, stack_bytes = str(code.settings["source"]), code.program.limits.stack_bytes
    most_memory = cast(int, code.settings.get("most_memory", 0))
    if not ended.status and 0 < most_memory < ended.peak_memory:
        return outcomes.out_of_memory(most_memory)
    fault = crashes.explain(ended, code.target.file.language, source, stack_bytes)
    return crashes.settled(fault, code.target.file)
