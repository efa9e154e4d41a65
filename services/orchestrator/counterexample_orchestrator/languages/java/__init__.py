"""Java."""

from counterexample_orchestrator.languages import syntax
from counterexample_orchestrator.languages.error_text import Error, first, last, line_of
from counterexample_orchestrator.languages.instrumentation import braces
from counterexample_orchestrator.languages.java import calling, nodes, signature
from counterexample_orchestrator.languages.protocol import Compilation, LanguageSupport, Launch, LaunchTerms, harness
from counterexample_orchestrator.languages.surveys import Change
from counterexample_orchestrator.spec.files import TextFile

_HOST = "ConsoleHost"
# Joining strings through invokedynamic would add a third to the start.
_OPTIONS = ("-d", ".", "-encoding", "UTF-8", "-nowarn", "-proc:none", "-XDstringConcat=inline")
HOST = Compilation("java", f"{_HOST}.java", _OPTIONS)
# Each run has new classes, on which the optimising compiler would spend more than it saves.
_QUICK = ("-XX:TieredStopAtLevel=1",)


class _Probes(braces.BraceInstrumenter):
    """The harness has their runtime."""

    prefix = "counterexample.Trace."
    mutant_switch = "counterexample.Trace.mutant"

    def is_well_typed(self, change: Change) -> bool:
        """`char c = 0` takes only a constant."""
        return bool(change.expression) and not change.replacement.isdigit()


class Java(LanguageSupport):
    grammar = "java"
    instrumenter = _Probes(grammar)
    parse = staticmethod(signature.parse)
    recipe = staticmethod(calling.recipe)

    def launch(self, file: TextFile, terms: LaunchTerms) -> Launch:
        package, name = _names(file.text)
        source = f"{name}.java"
        compilation = Compilation("java", source, (*_OPTIONS, *terms.compiler_flags, HOST.source))
        return hosted(file, compilation, package + name, terms)

    def last_error(self, text: str, source: str) -> Error | None:
        start = first(r'Exception in thread ".*?" ', text)
        trace = text[start.end() :] if start else ""
        error = last(r"(?:\A|^Caused by: )(?:\w+[.$])*(\w+)(?:: (.*))?$", trace)
        return (
            (error[1], error[2] or "", line_of(first(rf"\({source}:(\d+)\)", trace[error.end() :]))) if error else None
        )


def hosted(file: TextFile, compilation: Compilation, main_class: str, terms: LaunchTerms) -> Launch:
    properties = {"ONLINE_JUDGE": "true", "counterexample.main": main_class, "counterexample.stack": terms.memory_bytes}
    # Otherwise a hot exception loses its message and its line.
    flags = ("-XX:-OmitStackTraceInFastThrow", *(f"-D{key}={value}" for key, value in properties.items()))
    files = {compilation.source: file.text.encode(), HOST.source: harness("java", HOST.source)}
    return Launch(
        compilation.source, files, compilation, flags, (_HOST,), host=(), runtime_bytes=128 << 20, quick_flags=_QUICK
    )


def _names(text: str) -> tuple[str, str]:
    """Returns the package with its dot, and the public class, after which javac wants the file named."""
    root = syntax.root_of(text, "java")
    public = (
        declared for declared in syntax.parts(root, *nodes.TYPE_DECLARATIONS) if "public" in nodes.modifiers(declared)
    )
    return nodes.package_prefix(root), next(map(syntax.field, public), "Main")[:200]


SUPPORT = Java()
