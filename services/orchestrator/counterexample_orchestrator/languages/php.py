"""PHP, for whole programs on stdin."""

from counterexample_orchestrator.languages.error_text import Error, first, last, line_of
from counterexample_orchestrator.languages.protocol import LanguageSupport, Launch, LaunchTerms, interpreted
from counterexample_orchestrator.spec.files import TextFile

_SETTINGS = ("-ddisplay_errors=stderr", "-dlog_errors=0", "-dmemory_limit=-1")


class Php(LanguageSupport):
    programs_own_errors = (
        "Exception",
        "InvalidArgumentException",
        "RuntimeException",
        "DomainException",
        "AssertionError",
    )

    def launch(self, file: TextFile, terms: LaunchTerms) -> Launch:
        return interpreted(file, "solution.php", "-l", _SETTINGS)

    def last_error(self, text: str, source: str) -> Error | None:
        error = last(
            r"(?:Uncaught ([\w\\]+)|(Fatal error|Parse error)(?!: +Uncaught)): +(.*) in \S+(?::| on line )\d", text
        )
        place = error and first(rf"{source}(?::|\(| on line )(\d+)", text[error.start() :])
        return (error[1] or error[2], error[3], line_of(place)) if error else None


SUPPORT = Php()
