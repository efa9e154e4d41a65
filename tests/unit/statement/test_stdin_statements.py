"""Statements in the styles of several judges, and the format that each should give."""

from itertools import islice

import pytest

from counterexample.errors import InvalidInput
from counterexample_orchestrator.search.plan import Plan
from counterexample_orchestrator.spec.example import UNSTATED
from counterexample_orchestrator.spec.files import TextFile
from counterexample_orchestrator.statement.submission import Submission
from counterexample_orchestrator.statement.text import markup
from counterexample_orchestrator.statement.understanding import understand


def codeforces(told, *samples, legend=""):
    shown = "".join(f"inputCopy\n{given}\noutputCopy\n{answer}\n" for given, answer in samples)
    header = "A. Task\ntime limit per test1 second\ninput\nstandard input\noutput\nstandard output\n"
    return f"{header}{legend}\n\nInput\n{told}\n\nOutput\nPrint the answer.\n\nExamples\n{shown}Note\nThat is all.\n"


def atcoder(bounds, picture, *samples):
    shown = "".join(
        f"Sample Input {number}\nCopy\n{given}\nSample Output {number}\nCopy\n{answer}\n\nThat is the best.\n\n"
        for number, (given, answer) in enumerate(samples, 1)
    )
    told = "The input is given from Standard Input in the following format:"
    return f"Constraints\n{bounds}\n\nInput\n{told}\n\n{picture}\nOutput\nPrint the answer.\n\n{shown}"


def cses(told, bounds, given, answer):
    return f"Input\n{told}\nOutput\nIt.\nConstraints\n\n{bounds}\n\nExample\nInput:\n{given}\n\nOutput:\n{answer}\n"


def markdown(told, given, answer):
    return f"## Input Format\n{told}\n## Sample Input 0\n```\n{given}\n```\n## Sample Output 0\n```\n{answer}\n```\n"


