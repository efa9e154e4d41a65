"""Java."""

import re

from counterexample_orchestrator.languages import syntax
from counterexample_orchestrator.languages.error_text import Error, first, last, line_of
from counterexample_orchestrator.languages.instrumentation import braces
from counterexample_orchestrator.languages.java import calling, signature
from counterexample_orchestrator.languages.protocol import (
    Compilation,
    Instrumenter,
    LanguageSupport,
    Launch,
    LaunchTerms,
    Recipe,
    Throw,
    harness,
)
from counterexample_orchestrator.languages.surveys import Change, Survey
from counterexample_orchestrator.spec.files import TextFile
from counterexample_orchestrator.spec.signature import Module, Target
from counterexample_orchestrator.spec.spec import Spec

_NOISE = re.compile(r"//.*|/\*(?s:.*?)(?:\*/|\Z)|\"(?:\\.|[^\"\\\n])*+\"?|'(?:\\.|[^'\\\n])*+'?")
_PART = re.compile(r"[{};]|\bpublic\b|\b(package|class|interface|enum|record)\s+([\w$.]+)")
_HOST = "ConsoleHost"
# Joining strings through invokedynamic would add a third to the start.
_OPTIONS = ("-d", ".", "-encoding", "UTF-8", "-nowarn", "-proc:none", "-XDstringConcat=inline")


class _Probes(Instrumenter):
    """The harness has their runtime."""

    prefix = "counterexample.Trace."
    mutant_switch = "counterexample.Trace.mutant"

    def survey(self, source: str, entry: str) -> Survey:
        return braces.survey(source, "java", entry)

    def is_well_typed(self, change: Change) -> bool:
        """`char c = 0` takes only a constant."""
        return bool(change.expression) and not change.replacement.isdigit()


class Java(LanguageSupport):
    takes_compiler_flags = True
    instrumenter = _Probes()

    def launch(self, file: TextFile, terms: LaunchTerms) -> Launch:
        package, name = _names(file.text)
        source, host = f"{name}.java", f"{_HOST}.java"
        main, stack = package + name, terms.memory_bytes
        properties = {"ONLINE_JUDGE": "true", "counterexample.main": main, "counterexample.stack": stack}
        # Otherwise a hot exception loses its message and its line.
        flags = ("-XX:-OmitStackTraceInFastThrow", *(f"-D{key}={value}" for key, value in properties.items()))
        files = {source: file.text.encode(), host: harness("java", host)}
        compilation = Compilation("java", source, (*_OPTIONS, *terms.compiler_flags, host))
        return Launch(source, files, compilation, flags, (_HOST,), host=(), runtime_bytes=128 << 20)

    def last_error(self, text: str, source: str) -> Error | None:
        start = first(r'Exception in thread ".*?" ', text)
        trace = text[start.end() :] if start else ""
        error = last(r"(?:\A|^Caused by: )(?:\w+[.$])*(\w+)(?:: (.*))?$", trace)
        return (
            (error[1], error[2] or "", line_of(first(rf"\({source}:(\d+)\)", trace[error.end() :]))) if error else None
        )

    def throws(self, source: str) -> tuple[Throw, ...]:
        return syntax.throws(source, "java")

    def parse(self, file: TextFile) -> Module:
        return signature.parse(file)

    def recipe(self, target: Target, spec: Spec) -> Recipe:
        return calling.recipe(target, spec)


def _names(text: str) -> tuple[str, str]:
    """Returns the package with its dot, and the public class, after which javac wants the file named."""
    package, depth, is_public = "", 0, False
    for part in _PART.finditer(_NOISE.sub(" ", text)):
        depth += {"{": 1, "}": -1}.get(part[0], 0)
        if part[1] == "package":
            package = f"{part[2]}."
        elif part[1] and is_public and not depth:
            return package, part[2][:200]
        is_public = part[0] == "public"
    return package, "Main"


SUPPORT = Java()
