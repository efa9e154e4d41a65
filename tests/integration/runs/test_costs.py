"""Every figure of cost is the ledger's, and a worst case is labelled as one."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import create_engine, update

from counterexample import money
from counterexample.report import json_report
from counterexample.report.text import models
from counterexample.serving.database import open_database, upgrade
from counterexample.v1 import models_pb2 as pb
from counterexample.v1.events_pb2 import Event, RunStarted
from counterexample.v1.orchestrator_pb2 import CreateTokenRequest
from counterexample_orchestrator.runs.costs import charge_prefix
from counterexample_orchestrator.runs.ledger import Account, Refused
from counterexample_orchestrator.runs.schema import FORMAT, runs
from counterexample_orchestrator.runs.store import CANCELLED, Store
from counterexample_web.app import create_app
from counterexample_web.config import Config
from tests.support.attacks import request
from tests.support.coins import GREEDY, PROBLEM, SCRIPT
from tests.support.sandboxes import eventually

CALL = pb.ModelCall(model="m", tier="fast", step="repair", attempt=1, outcome=pb.CALL_OUTCOME_UNKNOWN, nano_usd=50)


@pytest.fixture
def store(engine):
    return Store(engine)


def _account(store, token=""):
    return Account(store.ledger, store.create(RunStarted()), 10**9, token=token)


def _token(store, cap):
    return store.tokens.create(CreateTokenRequest(name="t", daily_cap_nano_usd=cap))[0].id


def _figures(store, run_id):
    """The cost, and whether it is a worst case, by each way of asking."""
    call = store.events(run_id)[1].model_called
    [run], [usage], [token] = store.page(9, "")[0], store.usage(), store.tokens.page(9, "")[0]
    total = store.ledger.spent_by([run_id])
    return {
        (call.nano_usd, call.cost_is_unknown),
        (token.spent_today_nano_usd, bool(token.unknown_today_nano_usd)),
        *((figure.nano_usd, bool(figure.unknown_nano_usd)) for figure in (run, usage, total)),
    }


def test_a_late_reply_corrects_every_figure(store):
    account = _account(store, _token(store, 100))
    account.reserve("model", f"{charge_prefix(CALL)}0/1", 50).settle(0)
    charge = account.reserve("model", f"{charge_prefix(CALL)}0/2", 50)
    store.append(Event(run_id=account.run_id, sequence=2, model_called=CALL))
    store.append(Event(run_id=account.run_id, sequence=3, ended=CANCELLED))
    assert _figures(store, account.run_id) == {(50, True)}
    charge.settle(7)
    assert _figures(store, account.run_id) == {(7, False)}
    resumed = Event(run_id=store.create(RunStarted()), sequence=2, model_called=CALL)
    resumed.model_called.made_in_run = account.run_id
    store.append(resumed)
    assert store.events(resumed.run_id)[1].model_called.nano_usd == 7


def test_a_repair_with_a_call_of_unknown_cost_is_marked_in_the_calibration(store):
    for model, close in (("known", lambda charge: charge.settle(5)), ("unknown", lambda charge: charge.mark_unknown())):
        close((account := _account(store)).reserve("model", f"{charge_prefix(CALL)}0/1", 5))
        store.calibration.add(account.run_id, "solution", "fast", model, True, 5)
    assert [row.cost_is_unknown for row in store.calibration.summary()] == [False, True]


def test_a_call_that_settled_late_under_format_0006_is_corrected_too(tmp_path, monkeypatch):
    monkeypatch.setenv("COUNTEREXAMPLE_HOME", str(tmp_path))
    events = [Event(started=RunStarted()), Event(run_id="r", model_called=CALL)]
    today = Store(create_engine("sqlite://")).ledger.today()
    with create_engine(f"sqlite:///{tmp_path}/runs.db").begin() as connection:
        upgrade(connection, FORMAT, "0006")
        for statement in (
            "runs VALUES (1, 'r', 1, 'a.py', 2, 0, 1, 0, 'token:t', 'attack', 0)",
            "tokens VALUES (1, 't', '', 't', 'off', 100, 1, NULL)",
            f"token_days VALUES ('t', '{today}', 7)",
            f"charges VALUES ('r', '{charge_prefix(CALL)}0/1', '{today}', 'model', 'unknown', 50, 7)",
            "model_calls VALUES ('r', 2, 'm', 'fast', 'repair', 0, 0, 0, 50, 0)",
            *(f"events VALUES ('r', {n}, x'{event.SerializeToString().hex()}')" for n, event in enumerate(events, 1)),
        ):
            connection.exec_driver_sql(f"INSERT INTO {statement}")
    assert _figures(Store(open_database(FORMAT)), "r") == {(7, True)}


@pytest.fixture
def waiting(monkeypatch):
    """Is set once a call has had to wait."""
    has_waited, must_wait = threading.Event(), Account._must_wait

    def noting(*terms):
        if answer := must_wait(*terms):
            has_waited.set()
        return answer

    monkeypatch.setattr(Account, "_must_wait", noting)
    return has_waited


@pytest.mark.parametrize("cap", ["token", "day"])
@pytest.mark.parametrize("cost", [20, 21])
def test_a_call_waits_for_another_runs_call_and_is_refused_only_by_its_real_cost(store, waiting, cap, cost):
    token = _token(store, 100) if cap == "token" else ""
    store.ledger.daily_cap = 100 if cap == "day" else 1000
    first = _account(store, token).reserve("model", "call", 80)
    with ThreadPoolExecutor(1) as pool:
        second = pool.submit(_account(store, token).reserve, "model", "call", 80)
        assert waiting.wait(60)
        first.settle(cost)
        assert isinstance(second.exception(), Refused) == (cost > 20)


def test_a_wait_ends_with_the_run(store, waiting):
    store.ledger.daily_cap, account = 100, _account(store)
    _account(store).reserve("model", "call", 80)
    with ThreadPoolExecutor(1) as pool:
        second = pool.submit(account.reserve, "model", "call", 80)
        assert waiting.wait(60)
        account.close()
        assert "has ended" in str(second.exception())


def test_the_call_of_a_dead_orchestrator_is_not_waited_for(store, engine):
    store.ledger.daily_cap = 100
    _account(store).reserve("model", "call", 80)
    with engine.begin() as connection:
        connection.execute(update(runs), {"heartbeat_at": 0})
    with pytest.raises(Refused, match="daily cap"):
        _account(store).reserve("model", "call", 80)


def test_sixteen_runs_share_a_token_and_never_pass_its_cap(store):
    token = _token(store, 100)
    accounts, all_ready = [_account(store, token) for _ in range(16)], threading.Barrier(16)

    def spend(account):
        all_ready.wait()
        charge = account.reserve("model", "call", 30)
        held = store.ledger.spent_today().nano_usd
        store.heartbeat([account.run_id for account in accounts])
        charge.settle(4)
        return held

    with ThreadPoolExecutor(16) as pool:
        assert max(pool.map(spend, accounts)) <= 100
    assert store.ledger.spent_today() == pb.Spending(nano_usd=64)


def test_a_cancelled_runs_cost_is_a_labelled_worst_case_until_its_reply_comes(model, model_services, model_client):
    released = threading.Event()
    model.script(**SCRIPT | {"oracle": lambda _: released.wait() and SCRIPT["oracle"]})
    web = create_app(Config(model_services.address)).test_client()
    run_id = model_client.begin(request(GREEDY, None, PROBLEM))
    try:
        assert eventually(lambda: model.asked("oracle"))
        report = model_client.cancel(run_id)
        [call] = [call for call in report.model_calls if call.step == "oracle"]
        worst = f"at most {money.show(call.nano_usd)}"
        assert worst in models.call_cells(call)[2]
        assert worst in web.get(f"/runs/{run_id}").text
        assert all("at most $" in web.get(page).text for page in ("/lab", "/lab/models"))
        assert any(call["cost_is_unknown"] for call in json_report.as_json(report)["model_calls"])
    finally:
        released.set()
    assert eventually(lambda: not model_client.get(run_id).stats.spending.unknown_nano_usd)
    report = model_client.get(run_id)
    [call] = [call for call in report.model_calls if call.step == "oracle"]
    assert (call.nano_usd, call.cost_is_unknown) == (1000 * 1000 + 500 * 3000, False)
    assert report.stats.spending.nano_usd == sum(call.nano_usd for call in report.model_calls)
    assert next(model_client.runs()).nano_usd == report.stats.spending.nano_usd
    page = web.get(f"/runs/{run_id}").text
    assert ("at most $" in page, money.show(call.nano_usd) in page) == (False, True)