# A slash stands for a line break in a format.
STATEMENTS = {
    "latex": (
        codeforces(
            r"The first line contains two integers $n$ and $k$ ($1 \le k \le n \le 100$) — the number of jars and lids."
            "\n\n"
            r"The second line contains $n$ integers $w_1, w_2, \ldots, w_n$ ($1 \le w_i \le 10^9$) — the weights.",
            ("3 3\n5 1 9", "15"),
        ),
        "n k/w[n]",
    ),
    "flattened cases": (
        codeforces(
            "Each test contains multiple test cases. The first line contains the number of test cases t (1≤t≤104). "
            "The description of the test cases follows.\n\n"
            "The first line of each test case contains a single integer n (1≤n≤2⋅105) — the length of the array.\n\n"
            "The second line of each test case contains n integers a1,a2,…,an (−109≤ai≤109).\n\n"
            "It is guaranteed that the sum of n over all test cases does not exceed 2⋅105.",
            ("2\n3\n1 -2 3\n1\n7", "3\n7"),
        ),
        "t/t cases:/  n/  a[n]",
    ),
    "broken lines": (
        codeforces(
            "The first line contains one integer n\n (1≤n≤50\n).\n\nThe second line contains n\n integers "
            "b1,b2,…,bn\n (0≤bi≤9\n).\n\nThe third line contains n\n integers c1,c2,…,cn\n (0≤ci≤9\n).",
            ("2\n1 2\n3 4", "11"),
        ),
        "n/b[n]/c[n]",
    ),
    "one line a case": (
        codeforces(
            "The first line contains an integer $t$ ($1 \\le t \\le 100$) — the number of test cases.\n\n"
            "Each of the next $t$ lines contains three integers $a$, $b$ and $c$ ($1 \\le a, b, c \\le 20$).",
            ("3\n1 2 3\n4 5 6\n7 8 9", "1\n2\n3"),
        ),
        "t/t cases:/  a b c",
    ),
    "trees in cases": (
        codeforces(
            "The first line contains t (1≤t≤100) — the number of test cases.\n"
            "The first line of each test case contains an integer n (2≤n≤1000) — the number of vertices.\n"
            "Each of the next n−1 lines contains two integers ui and vi (1≤ui,vi≤n) — an edge of the tree.",
            ("2\n3\n1 2\n1 3\n2\n2 1", "2\n1"),
        ),
        "t/t cases:/  n/  n - 1 lines edges: u v",
    ),
    "binary string": (
        codeforces(
            "The first line contains an integer n (1≤n≤100).\nThe second line contains a binary string s of length n.",
            ("4\n1101", "3"),
        ),
        "n/s[n]: char",
    ),
    "grids in cases": (
        codeforces(
            "The first line contains t (1≤t≤10) — the number of test cases. Each test case consists of several lines.\n"
            "The first line of each test case contains two integers n and m (1≤n,m≤50).\n"
            "Then n lines follow, each containing m characters, either '.' or '#'.\n"
            "The sum of n⋅m over all test cases does not exceed 2500.",
            ("2\n2 3\n.#.\n##.\n1 1\n.", "1\n1"),
        ),
        "t/t cases:/  n m/  grid[n][m]: char",
    ),
    "parents": (
        codeforces(
            "The first line contains n (2≤n≤100).\nThe second line contains n−1 integers p2,p3,…,pn, the parents.",
            ("4\n1 1 2", "2"),
        ),
        "n/p[n - 1]",
    ),
    "twice n": (
        codeforces(
            "The first line contains $n$ ($1 \\le n \\le 50$).\n\nThe next line contains $2n$ integers "
            "$a_1, a_2, \\dots, a_{2n}$ ($1 \\le a_i \\le 99$).",
            ("2\n9 8 7 6", "14"),
        ),
        "n/a[2 * n]",
    ),
    "rows with counts": (
        codeforces(
            "The first line contains n (1≤n≤20).\nEach of the next n lines contains an integer k (1≤k≤5), "
            "followed by k integers x1,x2,…,xk (1≤xi≤99).",
            ("2\n2 10 20\n3 5 6 7", "48"),
        ),
        "n/n lines rows: k x[k]",
    ),
    "blank lines": (
        codeforces(
            "The first line contains t (1≤t≤9), the number of test cases. An empty line comes before each.\n"
            "The first line of each test case contains two integers x and y (1≤x,y≤9).",
            ("2\n\n1 2\n\n3 4", "3\n7"),
        ),
        "t/t cases:/  (blank)/  x y",
    ),
    "matrix": (
        codeforces(
            "The first line contains n and m (1≤n,m≤9).\nThe i-th of the next n lines contains m integers "
            "$c_{i,1}, c_{i,2}, \\ldots, c_{i,m}$ ($0 \\le c_{i,j} \\le 99$).",
            ("2 2\n1 2\n3 4", "10"),
        ),
        "n m/c[n][m]",
    ),
    "picture": (
        atcoder("1 ≤ N ≤ 100\n1 ≤ M ≤ 100\n1 ≤ A_i ≤ 1000", "N M\nA_1 A_2 … A_N", ("3 9\n4 5 6", "Yes")),
        "N M/A[N]",
    ),
    "picture of edges": (
        atcoder(
            "2 ≤ N ≤ 100\n1 ≤ M ≤ 100\n1 ≤ U_i, V_i ≤ N\nThe graph is simple.",
            "$N$ $M$\n$U_1$ $V_1$\n$U_2$ $V_2$\n$\\vdots$\n$U_M$ $V_M$",
            ("3 2\n1 2\n2 3", "1"),
        ),
        "N M/M lines edges: U V",
    ),
    "rendered picture": (
        atcoder("1≤N≤9", "N\nP \n1\n\u200b\n  P \n2\n\u200b\n  … P \nN\n\u200b\n \nK", ("3\n7 8 9\n5", "0")),
        "N/P[N]/K",
    ),
    "picture of strings": (
        atcoder("1 ≤ H, W ≤ 9", "H W\nS_1\n:\nS_H", ("2 3\n#..\n.#.", "2"), ("1 1\n#", "1")),
        "H W/S[H][W]: char",
    ),
    "picture of a matrix": (
        atcoder(
            "1 ≤ H, W ≤ 9", "H W\nA_{1,1} A_{1,2} ... A_{1,W}\n⋮\nA_{H,1} A_{H,2} ... A_{H,W}", ("2 2\n1 2\n3 4", "2")
        ),
        "H W/A[H][W]",
    ),
    "picture of cases": (
        atcoder(
            "1 ≤ T ≤ 9\n1 ≤ N ≤ 9",
            "T\n\\mathrm{case}_1\n\\vdots\n\\mathrm{case}_T\n\nEach case is given in the following format:\n\nN\nS",
            ("2\n2\nab\n3\nxyz", "1\n2"),
        ),
        "T/T cases:/  N/  S[N]: char",
    ),
    "picture of queries": (
        atcoder(
            "1 ≤ Q ≤ 99\n1 ≤ x ≤ 99",
            "Q\nquery_1\n⋮\nquery_Q\n\nEach query is in one of these formats:\n\n1 x\n2",
            ("3\n1 5\n1 7\n2", "5"),
        ),
        "Q/Q lines queries:/  1 x/  2",
    ),
    "cses": (
        cses(
            "The first input line has two integers n and x: the number of coins and the sum.\n"
            "The second line has n distinct integers c_1,c_2,\\dots,c_n: the value of each coin.",
            "1 \\le n \\le 100\n1 \\le x \\le 10^6\n1 \\le c_i \\le 10^6",
            "3 12\n1 4 9",
            "3",
        ),
        "n x/c[n]",
    ),
    "cses roads": (
        cses(
            "The first input line has two integers n and m: the number of towns and roads.\n"
            "Then, there are m lines describing the roads. Each line has three integers a, b and c: there is a road "
            "between towns a and b whose length is c.",
            "1 \\le n \\le 100\n1 \\le m \\le 200\n1 \\le a,b \\le n\n1 \\le c \\le 10^9",
            "4 3\n1 2 6\n1 3 2\n3 4 3",
            "5",
        ),
        "n m/m lines edges: a b c",
    ),
    "cses queries": (
        cses(
            "The first input line has two integers n and q: the number of values and queries.\n"
            "The second line has n integers x_1,x_2,\\dots,x_n: the values.\n"
            "Finally, there are q lines describing the queries. Each line has three integers: "
            'either "1 k u" or "2 a b".',
            "1 \\le n,q \\le 100\n1 \\le x_i, u \\le 10^9\n1 \\le k \\le n\n1 \\le a \\le b \\le n",
            "4 3\n3 2 4 5\n2 1 4\n1 3 9\n2 2 3",
            "14\n11",
        ),
        "n q/x[n]/q lines queries:/  1 k u/  2 a b",
    ),
    "cses string": (
        cses("The only input line has a string of n characters.", "1 \\le n \\le 10^6", "GATTACA", "2"),
        "s: str",
    ),
    "kattis": (
        "Input\nThe first line of input contains an integer N (1 ≤ N ≤ 100), the number of stops. Each of the next "
        "N lines contains two real numbers x and y.\n\nOutput\nOutput the length.\n\n"
        "Sample Input 1\tSample Output 1\n\n2\n0.5 1\n2 3.25\n\n\t\n\n2.704\n",
        "N/N lines rows: x: float, y: float",
    ),
    "to the end": (
        "Input\nThe input has several pairs, up to the end of file. Each line contains two integers a and b.\n\n"
        "Sample Input 1\n10 12\n71 3\n5 5\nSample Output 1\n2\n68\n0\n",
        "lines rows: a b",
    ),
    "hackerrank": (
        markdown(
            "The first line contains an integer, `n`, the size of the array.\n"
            "The second line contains `n` space-separated integers `arr[i]`.",
            "4\n10 20 30 40",
            "100",
        ),
        "n/arr[n]",
    ),
    "commands": (
        markdown(
            "The first line contains the number of commands q. Each of the next q lines holds a command: "
            "`push x` or `pop`.",
            "3\npush 4\npush 6\npop",
            "6",
        ),
        'q/q lines queries:/  "pop"/  "push" x',
    ),
    "sentence": (markdown("A single line containing a string s.", "the cat sat down", "4"), "s: line"),
    "usaco": (
        "INPUT FORMAT (file hay.in):\nThe first line contains N and Q. The next N lines each contain h_i.\n\n"
        "OUTPUT FORMAT (file hay.out):\nPrint the height.\n\nSAMPLE INPUT:\n3 7\n4\n8\n6\nSAMPLE OUTPUT:\n8\n"
        "The second stack is the tallest of them all.\n\nProblem credits: nobody\n",
        "N Q/N lines: h",
    ),
    "old usaco": (
        "INPUT FORMAT:\n\n* Line 1: A single integer, N.\n\n* Lines 2..N+1: Two integers S and E.\n\n"
        "SAMPLE INPUT (file t.in):\n\n2\n10 40\n30 90\n\nSAMPLE OUTPUT (file t.out):\n\n80\n",
        "N/N lines rows: S E",
    ),
    "spoj": (
        "Input\nEach test case starts with a line containing n. The next line has n integers. "
        "The input is terminated by a zero.\n\nExample\nInput:\n2\n5 9\n3\n1 8 8\n0\n\nOutput:\n14\n17\n",
        "cases until 0:/  n/  a[n]",
    ),
    "codechef": (
        "Input Format\nThe first line of input will contain a single integer T, denoting the number of test cases.\n"
        "Each test case consists of a single line of input, containing two space-separated integers X and Y.\n"
        "Constraints\n1≤T≤100\n1≤X,Y≤50\nSample 1:\nInput\nOutput\n2\n3 4\n9 1\n7\n10\nExplanation:\nAdd them up.\n",
        "T/T cases:/  X Y",
    ),
}


