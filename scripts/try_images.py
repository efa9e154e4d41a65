"""Builds the images and runs both compose files' services from them, with no Docker engine and no image registry.

It needs root, buildah, debootstrap, docker-compose, iproute2, micromamba and PostgreSQL, and takes many minutes. The
base image is a debootstrapped Debian 12. The services run in a network namespace that has loopback alone.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import requests

from counterexample.client import Client, read_file
from counterexample.errors import CounterexampleError
from counterexample.v1 import orchestrator_pb2 as pb
from counterexample.v1.concurrency_pb2 import Interleave
from counterexample.v1.report_pb2 import VERDICT_COUNTEREXAMPLE
from counterexample.v1.sandbox_pb2 import TIER_FULL, File
from tests.support.cluster import Postgres, query
from tests.support.language_ids import IDS, MODERN, MODERN_OPTIONS

ROOT = Path(__file__).resolve().parent.parent
_BASE = "localhost/debootstrapped"
_UID_LOCK = Path("/run/counterexample-uids.lock")
_START_SECONDS = 300
_NO_RUNTIME = ("--isolation=chroot", "--network=host")
_SMALL_IDS = {
    *(43, 44, 46, 48, 49, 50, 51, 52, 53, 54, 60, 62, 63, 67, 68, 71, 72, 73, 74, 75, 76, 82, 85, 89),
    *(10, 25, 31, 32, 33, 91, 92, 93, 94, 95, 97, 100, 101, 102, 103, 105, 109, 113),
}
_IDS = {"small": _SMALL_IDS, "full": {number for _, number in IDS}}
_RACE = b"""
#include <pthread.h>
int count;
void *add(void *unused) { count++; return unused; }
int main(void) { pthread_t other; pthread_create(&other, 0, add, 0); add(0); pthread_join(other, 0); }
"""
_failures: list[str] = []


class Trial:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._buildah = ["buildah", "--root", str(folder / "storage"), "--runroot", str(folder / "state")]

    def buildah(self, *arguments: str) -> str:
        return subprocess.run(
            [*self._buildah, *arguments], check=True, stdout=subprocess.PIPE, text=True
        ).stdout.strip()

    def build(self) -> None:
        if _BASE not in self.buildah("images", "--format", "{{.Name}}").split():
            self._make_base()
        for image, size in (("services", ""), *(("sandbox", size) for size in _IDS)):
            flags = [*_NO_RUNTIME, "--pull-never", "--layers", "--format=docker", f"--build-arg=BASE={_BASE}"]
            flags += [f"--build-arg=MICROMAMBA={_BASE}", f"--build-arg=TOOLCHAINS={size}"] if size else []
            flags += [f"--file={ROOT}/infra/{image}.Dockerfile", f"--tag={image}:{size or 'latest'}"]
            subprocess.run([*self._buildah, "build", *flags, ROOT], check=True)
        print(self.buildah("images", "--filter=dangling=false", "--format", "{{.Name}}:{{.Tag}} {{.Size}}"))

    def _make_base(self) -> None:
        container = self.buildah("from", "scratch")
        root = Path(self.buildah("mount", container))
        subprocess.run(["debootstrap", "--variant=minbase", "bookworm", root], check=True, stdout=subprocess.DEVNULL)
        shutil.rmtree(root / "var/cache/apt")
        # As in Debian's own image, no package starts a daemon. Behind a proxy, pip needs this machine's authorities.
        (policy := root / "usr/sbin/policy-rc.d").write_text("#!/bin/sh\nexit 101\n")
        policy.chmod(0o755)
        (root / "etc/dpkg/dpkg.cfg.d/speed").write_text("force-unsafe-io\n")
        shutil.copy("/etc/ssl/certs/ca-certificates.crt", root / "etc/pip.pem")
        (root / "etc/pip.conf").write_text("[global]\ncert = /etc/pip.pem\n")
        (root / "root/.condarc").write_text("ssl_verify: /etc/pip.pem\n")
        shutil.copy(shutil.which("micromamba") or sys.exit("micromamba is not installed"), root / "bin")
        self.buildah("commit", "--rm", "--quiet", "--format=docker", container, _BASE)

    def compose(self, name: str, **settings: str) -> dict[str, Any]:
        if not (secrets := self.folder / "infra" / ".env").exists():
            secrets.parent.mkdir()
            subprocess.run(["make", "--file", ROOT / "Makefile", "infra/.env"], cwd=self.folder, check=True)
        path = f"{ROOT / '.tools/conda/bin'}{os.pathsep}{os.environ['PATH']}"
        command = ["docker-compose", f"--env-file={secrets}", f"--file={ROOT}/infra/{name}", "config", "--format=json"]
        services: dict[str, Any] = json.loads(subprocess.check_output(command, env={"PATH": path, **settings}))[
            "services"
        ]
        return services

    def start(self, name: str, service: dict[str, Any], number: int = 0) -> None:
        """With its command, environment, user, capabilities and health check. `number` keeps ports apart."""
        image = Path(service["build"]["dockerfile"]).stem
        if image == "sandbox":
            image += f":{service['build'].get('args', {}).get('TOOLCHAINS', 'small')}"
        container = self.buildah("from", "--pull-never", image)
        default = json.loads(self.buildah("inspect", "--type=image", image))["OCIv1"]["config"]["Cmd"]
        # A container's default capabilities.
        dropped = {"AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE"}
        dropped |= {"NET_RAW", "SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"}
        flags = [f"--cap-drop=CAP_{capability}" for capability in dropped - set(service.get("cap_add", ()))]
        flags += [f"--env={key}={value}" for key, value in service["environment"].items() if value is not None]
        # Other sandboxes on this machine lease their uids from this file.
        _UID_LOCK.touch(0o600)
        flags += [f"--volume={_UID_LOCK}:{_UID_LOCK}", f"--volume={self.folder}/hosts:/etc/hosts"]
        run = [*self._buildah, "run", *_NO_RUNTIME, "--no-hosts", *flags, container, "--", "setpriv", "--no-new-privs"]
        held = subprocess.check_output([*run, "grep", "CapEff", "/proc/self/status"], text=True).split()[1]
        _check(int(held, 16).bit_count() == len(service.get("cap_add", ())), f"{name} has only the listed capabilities")
        command, check = (
            [word.replace(":9090", f":{9090 + number}").replace("2358", f"{2358 + number}") for word in words]
            for words in (service.get("command") or default, service["healthcheck"]["test"][1:])
        )
        with (log := self.folder / f"{name}.log").open("w") as output:
            process = subprocess.Popen([*run, *command], stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        deadline = time.monotonic() + _START_SECONDS
        while subprocess.run([*run, *check], stdin=subprocess.DEVNULL, capture_output=True).returncode:
            if process.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"FAILED: {name} did not start\n{log.read_text()}")
            time.sleep(3)
        print(f"ok: {name} passes its health check", flush=True)


def _check(is_true: object, claim: str, detail: object = "") -> None:
    print(f"ok: {claim}" if is_true else f"FAILED: {claim}\n{detail}", flush=True)
    if not is_true:
        _failures.append(claim)


def _check_found(client: Client, request: pb.StartRunRequest, claim: str) -> None:
    try:
        report = client.run(request)
    except CounterexampleError as error:
        _check(False, claim, error)
    else:
        _check(report.verdict == VERDICT_COUNTEREXAMPLE, claim, report)


def try_both(trial: Trial) -> None:
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    (trial.folder / "hosts").write_text("127.0.0.1 localhost database sandbox research orchestrator\n")
    trial.buildah("rm", "--all")
    try_whole(trial)
    for number, size in enumerate(_IDS):
        try_judge0(trial, size, number)
    sys.exit(bool(_failures))


def try_whole(trial: Trial) -> None:
    # The key is never used, and there is no way out.
    services = trial.compose("compose.yaml", COMPOSE_PROFILES="research", TAVILY_API_KEY="tvly-unused")
    with _database(services["database"]["environment"]) as port:
        services["orchestrator"]["environment"]["PGPORT"] = port
        for number, name in enumerate(("sandbox", "research", "orchestrator", "web")):
            trial.start(name, services[name], number)
        with Client("127.0.0.1:50051", services["orchestrator"]["environment"]["COUNTEREXAMPLE_TOKEN"]) as client:
            isolation = client.diagnose().isolation
            _check(isolation.tier == TIER_FULL, "the sandbox has the full tier", isolation)
            problem, solution, *references = (
                read_file(ROOT / "examples/coin_change" / name)
                for name in ("problem.md", "greedy.py", "brute.py", "table.js")
            )
            for reference in references:
                attack = pb.Attack(solution=solution, reference=reference, problem=problem)
                request = pb.StartRunRequest(attack=attack, budget=pb.Budget(max_seconds=60))
                _check_found(client, request, f"an attack with {Path(reference.name).name} finds the bug")
            job = Interleave(files=[File(name="race.c", content=_RACE)], compiler="clang")
            _check_found(client, pb.StartRunRequest(interleave=job), "interleave finds a race with clang")
        _check(_http("GET", "8000/").ok, "the web page is served")


def try_judge0(trial: Trial, size: str, number: int) -> None:
    service = trial.compose("compose.sandbox.yaml", COUNTEREXAMPLE_IMAGE=size)["judge0"]
    trial.start(f"judge0-{size}", service, number)
    port, headers = 2358 + number, {"X-Auth-Token": service["environment"]["COUNTEREXAMPLE_TOKEN"]}

    def run(language: int, source: str, options: str | None) -> Any:
        body = {"language_id": language, "source_code": source, "compiler_options": options}
        return _http("POST", f"{port}/submissions?wait=true", headers=headers, json=body).json()

    _check(_http("GET", f"{port}/languages").status_code == 401, "Judge0 wants its token")
    isolation = _http("GET", f"{port}/isolation", headers=headers).json()
    _check(isolation["tier"] == "full", "Judge0 has the full tier", isolation)
    offered = {language["id"] for language in _http("GET", f"{port}/languages", headers=headers).json()}
    log = (trial.folder / f"judge0-{size}.log").read_text()
    _check(offered == _IDS[size], f"the {size} image offers its {len(_IDS[size])} ids", (offered ^ _IDS[size], log))
    for language in sorted(offered & MODERN.keys()):
        result = run(language, MODERN[language], MODERN_OPTIONS.get(language))
        _check((result["stdout"] or "").strip() == "42", f"id {language} runs code for its version", result)
    result = run(75, _RACE.decode(), "-g -fsanitize=thread -pthread")
    _check("ThreadSanitizer: data race" in (result["stderr"] or ""), "clang's ThreadSanitizer reports a race", result)


@contextmanager
def _database(environment: dict[str, str]) -> Iterator[int | None]:
    """This machine's PostgreSQL, in place of the image that cannot be pulled."""
    with Postgres(durable=False) as postgres:
        owner, user = postgres.new_database(), environment["POSTGRES_USER"]
        query(owner, f"CREATE USER {user} PASSWORD '{environment['POSTGRES_PASSWORD']}'")
        query(owner, f"CREATE DATABASE {user} OWNER {user}")
        yield urlsplit(owner).port


def _http(method: str, port_and_path: str, **options: Any) -> requests.Response:
    with requests.Session() as session:
        session.trust_env = False
        return session.request(method, f"http://127.0.0.1:{port_and_path}", timeout=120, **options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the layers here, and reuse those it has")
    parser.add_argument("--stage", choices=("build", "run"), help="only this one; each needs --keep")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    flags = parser.parse_args()
    if flags.inside:
        (Trial.build if flags.stage == "build" else try_both)(Trial(flags.keep))
        return
    with tempfile.TemporaryDirectory() as scratch:
        folder = (flags.keep or Path(scratch)).absolute()
        folder.mkdir(exist_ok=True)
        for stage in [flags.stage] if flags.stage else ["build", "run"]:
            # In namespaces of its own, every process and mount of a stage ends with it.
            private = ["unshare", "--pid", "--fork", "--kill-child", "--mount-proc", *["--net"] * (stage == "run")]
            shutil.rmtree(folder / "state", ignore_errors=True)
            inside = [sys.executable, __file__, "--inside", f"--stage={stage}", f"--keep={folder}"]
            if code := subprocess.run([*private, *inside]).returncode:
                sys.exit(code)


if __name__ == "__main__":
    main()
