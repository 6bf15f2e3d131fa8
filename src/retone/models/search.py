"""Finds the rewriter's likeliest outputs, in few passes.

Most of a rewrite is a copy. So each pass guesses that the source goes on, and checks the whole
guess at once (aggressive decoding, Ge et al. 2022). Every token that was passed over is kept as a
branch, and the likeliest branches grow into the further candidates.
"""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf

from retone.models.prompts import OPENING
from retone.models.rewriter import Choices, Decoding, Rewriter, Run

_LEAST_LOG_PROB = -7.0
_LONGEST_MATCH = 4
_GUESSED_PER_MATCHED = (0, 3, 6, 10, 14)


@dataclass(order=True)
class _Branch:
    cost: float
    tokens: list[int]
    slots: list[int] = field(compare=False)


class Search:
    """A branch is given up as soon as its log-probability falls below `floor`."""

    def __init__(self, model: Rewriter, prompt: str, source: str, floor: float = -inf) -> None:
        self._dearest = -floor
        self._model, self._decoding = model, Decoding(model, prompt)
        self._source: list[int] = model.tokenizer.encode(f"{OPENING} {source}").ids
        self._longest = int(len(self._source) * 1.5) + 24
        self._waiting = [_Branch(0.0, list(model.opening), [])]

    def more(self, count: int) -> list[tuple[str, float]]:
        """Up to `count` further outputs, with log-probabilities. The first call gives one."""
        growing = [heapq.heappop(self._waiting) for _ in self._waiting[:count]]
        ended = []
        while True:
            growing = [branch for branch in growing if branch.cost <= self._dearest]
            ended += [branch for branch in growing if branch.tokens[-1] == self._model.end]
            # One that runs on is dropped, never cut.
            growing = [
                branch
                for branch in growing
                if branch.tokens[-1] != self._model.end and len(branch.tokens) < self._longest
            ]
            if not growing:
                return [(self._text(branch), -branch.cost) for branch in sorted(ended)]
            guesses = [guess_copy(self._source, branch.tokens[1:]) for branch in growing]
            runs = [
                Run(branch.slots, branch.tokens[len(branch.slots) :] + guess)
                for branch, guess in zip(growing, guesses, strict=True)
            ]
            for index, choices in enumerate(self._decoding.read(runs)):
                self._advance(index, growing[index], guesses[index], choices)

    def _text(self, branch: _Branch) -> str:
        return str(self._model.tokenizer.decode(branch.tokens[len(self._model.opening) :])).strip()

    def _advance(self, run: int, branch: _Branch, guess: list[int], rows: list[Choices]) -> None:
        certain = len(rows) - len(guess)
        rows = rows[certain - 1 :]
        right = 0
        while right < len(guess) and rows[right][0][0] == guess[right]:
            right += 1
        branch.slots += self._decoding.keep(run, certain + right)
        for (best, log_prob), *others in rows[: right + 1]:
            slots = branch.slots[: len(branch.tokens)]
            for token, chance in others:
                if chance > _LEAST_LOG_PROB and branch.cost - chance <= self._dearest:
                    fork = _Branch(branch.cost - chance, [*branch.tokens, token], slots.copy())
                    heapq.heappush(self._waiting, fork)
            branch.tokens.append(best)
            branch.cost -= log_prob


def guess_copy(source: Sequence[int], written: Sequence[int]) -> list[int]:
    """What follows in the source where it best matches the end of what is written."""
    for length in range(min(_LONGEST_MATCH, len(written)), 0, -1):
        ends = [
            end
            for end in range(length, len(source))
            if source[end - length : end] == written[-length:]
        ]
        if ends:
            end = min(ends, key=lambda place: abs(place - len(written)))
            return list(source[end:-1][: _GUESSED_PER_MATCHED[length]])
    return []
