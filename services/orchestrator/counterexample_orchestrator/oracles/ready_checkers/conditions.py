"""What the statement says of the output's variables, such as `L_i <= P_i <= R_i for all i`.

The reader of the input's constraints reads these too, and only a sentence that it reads whole counts.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from counterexample.errors import InvalidInput
from counterexample_orchestrator.oracles.ready_checkers.task import Answers, Rule, Task
from counterexample_orchestrator.spec import expressions
from counterexample_orchestrator.spec.expressions import Expression, Undefined
from counterexample_orchestrator.spec.values import Value
from counterexample_orchestrator.statement.stdin import layout, statement_hints
from counterexample_orchestrator.statement.stdin.scope import Scope
from counterexample_orchestrator.statement.text import reader
from counterexample_orchestrator.statement.text.sentences import Sentence

# Where an answer may meet one condition in place of another, none of them binds it.
_HAS_ALTERNATIVES = r"\b(?:one|either|any|none|neither|some) of (?:the |these )?(?:\w+ )?(?:following|conditions)"
_IS_CONDITIONAL = re.compile(r"\b(?:if|when|unless|otherwise|not|no|or|initially|at first)\b", re.I)
_PADDING = re.compile(r"^(?:here|also|where),? |,? (?:must|should) (?:hold|be satisfied)\b.*|,? it holds that", re.I)
_BRACKETED = re.compile(r"\(([^()]*<[^()]*)\)")
_MOST_STEPS = re.compile(
    r"\bat most (\d[\d* N^]*|N[\d* +^-]*) (?:operations|times|moves|steps)\b"
    r"|\bof length at most (\d*N|\d+)\b(?! ?[-+*/])"
)
_MOST_SENTENCES = 60


def rules(task: Task) -> Iterator[Rule]:
    drawn = task.drawn_output
    if not drawn or task.says(_HAS_ALTERNATIVES):
        return
    given, printed = ({part.name for part in layout.all_variables(block)} for block in drawn)
    if given & printed:  # A sentence might be about either.
        return
    scope = Scope((*drawn.input, *drawn.output))
    shown = [task.answers(args, answer, answer).variables for args, answer in task.solved_samples]

    def lifted(text: str) -> list[Expression]:
        return [Expression(expressions.parse(claim), scope.levels[0].own) for claim in scope.lift(text)]

    def samples_allow(text: str) -> bool:
        with suppress(InvalidInput):
            return all(claim.holds(values) for claim in lifted(text) for values in shown)
        return False

    first_indices = statement_hints.read([task.spec.statement.text]).first_indices
    names = reader.Names(scope.types, rows=scope.rows, first_indices=first_indices)
    said = dict.fromkeys(text for sentence in task.sentences for text in _demands(task, sentence, drawn.count_name))
    for text in [text for text in said if printed & set(re.findall(r"[A-Za-z]+", text))][:_MOST_SENTENCES]:
        with suppress(InvalidInput):
            reading = reader.read(f"Constraints\n\n- {text}", names, samples_allow)
            claims = [claim for found in reading.constraints for claim in lifted(found.expression)]
            claims = [claim for claim in claims if printed & claim.names]
            if claims and not reading.unread:
                yield Rule(f"it breaks `{text.rstrip('.')}`", partial(_meets, claims))


def _demands(task: Task, sentence: Sentence, count: str) -> Iterator[str]:
    """Yields the parts of a sentence that every answer must bear out, if they can be read."""
    text = sentence.text
    is_of_each = re.search(r"(?i)\b(?:each|every|all|any)\b", text)
    if count and not is_of_each and (most := _MOST_STEPS.search(text)):
        yield f"{count} <= {most[1] or most[2]}"
    if _IS_CONDITIONAL.search(f"{sentence.lead.replace(' or more', '')} {text}"):
        return
    # The ends of an edge that are free to change places need not be in the order in which the story names them.
    if sentence.part == "story" and task.spec.comparison.any_order:
        return
    yield _PADDING.sub("", text)
    if not is_of_each and (sentence.part == "output" or re.match(r"Choose\b", text)):
        yield from _BRACKETED.findall(text)


def _meets(claims: Sequence[Expression], answers: Answers) -> bool:
    return all(_is_not_refuted(claim, answers.variables) for claim in claims)


def _is_not_refuted(claim: Expression, values: dict[str, Value]) -> bool:
    """A claim that cannot be worked out, as one that takes too many steps, shows nothing."""
    with suppress(Undefined):
        return bool(claim.evaluate(dict(values)))
    return True
