"""Recorded calls, a few random edits away."""

import re
from collections import Counter
from collections.abc import Sequence
from random import Random

from counterexample_orchestrator.jobs.review.arguments.builders import Term
from counterexample_orchestrator.jobs.review.calling import RECEIVER
from counterexample_orchestrator.jobs.review.recorded import targeted, terms
from counterexample_orchestrator.jobs.review.recorded.corpus import Corpus, Offer
from counterexample_orchestrator.jobs.review.recorded.places import Place, is_name, parts_of
from counterexample_orchestrator.jobs.review.recorded.scalars import ScalarEditor
from counterexample_orchestrator.jobs.review.recorded.terms import CALLS, SEQUENCES, callee_of, is_text
from counterexample_orchestrator.spec.values import Value, is_number

_MOST_MEMBERS, _MOST_LINES = 40, 10
_KEY = re.compile(r"[^\W\d][\w-]*")


class CallMutator:
    def __init__(self, corpus: Corpus, rng: Random) -> None:
        self._corpus, self._rng, self._stays_near = corpus, rng, corpus.material.stays_near
        self._scalars = ScalarEditor(corpus.clues, corpus.texts, corpus.language, rng)
        self._seeds: dict[str, list[Term]] = {}
        for seed in corpus.material.seeds:
            self._seeds.setdefault(callee_of(seed.parts[-1]), []).append(seed)
        # These are the tests' own calls of the functions that the changed lines call.
        lasts = (scenario.parts[-1] for scenario in (*corpus.material.seeds, *corpus.material.others))
        self._inner_calls = [last for last in lasts if callee_of(last) in corpus.clues.changed_line_words]
        # These describe the mutant in hand.
        self._values: list[Value] = []
        self._has_guessed = False

    def mutant(self, scenario: Term) -> Offer:
        rng, self._has_guessed = self._rng, False
        self._values = [
            term.value if term.kind == "scalar" else len(term.parts)
            for term in terms.within(scenario)
            if term.kind in ("scalar", "list")
        ]
        if rng.random() < 0.08 and not self._stays_near and (moved := self._in_another_call(scenario)):
            return Offer(moved)
        if rng.random() < 0.1 and self._inner_calls and not self._stays_near:
            return Offer(self._with_arguments_of(rng.choice(self._inner_calls), scenario))
        if rng.random() < 0.1 and (shared := self._shared_words()):
            word = rng.choice(shared)
            scenario = self._replaced(scenario, word, self._scalars.word(word))
        if rng.random() < 0.04:
            scenario = self._levelled(scenario, rng.choice(("", "", " ", self._scalars.piece())))
        for _ in range(rng.choice((1, 1, 1, 2, 2, 3, 4))):
            scenario = self._lines(scenario)
        return Offer(scenario, self._has_guessed)

    def _in_another_call(self, scenario: Term) -> Term | None:
        """A text that reaches the change may show its effect only through another function, or with other options."""
        rng = self._rng
        other = rng.choice(rng.choice(list(self._seeds.values())))
        own, theirs = ([term for term in terms.within(whole) if is_text(term)] for whole in (scenario, other))
        if not (own and theirs):
            return None
        return terms.substituted(other, rng.choice(theirs[:3]), rng.choice(own[:3]), self._corpus.language)

    def _with_arguments_of(self, inner: Term, scenario: Term) -> Term:
        """Gives a call the text and the options of one that it makes inside, since they were chosen to go together."""
        rng, corpus = self._rng, self._corpus
        own, theirs = ([term for term in terms.within(whole) if is_text(term)] for whole in (scenario, inner))
        if own and theirs:
            text = rng.choice(own[:3])
            ends = [0, *(found.end() for found in re.finditer(r"\W", text.value))]
            spliced = corpus.scalar(text.value[: rng.choice(ends)] + theirs[0].value)
            scenario = terms.substituted(scenario, text, spliced, corpus.language)
        *earlier, last = scenario.parts
        at = corpus.material.options_at.get(callee_of(last), -1)
        if 0 <= at <= len(last.parts) and inner.parts and inner.parts[-1].kind == "dict":
            last = corpus.rebuilt(last, [*last.parts[:at], inner.parts[-1]], [""] * (at + 1))
        return corpus.rebuilt(scenario, [*earlier, last])

    def _shared_words(self) -> list[str]:
        """A word that stands in two of a call's texts may well have to stay the same in both."""
        texts = (value for value in self._values if type(value) is str)
        counts = Counter(word for text in texts for word in dict.fromkeys(re.findall(r"\w+", text)))
        return [word for word, count in counts.items() if count > 1]

    def _replaced(self, term: Term, word: str, other: str) -> Term:
        if is_text(term):
            return self._corpus.scalar(term.value.replace(word, other))
        parts = [self._replaced(part, word, other) for part in term.parts]
        return self._corpus.rebuilt(term, parts) if parts else term

    def _levelled(self, term: Term, text: str) -> Term:
        """Gives most texts the same value, which single edits would seldom do."""
        if is_text(term):
            return self._corpus.scalar(text) if self._rng.random() < 0.8 else term
        kept = term.parts[: term.kind == "pair"]
        parts = [*kept, *(self._levelled(part, text) for part in term.parts[len(kept) :])]
        return self._corpus.rebuilt(term, parts) if parts else term

    def _donor(self, place: Place) -> Term | None:
        return self._rng.choice(donors) if (donors := self._corpus.donors(place)) else None

    def _taken(self, offers: Sequence[Offer]) -> Term:
        term, is_guessed = self._rng.choice(offers)
        self._has_guessed |= is_guessed
        return term

    def _lines(self, scenario: Term) -> Term:
        rng, corpus, lines, labels = self._rng, self._corpus, list(scenario.parts), list(scenario.labels)
        choice, maker = rng.random(), terms.maker_of(scenario)
        first = labels.index(RECEIVER) + 1 if maker else len(lines)
        if choice < 0.1 and len(lines) < _MOST_LINES and (following := corpus.methods(lines[-1])):
            return corpus.continued(scenario, rng.choice(following))
        if not maker or choice > 0.35:
            chosen = rng.choice((-1, first - 1, *(rng.randrange(at, len(lines)) for at in (0, first - 1))))
            lines[chosen] = self._inside(lines[chosen], ())
        elif len(lines) > first + 1 and (len(lines) > _MOST_LINES or rng.random() < 0.3):
            del lines[rng.randrange(first, len(lines))]
        elif rng.random() < 0.3:
            lines[first - 1] = min(rng.choices(corpus.makers(maker), k=2), key=lambda other: len(other.text))
            del lines[first : rng.randint(first, len(lines) - 1)]
            lines[first:] = [self._with_keys_of(lines[first - 1], line) for line in lines[first:]]
        else:
            method = rng.choice(corpus.methods(maker) or lines[-1:])
            lines.insert(rng.randint(first, len(lines)), self._with_keys_of(corpus.rebuilt(scenario, lines), method))
        return corpus.rebuilt(scenario, lines, [*labels[:first], *[""] * (len(lines) - first)])

    def _with_keys_of(self, owner: Term, method: Term) -> Term:
        """A call that was made on another object would mostly ask this one for keys that it lacks."""
        texts = (term.value for term in terms.within(owner) if is_text(term))
        keys = list(dict.fromkeys(key for text in texts for key in _KEY.findall(text)))
        for term in dict.fromkeys(filter(is_text, terms.within(method))) if keys else ():
            if _KEY.fullmatch(term.value) and term.value not in keys and self._rng.random() < 0.75:
                method = terms.substituted(
                    method, term, self._corpus.scalar(self._rng.choice(keys)), self._corpus.language
                )
        return method

    def _edited(self, term: Term, place: Place) -> Term:
        rng, corpus = self._rng, self._corpus
        if term.text == RECEIVER:
            return term
        choice = rng.random()
        if choice < 0.05 and corpus.suggested and term.kind != "pair":
            return self._taken(corpus.suggested)
        if 0.05 < choice < 0.08 and (lazy := corpus.as_iterator(term)):
            self._has_guessed = True
            return lazy
        if 0.08 < choice < 0.2 and (compared := corpus.compared(place)):
            return rng.choice(compared)
        if 0.2 < choice < 0.26 and (converted := list(targeted.converted(term, corpus))):
            return self._taken(converted)
        if (term.kind == "other" or choice > 0.88) and (donor := self._donor(place)):
            return donor
        return self._leaf(term, place) if term.kind == "scalar" else self._inside(term, place)

    def _inside(self, term: Term, place: Place) -> Term:
        rng = self._rng
        parts = [(at, *found) for at, found in enumerate(parts_of(term, place)) if found[0].text != RECEIVER]
        if term.kind in CALLS and (not parts or rng.random() < 0.2):
            return self._arguments(term)
        if term.kind in SEQUENCES and (not parts or rng.random() < 0.45):
            return self._sequence(term, place)
        if term.kind == "dict" and (not parts or rng.random() < 0.4) and not self._stays_near:
            return self._entries(term, place)
        if term.kind == "pair" and (rng.random() < 0.6 or is_name(term.parts[0].value)):
            parts = parts[1:]
        if not parts:
            return term
        at, part, inner = rng.choice(parts)
        edited = self._inside(part, inner) if part.kind == "pair" else self._edited(part, inner)
        return self._corpus.rebuilt(term, [*term.parts[:at], edited, *term.parts[at + 1 :]])

    def _leaf(self, term: Term, place: Place) -> Term:
        rng, corpus, value, donor = self._rng, self._corpus, term.value, self._donor(place) or term
        if type(value) is str:
            spare = donor.value if type(donor.value) is str and donor.kind == "scalar" else value
            text = self._scalars.text(value, spare, [other for other in self._values if type(other) is str])
            if term.style:
                return terms.scalar(text.encode(errors="replace").decode("latin-1"), corpus.language, "bytes")
            return corpus.scalar(text)
        if not is_number(value):
            return corpus.scalar(not value) if type(value) is bool else donor
        if corpus.language == "python" and abs(value) < 2**53 and rng.random() < 0.1 and not self._stays_near:
            self._has_guessed = True  # These are equal to it, though of other types.
            return corpus.scalar(rng.choice([float(value), int(value), *([bool(value)] if value in (0, 1) else [])]))
        return corpus.scalar(self._scalars.number(value, [other for other in self._values if is_number(other)]))

    def _sequence(self, term: Term, place: Place) -> Term:
        rng, members = self._rng, list(term.parts)
        at, inner = rng.randint(0, len(members)), (*place[:4], "member")
        spare = rng.choice(members) if members and rng.random() < 0.5 else self._donor(inner)
        match rng.randrange(9):
            case 0:
                members = members[: rng.choice((0, 0, 1, at))]
            case 1:
                del members[at - 1 : at or None]
            case 2:
                rng.shuffle(members)
            case 3:
                members = (members * 2)[:_MOST_MEMBERS]
            case 4 if self._corpus.language == "python" and not self._stays_near:
                self._has_guessed = True
                return terms.compound("call", rng.choice(("iter", "tuple")), [term], [""], "python")
            case _ if spare and len(members) < _MOST_MEMBERS:
                members.insert(at, spare if rng.random() < 0.5 else self._edited(spare, inner))
        return self._corpus.rebuilt(term, members)

    def _entries(self, term: Term, place: Place) -> Term:
        rng, corpus, pairs = self._rng, self._corpus, list(term.parts)
        choice, pair = rng.random(), self._donor((*place[:4], "entry"))
        if pairs and choice < 0.2:
            del pairs[rng.randrange(len(pairs))]
            return corpus.rebuilt(term, pairs)
        if choice < 0.35 and (other := self._donor(place)) and other.kind == "dict":
            return corpus.rebuilt(term, {added.parts[0].text: added for added in (*pairs, *other.parts)}.values())
        if choice < 0.45 and pair:
            key = self._edited(pair.parts[0], (*place[:4], "key"))
            return corpus.with_entry(term, key, pair.parts[1])
        names = self._scalars.favoured(lambda constants: constants.options) if corpus.takes_options(place) else ()
        if names and (not pair or rng.random() < 0.6):
            name = rng.choice(names)
            return corpus.with_entry(term, corpus.scalar(name), self._taken(corpus.for_option(name)))
        return corpus.with_entry(term, *pair.parts) if pair else term

    def _arguments(self, call: Term) -> Term:
        """Drops an argument, repeats one in another's place, or adds one."""
        rng, corpus, name, parts, labels = self._rng, self._corpus, callee_of(call), list(call.parts), list(call.labels)
        defaults, at = corpus.material.optional.get(name, {}), rng.randrange(len(parts) or 1)
        is_spare = parts and at == len(parts) - 1 >= corpus.fewest.get(name, len(parts)) and not labels[at]
        alike = [
            part
            for part in parts
            if part is not parts[at] and _sort(part) == _sort(parts[at]) and part.text != RECEIVER
        ]
        is_object = call.kind == "method" and at == 0
        if parts and (labels[at] in defaults or is_spare) and not is_object and rng.random() < 0.3:
            del parts[at], labels[at]
        elif alike and parts[at].text != RECEIVER and rng.random() < 0.3:
            other = parts.index(rng.choice(alike))
            parts[at], parts[other] = parts[other], rng.choice((parts[at], parts[other]))
        elif unused := corpus.unused_keywords(call):
            named = [keyword for keyword in unused if keyword in corpus.clues.near_words]
            keyword = rng.choice(named if named and rng.random() < 0.6 else unused)
            value = self._taken(corpus.for_keyword(name, keyword))
            parts.append(self._edited(value, (name, keyword)) if value == defaults.get(keyword) else value)
            labels.append(keyword)
        elif not any(labels) and (donor := self._donor((name, len(parts)))):
            parts, labels = [*parts, donor], [*labels, ""]
        elif corpus.material.options_at.get(name) == len(parts) and not self._stays_near:
            empty = terms.compound("dict", "", (), (), corpus.language)
            parts, labels = [*parts, self._entries(empty, (name, len(parts)))], [*labels, ""]
        return corpus.rebuilt(call, parts, labels)


def _sort(term: Term) -> object:
    return type(term.value) if term.kind == "scalar" else (term.kind, term.value)
