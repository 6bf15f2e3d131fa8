"""The default search: few variations, tried in the order of how much they promise."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import islice, pairwise
from math import log

from retone.lexical.seams import Seams
from retone.lexical.search import Problem, Scored, grow, ranked
from retone.lexical.sentence import SENTENCE_ENDS, Change, Variation
from retone.models.language import MaskedLm

_ROUND, _WIDTH, _CONSIDERED = 6, 32, 600
_NEW_FEELING, _REPEAT = 5.0, 0.7  # as log-probabilities


@dataclass(frozen=True)
class Likeliest:
    """Scores up to `effort` variations of up to `p` changes, a few at a time."""

    model: MaskedLm
    p: int = 3
    effort: int = 18

    def rounds(self, problem: Problem) -> Iterator[list[Scored]]:
        promising = self._promising(problem)
        for start in range(0, self.effort, _ROUND):
            some = list(islice(promising, min(_ROUND, self.effort - start)))
            if some or not start:
                yield ranked(problem, some, None)

    def _promising(self, problem: Problem) -> Iterator[Variation]:
        """Each text once. A change counts for less each time that it is tried."""
        gains = {c: _gain(problem, c) for changes in problem.changes.values() for c in changes}
        found = grow(problem, self.p, _WIDTH, lambda some: [_promise(v, gains) for v in some])
        found = [variation for variation in found if not _touch(problem, variation)][:_CONSIDERED]
        holds = cache(Seams(self.model, problem.sentence, problem.write).hold)
        seen = {problem.sentence.text}
        while found and holds.cache_info().currsize < 2 * self.effort:
            found.remove(best := max(found, key=lambda variation: _promise(variation, gains)))
            # A phrase at either end stands apart from the text, and has no seam to test.
            inside = (change for change in best if change.slot[0] < change.slot[1])
            if broken := next((change for change in inside if not holds(change)), None):
                found = [variation for variation in found if broken not in variation]
            elif (text := problem.write(problem.sentence, best)) not in seen:
                seen.add(text)
                for change in best:
                    gains[change] -= _REPEAT
                yield best


def _gain(problem: Problem, change: Change) -> float:
    """Its source's trust, and the odds that the words it takes out carry the old feeling."""
    weights = problem.weights[slice(*change.slot)]
    odds = (min(0, log(weight + 0.05) + 1) - log(1.002 - min(weight, 1)) for weight in weights)
    return change.log_prob + sum(odds)


def _promise(variation: Variation, gains: Mapping[Change, float]) -> float:
    voiced = any(change.voices_target for change in variation)
    return sum(gains[change] for change in variation) + _NEW_FEELING * voiced


def _touch(problem: Problem, variation: Variation) -> bool:
    """Two changes with no word between them would make a seam that nothing has tested."""
    words = problem.sentence.words
    slots = [(a, b) for change in variation for a, b in [change.slot] if a < b]
    return any(
        left[1] == right[0] and words[right[0]] not in SENTENCE_ENDS
        for left, right in pairwise(slots)
    )
