"""Java's methods and classes: what the parser reads, and what the harness makes of each type."""

import math

import pytest

from counterexample.errors import InvalidInput
from counterexample_orchestrator import languages
from counterexample_orchestrator.execution.backends.sandbox_backend import SandboxBackend
from counterexample_orchestrator.languages.choice import choose_solution
from counterexample_orchestrator.languages.java import hints, preparing
from counterexample_orchestrator.spec import domains
from counterexample_orchestrator.spec.values import Opaque, Oversized
from tests.support.attacks import Java
from tests.support.harness_calls import file_of, line_of, results
from tests.support.sandboxes import Sandbox


@pytest.fixture(scope="module")
def backend():
    with Sandbox() as sandbox:
        yield SandboxBackend(sandbox.address)


def parsed(source):
    return languages.parse(file_of("java", source))


def chosen(source):
    return choose_solution(parsed(source), "", None, "").function


@pytest.mark.parametrize(
    ("declared", "described"),
    [
        ("long[][]", "list[list[int]]"),
        ("java.util.List<? extends List<Double>>", "list[list[float]]"),
        ("TreeMap<String, HashSet<Character>>", "dict[str, set[str]]"),
        ("Optional<BigInteger>", "int | None"),
        ("ArrayDeque<ListNode>[]", "list[list[ListNode]]"),
        ("Optional<TreeNode>", "TreeNode"),
        ("Object", "Any"),
        *((each, None) for each in ("Node", "Set<int[]>", "List<", "List<" * 5000)),
    ],
)
def test_types(declared, described):
    domain = hints.domain_of(declared)
    assert (domain and domains.describe(domain)) == described


def test_a_signature_carries_bounds_and_documentation():
    function = chosen("""
        class Solution {
            /** Before. */
            @Deprecated public\u00a0void f(final short a[], /* b */ long... rest) { /* Inside. */ }
        }""")
    assert [(each.name, each.hint.element) for each in function.parameters] == [
        ("a", domains.signed(16)),
        ("rest", domains.signed(64)),
    ]
    assert (function.returns, function.documentation) == (domains.NOTHING, "Before.\nInside.")


@pytest.mark.parametrize(
    "source",
    [
        "class Solution { int b(int x) {return x;} int f(int n) {return a(n);} private int a(int x) {return b(x);} }",
        "class Solution { int unused(int x) { return x; } public int f(int n) { return n; } }",
        "class Solution { public int f(int n, int k) { return k; } public int f(int n) { return f(n, 0); } }",
        "class Util { static int g(int x) { return x; } } class Solution { int f(int n) { return Util.g(n); } }",
        "class Sets { int[] p; int find(int x) { return x; } } class Solution { int f(int n) { return n; } }",
        "package a.b; public class Main { private static int f(int n) { return n; } static void main(String[] a) {} }",
        "public class Main { static class Solution { int f(int n) { return n; } } }",
        "public class Depth { int best; public int f(int n) { return g(n); } int g(int x) { return x; } }",
        "import java.util.*; int seen; public int f(int n) { return n; }",
        "class Solution { int f(int n) { return n + ; } }",
        "Here it is:\n```java\nclass Solution { int f(int n) { return n; } }\n```\n",
    ],
)
def test_the_entry_is_told_from_its_helpers(source):
    function = chosen(source)
    assert (function.name, [each.name for each in function.parameters]) == ("f", ["n"])


def test_a_data_structure_stands_as_its_constructor():
    cache = chosen("""
        class Cache {
            Map<Integer, Integer> map;
            public Cache(int size) {}
            public int get(int key) { return slot(key); }
            public void put(int key) { map.get(key); }
            static int slot(int key) { return key; }
            private void evict() {}
            public String toString() { return ""; }
            public static void main(String[] args) {}
        }""")
    assert (cache.name, cache.parameters[0].name) == ("Cache", "size")
    assert [each.name for each in cache.methods] == ["get", "put", "slot"]
    assert "get" not in cache.methods[1].mentions


def test_a_program_has_a_main_and_reads_stdin():
    program = "public class A { public static void main(String[] a) { %s } }"
    assert parsed(program % "new Scanner(System.in);").is_program
    assert parsed(program % "new Scanner(System.in) ) {").is_program
    assert not parsed(program % "/* System.in */").is_program


def test_a_file_with_nothing_to_call_names_its_syntax_error():
    with pytest.raises(InvalidInput, match=r"mine\.java, line 1: syntax error"):
        parsed("class Solution:\n    def f(self): pass")


@pytest.mark.parametrize(
    ("body", "changes"),
    [("static int M = 7; int f() { return M; }", False), ("static int n; void f() { n++; }", True)],
)
def test_constants_are_no_static_state(body, changes):
    assert preparing.prepare(f"class Solution {{ {body} }}").changes_statics == changes


