"""What a file is to a review, by its path."""

import re
from pathlib import PurePosixPath

VIRTUALENVS = (".venv", "venv")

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
