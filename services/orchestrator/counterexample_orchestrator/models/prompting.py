"""Building prompts in which outside text stays data."""

from functools import cache
from pathlib import Path
from string import Template

from counterexample.digests import digest
from counterexample.v1.models_pb2 import Prompt

_QUOTED_REPLY = 12_000


def prompt(name: str, *material: str, **fields: str) -> Prompt:
    """The instructions in prompts/NAME.md, and then the material. Only names go into `fields`, never outside text."""
    instructions = Template(f"{_template(name)}\n\n{_template('data')}").substitute(fields)
    return Prompt(instructions=instructions, request="\n\n".join(filter(None, material)))


def data(label: str, text: str) -> str:
    """Between tags that the text cannot close, since they hold its digest. Nothing, for no text."""
    text = text.encode(errors="replace").decode().strip("\n")
    tag = f"{label}-{digest(text)[:10]}"
    return text and f"<{tag}>\n{text}\n</{tag}>"


def correction(first: Prompt, reply: str, flaw: str) -> Prompt:
    parts = [first.request, data("your-last-reply", reply[-_QUOTED_REPLY:]), data("what-was-wrong", flaw)]
    return Prompt(instructions=first.instructions, request="\n\n".join(filter(None, [*parts, _template("correction")])))


@cache
def _template(name: str) -> str:
    return (Path(__file__).parent / "prompts" / f"{name}.md").read_text(encoding="utf-8").strip()
