"""Calls that the project's own tests make are recorded, replayed on both versions, mutated and shrunk."""

import sys

import pytest

from counterexample.inputs import changes
from tests.support.projects import write
from tests.support.reviews import Reviewed, review, run, sides

PYTHON = {
    "till/__init__.py": "from .basket import Basket, receipt",
    "till/_layout.py": """
        def cells(row):
            return «[str(cell) for cell in row]→(str(cell) for cell in row)»

        def fill(width):
            return "." * «width→max(width, 1)»

        def sign(count: int):
            return "+" if count «> 0→!= 0» else ""
    """,
    "till/basket.py": """
        from pathlib import Path

        from ._layout import cells, fill, sign

        class Basket:
            def __init__(self, *pairs):
                self._prices = dict(pairs)

            def put(self, name, price):
                self._prices[name] = price

            def __lt__(self, other):
                return sum(self._prices.values()) «<→<=» sum(other._prices.values())

            def dearest(self, key=None):
                return max(«self._prices→reversed(self._prices)», key=key or self._prices.get)

        def receipt(rows, width=2):
            return [sign(len(row)) + fill(width).join(cells(row)) for row in rows]

        def first_line(path):
            return Path(path).read_text().«splitlines()→split()»[0]

        def distinct(codes):
            «return list(dict.fromkeys(codes))→return [code for at, code in enumerate(codes) if code not in codes[:at]]»

        «→def share(prices: list, people: int) -> int:
            return sum(prices) // people

        def half(price: int) -> int:
            return price // 2 if price % 2 == 0 else price / 2

        def change(paid, price):
            assert paid >= price
            left = paid - price
            assert left >= 0
            return left

        def rounded(price):
            whole = price - price % 5
            assert whole > price - 4
            return whole»
    """,
    "tests/conftest.py": """
        import pytest
        from till import Basket

        @pytest.fixture
        def basket():
            made = Basket(("tea", 3))
            made.put("jam", 4)
            return made
    """,
    "tests/test_basket.py": """
        import pytest
        import till
        from till import basket as module

        @pytest.mark.parametrize("other", [till.Basket(("figs", 9))])
        def test_order(basket, other):
            assert basket < other

        def test_dearest(basket):
            assert basket.dearest() == "jam"

        def test_receipt():
            assert till.receipt([("tea", 3)]) == ["+tea..3"]

        def test_first_line(tmp_path):
            (tmp_path / "list.txt").write_text("green tea")
            module.first_line(tmp_path / "list.txt")

        def test_the_rest():
            module.distinct([3, 1, 3])
            module.share([4, 2], 2), module.half(8), module.change(5, 3), module.rounded(10)
    """,
}
UNITTEST = {
    "tags.py": """
        import re

        _TAG = re.compile(r"#(\\w+)«(?:@(?:home|work))?→»$")

        def tag(text):
            return (found := _TAG.search(text)) and found[1]

        def least(numbers):
            return min(«numbers→reversed(numbers)»)

        def twice(text):
            '''
            >>> for text in "ab".split(): twice(text)
            'abab'
            '''
            return «text * 2→(text * 2).strip()»
    """,
    "test_tags.py": """
        import unittest
        import tags

        class Tags(unittest.TestCase):
            def setUp(self):
                self.text = " ".join(["call", "#mum"])

            def test_tag(self):
                self.assertEqual(tags.tag(self.text), "mum")
                self.assertEqual(tags.least([2, 1, 1]), 1)
    """,
}
SCRIPTS = {
    "package.json": '{"name": "till", "main": "lib/main.js"}',
    "lib/main.js": 'module.exports = { ...require("./money"), Till: require("./till") };',
    "lib/money.js": """
        const symbol = (options) => (options.plain ? «""→" "» : "$");
        const digits = (cents) => «[...String(cents)]→String(cents)»;
        exports.price = (cents, options = {}) => symbol(options) + Array.from(digits(cents)).join("");
        exports.taxer = (rate) => (cents) => Math.«round→floor»((cents * rate) / 100);
        «→exports.dearest = function (items) { return items.map((item) => item.cents).sort()[0].toFixed(); };»
    """,
    "lib/till.js": """
        module.exports = class Till {
          constructor(...coins) { this._coins = coins; }
          take(coin) { this._coins.push(coin); }
          count() { return «this._coins.length→new Set(this._coins).size»; }
        };
    """,
    "src/codes.ts": "export const code = (parts: any) => parts.join(«'-'→parts.length > 2 ? '+' : '-'»);",
    "test/cases.js": "module.exports = [[250], [5]];",
    "test/price.js": """
        const tap = require("tap"), till = require(".."), colours = require("not-installed");
        tap.test("price", (t) => {
          t.test("rows", (t) => require("./cases").forEach((row) => t.equal(till.price(...row), colours.red("?"))));
          t.throws(() => till.dearest([{ cents: 1 }]));
        });
    """,
    "test/till.spec.js": """
        const { Till, taxer } = require("../lib/main");
        describe("a till", function () {
          let till;
          beforeEach(() => { till = new Till(1, 2); });
          it("counts", async () => { till.take(5); await null; expect(till.count()).to.equal(3); });
          test.each([[20, 100]])("taxes", (rate, cents) => expect(taxer(rate)(cents)).toBe(20));
        });
    """,
    "test/codes.test.ts": """
        import { expect, it } from "vitest";
        import { code } from "../src/codes";
        it.each`
          parts
          ${["a", "b"]}
        `("joins", ({ parts }: any) => expect(code(parts)).toBe("a-b"));
    """,
}


