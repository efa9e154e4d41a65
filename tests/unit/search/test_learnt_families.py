"""The families that learn from a problem: its grammar, its preconditions, its constants and its count of cases."""

import ast
from itertools import accumulate, islice
from random import Random

import pytest

from counterexample_orchestrator.search.families import calls, grammar, related
from counterexample_orchestrator.search.families.vocabulary import Vocabulary
from counterexample_orchestrator.search.plan import Plan
from counterexample_orchestrator.spec.files import TextFile
from counterexample_orchestrator.statement.submission import Submission
from counterexample_orchestrator.statement.understanding import understand
from tests.support.in_process import attack
from tests.support.specs import spec_of

STACK = """
class Stack:
    def push(self, x: int) -> None: ...
    def pop(self) -> int: ...
    def top(self) -> int: ...
"""


def made_by(family, spec, accepts=lambda _: True, batches=70):
    plan, made = Plan(spec, [], 0), []
    for batch in islice(plan, batches):
        assert all(map(spec.allowed.contains, batch.inputs))
        accepted = list(filter(accepts, batch.inputs))
        plan.reward(batch, len(accepted), accepted[:30])
        made += batch.inputs if batch.lane.family == family else []
    return made


def parses(text):
    try:
        return bool(ast.parse(text, mode="eval"))
    except SyntaxError:
        return False


def test_most_text_from_a_learnt_grammar_is_well_formed_and_some_is_deeper_than_the_examples():
    texts = [
        text for (text,) in made_by("grammar", spec_of("s: str", 'f("1+2*3") -> 7\nf("(4-1)*12") -> 36'), batches=25)
    ]
    good = list(filter(parses, texts))
    assert len(good) > 0.8 * len(texts) > 50
    assert any("((" in text and "-" in text and "+" in text for text in good)


@pytest.mark.parametrize("texts", [["plain words", "More"], [".#.", "##."], []])
def test_words_and_pictures_get_no_grammar(texts):
    assert not grammar.has_structure(texts)


def test_the_strictest_preconditions_that_fit_are_learnt():
    accepted = [
        [["add", 1], ["add", 2], ["peek"], ["peek"], ["drop", 1], ["peek"]],
        [["size"], ["add", 3], ["drop", 3]],
    ]
    rules = calls.learn(["size", "add", "drop", "peek"], accepted)
    assert rules == calls.Preconditions(("add",), ["drop", "peek"], ("drop",), is_keyed=True, is_unique=True)
    assert not rules.allows([["add", 1], ["drop", 2]])
    assert not calls.learn(["add", "drop"], [[["add", 1], ["add", 1], ["drop", 2]]]).is_keyed


def test_long_sequences_keep_the_preconditions_that_the_oracle_has_shown():
    def is_legal(args):
        return calls.never_underflows(args[0], ["push"], ["pop"], ["top"])

    made = made_by("calls", understand(Submission(TextFile("s.py", STACK))), is_legal, batches=25)
    assert all(map(is_legal, made))
    assert max(sum(call[0] == "pop" for call in args[0]) for args in made) > 15


def test_keys_that_lie_a_constant_apart_meet():
    wrong = "def f(a: int, b: int, c: int): return a != b != c != a and a % 7919 == b % 7919 == c % 7919"
    result = attack(
        wrong, "def f(a, b, c): return False", require=[f"0 <= {name} <= 10**6" for name in "abc"], runs=5000
    )
    assert (sorted(result["counterexample"]["args"]), result["stats"]["found_by"]) == ([0, 7919, 15838], "constants")


def test_small_cases_are_packed_within_the_bounds_on_their_count_and_their_total():
    problem = (
        "Input\nThe first line contains one integer t (1 <= t <= 30) - the number of test cases.\n"
        "The first line of each test case contains an integer n (1 <= n <= 50).\n"
        "The second line contains n integers a_1, ..., a_n (1 <= a_i <= 9).\n"
        "It is guaranteed that the sum of n over all test cases does not exceed 100.\n\n"
        "Output\nPrint the sum.\n\nExample\nInput\n2\n1\n5\n2\n4 9\nOutput\n5\n13\n"
    )
    spec = understand(Submission(TextFile("s.py", "print(input())"), problem=TextFile("p.md", problem)))
    counts = [int(spec.arguments(args)[0].split()[0]) for args in made_by("packed", spec, batches=20)]
    assert 15 < max(counts) <= 30


def test_lists_of_tokens_grow_and_stay_well_formed():
    examples = 'f(["3", "4", "-", "5", "*"]) -> -5\nf(["42"]) -> 42'
    made = [tokens for (tokens,) in made_by("grammar", spec_of("tokens: list[str]", examples), batches=25)]
    depths = [list(accumulate(1 if token.isdigit() else -1 for token in tokens)) for tokens in made]
    assert all(min(depth) == depth[-1] == 1 for depth in depths)
    assert max(map(max, depths)) > 3


@pytest.mark.parametrize(
    ("same", "is_lost"),
    [
        ("a / b == c / d", lambda a, b, c, d: a * d != b * c and a / b == c / d),
        ("str(a) + str(b) == str(c) + str(d)", lambda a, b, c, d: a != c and f"{a}{b}" == f"{c}{d}"),
    ],
)
def test_pairs_that_a_float_or_a_joined_string_cannot_tell_apart_meet(same, is_lost):
    solution = TextFile("s.py", f"def f(a: int, b: int, c: int, d: int): return {same}")
    space = spec_of("a: int, b: int, c: int, d: int", require=[f"100 <= {name} <= 10**9" for name in "abcd"]).allowed
    made = related.inputs(space.domains, related.lossy(solution), Vocabulary(), Random(0))
    assert any(is_lost(*args) for args in islice(made, 300))


def test_sequences_drain_an_object_past_a_constant_in_its_code():
    source = STACK.replace("pop(self) -> int: ...", "pop(self) -> int: return self.removed > 100")
    made = made_by("calls", understand(Submission(TextFile("s.py", source))), batches=25)
    assert max(sum(call[0] == "pop" for call in args[0]) for args in made) > 100
