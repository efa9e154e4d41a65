"""Reading packages into their parts."""

import io
import subprocess
import sys
import zipfile

import pytest

from counterexample.cli.attack_files import AttackFiles
from counterexample.errors import InvalidInput
from counterexample.integrations.problems import files as problem_files
from counterexample.integrations.problems import locating, packages
from counterexample.integrations.problems.reading import read_problem
from counterexample.report.packages import Attacked, exit_code
from counterexample.v1 import report_pb2 as pb
from counterexample.v1.orchestrator_pb2 import Attack, ReadProblemRequest, StartRunRequest
from counterexample.v1.problem_pb2 import CONVENTION_KATTIS
from counterexample.v1.sandbox_pb2 import File
from counterexample_orchestrator.jobs.attack import preview
from tests.support.packages import KATTIS, POLYGON, encoded, lay_out

LIBRARY_CHECKER = {
    "info.toml": """title = "Largest"
timelimit = 5.0
tests = [{name = "example.in", number = 1}, {name = "random.cpp", number = 2}]
solutions = [{name = "wa.cpp", expect = "WA"}, {name = "slow.cpp", allow_tle = true}]
params = {N_MAX = 20}
""",
    "task.md": "## @{keyword.statement}\n@{lang.en}\nPrint the largest.\n@{lang.ja}\n最大\n@{lang.end}\n"
    "## @{keyword.constraints}\n- $1 \\leq N \\leq @{param.N_MAX}$\n"
    "## @{keyword.input}\n~~~\n$N$\n$a_1$ $a_2$ ... $a_N$\n~~~\n## @{keyword.sample}\n@{example.example_00}\n",
    "gen/example_00.in": "3\n5 1 2\n",
    "gen/random.cpp": '#include "../params.h"\n#include "base.h"\n',
    "gen/base.h": "// the generators'\n",
    "verifier.cpp": '#include "testlib.h"\n#include <vector>\n',
    "checker.cpp": '#include "testlib.h"\n',
    "sol/correct.cpp": '#include "base.h"\n',
    "sol/base.h": "// the solutions'\n",
    "sol/wa.cpp": "int main() {}\n",
    "sol/slow.cpp": "int main() {}\n",
}


def read(files, **changes):
    return read_problem(encoded(files | changes))


def rules(problem):
    return [
        rule.expression for rule in preview.read_problem(ReadProblemRequest(attack=problem.attack)).spec.constraints
    ]


def test_a_kattis_package_gives_all_its_parts():
    problem = read(KATTIS)
    attack, package = problem.attack, problem.attack.package

    assert (problem.title, package.time_limit_seconds, package.memory_limit_mib) == ("Largest", 3, 512)
    assert [(test.name, test.is_sample, test.answer) for test in attack.tests] == [
        ("data/sample/1.in", True, b"5\n"),
        ("data/secret/2.in", False, b"4\n"),
        ("data/secret/10.in", False, b"7\n"),
    ]
    assert attack.reference.name == "submissions/accepted/right.py"
    assert (package.convention, package.checker_arguments) == (CONVENTION_KATTIS, ["lenient"])
    assert attack.problem.content.decode().startswith("# Largest\n\nPrint the largest number.\n\n## Input\n\nThe first")
    assert "1 <= n <= 20" in rules(problem)
    assert {
        solution.file.name.rpartition("/")[2]: solution.obstacle or solution.expectation
        for solution in problem.solutions
    } == {
        "old.py": "it is in Python 2",
        "right.py": "accepted",
        "signed.py": "accepted",
        "first.py": "wrong",
        "from_zero.py": "wrong",
    }


def test_the_default_output_validator_takes_its_flags_and_each_group_its_own():
    changes = {
        "problem.yaml": "validator_flags: float_tolerance 1e-3",
        "output_validators/number/check.py": None,
        "data/testdata.yaml": "input_validator_flags: most=20",
        "data/secret/test_group.yaml": "input_validator_args: [most=9]",
    }
    package = read(KATTIS, **changes).attack.package

    assert (package.tolerance, package.any_case) == (1e-3, True)
    assert [group.words for group in package.validator_arguments] == [["most=20"], ["most=9"]]


def test_a_checktestdata_validator_becomes_a_program():
    changes = {"input_validators/validate.py": None, "input_validators/v.ctd": "INT(1, 9) NEWLINE"}
    source = read(KATTIS, **changes).attack.validator.content.decode()

    statuses = [
        subprocess.run([sys.executable, "-c", source, "flag"], input=text, capture_output=True, check=False).returncode
        for text in (b"9\n", b"10\n")
    ]
    assert statuses == [42, 43]


