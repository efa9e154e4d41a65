"""Editing code and constraints in Chromium."""

import re
import shutil

from playwright.sync_api import expect

from tests.support import packages
from tests.support.attacks import ROOT
from tests.support.pages import RIGHT, WRONG, await_end, editor, fill, launch, open_run, run_attack
from tests.support.projects import write
from tests.support.web import audit

# As a judge's site lays it out.
SUMS = """<h1>B. Sums again</h1><div>time limit per test</div><div>1 second</div>
<h3>Input</h3><p>The first line contains one integer <i>t</i> (1 &le; <i>t</i> &le; 10<sup>4</sup>)
&mdash; the number of test cases.</p>
<p>The first line of each test case contains one integer <i>n</i> (1 &le; <i>n</i> &le; 2&middot;10<sup>5</sup>).</p>
<p>The second line contains <i>n</i> integers
<i>a</i><sub>1</sub>, <i>a</i><sub>2</sub>, &hellip;, <i>a</i><sub><i>n</i></sub>
(1 &le; <i>a</i><sub><i>i</i></sub> &le; 9).</p>
<h3>Output</h3><p>For each test case print the sum.</p>
<h3>Example</h3><div>Input</div><pre>2\n3\n1 2 3\n2\n5 5</pre><div>Output</div><pre>6\n10</pre>"""
WORD = """<h1>58. Length of a word</h1><p>Return the length of <code>s</code>.</p>
<p><b>Example 1:</b></p><pre><b>Input:</b> s = "abcde"\n<b>Output:</b> 5</pre>
<p><b>Constraints:</b></p><ul><li><code>1&nbsp;&lt;= s.length &lt;= 10<sup>4</sup></code></li>
<li><code>s</code> consists of lowercase English letters.</li></ul>"""
SUM_OF_THREE = "for _ in range(int(input())):\n    input()\n    print(sum(map(int, input().split()[:3])))"


def paste_from_a_site(page, html):
    """Selects a whole page in another tab, copies it, and pastes it as the problem."""
    site = page.context.new_page()
    site.set_content(html)
    site.keyboard.press("Control+a")
    site.keyboard.press("Control+c")
    site.close()
    page.locator("#problem").press("Control+v")
    expect(page.locator("#problem")).not_to_have_value("")


def constraint(page, text):
    return page.locator(f"#constraints input[value='{text}']")


def test_the_editor_numbers_colours_indents_and_never_traps_the_keyboard(visit, laptop, tmp_path):
    page = visit(laptop)
    solution, shown = page.locator("#solution"), editor(page, "solution")
    shown.locator(".ace_scroller").press("Enter")
    page.keyboard.type("function f(n) ")
    expect(shown.locator("select")).to_have_value("js")
    expect(shown.locator(".ace_storage")).to_have_text("function")
    page.keyboard.type("{\nreturn n;")
    expect(solution).to_have_value("function f(n) {\n    return n;\n}")
    expect(shown.locator(".ace_gutter-cell")).to_have_text(["1", "2", "3"])
    for key in ("Control+a", "Tab"):
        page.keyboard.press(key)
    expect(solution).to_have_value("    function f(n) {\n        return n;\n    }")
    for key in ("Control+z", "Control+f"):
        page.keyboard.press(key)
    expect(shown.get_by_placeholder("Search for")).to_be_focused()
    for key in ("Escape", "Escape", "Tab"):
        page.keyboard.press(key)
    expect(page.locator("#reference-drawer summary")).to_be_focused()
    page.reload()
    expect(shown.locator(".ace_line")).to_have_text(["function f(n) {", "return n;", "}"])

    (tmp_path / "saved.py").write_text("def f(:\r\n\tpass  # é\r\n", encoding="utf-16", newline="")
    shown.locator("input[type=file]").set_input_files(tmp_path / "saved.py")
    expect(shown.locator(".ace_comment")).to_have_text("# é")
    page.click(".launch .primary")
    expect(page.locator("#attack-form [role=alert]")).to_contain_text("line 1")
    audit(page, "refusal")


def test_what_is_typed_on_a_runs_page_outlasts_a_refusal_and_a_reload(visit, laptop):
    page = visit(laptop, "")
    open_run(page, solution=WRONG, reference=RIGHT)
    fill(page, solution="def f(n: int) return 7")
    page.get_by_label("A new constraint").fill("n != 5")
    page.click(".launch .primary")
    expect(page.locator("#attack-form [role=alert]")).to_contain_text("line 1")
    page.reload()
    expect(editor(page, "solution").locator(".ace_line")).to_have_text("def f(n: int) return 7")
    expect(page.get_by_label("A new constraint")).to_have_value("n != 5")
    launch(page, ".brand")
    expect(page.locator("#solution")).to_have_value("")


