"""Filling in the files of templates/.

`%if a b|!c` keeps the lines up to `%else` or `%end` when a holds, and either b does or c does not.
`%include NAME` is another template, and `{{name}}` is a blank.
"""

import re
from collections.abc import Mapping
from pathlib import Path


def fill(name: str, needs: Mapping[str, object], blanks: Mapping[str, str]) -> str:
    # In one pass, so that nothing in a user's text is taken for a blank or a condition.
    return re.sub(r"\{\{(\w+)\}\}", lambda blank: blanks[blank[1]], _chosen(name, needs))


def _chosen(name: str, needs: Mapping[str, object]) -> str:
    def holds(word: str) -> bool:
        return bool(needs[word.lstrip("!")]) != word.startswith("!")

    kept, conditions = [], []
    for line in (Path(__file__).parent / "templates" / f"{name}.tmpl").read_text("utf-8").splitlines(keepends=True):
        match line.split():
            case ["%if", *terms]:
                conditions.append(all(any(map(holds, term.split("|"))) for term in terms))
            case ["%else"]:
                conditions[-1] = not conditions[-1]
            case ["%end"]:
                conditions.pop()
            case ["%include", other] if all(conditions):
                kept.append(_chosen(other, needs))
            case _ if all(conditions):
                kept.append(line)
    return "".join(kept)
