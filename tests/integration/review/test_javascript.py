"""One change to a project in JavaScript and TypeScript, reviewed once."""

import subprocess

import pytest

from counterexample.inputs import changes
from tests.support.projects import write
from tests.support.reviews import Reviewed, commit, git, run, sides

PROJECT = {
    ".gitignore": "node_modules\n",
    "node_modules/twice/package.json": '{"name": "twice", "dependencies": {"two": "1"}}',
    "node_modules/twice/index.js": 'module.exports = (n) => n * require("two");',
    "node_modules/two/package.json": '{"name": "two"}',
    "node_modules/two/index.js": "module.exports = 2;",
    "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./src/*"],}} // a comment\n}',
    "src/kinds/index.ts": 'export * from "./all.js";',
    "src/kinds/all.ts": """
        export enum Tier { Basic, Gold }
        interface Priced { price: number }
        export interface Item extends Priced { tier: Tier; note?: string }
        export const LIMIT = 3;
    """,
    "src/cart.ts": """
        import twice from "twice";
        import { type Item, Tier, LIMIT } from "@/kinds";

        export function cost(item: Item): number {
          return item.tier === Tier.Gold ? «twice(item.price)→item.price» : 0;
        }

        const hidden = (side: "left" | "right", n?: number) => (n «??→||» LIMIT) + side;

        export default async function total(prices: readonly number[]): Promise<number> {
          return prices.reduce((a, b) => a + b«, 0→»);
        }

        export class Cart {
          private items: string[] = [];
          constructor(readonly owner: string) {}
          add(name: string): void { this.items.push(name); }
          count(): number { return «this.items.length→new Set(this.items).size»; }
        }

        export function kept(«words→texts»: Map<string, number>): number {
          return «[...words.keys()].length→texts.size»;
        }

        export class Tags {
          private names: any;
          constructor() { this.names = «[]→new Set()»; }
          add(name: string): void { this.names.«push→add»(name); }
        }

        class Pair { constructor(«public n: number, public text: string→public text: string, public n: number») {} }

        export const left = (pair: Pair) => pair.n«→ + 0»;

        export function reformatted(a: number) { «return 'a' + a→return "a" + a; // plainly
        »}
    """,
    "lib/text.js": """
        const { SEPARATOR } = require("./signs");

        /** @param {number[]} numbers */
        function ordered(numbers) {
          return [...numbers].sort(«(a, b) => a - b→»);
        }

        function initials(person) {
          return person.names.map((name) => name.slice(0, «1→2»)).join(SEPARATOR);
        }

        /** @param {number} n */
        function checked(n) {
          «if (n < 0) throw new RangeError("negative");→»
          return n;
        }

        /** @param {number} n */
        function spin(n) {
          for (n = Math.abs(n % 10); n «>→!==» 0; ) n -= 2;
          return n;
        }

        const roll = (n) => Math.random() «*→+» n;
        const today = (n) => new Date().getFullYear() «+→-» n;
        const ask = (text) => require("dgram").createSocket("udp4") && «text.trim()→text»;

        // scaled(1000000001, -1000000000, 1000000001) // => 1000000001
        const scaled = (a, b, c) => «a * c + b * c→(a + b) * c»;
        const nameOf = (user) => «user && user.name→user?.name»;
        const sparse = (n) => «({ n, big: n > 1 || undefined })→({ n, ...(n > 1 && { big: true }) })»;

        module.exports = {
          ordered, initials, checked, spin, roll, today, ask, sparse,
          /** @param {number} n */
          wrapped(n) { return «→this.»sparse(n + 1); },
        };
    """,
    "lib/signs.js": 'exports.SEPARATOR = ".";',
    "lib/half.mjs": "export const half = (n) => «Math.floor(n / 2)→(n / 2) | 0»;",
    "lib/text.test.js": """
        const { initials } = require("./text");
        test("initials", () => {
          const ada = { names: ["A", "L"], age: 36 };
          expect(initials(ada)).toBe("A.L");
        });
    """,
}


@pytest.fixture(scope="module")
def reviewed(client, tmp_path_factory):
    folder, (old, new) = tmp_path_factory.mktemp("scripts"), sides(PROJECT)
    git(write(folder, old), "init")
    commit(folder)
    return Reviewed(run(client, changes.from_repository(str(write(folder, new)), "HEAD"), runs=250))


@pytest.mark.parametrize(
    ("function", "call", "before", "now"),
    [
        ("cost", 'cost({"price": 1, "tier": Tier.Gold})', "2", "1"),
        ("hidden", 'hidden("left", 0)', '"0left"', '"3left"'),
        ("total", "total([])", "0", "throws TypeError: Reduce of empty array with no initial value"),
        ("Cart.count", 'const obj = new Cart(""); obj.add(""); obj.add(""); obj.count()', "2", "1"),
        ("ordered", "ordered([-1, -2])", "[-2, -1]", "[-1, -2]"),
        ("initials", 'initials({"names": ["aa"], "age": 0})', '"a"', '"aa"'),
        ("checked", "checked(-1)", "throws RangeError: negative", "-1"),
        ("spin", "spin(1)", "-1", "does not return"),
        ("half", "half(-1)", "-1", "0"),
    ],
)
def test_a_change_is_shown_on_its_smallest_input(reviewed, function, call, before, now):
    assert reviewed.told(function) == (call, before, now)


def test_the_outcomes_of_the_rest(reviewed):
    expected = {
        **dict.fromkeys(("kept", "Tags.add", "scaled", "nameOf", "sparse", "wrapped"), "survived"),
        "left": "no_oracle",
        "roll": "failed",
        "today": "failed",
        "ask": "needs_network",
    }
    assert {name: reviewed.outcome(name) for name in expected} == expected
    assert "reformatted" not in reviewed.functions


def test_regression_tests_run_under_node(reviewed, tmp_path):
    tests = [reviewed.functions[name].finding for name in ("ordered", "checked", "half")]
    written = {finding.regression_test_path: finding.regression_test.encode() for finding in tests}
    entry = "".join(f'await import("./{path}");' for path in written)
    for side, failures in zip(sides(PROJECT), (0, 3), strict=True):
        write(tmp_path, side | written | {"all.mjs": entry})
        done = subprocess.run(["node", "--test-reporter=tap", "all.mjs"], cwd=tmp_path, capture_output=True, text=True)
        assert f"# pass {3 - failures}\n# fail {failures}" in done.stdout
    assert 'import total from "./cart.ts";' in reviewed.functions["total"].finding.regression_test
    assert not reviewed.functions["hidden"].finding.regression_test
