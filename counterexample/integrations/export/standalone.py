"""A case as a pytest or `node --test` file that stands alone."""

import json
import os
import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from counterexample.integrations.export import arguments, literals
from counterexample.integrations.export.case import UNKNOWN, Case, parts
from counterexample.integrations.export.hints import Hints
from counterexample.report import view
from counterexample.report.words import clip
from counterexample.v1 import report_pb2 as pb

MARK = "Written by `counterexample --export`, which replaces a file that starts with this line."

_LONGEST_QUOTE = 60
_MODULE_IN_USE = re.compile(
    r"(?<![\w.])(ast|asyncio|builtins|contextlib|importlib\.util|json|math|numbers|os|re|resource|signal|subprocess"
    r"|sys|textwrap|types)\.\w"
)
# The output is code, so nothing is escaped here: `literals` writes every value.
_TEMPLATES = Environment(
    loader=PackageLoader(__name__), trim_blocks=True, keep_trailing_newline=True, undefined=StrictUndefined
)


class Standalone(NamedTuple):
    text: str
    remarks: list[str]


def compose(case: Case, path: Path, language: str, source: bytes | None = None) -> Standalone:
    """Writes a case as a test. `source` is the solution's text, where that is not on this disk."""
    spec, hints, in_python = case.spec, Hints(case.report.solution_name, source), language == "python"
    literal = literals.python if in_python else literals.javascript
    expects = case.expected is not UNKNOWN and not spec.has_checker
    rejects = not expects and case.actual is not UNKNOWN
    answer = case.expected if expects else case.actual if rejects else None
    calls = [] if case.is_program else [_arguments(case, args, hints, in_python) for args in case.calls]
    name = spec.owner or spec.function
    blanks = {
        "heading": "\n".join(f"{'#' if in_python else '//'} {line}" for line in _heading(case, expects, rejects)),
        "solution": literal(_relative(case.report.solution_name, path)),
        "name": literal(name),
        "method": literal(spec.function),
        "title": "program" if case.is_program else re.sub(r"\W", "_", spec.function, flags=re.A),
        "stdin": literal(case.finding.call.stdin),
        "earlier": f"[{', '.join(f'[{call}]' for call in calls[:-1])}]",
        "arguments": calls[-1] if calls else "",
        "answer": literal(_without_tuples(answer)),
        "voids": literal(case.void_methods if spec.is_class else []),
        "answer_in": str(spec.answer_in),
        # What a checker rejected may lie as close as it likes to what it accepts.
        "tolerance": repr(spec.tolerance if expects else 0.0),
        "seconds": f"{spec.time_limit_seconds or 2:g}",
        "mebibytes": str(spec.memory_limit_bytes >> 20 or 256),
        "encoding": literal(hints.encoding if in_python else hints.encoding.replace("16-", "16")),
    }
    needs = _needs(case, answer, hints) | {
        "expects": expects,
        "rejects": rejects,
        "compares": expects or rejects,
        "any_order": spec.any_order and expects,
        "any_case": spec.any_case and expects,
        "exact_numbers": spec.exact_numbers,
        "untidy": not hints.is_plain_python if in_python else hints.encoding.startswith("utf-16"),
        "es_test": not in_python and _is_es_module(path),
    }
    remarks = []
    if case.is_wrong_answer and not (expects or rejects):
        remarks.append("The report holds no whole answer to compare with, so the test only runs the input.")
    if not hints.is_there:
        remarks.append(f"There is no {case.report.solution_name} here: correct SOLUTION at the top of the test.")
    form = f"{'program' if case.is_program else 'function'}.{'py' if in_python else 'js'}"
    render = partial(_TEMPLATES.get_template(f"{form}.tmpl").render, blanks, needs=needs)
    used = sorted(set(_MODULE_IN_USE.findall(render(imports="")))) if in_python else []
    return Standalone(render(imports="".join(f"import {module}\n" for module in used)), remarks)


