"""Mutating and shrinking recorded calls, and what the text of a change suggests."""

import ast
import re
from random import Random

import pytest

from counterexample.inputs.project_functions import lives_in_a_project
from counterexample.v1.orchestrator_pb2 import Attack
from counterexample.v1.sandbox_pb2 import File
from counterexample_orchestrator.jobs.review.arguments import patterns
from counterexample_orchestrator.jobs.review.python.usages import term_of
from counterexample_orchestrator.jobs.review.recorded import clues, terms
from counterexample_orchestrator.jobs.review.recorded.corpus import Corpus, Material
from counterexample_orchestrator.jobs.review.recorded.mutation import CallMutator
from counterexample_orchestrator.search.shrinking.shrinker import shrink

CALL = "cut('a-b', [1, 2], {'width': 3, 'fill': ' '}, strict=True)"


def scenario(source):
    return terms.compound("lines", "", [term_of(ast.parse(source, mode="eval").body)], [""], "python")


def mutants(old="", new="", **fields):
    seed = scenario(CALL)
    mutator = CallMutator(Corpus(Material("python", [seed], clues.clues_in(old, new, ""), **fields)), Random(0))
    return [eval(mutator.mutant(seed)[0].text, {"cut": lambda *args, **named: args}) for _ in range(1500)]


def test_a_near_relative_keeps_every_type_and_field():
    for text, numbers, options in mutants("if x is None: pass", stays_near=True):
        assert (type(text), type(numbers), options.keys()) == (str, list, {"width", "fill"})
        assert all(type(number) is int for number in (*numbers, options["width"]))


def test_another_type_is_tried_only_if_the_change_suggests_it():
    assert not any(None in args for args in mutants("if x is None: pass", "if x is None: return"))
    assert any(None in args for args in mutants("if x is None: pass", "if not x: pass"))
    assert not any(None in args for args in mutants("def cut(x): pass", "def cut(x: str) -> None: pass"))


def test_numbers_are_tried_as_equal_values_of_other_types():
    widths = {repr(args[2].get("width")) for args in mutants()}
    assert {"3", "3.0"} <= widths


@pytest.mark.parametrize("pattern", [r"\d{4}-(?:Q[1-4]|W\d\d)", r"[^/]+\.(tar\.)?gz", r"(?:a*)*b"])
def test_a_changed_pattern_gives_texts_that_it_matches(pattern):
    (parsed,) = clues.clues_in(f"SHAPE = {pattern!r}", "", "").near.patterns
    assert all(re.fullmatch(pattern, patterns.sample(parsed, Random(seed))) for seed in range(30))


def test_shrinking_drops_what_is_optional_and_keeps_the_names_of_options():
    args, among = terms.shrinkable(scenario(CALL), {"cut": 3}, (), "python")

    def first_failing(candidates):
        return next((args for args in candidates if "'width': 3" in "".join(among.write(args))), None)

    *_, simplest = shrink(args, among.space, first_failing)
    assert terms.RecordedCalling("python").script(among.write(simplest), None, ()) == ([], "cut('', [], {'width': 3})")


RECORD = "@dataclass\nclass Item:\n    price: int\n"


@pytest.mark.parametrize(
    ("source", "is_in_a_project"),
    [
        ("import rates\ndef fee(n): ...", True),
        ("from . import anything\ndef fee(n): ...", True),
        (f"{RECORD}def fee(item: Item): ...", True),
        ("import math, numpy\ndef fee(n): ...", False),
        ("def fee(n): ...\nif __name__ == '__main__':\n    import rates", False),
        (f"{RECORD}def _cost(item: Item): ...\ndef fee(n: int): ...", False),
    ],
)
def test_only_a_function_that_needs_its_project_is_attacked_there(tmp_path, source, is_in_a_project):
    (tmp_path / "rates.py").touch()
    attack = Attack(solution=File(name=str(tmp_path / "fee.py"), content=source.encode()))
    assert lives_in_a_project(attack) == is_in_a_project
