"""`python -m benchmarks.stand_ins FOLDER`: fills the suite's recordings with replies that a stand-in model wrote.

It adds each NAME.reply in the folder to its recording, attacks the suite, and writes NAME.request for every reply
that is still missing. A stand-in must see that one file and nothing else, and its first answer is kept.
"""

import argparse
from functools import partial
from pathlib import Path

from benchmarks import fixes, problems, statements
from benchmarks.attacking import services
from counterexample import recordings
from counterexample.v1.models_pb2 import ModelCall

# The stand-in's own counts are not known.
_CHARACTERS_PER_TOKEN = 4


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.stand_ins", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--problems", nargs="+", default=[])
    parser.add_argument("--seconds", type=float)
    parser.add_argument("--blind", action="store_true", help="for the blind retry, and not for the attack and its fix")
    flags = parser.parse_args()
    flags.folder.mkdir(exist_ok=True)
    with services() as client:
        for problem in problems.load():
            if flags.problems and problem.name not in flags.problems:
                continue
            _take_replies(problem, flags.folder)
            write = partial(_write_request, problem, flags.folder)
            for bug in (each for each in problem.solutions if each.tier != "right"):
                if flags.blind:
                    fixes.blind(client, problem, bug, flags.seconds, 0, write)
                    continue
                for event in statements.run(client, problem, bug, flags.seconds, 0, fix=True).events:
                    if event.model_called.error == recordings.MISSING:
                        write(event.model_called)


def _write_request(problem: problems.Problem, folder: Path, call: ModelCall) -> None:
    request = folder / f"{problem.name}-{call.step}-{call.attempt}-{call.problem[:4]}.request"
    if not request.exists():
        request.write_text(f"{call.prompt.instructions}\n\n{call.prompt.request}\n")
        request.with_suffix(".call").write_bytes(call.SerializeToString())
        print(request, flush=True)


def _take_replies(problem: problems.Problem, folder: Path) -> None:
    path = str(statements.recording_of(problem))
    replies = {each.key: each for each in recordings.existing(path)}
    for file in folder.glob(f"{problem.name}-*.reply"):
        call, text = ModelCall.FromString(file.with_suffix(".call").read_bytes()), file.read_text()
        written = recordings.Reply(
            problem=call.problem,
            step=call.step,
            attempt=call.attempt,
            prompt_digest=recordings.prompt_digest(call.prompt),
            model="stand-in",
            origin="stand-in",
            input_tokens=len(call.prompt.instructions + call.prompt.request) // _CHARACTERS_PER_TOKEN,
            output_tokens=len(text) // _CHARACTERS_PER_TOKEN,
            text=text,
        )
        replies.setdefault(written.key, written)
    recordings.add(path, replies.values())


if __name__ == "__main__":
    main()
