"""C#."""

from counterexample_orchestrator.languages import syntax
from counterexample_orchestrator.languages.csharp import calling, compiling, signature
from counterexample_orchestrator.languages.error_text import Error, first, line_of
from counterexample_orchestrator.languages.protocol import LanguageSupport, Launch, LaunchTerms
from counterexample_orchestrator.spec.files import TextFile


class CSharp(LanguageSupport):
    programs_own_errors = ("Exception", "ApplicationException", "ArgumentException", "NotSupportedException")
    respells_methods = True
    parse = staticmethod(signature.parse)
    recipe = staticmethod(calling.recipe)

    def launch(self, file: TextFile, terms: LaunchTerms) -> Launch:
        source = syntax.edited(file.text, compiling.safe_swaps(syntax.root_of(file.text, "c_sharp")))
        return Launch(
            compiling.SOURCE, {compiling.SOURCE: source.encode()}, compiling.compilation(terms.compiler_flags)
        )

    def last_error(self, text: str, source: str) -> Error | None:
        if first(r"^Stack overflow", text):
            return "stack overflow", "", 0
        error = first(r"^Unhandled [Ee]xception[:.]\s(?:\w+\.)*(\w+)(?:: (.*))?", text)
        return (
            (error[1], error[2] or "", line_of(first(rf"{source}:(?:line )?(\d+)", text[error.end() :])))
            if error
            else None
        )


SUPPORT = CSharp()