@pytest.fixture(scope="module")
def reviewed(client, tmp_path_factory):
    base, head = (str(write(tmp_path_factory.mktemp("side"), side)) for side in sides(PYTHON))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VIRTUAL_ENV", sys.prefix)
        return Reviewed(run(client, changes.from_trees(base, head, installed_in=base), runs=500))


@pytest.fixture(scope="module")
def scripts(client):
    return review(client, SCRIPTS, runs=500)


def test_objects_from_fixtures_are_made_again_with_their_earlier_calls(reviewed):
    assert reviewed.told("Basket.__lt__") == ("(Basket(('', 0)) < Basket(('', 0)))", "False", "True")
    assert "obj.put(" in reviewed.told("Basket.dearest")[0] or reviewed.told("Basket.dearest")[0].count("('") == 2


def test_a_private_helper_is_judged_by_what_its_public_caller_gives(reviewed):
    assert reviewed.told("fill")[0].startswith("receipt([")
    assert "from till import receipt" in reviewed.functions["fill"].finding.regression_test
    for name in ("cells", "sign"):
        assert "differs with its old code too; see " in reviewed.functions[name].detail


def test_a_private_helper_may_change_what_no_caller_can_see(client):
    files = {
        path: text.replace("«width→max(width, 1)»", "width") for path, text in PYTHON.items() if "test" not in path
    }
    files["test_receipt.py"] = "import till\ndef test_receipt(): till.receipt([('tea', 3)])"
    assert review(client, files, only=["till/_layout.py"]).json["verdict"] == "survived"


def test_a_file_in_a_test_s_folder_is_written_again(reviewed):
    assert reviewed.told("first_line")[0].startswith("Path(gettempdir(), 'list.txt').write_text(")


def test_a_far_slower_function_is_named_with_its_input_and_its_lines(reviewed):
    distinct = reviewed.functions["distinct"]
    assert "distinct(list(range(8000)))" in distinct.slower
    assert (list(distinct.ran_lines), distinct.changed_lines) == (["till/basket.py:25"], 1)


@pytest.mark.parametrize(
    ("function", "call", "now"),
    [
        ("share", "share([], 0)", "raises ZeroDivisionError: integer division or modulo by zero"),
        ("half", "half(1)", "0.5"),
        ("rounded", "rounded(-1)", "raises AssertionError"),
    ],
)
def test_new_code_is_held_to_its_own_checks(reviewed, function, call, now):
    assert reviewed.told(function)[::2] == (call, now)


def test_an_opening_assertion_only_refuses_an_input(reviewed):
    assert (reviewed.outcome("change"), reviewed.functions["change"].oracle) == ("survived", "own checks")


def test_unittest_and_doctests_need_no_pytest_and_a_changed_pattern_suggests_inputs(client):
    reviewed = review(client, UNITTEST, runs=1500)
    assert reviewed.told("tag")[0] in ("tag('#a@home')", "tag('#a@work')")
    _, before, now = reviewed.told("least")
    assert eval(before) == eval(now)  # It has chosen the other of two equal numbers.
    assert reviewed.told("twice")[0] == "twice(' ')"


