"""What a file is to a review, by its path, and what it imports."""

import re
from pathlib import PurePosixPath

VIRTUALENVS = (".venv", "venv")
PYTHON_IMPORT = re.compile(
    rb"^[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]{0,5000}\)|[\w., \t]+)", re.MULTILINE
)

# Functions in these languages cannot be reviewed, so a change to one is no pass.
UNREVIEWED_ENDINGS = (".c", ".cc", ".cpp", ".cxx", ".h", ".hpp", ".java", ".kt", ".go", ".rs", ".cs", ".rb", ".php")

_LANGUAGES = {
    ".py": "python",
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "javascript"),
    **dict.fromkeys((".ts", ".tsx", ".mts", ".cts"), "typescript"),
}
_TEST = re.compile(
    r"(?:^|/)(?:tests?|__tests__)/|(?:^|/)(?:test_[^/]*|[^/]*_test|tests?|conftest)\.py$"
    r"|(?:^|[/._-])(?:test|spec|stories)\.[cm]?[jt]sx?$"
)
_NOT_WRITTEN_HERE = re.compile(r"(?:^|/)node_modules/|\.d\.[cm]?ts$|\.min\.js$")


def language_of(path: str) -> str:
    """Returns a file's language, or "" for what is not source of the project's own."""
    return "" if _NOT_WRITTEN_HERE.search(path) else _LANGUAGES.get(PurePosixPath(path).suffix, "")


def is_for_a_bundler(path: str) -> bool:
    return path.endswith((".jsx", ".tsx"))


def is_in_virtualenv(path: str) -> bool:
    return path.split("/")[0] in VIRTUALENVS


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def python_imports(source: bytes) -> set[str]:
    """Returns the top-level modules that a file imports, without parsing it."""
    found = PYTHON_IMPORT.findall(source.replace(b"\0", b""))
    modules = (module for origin, names in found for module in ([origin] if origin else names.split(b",")))
    return {module.split()[0].split(b".")[0].decode() for module in modules if module.strip()} - {""}


def needs_pytest(test: bytes) -> bool:
    """Importing pytest takes longer than most recordings, so tests that can do without it do."""
    return bool(re.search(rb"\bpytest\b|def (?:test\w*\((?!self\)|\))|setup_)", test))
