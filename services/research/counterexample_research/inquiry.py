"""One request's questions that the cache cannot answer, looked up side by side."""

import logging
import threading

from counterexample.v1 import research_pb2 as pb
from counterexample_research.account import Account
from counterexample_research.allowance import Allowance, LookupFailed
from counterexample_research.cache import Cache
from counterexample_research.paid_calls import PaidCalls
from counterexample_research.questions import Question
from counterexample_research.reading import read_about

_log = logging.getLogger("research")


def look_up(
    questions: list[Question], account: Account, allowance: Allowance, cache: Cache
) -> dict[Question, pb.TopicResult]:
    """Returns when the allowance's time is up at the latest, leaving behind any call that hangs."""
    results = dict.fromkeys(questions, pb.TopicResult(problem="Tavily did not answer in time; try again later"))

    def answer(topic: int, question: Question) -> None:
        try:
            pages, is_complete = read_about(question, PaidCalls(account, allowance, topic))
            results[question] = pb.TopicResult(pages=pages)
            if pages and is_complete:
                cache.put(question, pages)
        except LookupFailed as failure:
            results[question] = pb.TopicResult(problem=str(failure))
        except Exception:
            _log.exception("a topic failed")
            results[question] = pb.TopicResult(problem="the research service failed; see its log")
        finally:
            allowance.finish(topic)

    for topic, question in enumerate(questions):
        threading.Thread(target=answer, args=(topic, question), daemon=True).start()
    allowance.await_topics()
    return dict(results)