def test_validators_vouch_for_nothing_if_one_cannot_be_run():
    problem = read(KATTIS, **{"input_validators/more.viva": "<n>;"})

    assert not problem.attack.HasField("validator")
    assert "more.viva cannot be run" in problem.notes[0]


def test_a_polygon_package_gives_commands_for_the_tests_that_it_lacks():
    problem = read(POLYGON)
    attack = problem.attack

    assert (problem.title, attack.package.time_limit_seconds, attack.package.memory_limit_mib) == ("Largest", 1.5, 256)
    assert [(test.generator, test.arguments, test.seeded_arguments) for test in attack.tests[1:]] == [
        ("files/gen.py", ["1"], ["1", "{seed}"]),
        ("files/gen.py", ["3"], ["3", "{seed}"]),
    ]
    assert (attack.reference.name, attack.checker.name) == ("solutions/right.py", "files/check.py")
    assert "1 <= n <= 20" in rules(problem)


def test_a_library_checker_problem_gets_its_parameters_and_each_program_its_own_headers(tmp_path):
    lay_out(tmp_path, {"common/testlib.h": "// testlib\n"})
    problem = locating.at(lay_out(tmp_path / "sample" / "largest", LIBRARY_CHECKER)).problem

    headers = {header.name: header.content for header in problem.attack.headers}
    assert headers["package/params.h"] == b"#define N_MAX (long long)20\n"
    assert headers.keys() >= {"package/common/testlib.h", "package/gen/base.h", "package/sol/base.h"}
    assert problem.attack.reference.content == b'#include "package/sol/base.h"\n'
    assert [solution.expectation for solution in problem.solutions] == ["accepted", "wrong", "either"]
    assert "1 <= N <= 20" in rules(problem)
    assert "最大" not in problem.attack.problem.content.decode()


def test_an_archive_reads_like_its_folder():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for path, content in encoded(KATTIS).items():
            zipped.writestr(f"largest/{path}", content)
            zipped.writestr(f"__MACOSX/largest/._{path}", b"\0")

    assert read_problem({"largest.zip": archive.getvalue()}) == read(KATTIS)


def test_a_link_out_of_the_folder_is_not_sent(tmp_path):
    folder = lay_out(tmp_path / "largest", KATTIS)
    (tmp_path / "private").write_text("1\n9\n")
    (folder / "data/secret/out.in").symlink_to(tmp_path / "private")
    (folder / "data/secret/within.in").symlink_to("2.in")
    (folder / "data/secret/loop").symlink_to("..")

    names = [test.name.rpartition("/")[2] for test in locating.at(folder).problem.attack.tests]
    assert names == ["1.in", "2.in", "10.in", "within.in"]


def zipped(files, method=zipfile.ZIP_DEFLATED):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", method) as opened:
        for path, content in encoded(files).items():
            opened.writestr(path, content)
    return {"largest.kpp": archive.getvalue()}


def test_an_include_brings_no_file_of_keys_and_no_ignored_header(tmp_path):
    source = {"brute.cpp": '#include ".env"\n#include "local.h"\n#include "link.h"\n#include "common.h"\n'}
    samples = {"1.in": "1\n", "1.ans": "1\n", "common.h": "// common\n", ".env": "SECRET"}
    lay_out(tmp_path, source | samples | {"a.py": "", "local.h": "// SECRET", ".gitignore": "local.h\n*.in\n"})
    (tmp_path / "link.h").symlink_to(".env")

    problems = [locating.at(tmp_path).problem, locating.beside(tmp_path / "a.py").problem]
    for problem in (*problems, read(source | samples), read(zipped(source | samples))):
        sent = problem.attack.SerializeToString()
        assert (b"SECRET" in sent, b"// common" in sent, len(problem.attack.tests)) == (False, True, 1)
    assert all(b"git add -f" in problem.attack.SerializeToString() for problem in problems)


def test_an_attacks_own_output_in_the_problems_folder_is_not_watched(tmp_path):
    watched = {"a.py": "print(1)", "brute.py": "print(1)", "1.in": "1\n", "1.ans": "1\n"}
    lay_out(tmp_path, watched | {"report.json": "{}", "recording.jsonl": "{}"})
    files = AttackFiles(str(tmp_path / "a.py"), {}, str(tmp_path), discovers=True)
    files.complete(StartRunRequest())

    assert set(files.paths()) == {str(tmp_path / name) for name in watched}


