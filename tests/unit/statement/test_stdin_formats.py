"""The format language, guesses from samples alone, and what an outline says of its inputs."""

from itertools import islice

import pytest

from counterexample.errors import InvalidInput
from counterexample_orchestrator.search.plan import Plan
from counterexample_orchestrator.search.shrinking.shrinker import shrink
from counterexample_orchestrator.spec.example import Example
from counterexample_orchestrator.spec.files import TextFile
from counterexample_orchestrator.statement.kinds import programs
from counterexample_orchestrator.statement.partial_spec import Material
from counterexample_orchestrator.statement.submission import Submission
from counterexample_orchestrator.statement.understanding import understand


def lines(text):
    return text.replace("/", "\n") + "\n"


def sample(given, answer="1"):
    return f"Sample Input\n{lines(given)}Sample Output\n{lines(answer)}"


def outline(declared="", text="", examples=()):
    return programs.outline(Material([], [text], {}, examples, lines(declared)))


def spec_of(declared, require=()):
    spec = TextFile("spec.toml", f"input = '''\n{lines(declared)}'''")
    return understand(Submission(TextFile("solution.py", "print(input())"), spec=spec, requirements=require))


FORMATS = [
    ("n m/a[n]/m lines edges: u v w", "2 1/5 -6/1 2 9", (2, 1, [5, -6], [[1, 2, 9]])),
    ("n/p[n - 1]/k", "1//7", (1, [], 7)),
    ("n m/g[n][m]: char/h[m][n]", "1 2/#./3/4", (1, 2, ["#."], [[3], [4]])),
    ("n/names[n]: str/w[n]: word/title: line", "2/a/b/c d/e  f", (2, ["a", "b"], ["c", "d"], "e  f")),
    ("x: float, y: float.2, c: char", "0.00000001 1.50 z", (1e-8, 1.5, "z")),
    ("n/n lines rows: k a[k]", "2/1 0/2 8 9", (2, [[1, [0]], [2, [8, 9]]])),
    ('q/q lines ops:/  0 x/  "sum" l r', "2/sum 1 2/0 5", (2, [["sum", 1, 2], [0, 5]])),
    ("t/t cases:/  (blank)/  n/  n lines: a", "1//2/4/5", (1, [[2, [4, 5]]])),
    ("a[]/lines pairs: x y", "1 2 3/4 5/6 7", ([1, 2, 3], [[4, 5], [6, 7]])),
    ("cases until 0 0:/  a b", "1 0/0 0", ([[1, 0]],)),
]


@pytest.mark.parametrize(("declared", "text", "args"), FORMATS)
def test_a_format_reads_writes_and_describes_itself(declared, text, args):
    spec = spec_of(declared)
    stdin = spec.calling.stdin
    assert (stdin.parse(lines(text)), stdin.render(args)) == (args, lines(text))
    assert stdin.description + "\n" == lines(declared)
    assert spec.allowed.contains(args)
    inputs = [args for batch in islice(Plan(spec, [], seed=2), 5) for args in batch.inputs]
    assert inputs
    assert all(stdin.parse(stdin.render(args)) == args for args in inputs)


def test_floats_never_have_an_exponent():
    assert outline("a[]: float").calling.stdin.render(([1e22, -2.5e-7],)) == f"1{'0' * 22}.0 -0.00000025\n"


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        ("n/a[m]", r"line 2 .* m is not one"),
        ("s: str/a[s]", "s is not one"),
        ("n n", "used twice"),
        ("n: long", "long is not a type"),
        ("n/  a[n]", "indented"),
        ("t/t cases:", "what is repeated"),
        ("n/a[n.real]", "not a size"),
        ("a[] b", "rest of the line"),
        ("lines: x/n", "end of the input"),
        ("q/q lines:/  l r", "begins with a number"),
        ("q/q lines:/  1 x/  1 y", "same token"),
        ("n g[n][n]", "stands alone"),
        ("for", "cannot be a name"),
        ("/".join(f"x{number}" for number in range(61)), "limit is 60"),
    ],
)
def test_a_bad_format_is_explained(declared, message):
    with pytest.raises(InvalidInput, match=message):
        outline(declared)


@pytest.mark.parametrize(
    ("given", "message"),
    [("2/1", "line 2, `1`: too few"), ("1/x", "not an integer"), ("1/1/1", "goes on"), ("-1", "negative")],
)
def test_a_sample_that_does_not_fit_is_explained(given, message):
    with pytest.raises(InvalidInput, match=f"sample 1 .*{message}"):
        outline("n/a[n]", examples=[Example((lines(given),), "0")])


