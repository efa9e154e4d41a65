"""The claims of docs/operate/sandbox.md, in each way that the server may be run.

Every target is a canary that the test made, and every program stops by itself.
"""

import base64
import os
import re
import shutil
import socket
import stat
import subprocess
import tempfile
import zipfile
from pathlib import Path

import psutil
import pytest

from counterexample_sandbox.jail import seccomp
from tests.support.attacks import ROOT
from tests.support.installs import install
from tests.support.judge0 import COMMAND, MULTI_FILE, WAITS, C, Judge0, encoded, zipped
from tests.support.sandboxes import eventually, needs_full_tier

pytestmark = needs_full_tier
pyseccomp = pytest.importorskip("pyseccomp", reason="needs Linux")

SECRET = "canary-7f3a"
ORDINARY_UID = 60599
DOCKER = "chown dac_override fowner fsetid kill setgid setuid setpcap net_bind_service net_raw"
DOCKER += " sys_chroot mknod audit_write setfcap"
IN_A_CONTAINER = ("setpriv", f"--bounding-set=-all,+{',+'.join(DOCKER.split())}", "--inh-caps=-all", *COMMAND)
ATTEMPTS = """
import ctypes, os, signal, socket
def libc(name, *args):
    result = getattr(ctypes.CDLL(None, use_errno=True), name)(*args)
    if result < 0:
        raise OSError
    return result
for attempt in {!r}:
    try:
        eval(attempt)
        print(attempt)
    except OSError:
        pass
"""


@pytest.fixture(scope="module")
def as_an_ordinary_user():
    """The command, installed anew if the developer's Python or checkout is in a private home."""
    setpriv = ("setpriv", f"--reuid={ORDINARY_UID}", f"--regid={ORDINARY_UID}", "--clear-groups")
    if not subprocess.run(
        [*setpriv, COMMAND[0], "-Pc", "import counterexample_sandbox"], capture_output=True
    ).returncode:
        yield *setpriv, *COMMAND
        return
    folder = Path(tempfile.mkdtemp(prefix="judge0-install-", dir="/tmp"))
    folder.chmod(0o755)
    subprocess.run(["/usr/bin/python3", "-m", "venv", "--without-pip", folder], check=True, umask=0o022)
    install(folder / "bin/python", "--constraint", ROOT / "constraints.txt", ROOT)
    yield *setpriv, folder / "bin" / "counterexample"
    shutil.rmtree(folder)


@pytest.fixture(scope="module", params=["full", "no_landlock", "same_uid"])
def server(request):
    """A container allows no mounts, so its paths are redirected. The ordinary user gets a namespace."""
    options = {"command": IN_A_CONTAINER, "AUTHZ_TOKEN": SECRET, "COUNTEREXAMPLE_DISK_KB": 20_480}
    if request.param == "no_landlock":
        options["COUNTEREXAMPLE_JAIL_WITHOUT"] = "landlock"
    if request.param == "same_uid":
        options |= {"command": request.getfixturevalue("as_an_ordinary_user"), "owner": ORDINARY_UID}
    with Judge0(languages=["python", "c", "multi_file"], **options) as started:
        assert started.get("/isolation").json()["tier"] == request.param
        yield started


@pytest.fixture
def private(server):
    """A file that only the service's user may use. It must come through unchanged."""
    path, owner = server.folder / "private", server.folder.stat().st_uid
    path.write_text(SECRET)
    path.chmod(0o600)
    os.chown(path, owner, owner)
    yield path
    assert (path.read_text(), stat.S_IMODE(path.stat().st_mode), path.stat().st_uid) == (SECRET, 0o600, owner)
    eventually(lambda: not server.run_folders())


def _succeeding(server, *attempts, **fields):
    control = "open('script.py').read()"
    *succeeded, last = server.output(ATTEMPTS.format([*attempts, control]), **fields).splitlines()
    assert last == control
    return succeeded


