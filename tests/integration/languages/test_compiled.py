"""Functions and classes in Go, Rust and C#. Compiling is dear, so one class in each serves many checks."""

import math
from random import Random

import pytest

from tests.support.attacks import Source
from tests.support.harness_calls import file_of, line_of, results

BAGS = {
    "go": """
        type Bag struct{ held []int }
        func Constructor(first int) Bag { return Bag{[]int{first}} }
        func (bag *Bag) AddOne(value int) { bag.held = append(bag.held, value); sort.Ints(bag.held) }
        func (bag *Bag) All() []int { return bag.held }
        func (bag *Bag) Texts(grid [][]byte, words []string) []string { return append(words, string(grid[0])) }
        func (bag *Bag) Reals(reals []float64, flags map[string]bool) ([]float64, int) { return reals, len(flags) }
        func (bag *Bag) Graft(root *TreeNode, head *ListNode) *TreeNode {
            root.Val = max(head.Next.Val, 0)
            return root
        }
        func (bag *Bag) Strain(how int) []int {
            if how == 1 { return bag.held[:how+9] } // past the end
            if how == 2 { return append(bag.Strain(how), 1) }
            return make([]int, how)
        }""",
    "rs": """
        struct Bag { held: Vec<i32> }
        impl Bag {
            fn new(first: i32) -> Self { Self { held: vec![first] } }
            fn add_one(&mut self, value: i32) { self.held.push(value); self.held.sort() }
            fn all(&self) -> &Vec<i32> { &self.held }
            fn texts(&self, grid: &[Vec<char>], mut words: Vec<String>) -> Vec<String> {
                words.push(grid[0].iter().collect());
                words
            }
            fn reals(&self, reals: Vec<f64>, flags: HashMap<String, bool>) -> (Vec<f64>, usize) { (reals, flags.len()) }
            fn graft(
                &self, root: Option<Rc<RefCell<TreeNode>>>, head: Option<Box<ListNode>>
            ) -> Option<Rc<RefCell<TreeNode>>> { root.as_ref()?.borrow_mut().val = head?.next?.val; root }
            fn strain(&self, how: i32) -> Vec<i32> {
                if how == 1 { return vec![self.held[how as usize + 9]] } // past the end
                if how == 2 { return [self.strain(how), vec![1]].concat() }
                vec![0; how as usize]
            }
        }""",
    "cs": """
        public class Bag {
            List<int> held = new List<int>();
            public Bag(int first) { held.Add(first); }
            public void AddOne(int value) {
                var heap = new PriorityQueue<int, int>();
                foreach (int member in held.Append(value)) heap.Enqueue(member, member);
                for (held.Clear(); heap.Count > 0; ) held.Add(heap.Dequeue());
            }
            public IList<int> All() => held;
            public IList<string> Texts(char[][] grid, IList<string> words) =>
                words.Append(new string(grid[0])).ToList();
            public object[] Reals(double[] reals, Dictionary<string, bool> flags) => new object[] {reals, flags.Count};
            public TreeNode Graft(TreeNode root, ListNode head) {
                (head.next.val, root.val) = (root.val, head.next.val); // Mono's compiler gets this wrong as it stands.
                return root;
            }
            public int[] Strain(int how) {
                if (how == 1) return new[] {held.ToArray()[how + 9]}; // past the end
                return how == 2 ? Strain(how).Append(1).ToArray() : new int[how];
            }
        }""",
}
PROBLEM = """
    Input
    ["Bag", "addOne", "all", "texts", "reals", "graft", "strain"]
    [[1], [0], [], [[["a"]], []], [[0.5], {"a": true}], [[1], [1, 2]], [0]]
"""


