"""The one-click examples. Each works with no key: it has a reference, or a recording of a model's replies."""

from pathlib import Path
from typing import NamedTuple

from counterexample.client import read_file
from counterexample.errors import InvalidInput
from counterexample.v1.concurrency_pb2 import Interleave
from counterexample.v1.orchestrator_pb2 import Project, Repair, StartRunRequest
from counterexample.v1.sandbox_pb2 import File
from counterexample_web.forms import AttackForm

_INSTALLED = Path(__file__).with_name("example_files")
_FOLDER = _INSTALLED if _INSTALLED.is_dir() else Path(__file__).parents[3] / "examples"
_RECORDING = "replies.json"


class Example(NamedTuple):
    folder: str
    title: str
    blurb: str
    # Of an attack: the solution, then any reference. Of a schedule search: the sources.
    files: tuple[str, ...] = ()

    def form(self) -> AttackForm:
        fields = {"problem": self._text("problem.md")}
        for role, name in zip(("solution", "reference"), self.files, strict=False):
            fields |= {role: self._text(name), f"{role}_language": name.rpartition(".")[2]}
        return AttackForm(**fields)

    def file(self, name: str) -> File:
        return File(name=name, content=read_file(_FOLDER / self.folder / name).content)

    def recording(self) -> File | None:
        return self.file(_RECORDING) if (_FOLDER / self.folder / _RECORDING).is_file() else None

    def _text(self, name: str) -> str:
        return self.file(name).content.decode()


def _by_folder(*examples: Example) -> dict[str, Example]:
    return {each.folder: each for each in examples}


ATTACKS = _by_folder(
    Example("coin_change", "Greedy coins", "Broken, explained and fixed", ("greedy.py",)),
    Example("search_tree", "Search tree", "Checks only the children", ("children_only.py", "in_order.py")),
    Example("lit_cells", "Grid of lamps", "An index that wraps", ("wraps.py", "every_pair.py")),
    Example("close_pairs", "Close pairs", "Right, but too slow", ("nested_loops.js", "two_pointers.py")),
    Example("best_streak", "Best streak", "Correct, so it survives", ("running_sum.py", "every_slice.py")),
)
REPAIRS = _by_folder(Example("mesh", "A mesh with a hole", "Twelve rules, of which one fails. Replayed replies."))
SCHEDULES = _by_folder()


def pick(examples: dict[str, Example], name: str) -> Example:
    if name not in examples:
        raise InvalidInput(f"there is no example {name[:40]!r}")
    return examples[name]


def add_recording(asked: StartRunRequest, form: AttackForm, has_model: bool) -> None:
    """An example's own replies. With no model they serve any solution to its problem, since an oracle fits all."""
    for example in ATTACKS.values() if not (asked.attack.HasField("reference") or form.research) else ():
        original = example.form()
        if form.problem.split() == original.problem.split() and (recording := example.recording()):
            is_unchanged = (form.solution, form.solution_language) == (original.solution, original.solution_language)
            if is_unchanged:
                asked.attack.solution.name = example.files[0]  # the recorded patch names it
            if is_unchanged or not has_model:
                asked.replay.CopyFrom(recording)
                asked.attack.no_fix = not is_unchanged


def repair_request(example: Example) -> StartRunRequest:
    root = _FOLDER / example.folder
    paths = sorted(each for each in root.rglob("*") if each.is_file() and "__pycache__" not in each.parts)
    files = [example.file(each.relative_to(root).as_posix()) for each in paths]
    return StartRunRequest(repair=Repair(project=Project(name=example.folder, files=files)), replay=example.recording())


def schedule_request(example: Example) -> StartRunRequest:
    return StartRunRequest(interleave=Interleave(files=map(example.file, example.files)))
