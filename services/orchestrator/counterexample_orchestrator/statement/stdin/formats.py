"""The two kinds of InputFormat."""

from counterexample_orchestrator.spec.values import Args
from counterexample_orchestrator.statement.stdin import description, parsing, rendering
from counterexample_orchestrator.statement.stdin.layout import Block


class Format:
    def __init__(self, block: Block) -> None:
        self.block = block
        self.description = description.describe(block)
        self._write = rendering.writer(block)

    def render(self, args: Args) -> str:
        return self._write(args)

    def parse(self, text: str) -> Args:
        return parsing.parse(self.block, text)


class RawFormat:
    """The one parameter is all of stdin."""

    description = ""

    def render(self, args: Args) -> str:
        return str(args[0])

    def parse(self, text: str) -> Args:
        return (text,)