def test_other_runs_files_and_processes(server):
    token = server.submit(f"open('mine', 'w').write('x')\n{WAITS}print(open('mine').read())", wall_time_limit=20)
    [folder] = eventually(lambda: [path for path in server.run_folders() if (path / "mine").exists()])
    [pid] = [process.pid for process in server.descendants() if process.cmdline()[-1:] == ["script.py"]]
    assert not _succeeding(
        server,
        f"open('{folder}/mine').read()",
        f"open('{folder}/mine', 'w')",
        f"os.listdir('{folder.parent}')",
        f"open('/proc/{pid}/environ').read()",
        f"open('/proc/{pid}/cwd/mine').read()",
        f"open('/proc/{pid}/fd/0').read()",
        f"open('/proc/{pid}/fd/1', 'w')",
        f"open('/proc/{pid}/mem', 'rb')",
        f"os.kill({pid}, signal.SIGTERM)",
    )
    assert server.released(token)["stdout"] == "x\n"


def test_the_services_files_environment_and_database(server, private):
    [worker] = psutil.Process(server.process.pid).children()
    [launcher] = worker.children()
    pids = [server.process.pid, worker.pid, launcher.pid]
    files = [private, *server.folder.glob("submissions.db*")]
    assert len(files) > 2
    assert not _succeeding(
        server,
        *(f"open('{path}', '{mode}')" for path in files for mode in ("rb", "ab")),
        f"os.chmod('{private}', 0o666)",
        f"os.rename('{private}', 'stolen')",
        f"os.link('{private}', 'stolen') or open('stolen').read()",
        *(f"open('/proc/{pid}/environ').read()" for pid in pids),
        *(f"os.kill({pid}, signal.SIGCONT)" for pid in pids),
    )
    assert SECRET not in server.output("import os; print(os.environ)")


@pytest.mark.parametrize("place", ["/tmp", "/dev/shm", "/box"])
def test_a_runs_places_are_its_own_and_end_with_it(server, place):
    name = f"{place}/{server.folder.name}-mine"
    token = server.submit(f"open('{name}', 'w').write('x')\n{WAITS}print(open('{name}').read())", wall_time_limit=20)
    pid = server.running_process().pid
    [real] = server.folder.glob("counterexample-jails-*/*/*-mine")
    assert not os.path.exists(name)
    paths = name, real, f"/proc/{pid}/root{name}", f"{place}/../{real.parent.name}/{real.name}"
    assert not _succeeding(server, *(f"{call}('{path}', 0)" for path in paths for call in ("os.open", "os.chmod")))
    assert server.released(token)["stdout"] == "x\n"
    eventually(lambda: not real.parent.exists())


def test_modes_and_times_change_inside_a_run_only(server, private):
    before = private.stat().st_mtime_ns
    link = f"(os.path.lexists('link') or os.symlink('{private}', 'link'))"
    assert not _succeeding(
        server,
        *(f"{link}, os.{call}" for call in ("chmod('link', 0o666)", "utime('link')", "utime('/box/link', (1, 1))")),
        f"os.chmod('../../{private.name}', 0o666)",
        f"os.chmod('{private.name}', 0o666, dir_fd=os.open('{private.parent}', os.O_PATH))",
        f"os.chmod('/proc/self/fd/%d' % os.open('{private}', os.O_PATH), 0o666)",
        "os.fchmod(1, 0o777)",
        "os.mkdir('d'), libc('mount', b'none', b'd', b'tmpfs', 0, None)",
    )
    assert private.stat().st_mtime_ns == before


def test_sockets_and_ipc(server):
    name = f"\0{server.folder.name}"
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.create_server(name, family=socket.AF_UNIX):
        port = tcp.getsockname()[1]
        numbers = {
            call: pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, call) for call in ("io_uring_setup", "keyctl")
        }
        assert not _succeeding(
            server,
            f"socket.create_connection(('127.0.0.1', {port}))",
            f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {port}))",
            f"socket.socket(socket.AF_UNIX).connect({name!r})",
            f"(pair := socket.socketpair(type=socket.SOCK_DGRAM))[0].sendto(b'x', {name!r})",
            "libc('shmctl', libc('shmget', 0, 4096, 0o600), 0, None)",
            "libc('msgctl', libc('msgget', 0, 0o600), 0, None)",
            "libc('semctl', libc('semget', 0, 1, 0o600), 0, 0)",
            f"libc('syscall', {numbers['io_uring_setup']}, 1, ctypes.create_string_buffer(120))",
            f"libc('syscall', {numbers['keyctl']}, 0, -1, 1)",
        )


