"""The examples of docs/guide/api.md, run as they stand, and the check that keeps the contracts compatible."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from counterexample.client import Client
from counterexample.errors import Unavailable
from tests.support.attacks import COINS, ROOT
from tests.support.fronts import Front, certificate
from tests.support.models import stored_token
from tests.support.programs import TOOLS_PATH, needs

NODE_MODULES = ROOT / ".tools" / "node_modules"
_CALLING = (ROOT / "docs" / "guide" / "api.md").read_text().partition("\n## Give it to a coding agent")[0]
BLOCKING, ASYNC, GRPCURL, NODE = re.findall(r"(?ms)^```\w+\n(.*?)^```", _CALLING)


@pytest.fixture(scope="module")
def environment(services, tmp_path_factory):
    tls = certificate(tmp_path_factory.mktemp("tls"))
    trust = dict.fromkeys(("COUNTEREXAMPLE_TLS_CA", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"), str(tls[0]))
    with Front(services.address, tls) as front:
        calling = {"SERVER": front.address, "COUNTEREXAMPLE_TOKEN": stored_token("examples")}
        yield {"PATH": TOOLS_PATH, "NODE_PATH": str(NODE_MODULES), "HOME": os.environ["HOME"]} | trust | calling


@pytest.mark.parametrize(
    "command",
    [
        pytest.param([sys.executable, "-P", "-c", BLOCKING], id="blocking"),
        pytest.param([sys.executable, "-P", "-c", ASYNC], id="async"),
        pytest.param(["sh", "-ec", GRPCURL], id="grpcurl", marks=needs("grpcurl")),
        pytest.param(["node", "-e", NODE], id="node"),
    ],
)
def test_each_example_finds_the_bug(command, environment):
    done = subprocess.run(command, cwd=COINS, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "solve([2, 3], 4)" in done.stdout


def test_a_mistake_about_tls_is_named(environment, services):
    with Front(services.address) as plain:
        for address, words in ((environment["SERVER"], "COUNTEREXAMPLE_TLS_CA"), (plain.address, "leave out tls://")):
            with Client(f"tls://{address}") as client, pytest.raises(Unavailable, match=words):
                client.status()


def test_renumbering_a_released_field_is_caught(tmp_path):
    shutil.copytree(ROOT / "proto", tmp_path / "proto")
    shutil.copy(ROOT / "buf.yaml", tmp_path)
    contract = tmp_path / "proto" / "counterexample" / "v1" / "orchestrator.proto"
    contract.write_text(contract.read_text().replace("File solution = 1;", "File solution = 999;"))
    command = [NODE_MODULES / ".bin" / "buf", "breaking", "--against", "proto/released.binpb"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    (complaint,) = done.stdout.splitlines()
    assert done.returncode
    assert '"solution" on message "Attack"' in complaint
