import pytest

from counterexample_orchestrator.statement.stdin.samples import Sample, find, has_samples

ONE = [("2\n1 4\n", "5\n")]
PAGES = {
    "buttons on their own lines": "Examples\nInput\nCopy\n2\n1 4\nOutput\nCopy\n5\nNote\n1 + 4\n",
    "bold headings and fences": "**Input**\n```text\n2\n1 4\n```\n**Output**\n```\n5\n```\nIt is 5.\n",
    "one fence around both": "### Example\n```\nInput:\n2\n1 4\n\nOutput:\n5\n```\n7\n",
    "an explanation after a gap": "Sample Input 1\n2\n1 4\nSample Output 1\n5\n\nWe have 1+4=5.\n",
    "an explanation with no gap": "SAMPLE INPUT:\n2\n1 4\nSAMPLE OUTPUT:\n5\nThe two cows weigh five units in all.\n",
    "indented": "Sample input:\n\n    2\n    1 4\n\nSample output:\n\n    5\n\n---\n",
    "odd spaces and line ends": "Sample\xa0Input\r\n2\r\n1\xa04 \r\nSample Output\r\n5\r\n",
    "a paragraph for each line": "Sample Input\n\n2\n\n1 4\n\nSample Output\n\n5\n",
    "a table": "| Input | Output |\n|---|---|\n| 2<br>1 4 | 5 |\n",
    "a legend": "Sample Input\nSTDIN  Function\n-----  -----\n2      n = 2\n1 4    a = [1, 4]\nSample Output\n5\n",
    "no heading above": "Add them.\n\nInput:\n2\n1 4\nOutput:\n5\n",
    "two languages": "入力例 1\n2\n1 4\n出力例 1\n5\nSample Input 1\n2\n1 4\nSample Output 1\n5\n",
    "the format last": "Example\nInput\n2\n1 4\nOutput\n5\nInput\nThe first line contains n.\nOutput\nThe sum.\n",
}


@pytest.mark.parametrize("name", PAGES)
def test_a_sample_is_found(name):
    assert find(PAGES[name]) == ONE


def test_a_grid_is_not_taken_for_markup():
    assert find("Sample Input\n###\n#.#\n***\nSample Output\n## #\n---\n") == [("###\n#.#\n***\n", "## #\n---\n")]


def test_an_output_goes_on_after_a_gap_if_it_looks_the_same():
    assert find("Sample Input\n2\nSample Output\nYES\n1 2\n\nYES\n3\n")[0].output == "YES\n1 2\n\nYES\n3\n"


@pytest.mark.parametrize("ending", ["", "Sample Output\n5\n\n1+4=5\n", "Sample Output\n5\nAdd them.\n"])
def test_an_output_in_doubt_is_left_out(ending):
    assert find(f"Sample Input\n2\n1 4\n{ending}") == [("2\n1 4\n", None)]


@pytest.mark.parametrize(
    "text",
    [
        "Example 1:\nInput: nums = [1,4]\nOutput: 5\n",
        'Example 1:\nInput\n["Stack", "pop"]\n[[], []]\nOutput\n[null, 1]\n',
        "input\nstandard input\noutput\nstandard output\n",
        "Input\nThe first line contains an integer n.\nOutput\nPrint it.\n",
    ],
)
def test_other_text_has_no_samples(text):
    assert not has_samples(text)


@pytest.mark.parametrize(
    ("below", "output"),
    [("No\n\nNo order of the crates can ever fit.", "No\n"), ("The shelf may well be empty at the end.", None)],
)
def test_an_explanation_is_never_taken_for_output(below, output):
    assert find(f"Sample Input 1\n\n3\n\nSample Output 1\n\n{below}\n") == [Sample("3\n", output)]
