"""From a function to all that its search needs."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from counterexample.errors import InvalidInput
from counterexample.inputs.config import CONFIG
from counterexample.inputs.source_paths import is_test
from counterexample.v1 import review_pb2 as pb
from counterexample_orchestrator.jobs.review import calling as callings
from counterexample_orchestrator.jobs.review.calling import Calling, CannotCall, Evidence, Form, Signature
from counterexample_orchestrator.jobs.review.changes.changed_functions import ChangedFunction
from counterexample_orchestrator.jobs.review.changes.outlines import Definition, Imports, Usage, words_in
from counterexample_orchestrator.jobs.review.checkouts import Checkout, Copy
from counterexample_orchestrator.jobs.review.comparing.confirm import LIMIT
from counterexample_orchestrator.jobs.review.comparing.function_pair import Callee, FunctionPair
from counterexample_orchestrator.jobs.review.comparing.generated import GeneratedSearch
from counterexample_orchestrator.jobs.review.comparing.search import Search, SearchTerms, Skipped
from counterexample_orchestrator.jobs.review.comparing.tolerance import Tolerance, tolerance_of
from counterexample_orchestrator.jobs.review.jails import MEMORY_MIB, NotLoaded
from counterexample_orchestrator.jobs.review.recorded.recording import Recording
from counterexample_orchestrator.spec.answers import Comparison
from counterexample_orchestrator.spec.example import Example
from counterexample_orchestrator.spec.files import TextFile
from counterexample_orchestrator.spec.signature import PROGRAM, Module, Target
from counterexample_orchestrator.spec.space import Space
from counterexample_orchestrator.spec.spec import Parameter, Spec
from counterexample_orchestrator.spec.type_hints import NEVER, UNKNOWN, Description
from counterexample_orchestrator.spec.understood import Statement
from counterexample_orchestrator.statement import requirements

_MOST_STEPS = 8
_MOST_CODE = 30_000
_LATE_IMPORT = re.compile(r"^[ \t]+(?:from|import) (\w[\w.]*)(?: import| as|$)", re.MULTILINE)
_QUOTED = re.compile(r"""(["'`])([^"'`\\\n]{1,30})\1""")


@dataclass
class Prepared:
    """One way to reach the function under review: by calls of its own, of a caller, or that were recorded."""

    subject: ChangedFunction
    # The calls are made from this one's module.
    entry: Definition
    calling: Calling
    new_search: Callable[[SearchTerms], Search]
    imports: Imports
    form: Form
    copy: Copy
    old: Callee | None
    tolerance: Tolerance
    returns: Description = field(default_factory=lambda: NEVER)
    # These are the caller's sources of `is_legal` and `check`, by those names.
    given: Mapping[str, str] = field(default_factory=dict)

    def pair(self, oracle: str = "", copy: Copy | None = None) -> FunctionPair:
        """Pairs the function with the source `oracle`, or else its old version. `copy` is a patched project."""
        function, jail = self.function(copy), self.copy.for_oracles
        if "check" in self.given:
            function = function._replace(checker=self.calling.form_for("check", self.form))
            oracle = (
                "def oracle(*_, **__): return True"
                if self.subject.language == "python"
                else "const oracle = () => true;"
            )
        if self.old and not oracle:
            return FunctionPair(self.calling, self._guarded(self.old, {}), function, tolerance=self.tolerance)
        written = Callee(jail, jail, function.target, self.calling.form_for("oracle", self.form))
        return FunctionPair(self.calling, self._guarded(written, {"oracle": oracle}), function, False)

    def function(self, copy: Copy | None = None) -> Callee:
        copy = copy or self.copy
        target = target_of(self.entry, copy, self.imports) | {"sources": dict(self.given)}
        return self._guarded(Callee(copy.jail, copy.second_jail, target, self.form), {})

    def against_itself(self) -> FunctionPair:
        """Pairs the function with itself, in two jails. As with an oracle, only its results count."""
        function = self.function()
        other = function._replace(jail=function.second_jail, second_jail=function.jail)
        return FunctionPair(self.calling, other, function, False)

    def _guarded(self, callee: Callee, sources: Mapping[str, str]) -> Callee:
        validator = self.calling.form_for("is_legal", self.form) if "is_legal" in self.given else None
        return callee._replace(target=callee.target | {"sources": {**self.given, **sources}}, validator=validator)


def prepare(
    subject: ChangedFunction,
    old_checkout: Checkout,
    new_checkout: Checkout,
    required: Sequence[str],
    recording: Recording,
    *,
    guesses_widely: bool = False,
) -> Prepared:
    """With the subject's old version, the inputs are those that fit it. Raises Skipped or Incomparable."""
    new, old, language = subject.new, subject.old, subject.language
    copy, old_copy = new_checkout.of(new.path), old_checkout.of(new.path)
    steps = _steps(subject, old_copy, copy)
    copy.jail.start()
    try:
        before = _signature(old, old_copy, steps) if old else None
        after = _signature(new, copy, steps)
        first = before or after
        if before and language != "python":
            callings.check_constructors(before, after)
        imports: Imports = {
            name: (place[0], place[1]) for signature in (after, first) for name, place in signature["imports"].items()
        }
        code = "\n\n".join(used.text for used in copy.version.outline(new.path).used_by(new))[:_MOST_CODE]
        evidence = _evidence(subject, old_copy, copy, first, imports, recording)._replace(
            other=before and after, code=code, required=words_in(" ".join(required)), guesses_widely=guesses_widely
        )
        _add_keywords([signature for signature in (before, after) if signature], evidence)
        calling = callings.calling_of(new, language, evidence)
        form = callings.form_of(new, after, calling, first)
        old_form = old and before and callings.form_of(old, before, calling, first)
    except CannotCall as error:
        raise Skipped(pb.SKIP_REASON_NO_ARGUMENTS, str(error)) from None
    except (TypeError, LookupError, ValueError, AttributeError, RecursionError):
        # A signature comes from the jail, where the project's code could have changed it.
        raise Skipped(pb.SKIP_REASON_NO_ARGUMENTS, "its signature could not be read") from None
    callee, tolerance, old_code = None, Tolerance(), ""
    if old and old_form:
        callee = Callee(
            old_copy.jail, old_copy.second_jail, target_of(old, old_copy, imports | _own(old, old_copy)), old_form
        )
        tolerance = tolerance_of(old, new, old_copy.version, copy.version)
        old_code = "\n\n".join(used.text for used in old_copy.version.outline(old.path).used_by(old))[:_MOST_CODE]
        imports |= dict.fromkeys(_own(old, old_copy), *_own(new, copy).values()) if old.owner else {}
    spec = _spec(subject, calling, required, code, old_code)
    return Prepared(
        subject,
        new,
        calling,
        partial(GeneratedSearch, spec),
        imports | _own(new, copy),
        form,
        copy,
        callee,
        tolerance,
        after.get("returns", NEVER),
    )


def _signature(definition: Definition, copy: Copy, steps: Sequence[str]) -> Signature:
    try:
        signature = copy.version.signature(definition, steps, copy.jail)
        if not definition.path.endswith(".py"):
            copy.jail.describe({"target": target_of(definition, copy, {}), "scripts": []})
    except NotLoaded as error:
        raise Skipped(pb.SKIP_REASON_NOT_LOADED, f"{definition.path} fails as it loads: {error}") from None
    return signature


def _steps(subject: ChangedFunction, old_copy: Copy, copy: Copy) -> list[str]:
    """Returns the object's public methods that are the same in both versions, and the function itself."""
    new = subject.new
    if not new.owner:
        return []
    before = old_copy.version.outline(subject.old.path).definitions if subject.old else None
    return [
        method.own_name
        for name, method in copy.version.outline(new.path).definitions.items()
        if method.is_function and method.owner == new.owner and not re.match("_|constructor$", method.own_name)
        if (name != new.name if before is None else name in before and before[name].code == method.code)
    ][:_MOST_STEPS]


def _evidence(
    subject: ChangedFunction, old_copy: Copy, copy: Copy, signature: Signature, imports: Imports, recording: Recording
) -> Evidence:
    new, old = subject.new, subject.old
    owner = new.owner.rpartition(".")[2]
    version, definition = (old_copy.version, old) if old else (copy.version, new)
    constructions = [usage.call for usage in version.usages(definition, owner, imports)] if owner else []
    name = owner if signature["kind"] == "constructor" else definition.own_name
    usages = version.usages(definition, name, imports)
    if old and old.name == new.name and (not usages or _tests_differ(old_copy, copy)):
        usages += copy.version.usages(new, name, imports)
    # What was recorded fills in where reading the tests found nothing, as when a fixture makes the argument.
    if not usages and signature["kind"] in ("function", "constructor"):
        usages = _usable(recording.usages(name), recording, imports)
    if owner and not constructions:
        constructions = [usage.call for usage in _usable(recording.usages(owner), recording, imports)]
    if owner:
        callee = owner if new.path.endswith(".py") else f"new {owner}"
        constructions = [
            construction._replace(value=callee, text=callee + construction.text[len(construction.value) :])
            for construction in constructions
        ]
        usages = [
            usage if usage.receiver and str(usage.receiver.value).endswith(owner) else usage._replace(receiver=None)
            for usage in usages
        ]
    return Evidence(signature, None, usages, constructions, imports, "")


def _usable(usages: list[Usage], recording: Recording, imports: Imports) -> list[Usage]:
    for name in callings.names_used([usage.call.text for usage in usages]) & recording.imports.keys():
        imports.setdefault(name, recording.imports[name])
    return usages


def _add_keywords(signatures: Sequence[Signature], evidence: Evidence) -> None:
    """The keywords that the tests pass to `**kwargs` become parameters."""
    used = dict.fromkeys(label for usage in evidence.usages for label in usage.call.labels if label)
    for parameters in (signature["parameters"] for signature in signatures if signature.get("takes_keywords")):
        extra = [name for name in used if all(parameter["name"] != name for parameter in parameters)]
        parameters += [{"name": name, "type": UNKNOWN, "passing": "keyword", "optional": True} for name in extra]


def _tests_differ(old: Copy, new: Copy) -> bool:
    return any(
        old.version.files.get(path) is not content and is_test(path) for path, content in new.version.files.items()
    )


def _own(definition: Definition, copy: Copy) -> Imports:
    local, own = (name.split(".")[0] for name in (callings.local_name(definition), definition.name))
    return {local: (copy.version.place(definition)[0], own)}


def target_of(definition: Definition, copy: Copy, imports: Imports) -> dict[str, Any]:
    module, roots = copy.version.place(definition)
    place = {"path": definition.path, "module": module, "roots": roots, "function": definition.name}
    late = _LATE_IMPORT.findall(definition.text) if definition.path.endswith(".py") else []
    return place | {"imports": imports, "sources": {}, "imported_late": late}


def _spec(subject: ChangedFunction, calling: Calling, required: Sequence[str], code: str, old_code: str) -> Spec:
    """Returns a spec for the search's families to read. Its sources are only there to give constants."""
    types = {slot.name: slot.builder.domain for slot in calling.slots}
    try:
        space = Space(types, list(requirements.read(required, "spec_file", types)))
    except InvalidInput as error:
        if not required:
            raise Skipped(pb.SKIP_REASON_NO_ARGUMENTS, "its hints allow no value") from None
        raise InvalidInput(f"{CONFIG}, [review.require], {subject.key}: {error}") from None
    # A changed table may be in another file.
    code = f"{subject.cause.text}\n\n{code}" if subject.cause else code
    ending = {"python": "py", "javascript": "js", "typescript": "ts"}[subject.language]
    new, old = (
        Target(Module(TextFile(f"function.{ending}", source), {}, ()), PROGRAM._replace(name="the function"))
        for source in (code, old_code)
    )
    examples = tuple(
        Example(example.args) for example in calling.examples if example.args and space.contains(example.args)
    )
    quoted = tuple(dict.fromkeys(match[2] for match in _QUOTED.finditer(f"{code}\n{old_code}")))[:100]
    parameters = tuple(Parameter(name, domain, "type_hint") for name, domain in types.items())
    spaces, limits = (space, space, space), (LIMIT, MEMORY_MIB)
    return Spec(new, old, parameters, examples, (), *spaces, Statement(), (), quoted, Comparison(), True, *limits)
