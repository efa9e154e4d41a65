"""How a whole program is built and started in each language, as a judge would do it."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from counterexample_orchestrator.execution.programs import harness_source
from counterexample_orchestrator.languages import Compilation, native
from counterexample_orchestrator.spec.files import ENDINGS, TextFile
from counterexample_orchestrator.spec.spec import Spec
from counterexample_orchestrator.spec.values import Language

# The catalogue starts `./main` or `Main.exe`, which take their names from the source.
_COMPILED: dict[Language, tuple[str, tuple[str, ...]]] = {
    "go": ("main.go", ("-ldflags=-s -w",)),
    "rust": ("main.rs", ("-O", "--cfg=ONLINE_JUDGE", "-Awarnings", "-Clink-arg=-s")),
    "pascal": ("main.pas", ("-O2", "-gl", "-XX", "-Sg", "-dONLINE_JUDGE", "-v0", "-l-")),
    "csharp": ("Main.cs", ("-optimize+", "-debug", "-warn:0", "-d:ONLINE_JUDGE", "-r:System.Numerics")),
}
_TAKE_FLAGS = ("c", "cpp", "java", *_COMPILED)
_SYNTAX_CHECKS = {"ruby": "-c", "perl": "-c", "php": "-l", "bash": "-n"}
_PHP_SETTINGS = ("display_errors=stderr", "log_errors=0", "memory_limit=-1")
_NEEDS_GEMS = re.compile(r"\brequire\b(?![ (]{1,2}['\"]set['\"])|\bGem\b")
_ES_MODULE = re.compile(r"^(?:import[ \t]*[{*'\"]|(?:import|export)[ \t]+[\w{])", re.MULTILINE)
_JAVA_NOISE = re.compile(r"//.*|/\*(?s:.*?)(?:\*/|\Z)|\"(?:\\.|[^\"\\\n])*+\"?|'(?:\\.|[^'\\\n])*+'?")
_JAVA_PART = re.compile(r"[{};]|\bpublic\b|\b(package|class|interface|enum|record)\s+([\w$.]+)")
_JAVA_HOST = "ConsoleHost"
_MOST_NODE_STACK = 256 << 20


class Launch(NamedTuple):
    source: str  # the name under which errors know the user's file
    files: Mapping[str, bytes]
    compilation: Compilation | None = None  # None for Python, which every back end has
    # Changes to the catalogue's command: these go before its last word, and `entry` replaces that.
    flags: tuple[str, ...] = ()
    entry: tuple[str, ...] = ()
    # Where one process can serve many runs: what replaces the last word then, if anything.
    host: tuple[str, ...] | None = None
    check: tuple[str, ...] = ()  # a command that finds a script's syntax errors
    runtime_bytes: int = 0  # what a virtual machine needs beside the program's memory


def launch(file: TextFile, spec: Spec, memory: int, *, sanitized: bool) -> Launch:
    language, text = file.language, file.text.encode()
    if language in ("c", "cpp"):
        source = f"solution.{language}"
        compilation = native.compilation("c" if language == "c" else "cpp", source, spec)
        return _native(compilation, native.headers(spec) | {source: text}, sanitized)
    if language == "java":
        return _java(file.text, _user_flags(language, spec), memory)
    if file.runs_as_javascript:
        return _node(file, memory)
    if language in _COMPILED:
        (source, options), own = _COMPILED[language], _user_flags(language, spec)
        if language == "rust" and not any(each.startswith("--edition") for each in own):
            options += ("--edition=2021",)
        flags = ("--debug",) if language == "csharp" else ()
        return Launch(source, {source: text}, Compilation(language, source, (*options, *own)), flags)
    source = f"solution{ENDINGS[language][0]}"
    if language == "python":
        return Launch(source, {source: text})
    check = (language, _SYNTAX_CHECKS[language], source)
    return Launch(source, {source: text}, Compilation(language, source), _script_flags(file), check=check)


def _user_flags(language: Language, spec: Spec) -> tuple[str, ...]:
    """They are meant for one compiler: the solution's, or else the reference's."""
    languages = (each.file.language for each in (spec.solution, spec.reference) if each)
    return spec.compiler_flags if language == next((each for each in languages if each in _TAKE_FLAGS), None) else ()


def _script_flags(file: TextFile) -> tuple[str, ...]:
    if file.language == "php":
        return tuple(f"-d{each}" for each in _PHP_SETTINGS)
    # Loading RubyGems is most of Ruby's start.
    return ("--disable-gems",) if file.language == "ruby" and not _NEEDS_GEMS.search(file.text) else ()


def _native(compilation: Compilation, files: dict[str, bytes], sanitized: bool) -> Launch:
    plain = (*(compilation.plain_options or compilation.options), "-s")
    if not sanitized:
        return Launch(compilation.source, files, compilation._replace(options=plain, plain_options=None))
    host = "console_host.c"
    checked = compilation._replace(options=(*compilation.options, host), plain_options=plain)
    return Launch(compilation.source, files | {host: harness_source(host)}, checked, host=())


def _node(file: TextFile, memory: int) -> Launch:
    flags = (f"--stack-size={min(memory, _MOST_NODE_STACK) * 3 // 4 >> 10}",)
    if file.language == "typescript":
        from counterexample_orchestrator.languages.signatures.typescript import to_javascript  # it loads a parser

        text, is_module = to_javascript(file), False
    else:
        text, is_module = file.text, file.name.lower().endswith(".mjs") or bool(_ES_MODULE.search(file.text))
    source, host = "solution.mjs" if is_module else "solution.cjs", "console_host.cjs"
    files = {source: text.encode(), host: harness_source(host)}
    return Launch(
        source,
        files,
        Compilation("javascript", source),
        flags,
        host=None if is_module else (host, source),
        check=("node", "--check", source),
        runtime_bytes=64 << 20,
    )


def _java(text: str, options: tuple[str, ...], memory: int) -> Launch:
    package, name = _java_names(text)
    source, host = f"{name}.java", f"{_JAVA_HOST}.java"
    properties = {"ONLINE_JUDGE": "true", "counterexample.main": package + name, "counterexample.stack": memory}
    # Otherwise a hot exception loses its message and its line.
    flags = ("-XX:-OmitStackTraceInFastThrow", *(f"-D{key}={value}" for key, value in properties.items()))
    # Joining strings through invokedynamic would add a third to the start.
    options = ("-d", ".", "-encoding", "UTF-8", "-nowarn", "-proc:none", "-XDstringConcat=inline", *options, host)
    files = {source: text.encode(), host: harness_source(host)}
    return Launch(source, files, Compilation("java", source, options), flags, (_JAVA_HOST,), (), (), 128 << 20)


def _java_names(text: str) -> tuple[str, str]:
    """The package with its dot, and the public class, after which javac wants the file named."""
    package, depth, is_public = "", 0, False
    for part in _JAVA_PART.finditer(_JAVA_NOISE.sub(" ", text)):
        depth += {"{": 1, "}": -1}.get(part[0], 0)
        if part[1] == "package":
            package = f"{part[2]}."
        elif part[1] and is_public and not depth:
            return package, part[2][:200]
        is_public = part[0] == "public"
    return package, "Main"
