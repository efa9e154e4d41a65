"""Perl, for whole programs on stdin."""

from counterexample_orchestrator.languages.error_text import Error, last
from counterexample_orchestrator.languages.protocol import LanguageSupport, Launch, LaunchTerms, interpreted
from counterexample_orchestrator.spec.files import TextFile


class Perl(LanguageSupport):
    def launch(self, file: TextFile, terms: LaunchTerms) -> Launch:
        return interpreted(file, "solution.pl", "-c")

    def last_error(self, text: str, source: str) -> Error | None:
        error = last(rf"^(.*) at {source} line (\d{{1,9}})", text)
        return ("died", error[1], int(error[2])) if error else None


SUPPORT = Perl()