@pytest.mark.parametrize(
    ("given", "answer", "expected"),
    [
        ("3 7/4 9 2", "1", "n m/a[n]"),
        ("3 2/9 8 7/10 20", "1", "n m/a[n]/b[m]"),
        ("1/3/4 2 3", "9", "t/t cases:/  n/  a[n]"),
        ("3/10 20/30 40/50 60", "5", "n/n lines rows: x y"),
        ("3/10 20/30 40/50 60", "5/6/7", "t/t cases:/  n m"),
        ("3 2/1 2/2 3", "1", "n m/m lines edges: u v"),
        ("4/1 2/2 3/2 4", "1", "n/n - 1 lines edges: u v"),
        ("2 2/10 20/30 40", "1", "n m/grid[n][m]"),
        ("2 4/..../.##.", "1", "n m/grid[n][m]: char"),
        ("5/5 4 3 9 1/2/1 3/2 5", "12/17", "n/a[n]/q/q lines queries: l r"),
        ("4/0110", "1", "n/s[n]: char"),
        ("3/2 5 6/1 9/3 1 2 3", "1", "n/n lines rows: k a[k]"),
        ("3/1 5/2/1 7", "5", "n/n lines queries:/  1 x/  2"),
    ],
)
def test_a_format_is_guessed_from_a_sample(given, answer, expected):
    found = outline(text=sample(given, answer))
    assert found.calling.stdin.description + "\n" == lines(expected)
    assert "guessed" in found.guessed_format


def test_a_statement_alone_gives_a_format_with_a_warning():
    found = outline(text="Input\nThe first line contains n. The second line contains n integers a_1, ..., a_n.")
    assert found.calling.stdin.description == "n\na[n]"
    assert "no sample" in found.guessed_format


def test_without_a_format_there_is_advice_and_a_raw_outline():
    with pytest.raises(programs.UnknownFormat, match="--generator"):
        outline(text="Add the numbers.")
    raw = programs.raw_outline(Material([], [sample("1 2")], {}))
    assert raw.examples == [Example(("1 2\n",), "1\n")]
    assert raw.calling.stdin.render(raw.calling.stdin.parse("x \n")) == "x \n"


def program_spec(text, spec=None):
    files = {"problem": TextFile("problem.md", text), "spec": spec and TextFile("spec.toml", spec)}
    return understand(Submission(TextFile("solution.py", "print(input())"), **files))


def assumed(text):
    return {rule.expression for rule in program_spec(text).claimable.constraints if rule.force == "assumed"}


def test_inputs_keep_to_the_samples_where_no_bound_is_known():
    assert {"is_tree(n, edges, 1)", "all(u <= n for u, v in edges)"} <= assumed(sample("4/1 2/2 3/2 4"))
    assert {"all(x <= n for x in a)", "n >= 1"} <= assumed(sample("3/3 1 2"))
    assert not assumed(f"Constraints\n1 <= n <= 9\n-5 <= a_i <= 99\n\n{sample('3/3 1 2')}")


@pytest.mark.parametrize(
    ("words", "term", "limit"),
    [
        ("The sum of n over all test cases does not exceed 2⋅105.", "n", 200_000),
        ("The sum of $n \\cdot m$ over all tests is at most $10^6$.", "n * m", 10**6),
        ("The sum of n+m across all test cases won't exceed 5000.", "n + m", 5000),
        ("The sum of n and the sum of m over all test cases do not exceed 3·10⁵.", "m", 300_000),
        ("The total length of the strings in all test cases doesn't exceed 200,000.", "len(s)", 200_000),
        ("$\\sum |s| \\le 10^{5}$", "len(s)", 100_000),
    ],
)
def test_a_sum_over_the_cases_is_read(words, term, limit):
    spec = program_spec(f"Input\n\nThe first line has t. {words}", 'input = "t\\nt cases:\\n  n m\\n  s: str"')
    stated = {rule.expression.replace("((", "(").replace("))", ")"): rule.quote for rule in spec.allowed.constraints}
    (total,) = [text for text in stated if text.startswith(f"sum({term} for n, m, s in cases) <= ")]
    assert (eval(total.partition("<=")[2]), stated[total]) == (limit, words)
    assert not spec.statement.unread


def test_claims_are_lifted_to_where_their_names_live():
    lift = outline("t/t cases:/  n/  a[n]/  n lines edges: u v").lift
    assert lift("t <= 5") == ["t <= 5"]
    assert lift("sum(n) <= 9") == ["sum((n for n, a, edges in cases)) <= 9"]
    assert lift("sum(a) <= 9") == ["all(sum(a) <= 9 for n, a, edges in cases)"]
    assert lift("u <= n") == ["all(all(u <= n for u, v in edges) for n, a, edges in cases)"]


def test_many_cases_shrink_to_the_one_that_fails():
    spec = spec_of("t/t cases:/  n/  a[n]", ["1 <= n <= 9", "sum(n) <= 20"])

    def first_failing(candidates):
        return next((args for args in candidates if any(7 in a for _, a in args[1])), None)

    *_, smallest = shrink((3, [[2, [1, 2]], [3, [4, 7, 5]], [1, [9]]]), spec.claimable, first_failing)
    assert spec.calling.stdin.render(smallest) == "1\n1\n7\n"
