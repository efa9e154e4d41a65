"""The loop, over the smallest target that there can be: a function of one number, called in this process."""

from typing import NamedTuple

from counterexample_orchestrator.engine import loop
from counterexample_orchestrator.engine.claims import Standing
from counterexample_orchestrator.engine.loop import Claim


class Failure(NamedTuple):
    number: int
    signature: tuple = ("wrong",)
    standing: Standing = Standing.COUNTEREXAMPLE


class Numbers:
    """`hurried` is how a number fails in the search and while shrinking, and `alone` how it fails alone."""

    def __init__(self, hurried, alone=None):
        self.hurried, self.alone = hurried, alone or hurried
        self.searched = []

    def failures(self, numbers):
        for number in numbers:
            self.searched.append(number)
            yield from filter(None, [self.hurried(number)])

    def confirm(self, failure):
        return self.alone(failure.number)

    def after_earlier_calls(self, failure):
        return None

    def shrink(self, trail):
        for failure in filter(None, map(self.hurried, reversed(range(trail.start.number)))):
            if trail.admits(failure):
                trail.add(failure)
        return reversed(trail.steps)

    def recheck(self, failure, trail):
        return self.confirm(failure)

    def claim(self, failure, trail):
        return Claim(failure) if failure.standing == Standing.COUNTEREXAMPLE else None


def claimed(target, *numbers):
    claim = loop.search(target, target.failures(numbers))
    return claim and claim.failure.number


def from_on(least):
    return lambda number: Failure(number) if number >= least else None


def test_the_first_failure_is_shrunk_and_ends_the_search():
    target = Numbers(from_on(7))
    assert claimed(target, 3, 20, 30) == 7
    assert target.searched == [3, 20]


def test_a_failure_that_does_not_come_back_alone_is_passed_over():
    assert claimed(Numbers(from_on(7), alone=from_on(99)), 8, 9) is None


def test_what_only_failed_while_shrinking_is_not_claimed():
    assert claimed(Numbers(from_on(7), alone=from_on(12)), 20) == 12


def test_shrinking_stays_on_one_bug():
    assert claimed(Numbers(lambda number: Failure(number, ("wrong" if number >= 7 else "crash",))), 20) == 7


def test_a_step_that_fails_in_another_way_alone_is_not_claimed():
    target = Numbers(from_on(7), alone=lambda number: Failure(number, ("wrong" if number >= 9 else "crash",)))
    assert claimed(target, 20) == 9


def test_shrinking_may_clear_a_doubt_and_never_raises_one():
    def doubted_unless(is_legal):
        return Numbers(lambda n: Failure(n, standing=Standing.COUNTEREXAMPLE if is_legal(n) else Standing.SUSPECT))

    assert claimed(doubted_unless(lambda number: number >= 7), 20) == 7
    assert claimed(doubted_unless(lambda number: 3 <= number <= 5), 20) == 3
    assert claimed(doubted_unless(lambda number: number >= 30), 20, 40) == 30


def test_a_failure_that_passes_alone_may_be_claimed_with_the_calls_before_it():
    class Stateful(Numbers):
        def after_earlier_calls(self, failure):
            return Claim(failure, earlier=((self.searched[-2],),))

    target = Stateful(from_on(7), alone=from_on(99))
    assert loop.search(target, target.failures([3, 8])) == Claim(Failure(8), earlier=((3,),))


def test_the_search_is_closed_once_there_is_a_claim():
    target = Numbers(from_on(7))
    failures = target.failures([8, 9])
    loop.search(target, failures)
    assert list(failures) == []