def program_spec(statement):
    return understand(
        Submission(
            TextFile("solution.py", "print(input())"), problem=TextFile("problem.txt", markup.to_plain(statement))
        )
    )


@pytest.mark.parametrize("name", STATEMENTS)
def test_the_format_is_read_from_the_statement(name):
    statement, expected = STATEMENTS[name]
    spec = program_spec(statement)
    assert spec.calling.stdin.description == expected.replace("/", "\n")
    assert spec.examples
    assert all(type(example.expected) is str and spec.example_like.contains(example.args) for example in spec.examples)


@pytest.mark.parametrize("name", STATEMENTS)
def test_generated_inputs_read_back_as_they_were(name):
    spec = program_spec(STATEMENTS[name][0])
    stdin = spec.calling.stdin
    batches = islice((batch for batch in Plan(spec, [], seed=1) if batch.lane.family == "random"), 3)
    inputs = [args for batch in batches for args in batch.inputs]
    assert all(stdin.parse(stdin.render(args)) == args for args in inputs)
    assert len(set(map(stdin.render, inputs))) >= 3


def test_what_is_said_of_a_rows_field_holds_for_a_querys_variable_of_that_name():
    picture = "N Q\nl_1 r_1\n:\nl_N r_N\nquery_1\n:\nquery_Q\n\nEach query is one of these:\n\n1 l r\n\n2 x\n"
    bounds = "1 <= N, Q <= 9\n1 <= l_i < r_i <= 50\n1 <= x <= 50"
    spec = program_spec(atcoder(bounds, picture, ("1 2\n1 3\n1 2 5\n2 4\n", "1")))
    inputs = ("1 1\n1 2\n1 3 4\n", "1 1\n2 2\n1 3 4\n", "1 1\n1 2\n1 4 4\n")
    assert [spec.allowed.contains(spec.calling.stdin.parse(text)) for text in inputs] == [True, False, False]


