"""The loop itself, on rules that read a file of digits, against a model that may say anything."""

from itertools import cycle
from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from counterexample.v1 import repair_pb2 as pb
from counterexample_orchestrator.models.provider import TooLong
from counterexample_orchestrator.repair import attempt_context
from counterexample_orchestrator.repair.loop import USUAL_ROOM, Loop
from counterexample_orchestrator.repair.rules import FAILED, PASSED, Result
from counterexample_orchestrator.repair.workspace import Workspace
from tests.support.projects import edit

FILES = {"bits": b"1\n0\n0\n1\n", "protected": b"1\n", "link": b"1\n"}
ACCEPTED, REGRESSED = pb.ATTEMPT_OUTCOME_ACCEPTED, pb.ATTEMPT_OUTCOME_REGRESSED


class Bits:
    """Rule N passes when line N is 1."""

    may_flake = False

    def __init__(self, evidence=""):
        self.seen, self.evidence = [], evidence

    def check(self, files, seed, final):
        self.seen.append((files, seed, final))
        return [
            Result(name, PASSED if ok else FAILED, evidence=self.evidence) for name, ok in self.truth(files).items()
        ]

    @staticmethod
    def truth(files):
        lines = files["bits"].split(b"\n")
        return {f"bit{number}": lines[number - 1 : number] == [b"1"] for number in range(1, 5)}


class Script:
    def __init__(self, replies, fits=10**9):
        self.replies, self.fits, self.room, self.prompts = replies, fits, USUAL_ROOM, []

    def ask(self, told, _):
        if len(request := attempt_context.to_prompt(told).request) > self.fits:
            raise TooLong("too long")
        self.prompts.append(request)
        return self.replies[(told.attempt_number - 1) % len(self.replies)]

    def make_room(self):
        self.room //= 2
        return True


def _repair(script, rule=None, files=FILES):
    events, workspace = [], Workspace(files, lambda path: path != "protected", frozenset({"link"}))
    ending = Loop(workspace, [rule or Bits()], 0, events.append).repair(script, 12)
    return ending.result, [event.attempted for event in events if event.HasField("attempted")], events


_blocks = st.builds(
    lambda path, first, length, lines: edit(path, f"{first}-{first + length}", *lines),
    st.sampled_from(["bits"] * 12 + ["protected", "link", "../bits", "./protected", "bits/../protected"]),
    st.integers(0, 5),
    st.sampled_from([0, 0, 0, 1, 2, -1]),
    st.lists(st.sampled_from(["1", "1", "1", "0", "@@ END", "@@ REPLACE protected 1-1", "```"]), max_size=3),
)


@settings(max_examples=200)
@given(st.lists(st.lists(_blocks | st.text(max_size=8), max_size=3).map("\n".join), min_size=1, max_size=8))
def test_no_locked_rule_ever_regresses_and_no_protected_file_ever_changes(replies):
    rule = Bits()
    result, attempts, events = _repair(Script(replies), rule)
    told = [
        event.counterexample_repair_dispatch for event in events if event.HasField("counterexample_repair_dispatch")
    ]
    truth = rule.truth(FILES | {change.path: change.content for change in result.changes})
    assert all(truth[name] for dispatch in told for name in dispatch.passing_rules_locked)
    assert all((files["protected"], files["link"], len(files)) == (b"1\n", b"1\n", 3) for files, *_ in rule.seen)
    assert {change.path for change in result.changes} <= {"bits"}
    assert (result.verified, len(attempts)) == (all(truth.values()), len(told))
    assert result.verified or result.reason


def test_a_regression_is_rejected_with_its_evidence_and_progress_is_kept():
    script = Script([edit("bits", "1-2", "0", "1"), edit("bits", "2-2", "1"), "No idea.", edit("bits", "3-3", "1")])
    rule = Bits("measured here")
    result, attempts, _ = _repair(script, rule)
    assert [attempt.outcome for attempt in attempts] == [REGRESSED, ACCEPTED, pb.ATTEMPT_OUTCOME_UNUSABLE, ACCEPTED]
    assert all(match in script.prompts[1] for match in ("1|1\n2|0", "it breaks bit1", "+0\n", "rule: bit1\nmeasured"))
    assert ("2|1" in script.prompts[2], "rejected-attempt" in script.prompts[2]) == (True, False)
    *earlier, (_, last_seed, is_final) = rule.seen
    assert (result.verified, is_final, last_seed in [seed for _, seed, _ in earlier]) == (True, True, False)


def test_swinging_between_two_broken_edits_stalls_and_neither_runs_twice():
    rule = Bits()
    result, attempts, _ = _repair(Script([edit("bits", "1-1", "0"), edit("bits", "4-4", "0")]), rule)
    assert [attempt.outcome for attempt in attempts] == [REGRESSED] * 2 + [pb.ATTEMPT_OUTCOME_REPEATED] * 4
    assert len([files for files, *_ in rule.seen if files != FILES]) == 2
    assert (result.patch, "stalled: 6 attempts" in result.reason) == ("", True)


def test_a_rule_that_only_fresh_seeds_break_is_not_verified_and_not_blamed_on_the_patch():
    class Lucky(Bits):
        is_exposed = False

        def check(self, files, seed, final):
            self.is_exposed |= final
            return [*super().check(files, seed, final), Result("lucky", FAILED if self.is_exposed else PASSED)]

    result, attempts, _ = _repair(Script([edit("bits", "2-3", "1", "1")]), Lucky())
    assert (attempts[0].outcome, attempts[1].rule_id, result.verified) == (ACCEPTED, "lucky", False)


def test_evidence_and_files_are_cut_until_the_prompt_fits_and_the_evidence_picks_the_files():
    crowd = {f"other{number}.py": b"filler = 1\n" * 300 for number in range(100)}
    huge = {"deep.py": b"".join(b"line_%d = 0\n" % number for number in range(1, 20_001))}
    script = Script([edit("bits", "2-2", *["0"] * 9000)], fits=9000)
    _repair(script, Bits("x" * 50_000 + '\nbits:2\nFile "deep.py", line 15000'), FILES | crowd | huge)
    assert len(script.prompts) == 6
    assert all("15000|line_15000" in prompt and "characters cut" in prompt for prompt in script.prompts)


def test_nothing_is_verified_while_a_rule_is_flaky():
    statuses = cycle([PASSED, FAILED])
    rule = SimpleNamespace(may_flake=True, check=lambda *_: [Result("moody", next(statuses))])
    ending = Loop(Workspace({"a": b""}, lambda _: True), [rule], 0, lambda _: None).repair(None, 1)
    assert (ending.is_inconclusive, ending.result.verified, ending.result.HasField("next")) == (True, False, False)
    assert ending.result.reason.startswith("moody is flaky")
