"""Inputs that reach new code are kept and mutated, and what a comparison saw is written back into them."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from random import Random

from counterexample_orchestrator.languages.surveys import Trace
from counterexample_orchestrator.search import order, paths, solving
from counterexample_orchestrator.search.constants import Clues
from counterexample_orchestrator.search.corpus import Corpus, Entry
from counterexample_orchestrator.search.families import planted
from counterexample_orchestrator.search.families.mutants import Mutator
from counterexample_orchestrator.search.families.vocabulary import Vocabulary
from counterexample_orchestrator.search.mending.fitting import fit
from counterexample_orchestrator.search.solving import Solver, Step
from counterexample_orchestrator.spec.space import Space
from counterexample_orchestrator.spec.values import Args, Value

# A trace for each input, or None for one that was not followed to its end.
Tracer = Callable[[Sequence[Args]], Sequence[Trace | None]]

_FEWEST_ROUNDS, _MOST_ROUNDS = 3, 12
# A turn ends at this much work, and an entry that alone takes a share of it is seldom a parent.
_WORK_PER_TURN = 600_000
_COSTLY = 3000
_MOST_MODULI = 4
_LATEST = 8
_FIRST_LEARNT = 16
_MOST_REWRITES, _MOST_PLACES = 200, 12


class Guide:
    def __init__(self, space: Space, vocabulary: Vocabulary, clues: Clues, tracer: Tracer, per_round: int) -> None:
        self._per_round = per_round
        self.corpus = Corpus()
        self.discoveries = 0
        self._space = space
        self._vocabulary = vocabulary._replace(words=(*clues.texts, *vocabulary.words))
        self._clues = clues
        self._tracer = tracer
        self._work = 0
        self._rewrites = deque[Args](maxlen=_MOST_REWRITES)
        moduli = sorted((number for number in clues.numbers if type(number) is int and number > 2), reverse=True)
        self._solver = Solver(self.corpus, moduli[:_MOST_MODULI])

    def learn(self, inputs: Sequence[Args], steps: Sequence[Step] = ()) -> list[bool]:
        """Whether each reached something new. The first ones were made by `steps`."""
        news = []
        for at, (args, trace) in enumerate(zip(inputs, self._tracer(inputs), strict=True)):
            news.append(False)
            if trace:
                entry = Entry(args, trace, order.size(args))
                if at < len(steps):
                    self._solver.follow(steps[at], entry)
                news[-1] = self.corpus.add(entry)
                self._solver.consider(entry, news[-1])
                self._rewrites.extend(self._respelled(entry) if news[-1] and entry.size < _COSTLY / 10 else ())
            self._work += _cost(entry) if trace else _COSTLY
        self.discoveries += sum(news)
        return news

    def catch_up(self, inputs: Sequence[Args]) -> list[bool]:
        """Learns from other families' inputs, but from fewer if the first of them show that each takes many steps."""
        before = self._work
        news = self.learn(inputs[:_FIRST_LEARNT])
        most = len(news) * _WORK_PER_TURN // max(1, self._work - before)
        return news + self.learn(inputs[len(news) : most])

    def inputs(self, rng: Random) -> Iterator[Args]:
        """One turn's. Those that reached something new come first, in case the rest are too slow to finish."""
        new, others, self._work = list[Args](), list[Args](), 0
        for number in range(_MOST_ROUNDS if self.corpus.entries else 0):
            fitted = ((step, fit(step.args, self._space)) for step in self._solver.take(self._per_round, rng))
            steps = [step._replace(args=args) for step, args in fitted if args is not None]
            wanted = max(self._per_round // 4, self._per_round - len(steps))
            rewrites = (fit(self._rewrites.pop(), self._space) for _ in range(min(wanted, len(self._rewrites))))
            inputs = [*(step.args for step in steps), *filter(None, rewrites), *self._mutants(wanted, rng)]
            news = self.learn(inputs, steps)
            for args, is_new in zip(inputs, news, strict=True):
                (new if is_new else others).append(args)
            has_leads = any(news) or self._rewrites or self._solver.has_work
            if self._work > _WORK_PER_TURN or (number + 1 >= _FEWEST_ROUNDS and not has_leads):
                break
        yield from (*new, *others)

    def _respelled(self, entry: Entry) -> Iterator[Args]:
        """Where two strings have never been equal, each place that has the one gets the other."""
        for site, pair in entry.trace.operands.items():
            if type(pair[0]) is str and not self.corpus.has_been_equal(site):
                for seen, wanted in (pair, pair[::-1]):
                    places = (
                        (path, text[:at] + wanted + text[at + len(seen) :])
                        for path, text in paths.parts(entry.args)
                        if type(text) is str
                        for at in range(len(text) + 1)
                        if text.startswith(seen, at)
                    )
                    yield from (paths.replaced(entry.args, [place]) for place in islice(places, _MOST_PLACES))

    def _parents(self, rng: Random) -> list[Entry]:
        corpus = self.corpus
        near = [entry for site, entry in corpus.closest.items() if corpus.is_open(site)]
        groups = corpus.entries, corpus.entries, corpus.entries[-_LATEST:], near, corpus.heaviest[-1:]
        drawn = [choice for group in groups if group for choice in rng.choices(group, k=min(len(group), _LATEST))]
        return [entry for entry in drawn if rng.random() * _cost(entry) < _COSTLY / 10] or [min(drawn, key=_cost)]

    def _mutants(self, count: int, rng: Random) -> list[Args]:
        parents = self._parents(rng)
        if not self._space.names:
            return []
        mutator, made = (
            Mutator([parent.args for parent in parents if parent.size < 100][:_LATEST], self._vocabulary, rng),
            [],
        )
        for parent in rng.choices(parents, k=count):
            args, choice = parent.args, rng.random()
            if choice < 0.35 and parent.trace.operands:
                args = _with_operand(args, rng.choice(list(parent.trace.operands.values())), rng)
            elif choice < 0.5:
                args = self._with_clue(args, rng)
            for _ in range(rng.choice((1, 1, 2, 4)) if args is parent.args else 0):
                args = mutator.edit(args)
            if (mended := fit(args, self._space)) is not None:
                made.append(mended)
                if mended is not args and order.size(mended) > _COSTLY / 3:  # more like it would take the whole turn
                    break
        return made

    def _with_clue(self, args: Args, rng: Random) -> Args:
        numbers, texts = self._clues.numbers, self._clues.texts
        if texts and (not numbers or rng.random() < 0.5):
            return _with_text(args, "", rng.choice(texts), rng)
        found = [variable for variable in solving.variables(args) if not variable.is_length]
        if not (found and numbers):
            return args
        return _moved(args, rng.choice(found), planted.around(rng.choice(numbers), numbers, rng))


def _cost(entry: Entry) -> int:
    return entry.trace.steps + entry.trace.oracles_steps + 3 * entry.size


def _with_operand(args: Args, operands: tuple[Value, Value], rng: Random) -> Args:
    """Where one operand is in the input, the other takes its place. Otherwise something moves by their difference."""
    seen, wanted = operands if rng.random() < 0.7 else operands[::-1]
    if type(seen) is str:
        return _with_text(args, seen, wanted, rng)
    found = solving.variables(args)
    if not found or (rng.random() < 0.3 and any(type(argument) is str for argument in args)):
        return _with_text(args, str(seen), str(wanted), rng)
    variable = rng.choice([other for other in found if other.read(args) == seen] or found)
    return _moved(args, variable, variable.read(args) + wanted - seen + rng.choice((0, 0, 0, 1, -1)))


def _moved(args: Args, variable: solving.Variable, number: Value) -> Args:
    return variable.write(args, type(variable.read(args))(number))


def _with_text(args: Args, seen: str, wanted: str, rng: Random) -> Args:
    texts = [part for part in paths.parts(args) if type(part.value) is str]
    if not texts:
        return args
    path, text = rng.choice([part for part in texts if seen and seen in part.value] or texts)
    places = [at for at in range(len(text)) if text.startswith(seen, at)] if seen else []
    start = rng.choice(places or (0, len(text), rng.randint(0, len(text))))
    end = start + (len(seen) if places else rng.choice((0, len(wanted), len(text))))
    return paths.replaced(args, [(path, text[:start] + wanted + text[end:])])