@pytest.mark.parametrize(
    ("picture", "given", "expected"),
    [
        ("K\n\nThen K test cases follow, each in this format:\n\nU V", "2\n1 2\n3 4", "K/K cases:/  U V"),
        ("K\n\\rm{Case}_1\n\\vdots\n\\rm{Case}_M\n\nA case is:\n\nM", "2\n5\n6", "K/K cases:/  M"),
        ("p_A q_A\np_B q_B", "1 2\n3 4", "p_A q_A/p_B q_B"),
        ("F_0 F_1 \\dots F_{11}", "1 " * 11 + "1", "F[12]"),
        ("R C\ng_{1,1}\\cdotsg_{1,C}\n:\ng_{R,1} .. g_{R,C}", "2 3\n.#.\n##.", "R C/g[R][C]: char"),
        ("M\nk_1 w_{11} ... w_{1k_1}\n:\nk_M w_{M1} ... w_{Mk_M}", "2\n1 7\n2 8 9", "M/M lines rows: k w[k]"),
    ],
)
def test_a_picture_is_followed_however_it_writes_its_indices(picture, given, expected):
    spec = program_spec(atcoder("All values are integers.", picture, (given, "1")))
    assert (spec.calling.stdin.description, spec.statement.guessed_format) == (expected.replace("/", "\n"), "")


def test_a_row_that_repeats_a_name_falls_back_on_a_guess():
    picture = "N\nX_{1,1} Y_{1,1} X_{1,2}\n:\nX_{N,1} Y_{N,1} X_{N,2}"
    assert program_spec(atcoder("1 <= N <= 9", picture, ("2\n1 2 3\n4 5 6", "1"))).statement.guessed_format