EVERYTHING = file_of(
    "java",
    """
    package my.own;
    import javafx.util.Pair;
    class Target {}
    class TreeNode { long data; TreeNode left, right; TreeNode(long data) { this.data = data; } }
    class Bag {
        List<Character> held = new ArrayList<>();
        Bag(char first) { held.add(first); }
        boolean add(char each) { return held.add(each); }
        List<Character> all() { return held; }
    }
    public class Solution {
        static int total;
        int calls;
        public Object[] echo(long a, double b, char[][] c, Map<String, Set<Short>> d, BigInteger e, Optional<String> f,
                List<Object> g, float... h) {
            g.add(g.stream().map(each -> each.getClass().getSimpleName()).collect(Collectors.joining(" ")));
            System.out.println("harmless");
            return new Object[] {a, b, c, d, e, f, g, h, new Pair<>(1, 'x'), ++calls, OptionalInt.empty()};
        }
        public ListNode[] lists(ListNode head, boolean loops) {
            if (loops) head.next = head;
            return new ListNode[] {head, null};
        }
        public void mirror(TreeNode root) {
            if (root == null) return;
            TreeNode left = root.left; root.left = root.right; root.right = left;
        }
        public int keep(int[] values, int count) { values[0]++; return count; }
        public int sum(int n) { return total += n; }
        private int sum(long n) { return -1; }
        int down(int n) { return n == 0 ? 0 : down(n - 1) + 1; }
        public Object strain(int how) {
            if (how == 0) return List.of().iterator().next();
            if (how == 1) return down(-1);
            if (how == 2) return new long[1 << 28];
            if (how == 3) return down(300_000);
            if (how == 4) return "x".repeat(26 << 20);
            long[] kept = new long[12 << 20];
            for (int i = 0; i < 200; i++) kept[i] = new byte[(2 << 20) + i].length;
            return kept.length;
        }
    }
    """,
)


def test_values_go_in_and_come_out_exactly(backend):
    text = 'é"\\\n\U0001f600'
    first = (-(2**63), 0.1 + 0.2, [["a"], []], {text: {1}}, -(7**5000), None, [1, 2**40, 1.5, "s", [True]], [0.1])
    second = (0, 3, [], {}, 0, text, [], [math.nan, -math.inf])
    one, two = results(backend, EVERYTHING, "echo", first, second, patient=False)
    assert one == [*first[:6], [*first[6], "Integer Long Double String ArrayList"], [0.1], [1, "x"], 1, None]
    assert repr(two) == repr([0, 3.0, [], {}, 0, text, [""], second[7], [1, "x"], 1, None])


def test_nodes_and_answers_in_place(backend):
    plain, empty, cyclic = results(backend, EVERYTHING, "lists", ([1, 2], False), ([], False), ([1], True))
    assert (plain, empty, type(cyclic)) == ([[1, 2], []], [[], []], Opaque)
    assert results(backend, EVERYTHING, "mirror", ([1, 2, None, 3],), ([],)) == [[1, None, 2, 3], []]
    inputs = ([1, 2], 1), ([1], 5), ([2**31], 0)
    kept, count, unfit = results(backend, EVERYTHING, "keep", *inputs, answer_in=0, answer_is_prefix=True)
    assert (kept, count, unfit.resource) == ([2], 5, "range")


def test_each_result_of_a_class_is_taken_at_once(backend):
    calls = [["all"], ["add", "b"], ["all"]]
    assert results(backend, EVERYTHING, "Bag", ("a", calls), void_methods=("add",)) == [[["a"], None, ["a", "b"]]]


def test_static_fields_last_except_in_the_reference(backend):
    assert results(backend, EVERYTHING, "sum", (1,), (2,)) == [1, 3]
    assert results(backend, EVERYTHING, "sum", (1,), (2,), reference=EVERYTHING) == [1, 2]


def test_limits_are_a_judges(backend):
    thrown, endless, huge, deep = results(backend, EVERYTHING, "strain", (0,), (1,), (2,), (3,))
    assert (thrown.name, thrown.line) == ("NoSuchElementException", line_of(EVERYTHING, "how == 0"))
    assert (endless.name, endless.line) == ("StackOverflowError", line_of(EVERYTHING, "int down"))
    assert (huge.name, huge.resource, deep) == ("OutOfMemoryError", "memory", 300_000)
    assert results(backend, EVERYTHING, "strain", (5,)) == [12 << 20]
    [long] = results(backend, EVERYTHING, "strain", (4,))
    assert (type(long), long.length) == (Oversized, 26 << 20)


def test_a_wrong_method_is_broken_against_python(attack):
    solution = Java("""
        class Solution {
            public int depth(TreeNode root) {
                return root == null ? 0 : 1 + Math.max(depth(root.left), depth(root.left));
            }
        }""")
    reference = "def depth(root):\n    return 1 + max(depth(root.left), depth(root.right)) if root else 0"
    found = attack.finding(solution, reference)
    assert ([each is None for each in found["args"][0]], found["actual"]) == ([False, True, False], "1")


def test_a_compile_error_is_at_the_users_line(attack):
    with pytest.raises(InvalidInput, match=r"(?s)does not compile:\nsolution\.java:3: error.*return m;"):
        attack(Java("public class Mine {\n  int f(int n) {\n    return m;\n  }\n}"))
