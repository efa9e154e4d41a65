"""Source that is written from data, and reports that quote a project."""

import ast

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from counterexample.report import markdown, sarif
from counterexample.v1 import review_pb2 as pb
from counterexample.v1.report_pb2 import Report
from counterexample_orchestrator.jobs.review.arguments.descriptions import UNKNOWN, BuilderFactory
from counterexample_orchestrator.jobs.review.python.usages import term_of
from counterexample_orchestrator.spec import domains

KEYS = st.integers() | st.text(max_size=3) | st.sampled_from(["name", "size"])
DATA = st.recursive(
    KEYS | st.none() | st.booleans() | st.floats(allow_nan=False, allow_infinity=False),
    lambda inner: st.lists(inner, max_size=3) | st.tuples(inner, inner) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)
MARKUP = st.lists(
    st.sampled_from(["`", "```", "\n", "\r", " ", "@canary", "<b>canary", "[canary](x)", "\x1b", "|"])
).map("".join)


def report_quoting(text, findings=1):
    quoted = dict.fromkeys(("function", "path", "call", "expected", "actual", "regression_test", "accept"), text)
    finding = pb.ReviewFinding(**quoted, fix=pb.ReviewFix(patch=text))
    skipped = pb.ReviewedFunction(function=text, detail=text, outcome=pb.REVIEW_OUTCOME_SKIPPED)
    return Report(reviewed=[skipped, *[pb.ReviewedFunction(finding=finding)] * findings], notes=[text])


@given(DATA)
def test_a_value_from_a_test_is_written_back_as_it_was(value):
    term = term_of(ast.parse(repr(value), mode="eval").body)
    shape = BuilderFactory("python", "").of_type(UNKNOWN, [term])
    data = shape.read(term)
    assert domains.checker(shape.domain)(data)
    assert ast.literal_eval(shape.write(data, "python")) == value


@given(MARKUP)
def test_a_project_s_text_stays_in_code(text):
    tokens = MarkdownIt().parse(markdown.as_markdown(report_quoting(text)))
    leaves = [leaf for token in tokens for leaf in token.children or [token]]
    assert not [leaf for leaf in leaves if "canary" in leaf.content and leaf.type not in ("fence", "code_inline")]
    assert not any("\x1b" in leaf.content for leaf in leaves)


def test_no_fence_is_longer_than_github_reads():
    assert "`" * 81 not in markdown.as_markdown(report_quoting("`" * 300))


def test_sarif_takes_no_value_for_a_placeholder():
    (result,) = sarif.as_sarif(report_quoting("{0}"))["runs"][0]["results"]
    assert result["message"]["text"].format().endswith(" {0}")


def test_markdown_that_is_too_long_loses_whole_sections():
    text = markdown.as_markdown(report_quoting("x" * 100, findings=20), most_characters=3000)
    assert len(text) <= 3000
    assert text.count("<details>") == text.count("</details>") > 0
    assert text.endswith("sections left out for want of room.\n")
