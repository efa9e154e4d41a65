"""What correct programs expect of a judge: files for streams, /tmp, /dev/shm, /box, chmod, and a fair clock."""

import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from tests.support.judge0 import BASH, JAVASCRIPT, C, Embedded, zipped
from tests.support.sandboxes import needs_full_tier

pytestmark = needs_full_tier

POOLS = """
    import concurrent.futures, multiprocessing, multiprocessing.pool, multiprocessing.shared_memory, time
    total = multiprocessing.Value("i", 2)
    block = multiprocessing.shared_memory.SharedMemory(create=True, size=10)
    block.unlink()
    with multiprocessing.Pool(2) as pool, multiprocessing.pool.ThreadPool(2) as threads:
        time.sleep(0.15)
        with concurrent.futures.ProcessPoolExecutor(1) as executor:
            print(sum([*pool.map(abs, [-10]), *threads.map(abs, [-10]), *executor.map(abs, [-20])]) + total.value)
"""
MANAGER = """
    import multiprocessing
    def add(shared, lock, done):
        with lock:
            shared["total"] += 21
        done.put("x" * 200_000)
    with multiprocessing.Manager() as manager, multiprocessing.Pool(2) as pool:
        shared, done = manager.dict(total=0), manager.Queue()
        pool.starmap(add, [(shared, manager.Lock(), done)] * 2)
        assert len(done.get() + done.get()) == 400_000
        print(shared["total"])
"""
FILES = """
    import getpass, os, shutil, subprocess
    assert getpass.getuser() and os.listdir("/tmp") == os.listdir("/dev/shm") == []
    with open("/tmp/answer", "w") as file:
        file.write("#!/bin/sh\\ncat /box/given.txt")
    os.utime("/tmp/answer", (5, 5))
    shutil.copy2("/tmp/answer", "copy")
    os.chmod("/box/copy", 0o750)
    assert (os.stat("copy").st_mode & 0o777, os.stat("copy").st_mtime) == (0o750, 5)
    subprocess.run(["/box/copy"], check=True)
"""
TEMPORARY = """
    #include <stdio.h>
    #include <stdlib.h>
    int main(void) {
        char name[] = "/tmp/dataXXXXXX";
        FILE *file = tmpfile();
        int answer;
        fputs("42", file), rewind(file), fscanf(file, "%d", &answer);
        if (mkstemp(name) > 0 && fopen(name, "r")) printf("%d", answer);
    }
"""
NODE = """
    const fs = require("fs"), folder = fs.mkdtempSync("/tmp/a");
    fs.copyFileSync("/box/given.txt", `${folder}/b`);
    if (fs.statSync(`${folder}/b`).size && fs.readdirSync(folder).length) console.log(require("/box/given.txt") && 42);
"""
PROGRAMS = {
    "pools": (POOLS, 71, {}),
    "a manager": (MANAGER, 71, {}),
    "files": (FILES, 71, {}),
    "tmpfile": (TEMPORARY, C, {}),
    "a sanitizer": (TEMPORARY, C, {"compiler_options": "-fsanitize=address"}),
    "node": (NODE, JAVASCRIPT, {}),
    "tools": ("cd /tmp && cp -p /box/given.txt a && sed -i s/x/y/ a && mv a /dev/shm && cat /dev/shm/*", BASH, {}),
}


@pytest.fixture(scope="module", params=["", "uid", "uid,mounts"], ids=["root", "same uid", "redirected"])
def server(request):
    with Embedded(
        languages=["python", "c", "javascript", "bash"], COUNTEREXAMPLE_JAIL_WITHOUT=request.param
    ) as started:
        [paths] = [layer for layer in started.get("/isolation").json()["layers"] if layer["name"] == "paths"]
        assert ("preloaded library" if "mounts" in request.param else "mount namespace") in paths["detail"]
        yield started


@pytest.mark.parametrize(("source", "language", "fields"), PROGRAMS.values(), ids=PROGRAMS)
def test_a_program_finds_what_it_would_on_judge0(server, source, language, fields):
    assert server.output(source, language, additional_files=zipped({"given.txt": "42"}), **fields) == "42"


def test_node_loses_no_output_when_it_exits_at_once(judge0):
    source = "for (let i = 0; i < 100000; i++) console.log(i); process.exit(0)"
    expected = "\n".join(map(str, range(100_000)))
    assert judge0.run(source, JAVASCRIPT, expected_output=expected)["status_id"] == 3


def test_output_may_fill_its_limit_exactly(judge0):
    results = [judge0.run(f"head -c {size} /dev/zero >/dev/stdout", BASH, max_file_size=1) for size in (1024, 1025)]
    assert [(result["end_reason"], len(result["stdout"])) for result in results] == [
        ("exited", 1024),
        ("output_limit", 1024),
    ]


def test_waiting_for_a_core_is_not_the_programs_time():
    """The run is always ready, and shares one core with four busy processes."""
    core = str(min(os.sched_getaffinity(0)))
    busy = ["taskset", "-c", core, sys.executable, "-c", "import time\nwhile time.process_time() < 20: pass"]
    source = "import os, time\nopen('started', 'w')\nwhile not os.path.exists('go'): os.sched_yield()"
    with ExitStack() as stack:
        server = stack.enter_context(Embedded(languages=["python"]))
        token = server.submit(source, wall_time_limit=1)
        run = server.running_process()
        run.cpu_affinity([int(core)])
        for _ in range(4):
            process = stack.enter_context(subprocess.Popen(busy))
            stack.callback(process.kill)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(1.3)
        result = server.released(token)
    assert (result["status_id"], float(result["wall_time"]) > 1.3) == (3, True)