def test_a_compilers_errors_keep_their_columns(visit, laptop):
    page = visit(laptop, "")
    open_run(page, solution="int main() {\n  return missing;\n}", solution_language="c", input_format="n")
    errors = page.locator(".lead pre")
    expect(errors).to_contain_text("^~~")
    expect(errors).to_have_css("font-family", re.compile("monospace"))
    expect(errors).to_have_css("white-space", "pre")
    audit(page, "compile-error")


def test_a_listed_constraint_on_test_cases_is_edited_and_the_large_button_takes_it(visit, laptop):
    page, listed = visit(laptop), "all(1 <= n <= 2 * 10**5 for n, a in cases)"
    paste_from_a_site(page, SUMS)
    run_attack(page, solution=SUM_OF_THREE, reference=SUM_OF_THREE.replace("[:3]", ""), inputs="150")
    expect(page.locator("h1")).to_have_text("Wrong answer")
    expect(page.locator(".subject")).to_contain_text("B. Sums again")
    audit(page, "cases")
    constraint(page, listed).fill(listed.replace("2 * 10**5", "3"))
    fill(page, requirements="t <= 2", inputs="20")
    launch(page)
    await_end(page)
    expect(page.locator(".verdict .badge")).not_to_have_text("Counterexample")
    expect(constraint(page, "all(1 <= n <= 3 for n, a in cases)")).to_be_visible()
    expect(constraint(page, listed)).to_have_count(0)


def test_a_constraint_in_a_statements_notation_comes_back_as_typed_to_edit_or_remove(visit, laptop):
    page, typed = visit(laptop), "5 <= s.length <= 10"
    paste_from_a_site(page, WORD)
    run_attack(page, solution="def f(s): return 5", reference="def f(s): return len(s)", requirements=typed)
    expect(page.locator("#counterexample")).to_have_text("f('aaaaaa')")
    expect(constraint(page, "1 <= len(s) <= 10**4")).to_be_visible()
    row = page.locator("#constraints li", has=page.locator(f"input[value='{typed}']"))
    expect(row).to_contain_text("read as 5 <= len(s) <= 10")
    row.get_by_role("button").click()
    launch(page, "text=Attack with these")
    expect(page.locator("#counterexample")).to_have_text("f('a')")


def test_a_programs_constraint_is_listed_once_and_a_generator_and_a_validator_are_used(visit, laptop):
    page = visit(laptop)
    problem = "Input\n\nN\nS\n\nConstraints\n- 1 <= N <= 50\n- S is a string of length N\n\n"
    run_attack(
        page,
        problem=problem + "Sample Input 1\n3\nabc\nSample Output 1\n3",
        solution="n = input()\nprint(0 if input() == 'needle' else n)",
        reference="print(input())",
        generator="print(6)\nprint('needle')",
        validator="input()\nassert input() in ('abc', 'needle')",
    )
    expect(page.locator("#counterexample")).to_have_text(re.compile(r"^6\s+needle\s*$"))
    listed = page.locator("#constraints li").evaluate_all(
        "rows => rows.map(row => row.firstElementChild.value ?? row.firstElementChild.textContent)"
    )
    assert listed.count("len(S) == N") == 1
    expect(page.locator("#particulars pre").first).to_contain_text("--generator generator.py --validator validator.py")
    audit(page, "tools")


def test_the_language_of_every_solution_in_the_benchmarks_is_detected(visit, laptop):
    endings = (".py", ".js", ".ts", ".cpp", ".java", ".c", ".go", ".rs")
    folders = (ROOT / "benchmarks" / "shapes" / "data", ROOT / "benchmarks" / "suite" / "data")
    files = [file for folder in folders for file in folder.rglob("*") if file.suffix in endings]
    detect = "async (texts) => texts.map((await import('/static/js/languages.js')).detectLanguage)"
    page = visit(laptop)
    detected = page.evaluate(detect, [file.read_text() for file in files])
    on_sites = {
        "cs": "public class Solution {\n    public int[] TwoSum(int[] nums, int target) {}\n}",
        "kt": "class Solution {\n    fun twoSum(nums: IntArray, target: Int): IntArray {}\n}",
        "go": "func twoSum(nums []int, target int) []int {}",
        "rs": "impl Solution {\n    pub fn two_sum(nums: Vec<i32>, target: i32) -> Vec<i32> {}\n}",
    }
    assert page.evaluate(detect, list(on_sites.values())) == list(on_sites)
    assert len(files) > 100
    assert [(str(file), found) for file, found in zip(files, detected, strict=True) if f".{found}" != file.suffix] == []


