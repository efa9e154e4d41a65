"""The hard tier is what it says it is. `python -m benchmarks.hard.validate` runs every bug; this runs one."""

import shutil
from random import Random

import pytest

from benchmarks.hard import bugs, calling, validate
from benchmarks.hard.bounds import Bounds

BUGS = bugs.load()
# `crate_depth` promises a well-formed item, which only a validator can check.
UNREAD = "crate_depth", "till_receipt"
READ_WHOLE = [bug for bug in bugs.in_folder(bugs.HARD) + bugs.in_folder(bugs.MISSED) if bug.name not in UNREAD]


def test_there_are_enough_bugs_of_enough_kinds():
    known = [bug for bug in BUGS if not bug.is_blind]
    assert len(known) >= 76
    assert len({bug.kind for bug in known}) >= 12
    assert len({bug.name for bug in BUGS}) == len(BUGS)


@pytest.mark.parametrize("bug", READ_WHOLE, ids=lambda bug: bug.name)
def test_statements_are_understood_and_allow_the_witness(bug):
    assert list(validate.flaws_on_paper(bug._replace(largest=()))) == []


def test_the_peers_bounds_agree_with_the_suites_judges():
    rng = Random(0)
    for bug in (bug for bug in BUGS if bug.is_python and not bug.is_blind):
        inputs = [bug.bounds.small(rng) for _ in range(20)]
        assert any(map(bug.is_legal, inputs)) or bug.kind == "well-formed text"
        assert list(map(bug.bounds.is_legal, inputs)) == list(map(bug.is_legal, inputs))


def test_a_bound_may_depend_on_an_earlier_parameter():
    bounds = Bounds({"rows": "lists(row(integers(0, 1), integers(5, 6)), 1, 2)", "k": "integers(1, len(rows))"})
    assert bounds.is_legal(([[0, 5], [1, 6]], 2))
    assert not any(map(bounds.is_legal, [([[0, 5]], 2), ([[5, 0]], 1), ([[0]], 1), ([[0, 5]] * 3, 1)]))


def test_a_parameter_may_have_the_name_of_a_bound():
    bounds = Bounds({"text": "text('a', 2, 2)", "word": "text('b', len(text), len(text))"})
    assert bounds.small(Random(0)) == ("aa", "bb")


def test_validation_tells_a_hard_bug_from_an_easy_one_and_from_none(tmp_path):
    bug = bugs.read(shutil.copytree(bugs.HARD / "total_modulo", tmp_path / "copy"))._replace(largest=())
    with calling.sandbox() as backend:
        assert list(validate.flaws_when_run(backend, bug)) == []
        bug.wrong.write_text("def total_score(scores):\n    return sum(set(scores)) % (10**9 + 7)\n")
        easy, harmless = validate.flaws_when_run(backend, bug)
    assert easy.startswith("wrong.py fails on the small input")
    assert harmless == "wrong.py is right on the witness"
