import pytest

from counterexample.v1.repair_pb2 import Calibration
from counterexample_orchestrator.repair import router

MODELS = {"strong": "big", "fast": "small"}
STRONG = Calibration(kind="project", tier="strong", model="big", repairs=40, verified=38, nano_usd=40 * 10_000_000)


@pytest.mark.parametrize(
    ("fast", "tier", "reason"),
    [
        ({}, "fast", "a verified fix should cost"),
        ({"repairs": 19, "verified": 19}, "strong", "19 of the fast one"),
        ({"verified": 8}, "strong", "should cost"),
        ({"verified": 15}, "strong", "should cost"),
        ({"verified": 0, "nano_usd": 0}, "strong", "should cost"),
        ({"model": "withdrawn"}, "strong", "0 of the fast one"),
        ({"kind": "solution"}, "strong", "0 of the fast one"),
    ],
    ids=[
        "cheaper",
        "too few",
        "dearer for each fix",
        "may be luck",
        "free and useless",
        "another model",
        "another kind",
    ],
)
def test_the_fast_model_goes_first_only_when_it_is_shown_to_be_cheaper(fast, tier, reason):
    usual = {
        "kind": "project",
        "tier": "fast",
        "model": "small",
        "repairs": 40,
        "verified": 34,
        "nano_usd": 120_000_000,
    }
    route = router.route("project", MODELS, [STRONG, Calibration(**usual | fast)])
    assert (route.tier, reason in route.reason) == (tier, True)
