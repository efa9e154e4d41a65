"""What statements say of an expression's text, beyond the arithmetic that formats.py knows."""

import re
from collections.abc import Iterator
from random import Random

from counterexample_orchestrator.spec.domains import Characters, Domain, Sequences
from counterexample_orchestrator.spec.structures.brackets import is_balanced
from counterexample_orchestrator.spec.structures.structure import Structure

_DIGITS = re.compile("[0-9]+")
# A point or a sign would make a number other than its digits say.
_POINTS_AND_SIGNS = re.compile(r"(?<=[0-9])\.|\.(?=[0-9])|(?:^|(?<=[^\w) ])) *-+(?= *[0-9])")
_LONGEST_MADE = 2000


def is_boolean_expression(text: str, operands: str) -> bool:
    operand = rf"[(!]*[{re.escape(operands)}]\)*"
    return bool(re.fullmatch(rf"{operand}(?:[&|]{operand})*", text)) and is_balanced(text)


def has_numbers_within(text: str, least: int, most: int | None) -> bool:
    return _with_numbers_within(text, least, most) == text


def _boolean_expression(domain: Domain, text: str, operands: str) -> str:
    """The text that was there only gives the seed and the length."""
    element = domain.element if isinstance(domain, Sequences) else None
    alphabet = (element.alphabet if isinstance(element, Characters) else None) or "&|!()"
    forms = [form for form in ("@&#", "#&@", "@|#", "#|@", "!@", "(@)") if set(form) <= {*alphabet, "@", "#"}]
    rng, room = Random(text[:200]), min(len(text), _LONGEST_MADE)
    # With only a few of the forms, some texts nest as deeply as their length allows.
    forms = rng.sample(forms, min(len(forms), rng.choice((1, 2, 3, 6, 6))))
    made, other = rng.choice(operands), rng.choice(operands)
    # An earlier part is used again, so that groups nest on both sides.
    while forms and len(longer := rng.choice(forms).replace("#", other).replace("@", made)) <= room:
        made, other = longer, made if rng.random() < 0.3 else rng.choice(operands)
    return made


def _simpler_expressions(text: str, operands: str) -> Iterator[str]:
    for group in re.finditer(r"\([^()]*\)|!?\w[&|]!?\w", text):
        yield from (text[: group.start()] + operand + text[group.end() :] for operand in operands)


def _with_numbers_within(text: str, least: int, most: int | None) -> str:
    def mended(digits: re.Match[str]) -> str:
        plain = digits[0].lstrip("0") or "0"
        if most is None and len(plain) > len(str(least)):
            return plain
        number = max(least, int(plain[:100]))
        return str(number if most is None or number <= most else least + number % (most - least + 1))

    return _DIGITS.sub(mended, _POINTS_AND_SIGNS.sub("", text))


STRUCTURES = (
    Structure(
        is_boolean_expression,
        "is_boolean_expression(s, operands): `s` joins those single characters with `!`, and, or, and parentheses",
        _boolean_expression,
        shrink=_simpler_expressions,
        is_in_prompts=False,
    ),
    Structure(
        has_numbers_within,
        "has_numbers_within(s, least, most): each number is in that range, with no sign, point or leading zero",
        lambda _, text, least, most: _with_numbers_within(text, least, most),
        is_in_prompts=False,
    ),
)
