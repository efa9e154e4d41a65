import gc
import time
from concurrent.futures import ThreadPoolExecutor

from counterexample_orchestrator.spec import expressions


def test_threads_may_parse_at_once():
    def let_another_thread_run(*_):
        time.sleep(0)

    def parse(depth):
        return parse(depth - 1) if depth else len(expressions.parse(f"n in [{'a[0], ' * 60}]").comparators[0].elts)

    thresholds = gc.get_threshold()
    gc.set_threshold(20, 1 << 20, 1 << 20)
    gc.callbacks.append(let_another_thread_run)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert set(pool.map(parse, range(40))) == {60}
    finally:
        gc.callbacks.remove(let_another_thread_run)
        gc.set_threshold(*thresholds)
