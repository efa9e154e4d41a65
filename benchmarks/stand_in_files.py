"""The folder through which a stand-in model is asked: it reads NAME.request, and writes NAME.reply."""

from pathlib import Path
from typing import NamedTuple

from counterexample import recordings
from counterexample.v1.models_pb2 import ModelCall

# The stand-in's own counts are not known.
_CHARACTERS_PER_TOKEN = 4


class StandInFiles(NamedTuple):
    folder: Path
    problem: str

    def ask_if_unanswered(self, call: ModelCall) -> None:
        """A reply that was made for another prompt is no answer to this one."""
        if call.error != recordings.MISSING and not call.replayed.prompt_changed:
            return
        digest = recordings.prompt_digest(call.prompt)
        request = self.folder / f"{self.problem}-{call.step}-{call.attempt}-{digest[:6]}.request"
        self.folder.mkdir(exist_ok=True)
        request.write_text(f"{call.prompt.instructions}\n\n{call.prompt.request}\n")
        request.with_suffix(".call").write_bytes(call.SerializeToString())

    def add_replies_to(self, recording: Path) -> None:
        replies = {reply.key: reply for reply in recordings.existing(str(recording))}
        for file in sorted(self.folder.glob(f"{self.problem}-*.reply"), key=lambda file: file.stat().st_mtime):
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
            if call.attempt == 1:  # The later attempts corrected the reply that this one replaces.
                replies = {key: reply for key, reply in replies.items() if key[:2] != written.key[:2]}
            replies[written.key] = written
        recordings.add(str(recording), replies.values())
