"""One fixed harness finds the target, and the types of its parameters, by reflection."""

from counterexample_orchestrator.languages.java import hints, preparing
from counterexample_orchestrator.languages.protocol import Compilation, Recipe, harness
from counterexample_orchestrator.spec.signature import Function, Target
from counterexample_orchestrator.spec.spec import Spec

_SOURCE, _SUPPLIED = "Solution.java", "Supplied.java"
_HARNESS = {
    f"counterexample/{name}.java": f"{name}.java"
    for name in ("Harness", "Requests", "Arguments", "Target", "Nodes", "Encoder", "Trace")
}
_COMPILER_OPTIONS = (
    *("-d", ".", "-encoding", "UTF-8", "-proc:none", "-Xlint:none"),
    "-g",  # so that a NullPointerException names the variable
    "-XDstringConcat=inline",  # or a process's first `+` on strings takes tens of milliseconds
)
_JVM_OPTIONS = (
    *("-XX:+UseSerialGC", "-XX:-UsePerfData", "-XX:ActiveProcessorCount=2", "-Djava.io.tmpdir=."),
    "-XX:-OmitStackTraceInFastThrow",  # or an exception that is thrown often loses its line
    "-XX:StackReservedPages=0",  # or an overflow walks the whole stack, taking more memory than the stack itself
    "-Dsun.reflect.inflationThreshold=2147483647",
)
_BESIDE_THE_HEAP_MIB = 40
_STACK_IN_A_HURRY_MIB = 8


def recipe(target: Target, spec: Spec) -> Recipe:
    function, memory = target.function, spec.memory_limit_mib
    prepared = preparing.prepare(target.file.text)
    files = (
        {_SOURCE: prepared.source, _SUPPLIED: prepared.supplied} if prepared.supplied else {_SOURCE: prepared.source}
    )
    settings = {
        "class": prepared.classes[function.owner or function.name],
        "constructor": [] if function.owner else _erasures(function),
        "methods": {method.name: _erasures(method) for method in function.methods or (function,)},
        "source_file": _SOURCE,
        # A solution's static fields last from call to call, as on a site. The reference is right by definition.
        "resets_statics": prepared.changes_statics and target is spec.reference,
        "stack": (memory << 20) // 4,
        "stack_in_a_hurry": _STACK_IN_A_HURRY_MIB << 20,
    }
    # The heap starts small and grows only with what is alive, so garbage never fills the limit.
    heap = f"-Xmx{max(memory - _BESIDE_THE_HEAP_MIB, memory // 2)}m", f"-Xms{memory // 8}m", f"-Xmn{memory // 16}m"
    preview = [flag for flag in spec.compiler_flags if flag == "--enable-preview"]
    arguments = "java", *heap, *_JVM_OPTIONS, *preview, "-cp", ".", "counterexample.Harness"
    options = *_COMPILER_OPTIONS, *spec.compiler_flags, *_HARNESS, *(name for name in files if name != _SOURCE)
    sources = {name: source.encode() for name, source in files.items()}
    sources |= {path: harness("java", name) for path, name in _HARNESS.items()}
    return Recipe("", arguments, sources, settings=settings, compilation=Compilation("java", _SOURCE, options))


def _erasures(function: Function) -> list[str]:
    return [hints.erasure(parameter.hint_text) for parameter in function.parameters]
