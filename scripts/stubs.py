"""Generates the gRPC stubs and the API reference from the protos; with --check, fails if the committed ones differ."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from api_reference import reference

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = Path("counterexample/v1")
REFERENCE = ROOT / "docs" / "reference" / "grpc.md"


def generate(into: Path) -> str:
    """Returns the reference."""
    protos = sorted((ROOT / "proto" / PACKAGE).glob("*.proto"))
    services = [proto for proto in protos if "\nservice " in proto.read_text()]
    plugins = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for outputs, files in ((("python", "mypy"), protos), (("grpc_python", "mypy_grpc"), services)):
        flags = [f"--{name}_out={'quiet:' if 'mypy' in name else ''}{into}" for name in outputs]
        flags += [f"--descriptor_set_out={into / outputs[0]}.binpb", "--include_source_info"]
        command = [sys.executable, "-m", "grpc_tools.protoc", f"-I{ROOT / 'proto'}", *flags, *map(str, files)]
        subprocess.run(command, check=True, env=plugins)
    return reference((into / "python.binpb").read_bytes())


def stubs_under(root: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in (root / PACKAGE).glob("*_pb2*.py*")}


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        page = generate(Path(scratch))
        fresh, committed = stubs_under(Path(scratch)), stubs_under(ROOT)
        if "--check" in sys.argv:
            stale = sorted(name for name in fresh | committed if fresh.get(name) != committed.get(name))
            stale += [REFERENCE.name] if page != REFERENCE.read_text("utf-8") else []
            if stale:
                sys.exit(f"These files do not match the protos; run `make stubs`: {', '.join(stale)}")
            return
        for name in committed:
            (ROOT / PACKAGE / name).unlink()
        shutil.copytree(Path(scratch) / PACKAGE, ROOT / PACKAGE, dirs_exist_ok=True)
        REFERENCE.write_text(page, "utf-8")


if __name__ == "__main__":
    main()
