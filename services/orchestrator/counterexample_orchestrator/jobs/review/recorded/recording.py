"""Running a project's tests once, in a jail of their own, and keeping the calls that they make.

The request has the `tests` to run, each file with its functions and classes; the `changed` functions' lines; and the
CPU `seconds` and `wall_seconds` for it all. Each of the reply's `recorded` calls has its `lines` and the `setup` that
comes first, as terms; the `imports` that are new with it; whether it `has_reached` a changed function, and whether its
path there `is_novel`; the `classes` of its object and its result; and in Python its `optional` parameters' defaults.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from typing import Any

from counterexample_orchestrator.jobs.review.arguments.builders import Term
from counterexample_orchestrator.jobs.review.calling import RECEIVER
from counterexample_orchestrator.jobs.review.changes.outlines import Caller, Definition, Imports, Usage
from counterexample_orchestrator.jobs.review.checkouts import Checkout
from counterexample_orchestrator.jobs.review.recorded import terms

_SECONDS, _WALL_SECONDS = 6, 30
_MOST_RECORDS, _MOST_SEEDS, _MOST_OBSERVERS = 8000, 700, 3
# With fewer calls than this at the change, tests that are not known to lead there are run as well.
_ENOUGH_REACHING = 100


@dataclass
class Recording:
    # Each scenario maps to whether it reached some changed function.
    scenarios: dict[Term, bool] = field(default_factory=dict)
    # These were the first to take some path through a changed function.
    novel: set[Term] = field(default_factory=set)
    # By function, this is the class of the object that it gave, and then that class's bases.
    classes: dict[str, list[str]] = field(default_factory=dict)
    imports: Imports = field(default_factory=dict)
    # By function, these are its optional parameters with their defaults.
    optional: dict[str, dict[str, Term]] = field(default_factory=dict)
    tests: list[str] = field(default_factory=list)

    def seeds(self, names: Collection[str], barred: Collection[str]) -> list[Term]:
        """Returns the scenarios that may reach a function, with each callee's taking turns.

        `names` are those of the function and its callers. A scenario that calls one of the `barred` is left out.
        """
        groups: dict[tuple[bool, bool, str], list[Term]] = {}
        for scenario, called in self.allowed(barred):
            has_reached, is_near = self.scenarios[scenario], not called.isdisjoint(names)
            if has_reached or is_near:
                groups.setdefault((not has_reached, not is_near, terms.callee_of(scenario.parts[-1])), []).append(
                    scenario
                )
        tiers = ([groups[key] for key in sorted(groups) if key[0] == is_late] for is_late in (False, True))
        listed = filter(None, chain(*(chain(*zip_longest(*tier)) for tier in tiers)))
        return sorted(listed, key=lambda scenario: scenario not in self.novel)[:_MOST_SEEDS]

    def allowed(self, barred: Collection[str]) -> Iterator[tuple[Term, set[str]]]:
        """Yields the scenarios that call none of the `barred`, each with what it does call."""
        for scenario in self.scenarios:
            called = {terms.callee_of(term) for term in terms.within(scenario) if term.kind in terms.CALLS}
            if called.isdisjoint(barred):
                yield scenario, called

    def on_objects_of(self, kind: str, barred: Collection[str]) -> list[Term]:
        makers = ((scenario, terms.maker_of(scenario)) for scenario, _ in self.allowed(barred))
        return [
            scenario for scenario, maker in makers if maker and kind in self.classes.get(terms.callee_of(maker), ())
        ]

    def observers(self, barred: Collection[str]) -> dict[str, list[str]]:
        """Returns, by the function that makes an object, the public calls that tests most often give only that."""
        counts: dict[str, Counter[str]] = {}
        for scenario, _ in self.allowed(barred):
            maker, last = terms.maker_of(scenario), scenario.parts[-1]
            is_alone = last.kind in terms.CALLS and last.parts == (terms.OBJECT,)
            if maker and is_alone and not str(last.value).startswith("_") and terms.callee_of(maker) in self.classes:
                counts.setdefault(self.classes[terms.callee_of(maker)][0], Counter())[last.text] += 1
        return {
            maker: [call for call, _ in counts[kind].most_common(_MOST_OBSERVERS)]
            for maker, (kind, *_) in self.classes.items()
            if kind in counts
        }

    def usages(self, name: str) -> list[Usage]:
        """Returns the calls of a function or a class, as a reader of the tests would have found them."""
        calls = (term for scenario in self.scenarios for term in terms.within(scenario) if term.kind == "call")
        return [Usage(call) for call in dict.fromkeys(calls) if terms.callee_of(call) == name][:60]

    def add(self, record: Any, language: str) -> None:
        self.imports.update({name: (str(module), str(own)) for name, (module, own) in record["imports"].items()})
        setup, lines = ([terms.read(sent, language) for sent in record[key]] for key in ("setup", "lines"))
        labels = [*[""] * len(setup), RECEIVER * (len(lines) > 1), *[""] * (len(lines) - 1)]
        scenario = terms.compound("lines", "", [*setup, *lines], labels, language)
        self.scenarios[scenario] = self.scenarios.get(scenario, False) or bool(record["has_reached"])
        self.novel.update([scenario] * bool(record["is_novel"]))
        for line, classes in zip((lines[0], lines[-1]), record["classes"], strict=True):
            if classes:
                self.classes.setdefault(terms.callee_of(line), list(map(str, classes)))
        defaults = {name: terms.read(sent, language) for name, sent in record.get("optional", {}).items()}
        self.optional.setdefault(terms.callee_of(lines[-1]), defaults)


def record(checkout: Checkout, changed: Sequence[Definition], callers: Sequence[Caller]) -> Recording:
    """`changed` are functions of one language, and `callers` lead to them."""
    recording, version = Recording(), checkout.of(changed[0].path).version
    for is_wide in (False, True):
        request = version.recording(changed, callers, is_wide=is_wide)
        recording.tests += [path for path in request["tests"] if path not in recording.tests]
        recording.imports = {**request.get("bindings", {}), **recording.imports}
        if request["tests"] or request.get("documented"):
            with closing(checkout.jail_for_tests(version, request)) as jail:
                seconds = _SECONDS / (1 + is_wide)
                recorded = jail.ask({**request, "seconds": seconds, "wall_seconds": _WALL_SECONDS})().get("recorded")
            for sent in recorded[:_MOST_RECORDS] if isinstance(recorded, list) else ():
                with suppress(ValueError, SyntaxError, TypeError, LookupError, AttributeError, RecursionError):
                    recording.add(sent, "python" if changed[0].path.endswith(".py") else "javascript")
        if sum(recording.scenarios.values()) >= _ENOUGH_REACHING:
            break
    return recording
