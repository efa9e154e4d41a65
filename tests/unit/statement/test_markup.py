"""Statements in HTML, the terms that they set, and values in C++'s and Java's spelling."""

import pytest

from counterexample_orchestrator.spec import literals
from counterexample_orchestrator.statement import examples
from counterexample_orchestrator.statement.text import answers, markup, stated_limits
from counterexample_orchestrator.statement.text.stated_limits import Terms
from tests.support.specs import spec_of


@pytest.mark.parametrize(
    "text",
    ["a<b and c>d", "Take a vector<int> &amp; go.", "Close it with `</div>`.", 'Input: s = "<p>a</p>"', "$$$n$$$"],
)
def test_plain_text_and_markdown_stay(text):
    assert markup.to_plain(text) == text


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("<p>a\n b<br>c</p><script>x<y</script><style>p{}</style><!-- d -->", "a b\nc"),
        ("<ul><li>a<sub>i</sub> &le; 10<sup>5</sup><li>the i<sup>th</sup></ul></p>", "- a_i ≤ 10^5\n- the ith"),
        ("<pre>\n1  2\n<div>3</div><div>4</div></pre>", "1  2\n3\n4"),
        ("<p>vector<int> has a<b and c>d</p>", "vector<int> has a<b and c>d"),
        ('<p>Menu</p><div class="problem-statement"><p>$$$n$$$</p></div><p>Footer</p>', "$n$"),
        ('<span class="lang-ja"><p>問題</p></span><span class="lang-en"><p><var>N</var></p></span>', "N"),
        ('<p><span class="MathJax">n2</span><script type="math/tex">n^2</script></p>', "$n^2$"),
        (
            '<p><math><mi>n</mi><annotation encoding="application/x-tex">n^2</annotation></math>'
            '<span class="katex-html">n2</span></p>',
            "n^2",
        ),
    ],
)
def test_html_becomes_what_a_reader_sees(page, text):
    assert markup.to_plain(page) == f"{text}\n"


def test_a_page_gives_its_examples_and_constraints():
    page = """<p><strong>Example 1:</strong></p>
<pre><strong>Input:</strong> a = [1,
2]
<strong>Output:</strong> 3</pre><p>&nbsp;</p><p><strong>Constraints:</strong></p>
<ul>\n\t<li><code>1 &lt;= a[i] &lt;= 10<sup>4</sup></code></li>\n\t<li>All of <code>a</code> is unique.</li></ul>"""
    spec = spec_of("a: list[int]", markup.to_plain(page))
    assert [(example.args, example.expected) for example in spec.examples] == [(([1, 2],), 3)]
    assert [spec.allowed.contains((a,)) for a in ([10**4], [10**4 + 1], [1, 1])] == [True, False, False]


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("time limit per test\n2 seconds\nmemory limit per test256 megabytes", Terms(2, 256)),
        ("Time Limit: 500 ms / Memory Limit: 1 GiB", Terms(0.5, 1024)),
        ("**Time limit:** 1.00 s **Memory limit:** 512 MB", Terms(1, 512)),
        ("Answers within 10-5 of the actual answer pass.", Terms(tolerance=1e-5)),
        ("Its absolute or relative error is at most $10^{-9}$.", Terms(tolerance=1e-9)),
        ("The speed limit is 10-5 = 5, and 0.001 <= x.", Terms()),
    ],
)
def test_terms(text, terms):
    assert stated_limits.read(text) == terms


@pytest.mark.parametrize(
    ("text", "is_unordered", "has_several"),
    [
        ("If there are several, return them in any order.", True, False),
        ("Any answer with a relative error below 10^-5 will be accepted.", False, False),
        ("If several rows are as long, remove any of them.", False, False),
        ("The order of the elements may be changed.", True, False),
        ("If there are multiple solutions, print any.", False, True),
        ("If it has a triangle, pick any of them and print its corners.", False, True),
        ("Return the index to any of the peaks.", False, True),
        ("Print the number of any town that no other is larger than.", False, True),
        ("Return the array after applying the swaps in any order.", False, False),
        ("Return a random member of the list.", False, True),
        ("Given n, return any tidy array of length n.", False, True),
        ("Return true if any of them is odd. You may visit them in any order.", False, False),
    ],
)
def test_what_is_said_of_answers(text, is_unordered, has_several):
    freedom = answers.freedom(text)
    assert (bool(freedom.any_order), bool(freedom.several_answers)) == (is_unordered, has_several)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Arrays.asList(1L, 2.5f, List.of())", [1, 2.5, []]),
        ("new int[][]{{2, 2}, {}}", [[2, 2], []]),
        ("new ArrayList<>(List.of(1))", [1]),
        ('Map.of("a", Optional.of(1), "b", Optional.empty())', {"a": 1, "b": None}),
        ("Optional[abc]", "abc"),
    ],
)
def test_javas_values(text, value):
    assert literals.parse(text) == value


def test_braces_keep_order_and_repeats_and_none_is_no_answer():
    text = "top_two({2, 1, 2}) == {2, 2}\ntop_two({}) == None"
    found = examples.find(text, ["topTwo"], [], ["v"], braces_are_lists=True)
    assert [(example.args, example.expected) for example in found] == [
        (([2, 1, 2],), [2, 2]),
        (([],), examples.UNSTATED),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "**Input:** nums = \\[1,null\\], t = 3\n\n**Output:** 4",
        "Input\nnums = [1,\n null]\nt = 3\nOutput\n4",
        "Input:\n```\nnums = [1,null], t = 3\n```\nOutput:\n```text\n4\n```",
        "f(Arrays.asList(1, null), 3).equals(4)",
    ],
)
def test_an_example_in_any_layout(text):
    assert [example[:2] for example in examples.find(text, ["f"], [], ["a", "k"])] == [(([1, None], 3), 4)]
