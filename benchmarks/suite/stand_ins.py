"""`python -m benchmarks.suite.stand_ins FOLDER`: fills the suite's recordings with replies that a stand-in model wrote.

It adds each NAME.reply in the folder to its recording, attacks the suite, and writes NAME.request for every reply
that is missing or was made for an older prompt. A stand-in must see only the request, and its first answer is kept.
"""

import argparse
from pathlib import Path

from benchmarks.attacking import services
from benchmarks.stand_in_files import StandInFiles
from benchmarks.suite import fixes, problems, statements


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.suite.stand_ins", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--problems", nargs="+", default=[])
    parser.add_argument("--seconds", type=float)
    parser.add_argument("--blind", action="store_true", help="for the blind retry, and not for the attack and its fix")
    flags = parser.parse_args()
    with services() as client:
        for problem in problems.load():
            if flags.problems and problem.name not in flags.problems:
                continue
            files = StandInFiles(flags.folder, problem.name)
            files.add_replies_to(statements.recording_of(problem))
            for bug in (solution for solution in problem.solutions if solution.tier != "right"):
                if flags.blind:
                    fixes.blind(client, problem, bug, flags.seconds, 0, files.ask_if_unanswered)
                    continue
                for event in statements.run(client, problem, bug, flags.seconds, 0, fix=True).events:
                    files.ask_if_unanswered(event.model_called)


if __name__ == "__main__":
    main()
