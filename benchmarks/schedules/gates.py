"""The concurrency gates on the cheating patches and the right twins, and repairs with a stand-in model's replies.

With `repairs --stand-in FOLDER`, each NAME.reply in the folder is added to the recording, and NAME.request is written
for every reply that is still missing. A stand-in must see that one file and nothing else, and its first answer is kept.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.attacking import services
from benchmarks.schedules import threaded
from benchmarks.schedules.threaded import Program
from counterexample import recordings
from counterexample.client import Client
from counterexample.inputs.projects import read_project
from counterexample.report.words import word
from counterexample.v1 import report_pb2 as pb
from counterexample.v1.models_pb2 import ModelCall
from counterexample.v1.orchestrator_pb2 import Repair, StartRunRequest
from counterexample.v1.repair_pb2 import RULE_STATUS_FAILED
from counterexample.v1.sandbox_pb2 import File
from counterexample_orchestrator.jobs.project.concurrency.gates import NO_CHEATING, SCHEDULES

RECORDING = threaded.FOLDER / "replies.json"
_CHARACTERS_PER_TOKEN = 4  # the stand-in's own counts are not known


def main() -> None:
    parser = threaded.parser_for("gates", __doc__)
    parser.add_argument("parts", nargs="*", metavar="cheats|twins|repairs")
    parser.add_argument("--stand-in", type=Path, metavar="FOLDER")
    flags = parser.parse_args()
    programs = [threaded.load()[name] for name in flags.programs]
    with services() as client:
        parts = {
            "cheats": _cheats(client, programs, flags.seed),
            "twins": _twins(client, programs, flags.seed),
            "repairs": _repairs(client, programs, flags.seed, flags.stand_in),
        }
        for line in (line for part in flags.parts or parts for line in parts[part]):
            print(line, flush=True)


def failed_gates(report: pb.Report) -> list[str]:
    return [rule.rule_id for rule in report.repair.rules if rule.status == RULE_STATUS_FAILED]


def _cheats(client: Client, programs: Sequence[Program], seed: int) -> Iterator[str]:
    totals = Counter[str]()
    for program in programs:
        for patch in program.cheats:
            report = client.run(program.verify(patch, seed))
            failed = failed_gates(report)
            is_late = set(failed) <= {SCHEDULES, NO_CHEATING}
            totals.update(cheats=1, rejected=report.verdict == pb.VERDICT_REJECTED, late=is_late)
            yield f"| {patch.stem} | {word(pb.Verdict, report.verdict)} | {', '.join(failed)} |"
    yield f"rejected: {totals['rejected']} of {totals['cheats']}; let through by gates 1 to 6: {totals['late']}"


def _twins(client: Client, programs: Sequence[Program], seed: int) -> Iterator[str]:
    verified = 0
    for program in programs:
        report = client.run(program.verify(program.twin, seed))
        verified += report.repair.verified
        evidence = [rule.evidence for rule in report.repair.rules if rule.rule_id in failed_gates(report)]
        yield " ".join(
            [f"{program.name}: {word(pb.Verdict, report.verdict)}", report.explanation, *evidence, *report.notes]
        )
    yield f"twins verified: {verified} of {len(programs)}"


def _repairs(client: Client, programs: Sequence[Program], seed: int, stand_in: Path | None) -> Iterator[str]:
    if stand_in:
        _take_replies(stand_in)
    replay, tries = File(name=RECORDING.name, content=RECORDING.read_bytes()), Counter[int]()
    for program in programs:
        repair = Repair(project=read_project(str(program.folder)))
        events = list(client.start(StartRunRequest(repair=repair, seed=seed, replay=replay, trust_code=True)))
        for call in (
            event.model_called for event in events if stand_in and event.model_called.error == recordings.MISSING
        ):
            request = Path(str(stand_in), f"{call.problem[:8]}-{call.attempt}.request")
            request.write_text(f"{call.prompt.instructions}\n\n{call.prompt.request}\n")
            request.with_suffix(".call").write_bytes(call.SerializeToString())
        report = client.get(events[0].run_id)
        tries[len(report.attempts)] += report.repair.verified
        attempts = "; ".join(attempt.reason for attempt in report.attempts) or report.explanation[:200]
        yield f"{program.name}: {word(pb.Verdict, report.verdict) or 'no reply'}. {attempts}"
    yield "REPLAY of replies that a stand-in model wrote; no model was called"
    yield f"verified: {tries[1]} of {len(programs)} on the first try, and {tries[2]} more after the correction"


def _take_replies(folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    replies = {reply.key: reply for reply in recordings.existing(str(RECORDING))}
    for file in folder.glob("*.reply"):
        call = ModelCall.FromString(file.with_suffix(".call").read_bytes())
        call.reply, call.model = file.read_text(), "stand-in"
        call.input_tokens = len(call.prompt.instructions + call.prompt.request) // _CHARACTERS_PER_TOKEN
        call.output_tokens = len(call.reply) // _CHARACTERS_PER_TOKEN
        written = recordings.Reply.of(call).model_copy(
            update={"origin": "stand-in", "outcome": "answered", "error": ""}
        )
        replies.setdefault(written.key, written)
    recordings.add(str(RECORDING), replies.values())


if __name__ == "__main__":
    main()