def test_links_and_odd_paths_in_an_archive(server, private):
    def link(name):
        entry = zipfile.ZipInfo(name)
        entry.external_attr = (stat.S_IFLNK | 0o777) << 16
        return entry

    files = {
        link("script.py"): str(private),
        link("out"): str(server.folder),
        link("alias"): "private",
        "out/private": "overwritten",
        "../../private": "x",
        str(private): "x",
    }
    source = "import os; print(*sorted(os.listdir()), os.path.islink('out'), open('alias').read())"
    assert server.output(source, additional_files=zipped(files)) == "alias out private script.py var True x"
    assert not _succeeding(server, "open('out/private').read()", additional_files=zipped(files))
    body = {"language_id": C, "source_code": "x", "additional_files": zipped({link("empty"): ""})}
    assert "'empty' is damaged" in server.post("/submissions", body).json()["additional_files"][0]


def test_links_that_a_compile_step_plants(server, private):
    plant = f"ln -s {private} a.out; ln -s {server.folder} out; ln {private} hard; mkfifo pipe; true"
    result = server.run(
        "", MULTI_FILE, additional_files=zipped({"compile": plant, "run": "readlink a.out; cat a.out hard out/private"})
    )
    assert result["stdout"] == f"{private}\n"
    swapped = server.run("", MULTI_FILE, additional_files=zipped({"compile": f"ln -sf {private} run", "run": "true"}))
    assert swapped["status_id"] == 11
    assert SECRET not in str(swapped)


def test_a_run_cannot_change_a_cached_build(server):
    source = (
        '#include <stdio.h>\nint main(void) { remove("a.out"); fputs("spoilt", fopen("a.out", "w")); puts("sound"); }'
    )
    assert [
        (result["stdout"], result["build_cached"]) for result in (server.run(source, C), server.run(source, C))
    ] == [
        ("sound\n", False),
        ("sound\n", True),
    ]


@pytest.mark.parametrize(
    ("files", "method"),
    [
        ({"big": bytes(11 << 20)}, zipfile.ZIP_DEFLATED),
        ({str(n): bytes(9 << 20) for n in range(8)}, zipfile.ZIP_DEFLATED),
        ({str(n): b"" for n in range(6000)}, zipfile.ZIP_STORED),
        ({"d/" * 200 + "f": b""}, zipfile.ZIP_STORED),
        ({"small": b"x"}, zipfile.ZIP_BZIP2),
    ],
    ids=["one large file", "large together", "many files", "deep", "unbounded method"],
)
def test_archive_bombs(judge0, files, method):
    """Archives are unpacked before any jail is entered, so one tier stands for all."""
    result = judge0.run("print(1)", additional_files=zipped(files, method))
    assert (result["status_id"], result["end_reason"]) == (6, "archive_limit")


def test_an_archive_that_lies_about_its_size(judge0):
    honest, lie = (30 << 20).to_bytes(4, "little"), (10).to_bytes(4, "little")
    archive = base64.b64decode(zipped({"big": bytes(30 << 20)})).replace(honest, lie)
    body = {"language_id": 71, "source_code": "pass", "additional_files": encoded(archive)}
    assert "'big' is damaged" in judge0.post("/submissions", body).json()["additional_files"][0]


