"""The ways in which a changed function is reached: by recorded calls, by its own, and through its callers."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain

from counterexample.errors import InvalidInput
from counterexample.v1 import review_pb2 as pb
from counterexample_orchestrator.jobs.review.arguments.builders import Term
from counterexample_orchestrator.jobs.review.calling import Form, names_used
from counterexample_orchestrator.jobs.review.changes.callers import called_as, callers_of
from counterexample_orchestrator.jobs.review.changes.changed_functions import ChangedFunction
from counterexample_orchestrator.jobs.review.changes.outlines import Caller, Definition, Version
from counterexample_orchestrator.jobs.review.checkouts import Checkout
from counterexample_orchestrator.jobs.review.comparing import coverage
from counterexample_orchestrator.jobs.review.comparing.coverage import Span
from counterexample_orchestrator.jobs.review.comparing.function_pair import Callee
from counterexample_orchestrator.jobs.review.comparing.search import Skipped
from counterexample_orchestrator.jobs.review.comparing.tolerance import Tolerance, tolerance_of
from counterexample_orchestrator.jobs.review.config import Config
from counterexample_orchestrator.jobs.review.preparing import Prepared, prepare, target_of
from counterexample_orchestrator.jobs.review.recorded import aiming, fixed_parts, targeted, terms, unmade_calls
from counterexample_orchestrator.jobs.review.recorded.corpus import Material
from counterexample_orchestrator.jobs.review.recorded.recording import Recording, record
from counterexample_orchestrator.jobs.review.recorded.search import Aim, RecordedSearch
from counterexample_orchestrator.jobs.review.recorded.terms import RecordedCalling

_MOST_CALLERS_SEARCHED = 3
_MOST_LENDERS, _FEW_CALLS = 1200, 5
_NO_FORM = Form("", ())


class Routes:
    def __init__(
        self,
        subjects: Sequence[ChangedFunction],
        old: Checkout,
        new: Checkout,
        config: Config,
        given: Mapping[str, Mapping[str, str]],
    ) -> None:
        """This runs the tests. `given` has, by function, the caller's sources of `oracle`, `is_legal` and `check`."""
        self._old, self._new, self._config, self._given = old, new, config, given
        wanted = [subject for subject in subjects if subject not in config.skip]
        self._callers = {subject.key: callers_of(subject.new, self._version(subject)) for subject in wanted}
        new.expect_calls(caller.definition for callers in self._callers.values() for caller in callers)
        old.expect_calls(caller.old for subject in wanted for caller in self.public_callers(subject) if caller.old)
        # Calls that were recorded with the new version would mean something else to the old one.
        self._barred = {called_as(subject.new) for subject in subjects if self._is_called_otherwise(subject)}
        self._recordings = {True: Recording(), False: Recording()}
        self._declared = dict.fromkeys(self._recordings, fixed_parts.Declared())
        for is_python in self._recordings:
            if changed := [subject for subject in wanted if (subject.language == "python") == is_python]:
                callers = [caller for subject in changed for caller in self._callers[subject.key]]
                self._recordings[is_python] = record(new, [subject.new for subject in changed], callers)
                self._declared[is_python] = fixed_parts.declared_in(self._version(changed[0]), changed[0].new.path)
        for checkout in (old, new):
            checkout.expect_calls_of(self._recordings[False].tests)

    def is_private(self, subject: ChangedFunction) -> bool:
        """A private function that nothing public leads to can only be judged by its own calls."""
        version = self._version(subject)
        return version.is_private(subject.new) and any(
            caller.is_function and not version.is_private(caller) for caller, _ in self._callers[subject.key]
        )

    def public_callers(self, subject: ChangedFunction) -> list[ChangedFunction]:
        """Returns the nearest of those that both versions have."""
        version, before = self._version(subject), self._old.of(subject.new.path).version
        found = []
        for caller, distance in self._callers[subject.key]:
            with suppress(InvalidInput):
                old = before.outline(caller.path).definitions.get(caller.name)
                if distance and caller.is_function and old and old.is_function and not version.is_private(caller):
                    found.append(ChangedFunction(caller, old, subject.new))
        return found[:_MOST_CALLERS_SEARCHED]

    def direct(self, subject: ChangedFunction, *, guesses_widely: bool = False) -> Prepared:
        """Raises Skipped or Incomparable."""
        if subject.new.is_removed:
            raise Skipped(pb.SKIP_REASON_NO_ARGUMENTS, "it was removed, and no test makes an object of its class")
        given = self._given.get(subject.key, {})
        required, recording = self._config.requirements(subject), self._recording(subject)
        prepared = prepare(subject, self._old, self._new, required, recording, guesses_widely=guesses_widely)
        return replace(prepared, given={name: code for name, code in given.items() if name != "oracle"})

    def recorded(self, subject: ChangedFunction, *, is_against_old_version: bool = True) -> Prepared | None:
        """Returns None if no recorded call may reach it, or if the user has said which inputs are legal."""
        recording, copy, old_copy = (
            self._recording(subject),
            self._new.of(subject.new.path),
            self._old.of(subject.new.path),
        )
        callers, old = self._callers[subject.key], subject.old if is_against_old_version else None
        names = {name for caller, _ in callers for name in (called_as(caller), caller.own_name, caller.owner) if name}
        barred = self._barred_for(subject, callers) if old else set()
        seeds = recording.seeds(names, barred)
        seeds[:0] = self._unmade_calls(subject, seeds, barred) if old else ()
        if not seeds or self._config.requirements(subject) or subject.key in self._given:
            return None
        language = "python" if subject.language == "python" else "javascript"
        observers, others = recording.observers(barred), [scenario for scenario, _ in recording.allowed(barred)]
        material = Material(
            language,
            seeds,
            aiming.clues_for(subject, callers, old_copy.version, copy.version),
            recording.optional,
            dict(aiming.options_parameters(callers, copy.version)),
            stays_near=not old,
            others=others[:: 1 + len(others) // _MOST_LENDERS],
            classes=dict.fromkeys(unmade_calls.IMPORTS, subject.new.owner)
            | {callee: kinds[0] for callee, kinds in recording.classes.items()},
            declared=self._declared[language == "python"],
        )
        used = names_used([scenario.text for scenario in (*seeds, *material.others)] + [*chain(*observers.values())])
        known = {**(unmade_calls.IMPORTS if language == "python" else {}), **recording.imports}
        imports = {name: place for name, place in known.items() if name in used}
        imports = {**(targeted.IMPORTS if language == "python" else {}), **imports}
        own = coverage.changed_spans(subject, old_copy.version, copy.version, with_removed=bool(old))
        callee, tolerance = None, Tolerance()
        if old:
            own.add(Span(old.path, old.line, old.last, is_removed=True, is_whole_function=True))
            callee = Callee(old_copy.jail, old_copy.second_jail, target_of(old, old_copy, imports), _NO_FORM)
            tolerance = tolerance_of(old, subject.new, old_copy.version, copy.version)
        has_new_heading = bool(
            subject.cause or (old and not subject.new.is_removed and _heading(old) != _heading(subject.new))
        )
        aim = Aim(own, aiming.guides(subject, own, old_copy.version, copy.version) if old else set(), has_new_heading)
        search, calling = partial(RecordedSearch, material, aim), RecordedCalling(language, observers)
        return Prepared(subject, subject.new, calling, search, imports, _NO_FORM, copy, callee, tolerance)

    def as_it_was(self, recorded: Prepared) -> Callee:
        """Returns the old project as a callee for these recorded calls."""
        copy = self._old.of(recorded.entry.path)
        return Callee(copy.jail, copy.second_jail, target_of(recorded.entry, copy, recorded.imports), _NO_FORM)

    def share_a_caller(self, one: ChangedFunction, other: ChangedFunction) -> bool:
        ones, others = ({caller for caller, _ in self._callers[subject.key]} for subject in (one, other))
        return not ones.isdisjoint(others)

    def tests_text(self, subject: ChangedFunction) -> str:
        files, name = self._new.files, called_as(subject.new).encode()
        return "".join(
            files[path].decode(errors="replace") for path in self._recording(subject).tests if name in files[path]
        )

    def _version(self, subject: ChangedFunction) -> Version:
        return self._new.of(subject.new.path).version

    def _recording(self, subject: ChangedFunction) -> Recording:
        return self._recordings[subject.language == "python"]

    def _barred_for(self, subject: ChangedFunction, callers: Sequence[Caller]) -> set[str]:
        """A test may call a private helper, but what it sees there no user can."""
        version = self._version(subject)
        private = (
            caller for caller, _ in callers if version.is_private(caller) and caller.own_name == called_as(caller)
        )
        # A script's test cannot import what is not exported, so there a call by that name is another function's.
        names = {caller.own_name for caller in private if caller.owner or subject.language == "python"}
        return self._barred | (names if self.is_private(subject) else set())

    def _is_called_otherwise(self, subject: ChangedFunction) -> bool:
        if not subject.old or subject.cause:
            return False
        old, new = map(self._version(subject).parameter_names, (subject.old, subject.new))
        has_moved = any(name in old and old.index(name) != at for at, name in enumerate(new))
        return has_moved or subject.old.own_name != subject.new.own_name

    def _unmade_calls(self, subject: ChangedFunction, seeds: Sequence[Term], barred: set[str]) -> list[Term]:
        method, version, is_python = subject.old, self._old.of(subject.new.path).version, subject.language == "python"
        if not (method and method.owner) or method.own_name in (*barred, "__init__", "__new__", "constructor"):
            return []
        if sum(terms.callee_of(seed.parts[-1]) == method.own_name for seed in seeds) >= _FEW_CALLS:
            return []
        parameters = {
            sibling.own_name: version.parameter_names(sibling)[is_python:]
            for sibling in version.outline(method.path).definitions.values()
            if sibling.is_function and sibling.owner == method.owner
        }
        scenarios = self._recording(subject).on_objects_of(method.owner.rpartition(".")[2], barred)
        return list(unmade_calls.calls_of(method, parameters, scenarios, "python" if is_python else "javascript"))


def _heading(function: Definition) -> tuple[str, list[str]]:
    return function.heading, [line for line in function.text.split("\n") if line.startswith("@")]