@pytest.mark.parametrize(
    ("function", "call"),
    [
        ("symbol", 'till.price(0, {"plain": true})'),
        ("taxer", "taxer("),
        ("Till.count", "new Till(0, 0).count()"),
        ("code", 'code(["", "", ""])'),
        ("dearest", "till.dearest([])"),
    ],
)
def test_the_calls_of_tap_mocha_jest_and_vitest_are_recorded(scripts, function, call):
    assert call in scripts.told(function)[0]


def test_a_private_function_of_a_script_may_change_what_no_caller_sees(scripts):
    assert not scripts.functions["digits"].HasField("finding")


PATTERNS = {
    "pyproject.toml": '[tool.hatch.build.hooks.vcs]\nversion-file = "routes/_version.py"',
    "routes/__init__.py": """
        import re

        from ._version import __version__

        def respelt(word: str):
            return re.compile(re.escape(word) + «"[0-9]+"→"[0-9][0-9]*"»)

        def widened(word: str):
            return re.compile(re.escape(word) + «"[0-9]+"→"[0-9]*"»)
    """,
    "routes.js": """
        exports.spelt = (count) => new RegExp(«"^a+"→"^aa*"» + "b".repeat(count % 4));
        exports.unanchored = (count) => new RegExp(«"^a+"→"a+"» + "b".repeat(count % 4));
    """,
    "routes.test.js": 'const { spelt, unanchored } = require("./routes");\ntest("a", () => spelt(1) && unanchored(1));',
}


def test_returned_patterns_differ_only_by_what_they_match_and_a_version_file_need_not_be_built(client):
    reviewed = review(client, PATTERNS)
    assert {name for name, entry in reviewed.functions.items() if entry.HasField("finding")} == {
        "widened",
        "unanchored",
    }
    assert (reviewed.outcome("respelt"), reviewed.outcome("spelt")) == ("survived", "survived")


CODES = {
    "codes.py": r"""
        import re

        def _checked(text):
            if not re.match(«r"[a-z]+\Z"→r"[a-z]+$"», text):
                raise ValueError("no code")
            return text

        class Code:
            def __init__(self, text):
                self._text = _checked(text)

            def upper(self):
                return self._text.upper()
    """,
    "test_codes.py": "from codes import Code\ndef test_upper(): assert Code('ab').upper() == 'AB'",
}


def test_an_object_that_only_one_version_agrees_to_make_is_a_finding(client):
    assert review(client, CODES).told("_checked")[:2] == (r"Code('a\n')", "raises ValueError: no code")


TASKS = {
    "tasks.ts": """
        export interface Task { hours: number; size: "small" | "large"; due?: Date }
        const COST = { small: 1, large: 5 };
        export const cost = (task: Task) => «COST[task.size]→(task.size === "small" ? 1 : 5)»;
        export const hours = (task: Task) => «task.hours→task.hours ?? 0»;
        export const isBig = (task: Task) => task.size === "large" && task.hours «>→>=» 8;
        export const isLate = (task: Task) => !!task.due && +task.due < Date.now()«→ - 3600_000»;
    """,
    "tasks.test.ts": """
        import { cost, hours, isBig, isLate } from "./tasks";
        const task = { hours: 2, size: "small", due: new Date(0) };
        test("a task", () => [cost, hours, isBig, isLate].forEach((read) => read(task)));
    """,
}


def test_edited_calls_keep_to_declared_fields_and_unions_and_come_near_the_clock(client):
    reviewed = review(client, TASKS, runs=600)
    assert (reviewed.outcome("cost"), reviewed.outcome("hours")) == ("survived", "survived")
    assert '{"hours": 8, "size": "large"}' in reviewed.told("isBig")[0]
    assert reviewed.told("isLate")[1:] == ("true", "false")


RATES = {
    "shop/__init__.py": "",
    "shop/rates.py": 'RATES = {"north": 7, "offshore": «20→21»}',
    "shop/tax.py": """
        import random

        from .rates import RATES

        def tax(cents: int, region: str) -> int:
            return cents * RATES.get(region, 0)

        def code(length: int) -> str:
            return "".join(«random.choice("ABCD") for _ in range(length % 9)→random.choices("ABCD", k=length % 9)»)
    """,
}


def test_a_changed_table_in_another_file_gives_its_keys_and_another_way_to_draw_is_no_finding(client):
    reviewed = review(client, RATES, runs=1500)
    assert reviewed.told("tax") == ("tax(1, 'offshore')", "20", "21")
    assert not reviewed.functions["code"].HasField("finding")
