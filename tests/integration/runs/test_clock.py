"""A budget counts work, and runs wait their turn for a core."""

import time
from contextlib import ExitStack

import pytest

from counterexample.v1 import orchestrator_pb2
from counterexample_orchestrator.runs import clock
from counterexample_orchestrator.runs.admission import Admission
from counterexample_orchestrator.runs.budget import Budget, OutOfTime


class Machine:
    """Its wall clock is moved by hand."""

    def __init__(self):
        self.now, self.meter = 1000.0, clock.Meter()

    def go_on(self, seconds, *, work):
        self.now += seconds
        self.meter.add(work)


@pytest.fixture
def machine(monkeypatch):
    machine = Machine()
    monkeypatch.setattr(time, "monotonic", lambda: machine.now)
    monkeypatch.setattr(clock, "cpu_clock", lambda: float)
    with machine.meter.counting():
        yield machine


def started(**terms):
    budget = Budget(orchestrator_pb2.Budget(**terms))
    budget.start()
    return budget


def test_waiting_for_a_core_uses_none_of_the_budget(machine):
    budget = started(max_seconds=10)
    machine.go_on(300, work=9)
    budget.check()
    assert budget.seconds_used == 9
    machine.go_on(60, work=2)
    with pytest.raises(OutOfTime):
        budget.check()


def test_on_an_idle_machine_work_on_several_cores_counts_once(machine):
    budget = started(max_seconds=10)
    machine.go_on(8, work=30)
    assert budget.seconds_used == 8


def test_the_wall_limit_ends_a_search_that_never_gets_a_core(machine):
    budget = started(max_seconds=10, max_wall_seconds=100)
    machine.go_on(101, work=1)
    with pytest.raises(OutOfTime):
        budget.check()


def test_a_pause_counts_neither_its_time_nor_its_work(machine):
    budget = started(max_seconds=10)
    machine.go_on(2, work=1)
    with budget.paused():
        machine.go_on(50, work=50)
        budget.check()
    machine.go_on(2, work=1)
    assert budget.seconds_used == 2


def test_shrinking_has_its_own_limit_within_a_confirmation_that_has_none(machine):
    budget = started(max_seconds=1)
    with budget.overtime():
        machine.go_on(20, work=20)
        with budget.overtime(5):
            machine.go_on(4, work=4)
            budget.check()
            machine.go_on(2, work=2)
            with pytest.raises(OutOfTime):
                budget.check()
        budget.check()


def test_the_whole_wait_for_a_remote_back_end_counts(machine):
    budget = started(max_seconds=10)
    with machine.meter.waiting():
        machine.go_on(7, work=0)
    assert budget.seconds_used == 7


def test_runs_beyond_the_cores_wait_unless_others_need_none_or_have_had_long(machine):
    admission = Admission(2, lambda: machine.now)
    with ExitStack() as stack:
        first, second, third = (stack.enter_context(admission.turn()) for _ in range(3))
        assert (bool(first), bool(second), third) == (True, True, None)
        with first.waiting():
            assert admission.has_room
        assert not admission.has_room
        machine.go_on(16, work=0)
        assert stack.enter_context(admission.turn())
        assert not admission.has_room
    assert admission.has_room
