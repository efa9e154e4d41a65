"""The ledger, alone and under whole runs."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from counterexample import money
from counterexample.errors import InvalidInput
from counterexample.v1.models_pb2 import Spending
from counterexample_orchestrator.runs.ledger import Account, Ledger, Refused
from tests.support.coins import FINDING, GREEDY, PROBLEM, SCRIPT
from tests.support.models import DROP

_days = count()


def _account(engine, cap, most=10**12):
    day = str(next(_days))
    ledger = Ledger(engine, cap, lambda: day)
    return ledger, Account(ledger, day, most)


@settings(max_examples=25)
@given(st.lists(st.tuples(st.integers(0, 60), st.none() | st.integers(0, 60)), max_size=12), st.integers(0, 200))
def test_the_books_balance_and_no_call_passes_the_cap(engine, calls, cap):
    (ledger, account), charged, unknown = _account(engine, cap), 0, 0
    for number, (worst_case, cost) in enumerate(calls):
        if worst_case and charged + worst_case > cap:
            with pytest.raises(Refused, match="COUNTEREXAMPLE_DAILY_CAP_USD"):
                account.reserve("model", str(number), worst_case)
            continue
        with account.reserve("model", str(number), worst_case) as charge:
            if cost is not None:
                charge.settle(cost)
        charged += worst_case if cost is None else cost
        unknown += worst_case if cost is None else 0
    assert ledger.spent_today() == account.spending() == Spending(nano_usd=charged, unknown_nano_usd=unknown)


def test_many_threads_share_the_cap_exactly(engine):
    ledger, _ = _account(engine, 100)

    def spend(number):
        with suppress(Refused):
            return Account(ledger, f"thread{number}", 100).reserve("model", "call", 7)

    with ThreadPoolExecutor(16) as pool:
        assert sum(map(bool, pool.map(spend, range(64)))) == 100 // 7


def test_a_call_waits_for_the_runs_own_calls_to_settle(engine):
    _, account = _account(engine, 1000, most=100)
    first = account.reserve("model", "first", 80)
    with ThreadPoolExecutor(1) as pool:
        second = pool.submit(account.reserve, "model", "second", 80)
        first.settle(20)
        second.result().settle(30)
    with pytest.raises(Refused, match="--max-usd"):
        account.reserve("model", "third", 51)


def test_a_call_is_settled_in_the_day_that_it_began(engine):
    today = ["monday"]
    ledger = Ledger(engine, 10, lambda: today[0])
    account = Account(ledger, "overnight", 100)
    late = account.reserve("model", "late", 10)
    today[0] = "tuesday"
    account.reserve("model", "early", 10).settle(10)
    late.settle(1)
    with pytest.raises(Refused):
        account.reserve("model", "more", 1)
    assert (ledger.spent_today().nano_usd, account.spending().nano_usd) == (10, 11)


@given(st.integers(0, 10**15))
def test_money_survives_being_written(nano_usd):
    assert money.cap(money.digits(nano_usd), "it") == nano_usd


@pytest.mark.parametrize("text", ["-1", "nan", "inf", "1e99", "five", ""])
def test_what_is_no_amount_is_refused(text):
    with pytest.raises(InvalidInput, match="--max-usd must be"):
        money.cap(text, "--max-usd")


@pytest.mark.parametrize(
    ("cap", "calls", "flag"),
    [
        ({"max_nano_usd": 0}, 0, "--max-usd"),
        ({"max_model_calls": 0}, 0, "--max-model-calls"),
        ({"max_model_calls": 2}, 2, "--max-model-calls"),
    ],
)
def test_a_runs_budget_leaves_it_inconclusive_and_names_the_flag(model, quick_attack, cap, calls, flag):
    model.script(**SCRIPT)
    result = quick_attack(GREEDY, None, PROBLEM, runs=300, **cap)
    assert (result["verdict"], len(model.requests), flag in result["explanation"]) == ("inconclusive", calls, True)


def test_few_calls_go_to_what_a_claim_needs(model, quick_attack):
    model.script(**SCRIPT)
    assert quick_attack(GREEDY, None, PROBLEM, max_model_calls=3)["counterexample"] == FINDING


def test_a_call_that_outlasts_the_run_stays_charged(model, model_attack):
    model.script(**SCRIPT | {"oracle": lambda _: model.released.wait() and DROP})
    result = model_attack(GREEDY, None, PROBLEM, max_wall_seconds=2)
    [hung] = [call for call in result["model_calls"] if call["step"] == "oracle"]
    assert (result["verdict"], "--max-wall-seconds" in result["explanation"]) == ("inconclusive", True)
    assert (hung["outcome"], hung["nano_usd"]) == ("unknown", result["stats"]["unknown_nano_usd"])
