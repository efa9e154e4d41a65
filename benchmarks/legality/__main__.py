"""`python -m benchmarks.legality FOLDER MODE`. docs/reference/benchmarks.md has the method and the figures."""

import argparse
from itertools import islice
from pathlib import Path

from benchmarks.legality import corpus, verdicts, verifiers


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.legality", description=__doc__)
    parser.add_argument("folder", type=Path, help="it holds a folder for each problem")
    parser.add_argument("mode", choices=("alone", "paired", "rejected", "verifiers"))
    parser.add_argument("--sample", type=int, help="how many problems to draw; default all")
    parser.add_argument("--only", nargs="+", default=[], help="only the problems with these names")
    parser.add_argument("--seconds", type=float, help="each search's budget; default the product's own")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--workers", type=int, default=2, help="how many attacks run at once")
    parser.add_argument(
        "--stand-ins",
        type=Path,
        metavar="FOLDER",
        help="draw only problems with an unread sentence; replay the replies in FOLDER, and ask there for the rest",
    )
    flags = parser.parse_args()
    fitting = (
        problem
        for problem in corpus.shuffled(flags.folder, flags.seed)
        if (problem.folder.name in flags.only or not flags.only)
        and (flags.mode == "verifiers" or verdicts.programs_of(problem, flags.mode))
        and (not flags.stand_ins or problem.has_an_unread_sentence())
    )
    problems = list(islice(fitting, flags.sample))
    options = verdicts.Options(flags.seconds, flags.seed, flags.workers, flags.stand_ins)
    is_static = flags.mode == "verifiers"
    for line in verifiers.score(problems, flags.seed) if is_static else verdicts.score(problems, flags.mode, options):
        print(line, flush=True)


if __name__ == "__main__":
    main()