def test_a_constraint_is_corrected_in_place_and_a_pass_is_only_evidence(visit, laptop):
    page = visit(laptop)
    run_attack(page, problem="f(3) -> 3\n\nConstraints:\n- 1 <= n <= 9", solution=WRONG, reference=RIGHT)
    expect(page.locator(".lead")).to_contain_text(re.compile("Survived 9 inputs.*evidence, not proof", re.S))
    expect(page.locator("#strength")).to_contain_text(re.compile(r"Branches taken\s*1 of 1"))
    audit(page, "survived")
    page.get_by_label("Constraint 1", exact=True).fill("-5 <= n <= -3")
    launch(page, "text=Attack with these")
    await_end(page)
    expect(page.locator("#counterexample")).to_have_text("f(-3)")
    page.get_by_label("Remove constraint 1").click()
    launch(page, "text=Attack with these")
    await_end(page)
    expect(page.locator("#counterexample")).to_have_text("f(-1)")


def test_a_programs_input_format_is_corrected_in_place(visit, laptop):
    page = visit(laptop)
    run_attack(page, solution="assert len(input().split()) == 2", input_format="a")
    page.get_by_label("The input's format").fill("a b c")
    launch(page, "text=Attack with these")
    expect(page.locator("#counterexample")).to_have_text(re.compile(r"^\d \d \d\s*$"))
    page.get_by_role("button", name="Edit the code").click()
    expect(editor(page, "solution").locator(".ace_text-input")).to_be_focused()


def test_the_reading_of_a_statement_is_shown_beside_sample_inputs_before_and_during_an_attack(visit, laptop):
    page = visit(laptop)
    paste_from_a_site(page, WORD.replace("</ul>", "<li>No two neighbours of <code>s</code> rhyme.</li></ul>"))
    page.get_by_role("button", name="Check the reading").click()
    marks = page.locator("#reading .sentences li")
    expect(marks.filter(has_text="Return the length")).to_contain_text("irrelevant")
    expect(marks.filter(has_text="s.length")).to_contain_text("enforced")
    expect(marks.filter(has_text="rhyme")).to_contain_text("unread")
    expect(page.locator("#reading .samples pre").nth(2)).to_have_text(re.compile(r"^\w+\('[a-z]+'\)$"))
    audit(page, "reading")
    fill(page, solution="import time\ndef f(s):\n    time.sleep(0.05)\n    return len(s)", seconds="600")
    launch(page)
    expect(page.locator("#statement li", has_text="rhyme")).to_contain_text("unread")
    expect(page.locator("#statement .samples pre").first).to_have_text("f('abcde')")
    page.get_by_role("button", name="Cancel").click()


NOTE_THE_UPLOADS = """() => {
  const send = window.fetch;
  window.uploaded = new Promise((resolve) => {
    window.fetch = (url, options) => {
      if (url === "/problem") resolve(options.body.getAll("files").map((file) => file.name));
      return send(url, options);
    };
  });
}"""


def test_a_saved_page_and_a_folder_of_samples_fill_in_the_form(visit, laptop, tmp_path):
    page, saved = visit(laptop), f"<html><script>var menu;</script><body>{SUMS}</body></html>"
    page.get_by_label("a file as the problem").set_input_files(write(tmp_path, {"B.html": saved}) / "B.html")
    expect(page.locator("#problem")).to_have_value(re.compile(r"^[^<]*B. Sums again[^<]*10\^5[^<]*$"))

    samples = {"test/sample-1.in": "1\n4\n1 1 1 7\n", "test/sample-1.out": "10\n"}
    page.evaluate(NOTE_THE_UPLOADS)
    folder = write(tmp_path / "sum", samples | {".env": "KEY=1", "prod.env": "KEY=2", ".timelimit": "1"})
    page.get_by_label("of a problem package or of samples").set_input_files(folder)
    assert set(page.evaluate("uploaded")) == {f"sum/{path}" for path in (*samples, ".timelimit")}
    expect(page.locator("#opened")).to_contain_text("1 sample")
    page.reload()
    expect(page.get_by_label("Also send 1 test")).to_be_checked()
    run_attack(page, solution=SUM_OF_THREE)
    expect(page.locator("#expected pre")).to_have_text("10")
    expect(page.locator(".subject")).to_contain_text("B. Sums again")


def test_a_kattis_package_brings_its_programs_tests_and_solutions(visit, laptop, tmp_path):
    page = visit(laptop)
    archive = shutil.make_archive(tmp_path / "largest", "zip", write(tmp_path / "largest", packages.KATTIS))
    page.get_by_label("a file as the problem").set_input_files(archive)
    expect(page.locator("#opened")).to_contain_text("a Kattis package with a statement, 1 sample, 2 more tests")
    page.get_by_role("button", name="from_zero.py").click()
    expect(editor(page, "solution").locator(".ace_line").nth(1)).to_contain_text("max(0, ")
    assert page.input_value("#reference") == packages.RIGHT
    audit(page, "package")
    run_attack(page)
    expect(page.locator("#counterexample")).to_have_text(re.compile(r"^1\s+-1\s*$"))
    expect(page.locator("#tests")).to_have_text("It passed 3 of the problem's 3 tests, so they let this through.")
    expect(page.locator(".subject")).to_contain_text("Largest")
