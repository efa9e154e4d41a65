from contextlib import ExitStack
from functools import cache

import pytest

from tests.support.sandboxes import LIMITS_ONLY, Sandbox


@pytest.fixture(scope="module")
def sandbox_without():
    with ExitStack() as stack:
        yield cache(lambda layers="", abi=None: stack.enter_context(Sandbox(layers, abi)))


@pytest.fixture
def sandbox(sandbox_without):
    return sandbox_without()


@pytest.fixture(params=["", "uid", LIMITS_ONLY], ids=["best tier", "same uid", "limits only"])
def any_tier(request, sandbox_without):
    return sandbox_without(request.param)