def _needs(case: Case, answer: Any, hints: Hints) -> dict[str, object]:
    spec, kind = case.spec, case.finding.kind
    types, held = " ".join(parameter.type for parameter in spec.parameters), set(map(type, parts(answer)))
    # Comments count: the one above a site's template names the types that it supplies.
    linked, tree = (name in types or hints.may_have(name) for name in ("ListNode", "TreeNode"))
    is_async = hints.may_have(r"\basync\b")
    return {
        "owner": spec.owner,
        "class": spec.is_class,
        "in_place": spec.HasField("answer_in"),
        "prefix": spec.answer_is_prefix,
        "earlier": case.finding.earlier_calls,
        "takes_linked": "ListNode" in types,
        "takes_tree": "TreeNode" in types,
        "linked": linked,
        "tree": tree,
        # A function that lacks an import must still fail.
        "site": spec.owner or spec.is_class or "Node" in types or (hints.is_there and (linked or tree)),
        "async": is_async,
        "plain": is_async or spec.is_class or not held <= {bool, int, float, str} or not case.is_wrong_answer,
        "floats": float in held or "float" in types,
        "inexact": float in held or (int in held and ("float" in types or hints.may_have(r"\bfloat\b"))),
        "numbers": held & {bool, int, float},
        "real_output": case.is_program and re.search(r"\d\.\d", str(answer)),
        "lists": held & {list, tuple, dict},
        "sets": set in held,
        "maps": dict in held,
        # A JavaScript object has only strings for keys, so the attack compared keys as text.
        "text_keys": dict in held
        and any(re.search(r"\.([cm]?js|ts)$", argument) for argument in case.report.repeat_arguments),
        "memory": kind == pb.FAILURE_KIND_MEMORY,
        # A crash with no line may have ended the whole process.
        "alone": not case.is_wrong_answer and not (kind == pb.FAILURE_KIND_CRASH and _is_exception(case.finding)),
        "timed": kind == pb.FAILURE_KIND_TIMEOUT,
        "es_solution": hints.may_have(r"^[ \t]{0,40}(import|export)\b") or case.report.solution_name.endswith(".mjs"),
    }


def _is_exception(finding: pb.Finding) -> bool:
    return bool(finding.line) and not finding.has_exited


def _heading(case: Case, expects: bool, rejects: bool) -> list[str]:
    quote = literals.site(clip(case.finding.actual, _LONGEST_QUOTE))
    lines = [MARK, f"On the input below, the solution {view.failure(case.finding).what_it_did}: {quote}"]
    if case.spec.has_checker:
        lines.append("A checker judged the answer, and several may be right. This test does not run the checker.")
    if not expects:
        lines.append(
            "It only rules out the answer that was wrong."
            if rejects
            else "It passes once the solution gives any answer."
        )
    return lines


def _arguments(case: Case, args: list[Any], hints: Hints, in_python: bool) -> str:
    literal, first = (literals.python, "solution, ") if in_python else (literals.javascript, "")
    written = []
    for value, parameter in zip(args, [*case.spec.parameters, *[pb.Parameter()] * len(args)], strict=False):
        if not in_python and (parameter.is_bigint or hints.takes_bigint(parameter.name)):
            value = arguments.with_bigints(value)
        value = arguments.with_nodes(value, parameter.type, lambda build, values: f"{build}({first}{literal(values)})")
        written.append(literal(value))
    return ", ".join(written)


def _without_tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_tuples(member) for key, member in value.items()}
    return list(map(_without_tuples, value)) if isinstance(value, list | tuple) else value


def _relative(solution: str, test: Path) -> str:
    # The folders are resolved, since `..` leads elsewhere from behind a link.
    return os.path.relpath(Path(solution).parent.resolve() / Path(solution).name, test.resolve().parent)


def _is_es_module(test: Path) -> bool:
    """Says whether Node takes the test for an ES module, by its ending or else by the nearest package.json."""
    if test.suffix.lower() == ".js":
        for folder in test.resolve().parents:
            with suppress(OSError, ValueError, AttributeError):
                return bool(json.loads((folder / "package.json").read_bytes()).get("type") == "module")
    return test.suffix.lower() == ".mjs"
