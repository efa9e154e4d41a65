"""`python -m benchmarks DATA [SECTION...]`. docs/benchmarks.md gives the method and the current figures."""

import argparse
from pathlib import Path

from benchmarks import accuracy, dataset, startup, throughput

_SECTIONS = {
    "bugs": accuracy.bugs,
    "self": accuracy.self_alarms,
    "busy": accuracy.self_alarms_when_busy,
    "second": accuracy.second_references,
    "throughput": throughput.against_hypothesis,
    "startup": lambda *_: startup.against_pytest(),
    "memory": lambda *_: startup.peak_memory(),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds humaneval.jsonl")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(_SECTIONS)}; default all")
    parser.add_argument("--seconds", type=float, help="each search's budget; default the product's own")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--tasks", type=int, nargs="+", default=[], help="only these task numbers")
    flags = parser.parse_args()
    if unknown := set(flags.sections) - _SECTIONS.keys():
        parser.error(f"there is no section {min(unknown)}")
    if not (flags.data / "humaneval.jsonl").is_file():
        parser.error(f"{flags.data} has no humaneval.jsonl; docs/benchmarks.md says what it holds")
    tasks = dataset.load(flags.data, flags.tasks)
    for name in flags.sections or _SECTIONS:
        print(f"== {name}", flush=True)
        for line in _SECTIONS[name](tasks, flags.seconds, flags.seed):
            print(line, flush=True)


if __name__ == "__main__":
    main()