LIST, WORD = "N\nA_1 A_2 ... A_N", "S"
QUERIES = "Q\nquery_1\n:\nquery_Q\n\nEach query is one of these:\n\n1 x\n\n2\n"
TWO_KINDS = QUERIES.replace("\n2\n", "\n2 x\n")
ALIKE_QUERIES = "Q\nquery_1\n:\nquery_Q\n\nEach query is in this format:\n\nh_1 h_2\n"
PAIRS, GRAPH = "N\nX_1 Y_1\n:\nX_N Y_N", "N M\nu_1 v_1\n:\nu_M v_M"


@pytest.mark.parametrize(
    ("sentence", "picture", "legal", "illegal"),
    [
        ("0 = A_1 < A_2 < \\dots < A_N \\leq 50", LIST, "3\n0 4 7", ["3\n1 4 7", "3\n0 4 4"]),
        ("A_i \\leq 0 for some 1 \\leq i \\leq N.", LIST, "2\n3 -1", ["2\n3 1"]),
        ("A_i \\neq A_j if i \\neq j and A_i, A_j \\neq -1.", LIST, "3\n-1 2 -1", ["3\n2 -1 2"]),
        ("\\color{red}{N = 2}", LIST, "2\n1 1", ["1\n1"]),
        ("The first and last characters of S are U and D, respectively.", WORD, "UxD", [".xD", "UxU"]),
        ("The first character of S is not b.", WORD, "ab", ["ba"]),
        ("P < R and Q < S.", "P Q R S", "5 1 6 2", ["6 1 6 2", "5 2 6 2"]),
        ("X_i \\in \\{1,2\\}", PAIRS, "1\n2 9", ["1\n3 9"]),
        ("The sequence B is non-decreasing.", "N\nb_1 ... b_N", "2\n1 1", ["2\n2 1"]),
        ("(A_1,A_2,\\ldots,A_N) contains 1,2,\\ldots,N exactly once each.", LIST, "2\n2 1", ["2\n2 2"]),
        ("G is connected.", GRAPH, "3 2\n1 2\n2 3", ["3 1\n1 2"]),
        ("1 \\leq A_1 < A_2 < \\dots < A_N < S \\leq 99", "N S\nA_1 ... A_N", "1 5\n4", ["1 5\n5", "2 5\n1 5"]),
        ("1 \\le A_1 < A_2 < \\dots < A_N = S", "N S\nA_1 ... A_N", "2 5\n1 5", ["2 5\n1 4", "2 5\n5 5"]),
        ("B and G are different integers between 1 and 9.", "B G", "1 2", ["2 2", "0 2"]),
        ("There is an i such that A_i \\geq 1.", LIST, "2\n0 3", ["2\n0 0"]),
        ("There is exactly one i such that B+G=A_i.", "N B G\nA_1 ... A_N", "2 1 2\n3 4", ["2 1 2\n3 3", "1 1 1\n3"]),
        ("For each 1 \\leq i \\leq N, there is j such that Y_j = i.", PAIRS, "2\n5 2\n5 1", ["2\n1 2\n2 2"]),
        ("A contains at least one occurrence of each of 1, 2, \\ldots, N.", LIST, "2\n2 1", ["2\n1 1"]),
        ("The degree of each vertex in the graph is at most 2.", GRAPH, "3 2\n1 2\n2 3", ["4 3\n1 2\n1 3\n4 1"]),
        ("The graph is simple: it has no self-loops.", GRAPH, "3 2\n1 2\n2 3", ["2 1\n1 1"]),
        ("B is an N-digit positive integer.", "N\nB", "2\n41", ["2\n04", "2\n4x"]),
        ("1 \\leq B < 10^{200000}", "B", "41", ["0", "04", "4x"]),
        ("1 \\le K \\le \\lceil \\frac{N}{2} \\rceil", "N K", "3 2", ["4 3"]),
        ("There are K apples or more. That is, \\sum_{i=1}^N A_i \\geq K.", "N K\nA_1 ... A_N", "1 2\n2", ["1 2\n1"]),
        ("1 \\le h_1 \\le h_2 \\le 9", ALIKE_QUERIES, "2\n1 2\n5 5", ["2\n1 2\n6 5", "3\n1 2\n1 2\n1 10"]),
        ("In a query of type 2, 1 \\le x \\le 3.", TWO_KINDS, "2\n1 9\n2 3", ["1\n2 4"]),
        ("For a query of the second kind:\n1 \\le x \\le 3", TWO_KINDS, "2\n1 9\n2 3", ["1\n2 4"]),
        ("S is hot or cold.", WORD, "hot", ["warm"]),
        ("There is at least one query of the second type.", QUERIES, "2\n1 5\n2", ["1\n1 5"]),
        ("X and Y are permutations of (1, 2, \\dots, N).", PAIRS, "2\n1 2\n2 1", ["2\n1 2\n2 2", "1\n1 2"]),
        ("There is no pair i, j (i \\neq j) such that (X_i, Y_i) = (X_j, Y_j).", PAIRS, "2\n1 2\n1 3", ["2\n1 2\n1 2"]),
    ],
)
def test_a_contests_sentence_is_enforced(sentence, picture, legal, illegal):
    spec = program_spec(atcoder(sentence, picture, (legal, "1")))
    allowed = [spec.allowed.contains(spec.calling.stdin.parse(text)) for text in (legal, *illegal)]
    assert (spec.statement.unread, allowed) == ([], [True, *[False] * len(illegal)])


