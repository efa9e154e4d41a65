"""`python -m benchmarks [--data FOLDER] [SECTION...]`. docs/benchmarks.md gives the method and the current figures."""

import argparse
from pathlib import Path

from benchmarks import accuracy, dataset, judge0, startup, throughput

_ON_DATA = {
    "bugs": accuracy.bugs,
    "self": accuracy.self_alarms,
    "busy": accuracy.self_alarms_when_busy,
    "second": accuracy.second_references,
    "throughput": throughput.against_hypothesis,
}
_ON_THEIR_OWN = {
    "startup": startup.against_pytest,
    "memory": startup.peak_memory,
    "jail": judge0.jail_overhead,
    "http": judge0.python_submission,
    "inputs": judge0.compile_once,
    "load": judge0.load,
}


def main() -> None:
    every = [*_ON_DATA, *_ON_THEIR_OWN]
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(every)}; default all")
    parser.add_argument("--data", type=Path, default="", help="the folder that holds humaneval.jsonl")
    parser.add_argument("--seconds", type=float, help="each search's budget; default the product's own")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--tasks", type=int, nargs="+", default=[], help="only these task numbers")
    flags = parser.parse_args()
    sections = flags.sections or every
    if unknown := set(sections) - set(every):
        parser.error(f"there is no section {min(unknown)}")
    needs_data = not _ON_DATA.keys().isdisjoint(sections)
    if needs_data and not (flags.data / "humaneval.jsonl").is_file():
        parser.error("name the folder that holds humaneval.jsonl: make bench DATA=FOLDER")
    tasks = dataset.load(flags.data, flags.tasks) if needs_data else []
    for name in sections:
        print(f"== {name}", flush=True)
        for line in _ON_DATA[name](tasks, flags.seconds, flags.seed) if name in _ON_DATA else _ON_THEIR_OWN[name]():
            print(line, flush=True)


if __name__ == "__main__":
    main()
