"""A review passes only when its inputs have run what was changed."""

import pytest

from counterexample.v1.orchestrator_pb2 import Budget, StartRunRequest
from counterexample.v1.report_pb2 import VERDICT_INCONCLUSIVE
from tests.support.reviews import change_between, review, sides

# No search finds a number with this checksum, so what stands behind the test never runs.
PYTHON = """
    import zlib
    def is_rare(n): return zlib.crc32(b"%d" % n) == 0x600DF00D
    FEE = «3→4»
    def changed(n: int):
        if is_rare(n):
            return «1→2»
        return «n + n→2 * n»
    def removed(n: int):
    «    if is_rare(n):
            return 1
    →»    return n
    def moved(n: int):
        if is_rare(n):
            for _ in range(2):
                n += 1
    «            n += 2→        n += 2»
        return n
    def affected(n: int):
        if is_rare(n):
            return FEE
        return n
    def handler(n: int):
        try:
            return n
        except «KeyError→LookupError»:
            return 0
    def reached(n: int):
        «total = n→total = +n»
        if is_rare(n):
            # «One→Another» comment, and another layout.
            return «[1, 2]→[
                1, 2]»
        if n < 0:
            return «-n→abs(n)»
        return total
    def mended(items: list[int]):
    «→    if not items:
            return 0
    »    return items[0]
    def heading(n: int«→, unused: int = 0»):
        return n
    def lazily(n: int):
        yield «n + n→2 * n»
"""
SCRIPT = """
    const isRare = (n: number) => (Math.imul(n, 2654435761) ^ 0x5bd1e995) === 0x600df00d;
    export function changed(n: number) {
      if (isRare(n)) {
        return «1→2»;
      }
      return «n + n→2 * n»;
    }
    export function removed(n: number) {
    «  if (isRare(n)) {
        return 1;
      }
    →»  return n;
    }
    export function callback(n: number) {
      return [n].filter(isRare).map((item) => {
        return «item→item + 1»;
      });
    }
    export async function reached(n: number) {
    «→  type Signed =
        number;
    »  if (isRare(n)) {
        // «One→Another» comment.
        return «"é"→'é'»;
      } else if (n < 0) {
        await null;
        return «-n→Math.abs(n)»;
      }
      return n;
    }
    export const short = (n: number) => «n + n→2 * n»;
"""
WIPE = {"a.py": "import os\ndef wipe(): os.«remove→unlink»('notes')\n"}
DOUBLE = {"b.py": "def double(n: int): return «n + n→2 * n»\n"}


@pytest.fixture(scope="module")
def reviewed(client):
    return review(client, {"a.py": PYTHON, "a.ts": SCRIPT})


def unrun(reviewed, path):
    functions = (function for function in reviewed.json["functions"] if function["file"] == path)
    return {function["function"]: (function["outcome"], *function["unrun_lines"]) for function in functions}


def test_a_changed_line_of_python_that_no_input_ran_is_named(reviewed):
    assert unrun(reviewed, "a.py") == {
        "changed": ("inconclusive", "a.py:6"),
        "removed": ("inconclusive", "a.py:10 of the old version"),
        "moved": ("inconclusive", "a.py:14"),
        "affected": ("inconclusive", "a.py:18"),
        "handler": ("inconclusive", "a.py:23"),
        **dict.fromkeys(("reached", "mended", "heading", "lazily"), ("survived",)),
    }
    assert reviewed.json["verdict"] == "inconclusive"
    assert "no input ran the changed lines a.py:6, " in reviewed.json["explanation"]


def test_so_is_one_of_a_script(reviewed):
    assert unrun(reviewed, "a.ts") == {
        "changed": ("inconclusive", "a.ts:4"),
        "removed": ("inconclusive", "a.ts:10 of the old version"),
        "callback": ("inconclusive", "a.ts:13"),
        **dict.fromkeys(("reached", "short"), ("survived",)),
    }


def test_a_test_that_reaches_the_line_gets_it_checked(client):
    source = """
        import zlib
        def fee(code: str):
            if zlib.crc32(code.encode()) == 0xCBF43926:
                return «2→1 + 1»
            return 0
    """
    assert review(client, {"a.py": source}).json["verdict"] == "inconclusive"
    test = "from a import fee\ndef test_fee(): assert fee('123456789') == 2\n"
    assert review(client, {"a.py": source, "test_a.py": test}).json["verdict"] == "survived"


