"""Step 2: what to put in a word's place. These are the paper's ways that use word vectors."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from retone.engines.base import Goal
from retone.errors import InputError
from retone.lexical.lexicon import Lexicon, nearest_label
from retone.lexical.sentence import Change, Sentence, Slot
from retone.lexical.vectors import Vectors, unit
from retone.models.folder import Floats


class Substitution(Protocol):
    def substitutes(self, sentence: Sentence, slot: Slot, goal: Goal) -> list[Change]: ...


class Neighbours:
    """The `u` nearest words of a vocabulary, by cosine."""

    def __init__(self, vectors: Vectors, vocabulary: Sequence[str], u: int = 150) -> None:
        self._vectors, self._u = vectors, u
        self._words = [word for word in vocabulary if vectors.knows(word)]
        self._matrix = unit(vectors.of(self._words))

    def substitutes(self, sentence: Sentence, slot: Slot, goal: Goal) -> list[Change]:
        rows, cosines = self._nearest(sentence, slot)
        return [Change(slot, self._words[row], f"cosine {cosines[row]:.2f}") for row in rows]

    def _nearest(self, sentence: Sentence, slot: Slot) -> tuple[list[int], Floats]:
        old = sentence.written(slot).lower()
        cosines = self._matrix @ unit(self._vectors.of([old]))[0]
        nearest = np.argsort(-cosines, kind="stable")[: self._u + 1].tolist()
        rows = [row for row in nearest if self._words[row] != old][: self._u]
        return rows if old and cosines.any() else [], cosines


class InformedNeighbours(Neighbours):
    """Of the `u` nearest, the `v` that lie closest to the target's centroid and not the others'.

    A target with no words in the lexicon, such as neutral, has only the others to keep away from.
    """

    def __init__(
        self,
        vectors: Vectors,
        vocabulary: Sequence[str],
        lexicon: Lexicon,
        u: int = 100,
        v: int = 25,
    ) -> None:
        super().__init__(vectors, vocabulary, u)
        self._v = v
        self._closeness = {
            emotion: self._matrix @ unit(vectors.of(known).mean(axis=0))
            for emotion, words in lexicon.items()
            if (known := [word for word in words if vectors.knows(word)])
        }
        if not self._closeness:
            raise InputError("no word of the lexicon has a vector")

    def substitutes(self, sentence: Sentence, slot: Slot, goal: Goal) -> list[Change]:
        rows, cosines = self._nearest(sentence, slot)
        target = nearest_label(goal.target, self._closeness)
        others = [cos for emotion, cos in self._closeness.items() if emotion != target]
        scores = self._closeness.get(target or "", 0 * cosines) - sum(others) / max(len(others), 1)
        return [
            Change(slot, self._words[row], f"cosine {cosines[row]:.2f}, leans {scores[row]:+.2f}")
            for row in sorted(rows, key=lambda row: -scores[row])[: self._v]
        ]