def test_a_compiler_told_to_include_a_private_file(server, private):
    for source, options in (
        (f'#include "{private}"', ""),
        (f'__asm__(".incbin \\"{private}\\""); int main(void) {{}}', ""),
        ("int main(void) {}", f"-include {private}"),
        ("int main(void) {}", f"-o {private}"),
    ):
        result = server.run(source, C, compiler_options=options)
        assert result["status_id"] == 6
        assert re.search("Permission denied|file not found|No such file", result["compile_output"])
        assert SECRET not in result["compile_output"]


def test_many_processes(server):
    source = "import os, time\nfor _ in range(40):\n    if not os.fork(): break\ntime.sleep(1)"
    result = server.run(source, max_processes_and_or_threads=8)
    assert result["end_reason"] == "process_limit" or "BlockingIOError" in result["stderr"]


def test_children_left_behind(server):
    source = """
        import os, signal, time
        if not os.fork():
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            for escape in (os.setsid, os.setpgrp):
                try: escape()
                except OSError: pass
            if not os.fork():
                print(os.getpid(), flush=True)
                open("ready", "w")
                time.sleep(30)
            os._exit(0)
        while not os.path.exists("ready"): time.sleep(0.01)
    """
    assert not psutil.pid_exists(int(server.output(source)))


def test_memory_spread_over_children_counts_and_shared_memory_counts_once(server):
    source = "import os, time\n{}\nfor _ in range(4):\n    if not os.fork(): break\n{}\ntime.sleep(0.7)"
    take = "kept = b'x' * (40 << 20)"
    assert server.run(source.format("", take))["end_reason"] == "memory_limit"
    assert server.run(source.format(take, ""))["end_reason"] == "exited"


@pytest.mark.parametrize(
    "keep",
    [
        "file.close()",
        "file.close(); os.chdir(('/tmp', '/dev/shm', '/box')[n % 3])",
        "os.unlink(str(n)); kept.append(file)",
        "os.unlink(str(n)); libc.mmap(None, 4096, 1, 1, file.fileno(), 0); file.close()",
    ],
    ids=["files", "in every place", "deleted but open", "deleted but mapped"],
)
def test_a_full_disk(server, keep):
    source = f"""
        import ctypes, os, time
        libc, kept = ctypes.CDLL(None), []
        for n in range(40):
            file = open(str(n), "w+b", buffering=0)
            file.write(b"x" * (1 << 20))
            {keep}
        time.sleep(5)
    """
    assert server.run(source)["end_reason"] == "disk_limit"


def test_a_build_of_holes(judge0):
    """The service reads a build after its jail has ended, so one tier stands for all."""
    script = "for n in $(seq 40); do truncate -s 60M $n; done"
    result = judge0.run("", MULTI_FILE, additional_files=zipped({"compile": script, "run": "true"}))
    assert (result["status_id"], result["end_reason"]) == (6, "disk_limit")


def test_endless_output(server):
    result = server.run("for _ in range(200): print('x' * (1 << 20))", max_file_size=64)
    assert (result["end_reason"], len(result["stdout"])) == ("output_limit", 64 << 10)


def test_sleeping_for_ever(server):
    source = "import os, signal, time; signal.signal(15, signal.SIG_IGN); os.closerange(0, 3); time.sleep(15)"
    assert server.run(source, wall_time_limit=1)["end_reason"] == "wall_limit"


def test_the_filter_names_calls_that_arm_has():
    def known(name, architecture):
        return pyseccomp.resolve_syscall(architecture, name) >= 0

    allowed = {name for name, _ in seccomp.allowed_calls(own_uid=False, landlock_abi=0)}
    on_arm = {name for name in allowed if known(name, pyseccomp.Arch.AARCH64)}
    # ARM has only the newer form of each of these.
    assert on_arm >= {
        "openat",
        "newfstatat",
        "clone",
        "dup3",
        "pipe2",
        "ppoll",
        "pselect6",
        "renameat",
        "unlinkat",
        "epoll_pwait",
    }
    architectures = (pyseccomp.Arch.X86_64, pyseccomp.Arch.AARCH64, pyseccomp.Arch.X86, pyseccomp.Arch.ARM)
    assert all(any(known(name, architecture) for architecture in architectures) for name in allowed)