def test_a_story_about_trees_restricts_no_input_that_has_no_graph():
    assert not program_spec("There are N trees in a row.\n" + atcoder("1 <= N <= 9", "N", ("3", "1"))).statement.unread


def test_a_number_that_the_statement_never_bounds_keeps_the_samples_sign():
    spec = program_spec(atcoder("1 <= N <= 9", LIST, ("3\n0 40 7", "1")))
    assert [spec.claimable.contains(spec.calling.stdin.parse(text)) for text in ("1\n5", "1\n-5")] == [True, False]


def test_an_empty_sample_output_is_not_replaced_by_the_remark_below_it():
    page = "<h3>Sample Input 1</h3><pre>3\n</pre><h3>Sample Output 1</h3><pre></pre><p>It may be empty.</p>"
    assert [example.expected for example in program_spec(page).examples] == [UNSTATED]


def test_an_interactive_program_is_not_taken_for_its_helper_function():
    solution = TextFile("solution.py", "def half(n):\n    return n // 2\n\nprint(half(int(input())))")
    with pytest.raises(InvalidInput, match="the problem is interactive"):
        understand(Submission(solution, problem=TextFile("problem.txt", "This is an interactive task.")))


@pytest.mark.parametrize(
    ("kind", "is_unread"), [("an integer", False), ("a unimodal", True), ("a lucky integer", True)]
)
def test_a_kind_of_input_that_is_not_known_leaves_its_sentence_unread(kind, is_unread):
    statement = f"You are given {kind} sequence A.\n" + atcoder("1 <= N <= 9", LIST, ("2\n1 2", "1"))
    assert bool(program_spec(statement).statement.unread) == is_unread


@pytest.mark.parametrize(
    ("task", "is_open"),
    [
        ("If some M works, print such an M.", True),
        ("Find a pair (A, B) that satisfies A + B = N.", True),
        ("Construct a tour of length N.", True),
        ("Find a pair (A, B) that satisfies A + B = N. It is unique.", False),
        ("Print a line with N.", False),
        ("Print an integer representing the first day such that it rains.", False),
    ],
)
def test_a_task_that_asks_for_a_thing_with_a_property_allows_any(task, is_open):
    spec = program_spec(f"{task}\n" + atcoder("1 <= N <= 9", "N", ("3", "1")))
    assert bool(spec.statement.freedom.several_answers) == is_open


@pytest.mark.parametrize(
    ("output", "is_same"),
    [
        ("Print the ratio with exactly 3 digits after the point.", False),
        ("Print the ratio with exactly 3 digits after the point. An error of 10^-3 is allowed.", True),
        ("Print exactly one decimal number, the ratio.", True),
        ("Print the ratio. Answers with trailing zeros and answers without them are both accepted.", True),
    ],
)
def test_numbers_are_compared_as_printed_where_the_statement_fixes_their_format(output, is_same):
    problem = f"Input\nOne integer n (1 <= n <= 9).\n\nOutput\n{output}\n\nSample Input\n2\n\nSample Output\n0.500\n"
    spec = understand(Submission(TextFile("s.py", "print(input())"), problem=TextFile("p.md", problem)))
    assert spec.comparison.same("0.500\n", "0.5\n") == is_same
