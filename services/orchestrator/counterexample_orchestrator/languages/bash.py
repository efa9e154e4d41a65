"""Bash, for whole programs on stdin."""

from counterexample_orchestrator.languages.error_text import Error, first, line_of
from counterexample_orchestrator.languages.protocol import LanguageSupport, Launch, LaunchTerms, interpreted
from counterexample_orchestrator.spec.files import TextFile


class Bash(LanguageSupport):
    def launch(self, file: TextFile, terms: LaunchTerms) -> Launch:
        return interpreted(file, "solution.sh", "-n")

    def last_error(self, text: str, source: str) -> Error | None:
        error = first(rf"^{source}: line (\d+): (.*)", text)
        return ("error", error[2], line_of(error)) if error else None


SUPPORT = Bash()
