"""Ruby, for whole programs on stdin."""

import re

from counterexample_orchestrator.languages.error_text import Error, first, line_of
from counterexample_orchestrator.languages.protocol import LanguageSupport, Launch, LaunchTerms, interpreted
from counterexample_orchestrator.spec.files import TextFile

_NEEDS_GEMS = re.compile(r"\brequire\b(?![ (]{1,2}['\"]set['\"])|\bGem\b")


class Ruby(LanguageSupport):
    programs_own_errors = ("RuntimeError", "StandardError", "ArgumentError")

    def launch(self, file: TextFile, terms: LaunchTerms) -> Launch:
        # Loading RubyGems is most of Ruby's start.
        return interpreted(file, "solution.rb", "-c", () if _NEEDS_GEMS.search(file.text) else ("--disable-gems",))

    def last_error(self, text: str, source: str) -> Error | None:
        if error := first(r"^\S+:\d+:in .*?': (.*) \(([\w:]+)\)$", text):
            return error[2], error[1], line_of(first(rf"{source}:(\d+)", text[error.start() :]))
        error = first(rf"{source}:(\d+): (syntax error.*)", text)
        return ("SyntaxError", error[2], line_of(error)) if error else None


SUPPORT = Ruby()