@pytest.mark.parametrize("files", [WIPE, WIPE | DOUBLE], ids=["every function", "one function"])
def test_a_skip_is_no_pass_until_that_version_is_accepted(client, files):
    reviewed = review(client, files)
    told = reviewed.json["verdict"], reviewed.json["explanation"]
    assert told == ("inconclusive", "this function was skipped: a.py:wipe (needs system)")
    assert review(client, files, accept=[reviewed.functions["wipe"].accept]).json["verdict"] == "survived"


@pytest.mark.parametrize(
    ("path", "source", "verdict"),
    [
        ("job.py", "print(1 / «1→0»)", "inconclusive"),
        ("job.js", "if (process.argv[2]) console.log(«1→2»);", "inconclusive"),
        ("days.js", "const days = { first: «1→6» };\nrequire('./dates').register(days);", "inconclusive"),
        ("job.py", "'«Old→New» words.'\nVERSION = «1→2»\nprint(1)", "survived"),
    ],
)
def test_changed_code_outside_any_function_is_no_pass(client, path, source, verdict):
    assert review(client, {path: source}).json["verdict"] == verdict


def test_a_change_in_a_language_that_is_not_read_is_no_pass(client):
    files = {"cart/total.go": "func Total() int { return «1→2» }", "README.md": "«Old→New»"}
    report = review(client, files).report
    assert (report.verdict, report.explanation.split(";")[0]) == (
        VERDICT_INCONCLUSIVE,
        "cart/total.go is in a language that a review does not read",
    )
    assert review(client, files, accept=["**/*.go"]).json["verdict"] == "survived"


def test_what_the_config_leaves_out_is_not_due(client):
    files = WIPE | DOUBLE | {"c.py": "«x = 1→x = (»", "counterexample.toml": '[review]\nskip = ["a.py", "c.py"]'}
    assert review(client, files).json["verdict"] == "survived"


@pytest.mark.parametrize(
    ("more", "verdict"), [("", "survived"), ("    if n != n:\n        return 0\n", "inconclusive")]
)
def test_a_new_helper_is_checked_through_its_caller(client, more, verdict):
    source = f"«→def _twice(n):\n{more}    return 2 * n\n»def double(n: int):\n    return «n + n→_twice(n)»\n"
    assert review(client, {"a.py": source}).json["verdict"] == verdict


def test_a_search_that_ran_dry_has_not_tried_every_input(client):
    files = {
        "a.py": "def flag(on: bool): return «on→bool(on)»\ndef word(text: str): return «text→text + ''»\n",
        "counterexample.toml": """
            [review.require]
            "a.py:word" = ["len(text) == 0 or text == 'far too long to enumerate'"]
        """,
    }
    reviewed = review(client, files)
    assert (reviewed.outcome("flag"), reviewed.outcome("word")) == ("survived", "inconclusive")
    assert "a pass needs 100" in reviewed.functions["word"].detail


def test_a_search_with_no_time_is_no_pass(client):
    job = change_between(*sides(DOUBLE))
    report = client.run(StartRunRequest(review=job, budget=Budget(max_seconds=1e-9), trust_code=True))
    assert (report.verdict, "raise --max-seconds" in report.explanation) == (VERDICT_INCONCLUSIVE, True)


def test_no_comment_or_message_decides_what_a_script_did(client):
    source = """
        export function accident(items: number[]) {
          «return (items.length ? items : null).length; // throw new TypeError(→return items.length;»
        }
        export function check(n: number) {
          «if (n < 0) throw (
            new Error("Cannot be negative"));→»
          return n;
        }
        export function large(n: number) {
          «→if (n > 1000) throw new RangeError("Invalid array length");»
          return n;
        }
        export class Sum {
          total: number = 0; // once private total
          add(n: number) { this.total += «n→2 * n»; }
        }
    """
    reviewed = review(client, {"a.ts": source}, runs=1000)
    outcomes = [reviewed.outcome(name) for name in ("accident", "check", "large", "Sum.add")]
    assert outcomes == ["survived", "failed", "failed", "failed"]