@pytest.mark.parametrize("ending", BAGS)
def test_values_cross_and_faults_are_told_apart(backend, ending):
    file, text, reals = file_of(ending, BAGS[ending]), 'é"\\\n\r\U0001f600', [0.1, -1e300, 3.0, math.inf]
    calls = [["all"], ["addOne", -2], ["all"], ["texts", [["x", "y"]], [text, ""]], ["graft", [1, None, 2, 3], [4, 5]]]
    inputs = [
        (7, calls),
        (0, [["reals", reals, {"a": True}]]),
        (2**63, []),
        *((0, [["strain", how]]) for how in (1, 2, 0)),
    ]
    plain, [real], unfit, crash, endless, after = results(backend, file, "Bag", *inputs, problem=PROBLEM)
    assert plain == [[7], None, [-2, 7], [text, "", "xy"], [5, None, 2, 3]]
    assert (repr(list(real)), unfit.resource, after) == (repr([reals, 1]), "range", [[]])
    assert (crash.line, crash.resource, endless.resource) == (line_of(file, "past the end"), None, "stack")


@pytest.mark.parametrize(
    ("ending", "source"),
    [
        (
            "go",
            "func dropZeros(nums []int) (k int) { for _, x := range nums { if x > 0 { nums[k] = x; k++ } }; return }",
        ),
        (
            "rs",
            "impl Solution { pub fn drop_zeros(nums: &mut Vec<i32>) -> i32 {"
            " nums.retain(|x| *x > 0); nums.len() as i32 } }",
        ),
    ],
)
def test_a_function_is_broken_against_python(attack, ending, source):
    reference = "def dropZeros(nums):\n    nums[:] = filter(None, nums)\n    return len(nums)"
    problem = "Input: nums = [1,0,2]\nOutput: 2, nums = [1,2,_]\n\nConstraints:\n-9 <= nums[i] <= 9"
    found = attack.finding(Source(ending, source), reference, problem)
    assert (found["args"], found["expected"], found["actual"]) == ([[-1]], "[-1]", "[]")


GODS = {
    "first version": (
        """
        import rbt "github.com/emirpasic/gods/trees/redblacktree"
        func least(sorted *treemap.Map) int { key, _ := sorted.Min(); return key.(int) }
        func track(values []int) (seen [][]int) {
            tree, sorted := rbt.NewWithIntComparator(), treemap.NewWith(utils.IntComparator)
            heap, list := priorityqueue.NewWith(utils.IntComparator), doublylinkedlist.New()
            key := func(node *rbt.Node, found bool) int { if found { return node.Key.(int) }; return -1 }
        """,
        ".(int)",
    ),
    "second version": (
        """
        func least(sorted *treemap.Map[int, bool]) int { key, _, _ := sorted.Min(); return key }
        func track(values []int) (seen [][]int) {
            tree, sorted := redblacktree.New[int, bool](), treemap.New[int, bool]()
            heap, list := priorityqueue.New[int](), doublylinkedlist.New[int]()
            key := func(node *redblacktree.Node[int, bool], found bool) int { if found { return node.Key }; return -1 }
        """,
        "",
    ),
}
TRACKING = """
            for _, value := range values {
                if _, found := tree.Get(value); found { tree.Remove(value) } else { tree.Put(value, true) }
                sorted.Put(value, true); heap.Enqueue(value); list.Prepend(value); list.Add(value); list.Remove(1)
                seen = append(seen, []int{key(tree.Floor(value)), key(tree.Ceiling(value)), least(sorted)})
            }
            var kept, ordered, listed []int
            for it := tree.Iterator(); it.Next(); { kept = append(kept, it.Key()@) }
            for !heap.Empty() { value, _ := heap.Dequeue(); ordered = append(ordered, value@) }
            for _, value := range list.Values() { listed = append(listed, value@) }
            return append(seen, kept, ordered, listed)
        }"""


@pytest.mark.parametrize(("opening", "cast"), GODS.values(), ids=GODS)
def test_gos_collections_agree_with_pythons(backend, opening, cast):
    values, kept, listed, seen = Random(0).choices(range(60), k=400), set(), [], []
    for at, value in enumerate(values, 1):
        kept ^= {value}
        listed = [value, *[*listed, value][1:]]
        below, above = [key for key in kept if key <= value], [key for key in kept if key >= value]
        seen.append([max(below, default=-1), min(above, default=-1), min(values[:at])])
    file = file_of("go", opening + TRACKING.replace("@", cast))
    assert results(backend, file, "track", (values,)) == [[*seen, sorted(kept), sorted(values), listed]]
