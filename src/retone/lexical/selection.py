"""Step 1: which words to change."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

from retone.emotions import CALM
from retone.engines.base import Goal
from retone.lexical.classifier import EmotionClassifier
from retone.lexical.sentence import MARKS, SENTENCE_ENDS, Sentence, Slot, is_word
from retone.models.detector import Detector
from retone.text.abuse import ABUSE, SWEARING

_FELT = 0.3
_LONGEST_PHRASE = 4
_BOUNDARY = re.compile(r"""[.!?"“”]|[(\[]\w|\w[)\]]""")


@dataclass(frozen=True)
class Selected:
    weights: list[float]  # one for each word
    slots: list[Slot]


class Selection(Protocol):
    def select(self, sentence: Sentence, goal: Goal, usable: Callable[[Slot], bool]) -> Selected:
        """`usable` tells whether a slot has any substitute."""
        ...


class BruteForce:
    def select(self, sentence: Sentence, goal: Goal, usable: Callable[[Slot], bool]) -> Selected:
        slots = [(i, i + 1) for i, word in enumerate(sentence.words) if is_word(word)]
        return Selected([1.0] * len(sentence.words), list(filter(usable, slots)))


@dataclass(frozen=True)
class Attention:
    """The `k` words with the most attention, of those that have a substitute."""

    classifier: EmotionClassifier
    k: int = 2

    def select(self, sentence: Sentence, goal: Goal, usable: Callable[[Slot], bool]) -> Selected:
        weights = self.classifier.attention(sentence.words).tolist()
        ranked = sorted(range(len(weights)), key=lambda index: -weights[index])
        slots = ((i, i + 1) for i in ranked if is_word(sentence.words[i]))
        return Selected(weights, list(islice(filter(usable, slots), self.k)))


@dataclass(frozen=True)
class Feeling:
    """Phrases around the `k` words that the detector finds most felt, and the text's two ends.

    A word that states a fact weighs little, and so is not offered for change.
    """

    detector: Detector
    k: int = 6

    def select(self, sentence: Sentence, goal: Goal, usable: Callable[[Slot], bool]) -> Selected:
        (reading,) = self.detector.read([sentence.text])
        weigh = reading.heat if goal.target == CALM else reading.feeling
        weights = [
            max(0.95 * weigh(span), _least_weight(word))
            for span, word in zip(sentence.spans, sentence.words, strict=True)
        ]
        words = sentence.words
        felt = [i for i, word in enumerate(words) if weights[i] >= _FELT and word not in MARKS]
        slots = {
            (start, end)
            for index in sorted(felt, key=lambda index: -weights[index])[: self.k]
            for start in range(max(0, index + 1 - _LONGEST_PHRASE), index + 1)
            for end in range(index + 1, min(start + _LONGEST_PHRASE, len(words)) + 1)
            if not _BOUNDARY.search(sentence.written((start, end)))
        }
        marks = "".join(word if word in SENTENCE_ENDS else " " for word in words)
        runs = (run.span() for run in re.finditer(r"\S*!\S*|\?{2,}", marks))
        slots.update(run for run in runs if weights[run[0]] >= _FELT)
        ends = {(place, place) for place in (0, sentence.last_word + 1, len(weights))}
        return Selected(weights, list(filter(usable, sorted(slots | ends))))


def _least_weight(word: str) -> float:
    return 1.0 if SWEARING.fullmatch(word) else 0.6 * bool(ABUSE.fullmatch(word))
