"""Every distinct race is listed by name, can be replayed, and can be accepted."""

import pytest

from counterexample.errors import InvalidInput
from counterexample_web.app import create_app
from counterexample_web.config import Config
from tests.integration.interleave.conftest import PROGRAMS

IN_THE_SHOP = {"shop.hours.late", "till.cash", "order.lines[2]", "shift.sold[3]", "visits"}


def names(result, *, accepted=False):
    return [race["object"] for race in result["races"] if race["accepted"] == accepted]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_each_race_is_listed_once_by_its_variable_or_field(interleave, compiler):
    result = interleave("shop.c", compiler=compiler)
    assert sorted(names(result)) == sorted(IN_THE_SHOP)
    assert result["counterexample"]["message"] == f"data race on {names(result)[0]}"
    cash = next(race for race in result["races"] if race["object"] == "till.cash")
    assert [(access["operation"], access["place"]["line"]) for access in cash["accesses"]] == [("write", 17)] * 2


def test_the_librarys_members_are_left_out_of_a_name(interleave):
    assert sorted(names(interleave("shop.cpp"))) == ["Till._cash", "shift.sold[3]"]


def test_a_later_races_token_passes_the_earlier_ones(interleave):
    for race in interleave("shop.c")["races"][-2:]:
        again = interleave("shop.c", replay=race["replay"])["counterexample"]
        assert again["message"] == f"data race on {race['object']}"


def test_an_accepted_race_hides_no_other(interleave):
    result = interleave("shop.c", accepted_races=["shop", "shop.c:12", "order.lines"])
    assert names(result) == ["till.cash"]
    assert set(names(result, accepted=True)) == IN_THE_SHOP - {"till.cash"}

    edited = (PROGRAMS / "shop.c").read_bytes().replace(b"cash = 5", b"cash = 6")
    fields = {"content": edited, "replay": result["counterexample"]["replay"], "accepted_races": ["shop"]}
    assert interleave("shop.c", **fields)["counterexample"]["message"] == "data race on till.cash"


def test_with_every_race_accepted_it_survives_and_an_idle_acceptance_is_noted(interleave):
    result = interleave("shop.c", accepted_races=[*IN_THE_SHOP, "till.lock"])
    assert (result["verdict"], result["notes"]) == ("survived", ["--accept-race till.lock matched no race."])


def test_an_empty_name_accepts_nothing(interleave):
    with pytest.raises(InvalidInput, match="accepted by its variable"):
        interleave("shop.c", accepted_races=[""])


def test_the_page_lists_them_too(services, interleave):
    web = create_app(Config(services.address, trusts_local_code=True)).test_client()
    run = f"/runs/{interleave('shop.c')['run']}"
    assert "<code>till.cash</code>: write at shop.c:17, write at shop.c:17" in web.get(f"{run}/result").text


def test_a_search_that_has_shown_its_races_does_not_wait_for_every_order_of_them(interleave):
    source = b"""#include <pthread.h>
    int hits;
    void *count(void *_) { for (int turn = 0; turn < 6; turn++) hits++; return 0; }
    int main(void) {
        pthread_t other;
        pthread_create(&other, 0, count, 0);
        count(0);
        pthread_join(other, 0);
    }"""
    result = interleave("hits.c", content=source, schedules=None)
    assert [race["object"] for race in result["races"]] == ["hits"]
    assert result["stats"]["schedules"] < 1000
