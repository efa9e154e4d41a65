"""Limits hold in every tier. Each program here would stop by itself, and end well, if its limit did not."""

import os
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from counterexample.v1 import sandbox_pb2 as pb
from tests.support.sandboxes import MIB, Sandbox, eventually, is_alive, program, reason

SPIN = "import time\nwhile time.process_time() < {}: pass"
THREE_CHILDREN = """
import os, time
for _ in range(3):
    if not os.fork():
        {}
        os._exit(0)
for _ in range(3):
    os.wait()
"""
OVER_LIMIT = {
    "cpu": (SPIN.format(0.9), {"cpu_seconds": 0.3}, "cpu_limit"),
    "cpu of children together": (
        THREE_CHILDREN.format("while time.process_time() < 0.4: pass"),
        {"cpu_seconds": 0.6},
        "cpu_limit",
    ),
    "wall": ("import time; time.sleep(20)", {"wall_seconds": 0.3}, "wall_limit"),
    "memory": ("import time; kept = b'x' * (150 << 20); time.sleep(20)", {"memory_bytes": 64 * MIB}, "memory_limit"),
    "memory of children together": (
        THREE_CHILDREN.format("kept = b'x' * (40 << 20); time.sleep(20)"),
        {"memory_bytes": 90 * MIB},
        "memory_limit",
    ),
    "one file": (
        "import signal; signal.signal(signal.SIGXFSZ, signal.SIG_DFL); open('f', 'wb').write(bytes(3 << 20))",
        {"file_bytes": MIB},
        "disk_limit",
    ),
    "many files": ("for n in range(8): open(str(n), 'wb').write(b'x' * (1 << 20))", {"disk_bytes": MIB}, "disk_limit"),
    "output": ("print('x' * 5000)", {"output_bytes": 1000}, "output_limit"),
}
LINGERS = (
    "import subprocess, sys, time\nchild = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)'])\n"
)


@pytest.mark.parametrize(("source", "limits", "expected"), OVER_LIMIT.values(), ids=OVER_LIMIT)
def test_a_limit_ends_the_run(any_tier, source, limits, expected):
    assert reason(any_tier.run(source, **limits).ending) == expected


def test_the_files_of_the_largest_project_do_not_count_as_a_crowded_folder(sandbox):
    given = [pb.File(name=f"{n // 50}/{n}") for n in range(10_000)]
    assert reason(sandbox.run("open('mine', 'w')", files=given).ending) == "exited"
    assert reason(sandbox.run("for n in range(10_010): open(str(n), 'w')").ending) == "disk_limit"


def test_processes_are_limited(any_tier):
    source = """
        import os, time
        for _ in range(12):
            if not os.fork():
                time.sleep(20)
                os._exit(0)
        time.sleep(20)
    """
    done = any_tier.run(source, processes=5)
    assert reason(done.ending) == "process_limit" or b"BlockingIOError" in done.stderr


def test_sleeping_uses_no_cpu_time(any_tier):
    assert any_tier.output("import time; time.sleep(0.6); print('woke')", cpu_seconds=0.4) == "woke"


def test_output_before_the_limit_is_kept(sandbox):
    assert sandbox.run("print('x' * 5000)", output_bytes=1000).stdout == b"x" * 1000


def test_input_and_output_larger_than_a_pipe_pass_unchanged(any_tier):
    data = bytes(range(256)) * 8192
    source = "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read())"
    assert any_tier.run(source, stdin=data, output_bytes=4 * MIB).stdout == data


def test_the_ending_tells_exit_from_signal(sandbox):
    exited, aborted = sandbox.run("raise SystemExit(9)").ending, sandbox.run("import os; os.abort()").ending
    assert (reason(exited), exited.exit_code, exited.signal) == ("exited", 9, 0)
    assert (reason(aborted), aborted.signal) == ("signalled", 6)


def test_children_and_the_folders_end_with_the_run(any_tier):
    child = any_tier.output(LINGERS + "import tempfile; tempfile.mkstemp(); print(child.pid)")
    assert not psutil.pid_exists(int(child))
    assert not any_tier.run_folders()
    eventually(lambda: not any(files for folder, _, files in os.walk(any_tier.folder) if folder.endswith(".tmp")))


def test_a_large_server_does_not_raise_the_memory_that_a_short_run_may_take():
    launcher = "from counterexample_sandbox.jail.usage import own_peak_bytes; print(own_peak_bytes())"
    server = f"import subprocess, sys; held = b'x' * (200 << 20); subprocess.run([sys.executable, '-c', {launcher!r}])"
    assert MIB < int(subprocess.check_output([sys.executable, "-c", server])) < 100 * MIB


def test_cleaning_up_follows_no_link_and_passes_any_depth(any_tier, tmp_path):
    (tmp_path / "canary").write_text("kept")
    source = """
        import os, sys
        print("began", flush=True)
        os.symlink(sys.argv[1], "link")
        os.mkdir("closed", 0)
        for _ in range(1500):
            os.mkdir("deep")
            os.chdir("deep")
    """
    assert any_tier.run(source, tmp_path).stdout == b"began\n"
    assert not any_tier.run_folders()
    assert (tmp_path / "canary").read_text() == "kept"


def _start_lingering(sandbox):
    def run():
        with suppress(psutil.Error):  # some other process came or went
            found = {
                process
                for process in sandbox.descendants()
                if any(word.endswith(("main.py", "sleep(60)")) for word in process.cmdline())
            }
            return found if len(found) == 2 else None

    call = sandbox.stub.Run.future(pb.RunRequest(program=program(LINGERS + "time.sleep(60)", wall_seconds=90)))
    return call, eventually(run)


def test_a_cancelled_call_kills_the_run(sandbox):
    call, processes = _start_lingering(sandbox)
    call.cancel()
    eventually(lambda: not any(map(is_alive, processes)))


def test_a_killed_service_leaves_no_process_and_no_folder():
    with Sandbox() as sandbox:
        _call, _ = _start_lingering(sandbox)
        processes = sandbox.descendants()
        sandbox.process.kill()
        eventually(lambda: not any(map(is_alive, processes)))
        assert not list(sandbox.folder.iterdir())


def test_the_service_outlives_its_launcher():
    with Sandbox() as sandbox:
        [launcher] = psutil.Process(sandbox.process.pid).children()
        call, run = _start_lingering(sandbox)
        launcher.kill()
        assert call.exception().code().name == "UNAVAILABLE"
        eventually(lambda: not any(map(is_alive, run)))
        assert sandbox.output("print('back')") == "back"


def test_a_process_that_waited_for_a_run_may_have_died():
    with Sandbox() as sandbox:
        [launcher] = psutil.Process(sandbox.process.pid).children()
        spares = eventually(launcher.children)
        for spare in spares:
            spare.kill()
        eventually(lambda: not any(map(is_alive, spares)))
        assert [sandbox.output("print(1)") for _ in range(3)] == ["1"] * 3