def test_an_archive_is_unpacked_only_up_to_a_limit_in_all(monkeypatch):
    monkeypatch.setattr(problem_files, "MAX_UNPACKED_BYTES", 10_000)
    assert read(zipped(KATTIS)).solutions
    with pytest.raises(InvalidInput, match="what is needed of largest"):
        read(zipped(KATTIS | {f"submissions/accepted/{number}.py": "#" * 1000 for number in range(10)}))


def test_a_package_does_not_pass_while_an_accepted_solution_was_not_run():
    passed = Attacked("a.py", "accepted", "accepted", pb.Report(verdict=pb.VERDICT_SURVIVED))
    unbuilt = Attacked("b.cpp", "accepted", "accepted", None, "it does not compile")

    assert (exit_code([passed]), exit_code([passed, unbuilt])) == (0, 3)


def test_tests_that_do_not_fit_are_counted(monkeypatch):
    monkeypatch.setattr(packages, "MAX_TEST_BYTES", 16)
    problem = read(KATTIS)

    assert [test.name for test in problem.attack.tests] == ["data/secret/2.in", "data/secret/10.in"]
    assert problem.attack.package.tests_left_out == 1
    assert problem.notes[0].startswith("1 test will not be run")


def test_the_users_own_programs_outrank_the_packages_and_follow_testlib():
    attack = Attack(checker=File(name="mine.py", content=b"pass"))
    read(KATTIS).fill(attack)

    assert attack.checker.name == "mine.py"
    assert attack.package.filled == ["problem", "validator", "reference"]
    assert (attack.package.convention, attack.package.validator_convention) == (0, CONVENTION_KATTIS)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (KATTIS | {"problem.yaml": "name: ["}, "problem.yaml is not valid YAML"),
        (KATTIS | {"problem.yaml": "limits: {memory: lots}"}, "memory limit must be a number"),
        (KATTIS | {"input_validators/v.ctd": "INT(1, 9^99999999999)"}, "constants take too long"),
        (KATTIS | {"problem.yaml": "- a"}, "must be a mapping"),
        (KATTIS | {"problem.yaml": "type: multi-pass"}, "of the type multi-pass"),
        (KATTIS | {"problem.yaml": "type: interactive"}, "interactor may need data/sample/1.ans"),
        (KATTIS | {"input_validators/v.ctd": "INT("}, "not valid checktestdata"),
        (KATTIS | {"output_validators/number/more.py": "pass"}, "several source files"),
        (POLYGON | {"problem.xml": "<problem>"}, "not valid XML"),
        (POLYGON | {"problem.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'}, "not valid XML"),
        (POLYGON | {"problem.xml": POLYGON["problem.xml"].replace('input-file=""', 'input-file="in"')}, "named files"),
        (POLYGON | {"files/val.py": None}, "names files/val.py, but has no such file"),
        (LIBRARY_CHECKER | {"info.toml": "tests = [1]"}, "needs a name"),
        (zipped(KATTIS, zipfile.ZIP_BZIP2), "not compressed with deflate"),
        (zipped({"a/" * 600 + "1.in": ""}), "a path of more than"),
        ({"largest.zip": "PK"}, "as a zip archive"),
        ({"largest.pdf": "%PDF-1.4"}, "is a PDF"),
        ({"a.py": "", "b.py": ""}, "found no problem package"),
    ],
)
def test_a_broken_package_is_refused_with_its_cause(files, cause):
    with pytest.raises(InvalidInput, match=cause):
        read(files)


@pytest.mark.parametrize(
    ("seconds", "failed_test", "kind", "expected"),
    [
        (2, "1.in", pb.FAILURE_KIND_TIMEOUT, 10),
        (10, "1.in", pb.FAILURE_KIND_TIMEOUT, 50),
        (50, "1.in", pb.FAILURE_KIND_TIMEOUT, None),
        (2, "1.in", pb.FAILURE_KIND_CRASH, None),
        (2, "", pb.FAILURE_KIND_TIMEOUT, 10),
        (10, "", pb.FAILURE_KIND_TIMEOUT, None),
    ],
)
def test_a_slow_accepted_solution_raises_a_limit_that_was_only_guessed(seconds, failed_test, kind, expected):
    tests = pb.TestResults(failed=failed_test, kind=kind if failed_test else None)
    report = pb.Report(spec=pb.Spec(time_limit_seconds=seconds), tests=tests, finding=pb.Finding(kind=kind))

    assert packages.longer_limit(report) == expected
