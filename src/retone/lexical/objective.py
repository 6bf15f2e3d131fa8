"""Step 3: how good a variation is. A weighted sum of terms, which scorers measure."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from retone.emotions import CALM
from retone.engines.base import Goal
from retone.errors import InputError
from retone.lexical.classifier import EmotionClassifier
from retone.lexical.grammar import Writer
from retone.lexical.options import TERMS, check_weights
from retone.lexical.sentence import Sentence, Variation
from retone.lexical.vectors import unit
from retone.models.critic import Critic
from retone.models.detector import Detector
from retone.models.folder import Floats
from retone.models.language import Bert, Gpt

Terms = dict[str, Floats]


@dataclass(frozen=True)
class Batch:
    sentence: Sentence
    goal: Goal
    variations: Sequence[Variation]
    write: Writer

    @cached_property
    def texts(self) -> list[str]:
        return [self.write(self.sentence, variation) for variation in self.variations]


class Scorer:
    """Measures some of the terms. Higher is better."""

    terms: tuple[str, ...]
    cheap = False  # enough to run on every variation
    scaled = False  # to between 0 and 1, among one text's variations

    def score(self, batch: Batch) -> Terms:
        raise NotImplementedError


@dataclass
class ClassifierEmotion(Scorer):
    classifier: EmotionClassifier
    terms, cheap = ("emotion",), True

    def score(self, batch: Batch) -> Terms:
        return {"emotion": self.chances(batch)[:, self.classifier.column(batch.goal.target)]}

    def chances(self, batch: Batch) -> Floats:
        return self.classifier.probabilities(
            [batch.sentence.words_after(variation) for variation in batch.variations]
        )


@dataclass
class BertSimilarity(Scorer):
    bert: Bert
    terms = ("similarity",)

    def score(self, batch: Batch) -> Terms:
        embeddings = unit(self.bert.embeddings([batch.sentence.text, *batch.texts]))
        return {"similarity": embeddings[1:] @ embeddings[0]}


@dataclass
class GptFluency(Scorer):
    gpt: Gpt
    terms, scaled = ("fluency",), True

    def score(self, batch: Batch) -> Terms:
        return {"fluency": -self.gpt.losses(batch.texts)}


@dataclass
class CriticReading(Scorer):
    """Similarity and fluency in one pass of a model that retone has anyway."""

    critic: Critic
    terms = ("similarity", "fluency")

    def score(self, batch: Batch) -> Terms:
        verdicts = self.critic.judge(batch.sentence.text, batch.texts, batch.goal.target)
        return {
            term: np.array([verdict[mark] for verdict in verdicts], np.float32)
            for term, mark in zip(self.terms, ("meaning", "natural"), strict=True)
        }


@dataclass
class DetectorIntensity(Scorer):
    """Closeness to the wanted intensity: the term that the paper leaves to future work."""

    detector: Detector
    terms = ("intensity",)

    def score(self, batch: Batch) -> Terms:
        found = [reading.intensity for reading in self.detector.read(batch.texts)]
        return {"intensity": _closeness(found, batch.goal)}


@dataclass
class FullReading(Scorer):
    """All four terms. The critic is spared the texts in which the detector finds no move."""

    detector: Detector
    critic: Critic
    terms = TERMS

    def score(self, batch: Batch) -> Terms:
        target, readings = batch.goal.target, self.detector.read(batch.texts)
        terms = {term: np.zeros(len(readings), np.float32) for term in self.terms}
        terms["intensity"] = _closeness([reading.intensity for reading in readings], batch.goal)
        for index, reading in enumerate(readings):
            shown = 1 - reading["hostile"] if target == CALM else reading[target]
            terms["emotion"][index] = shown / 2
            if not reading.hostile if target == CALM else shown >= reading.thresholds["reached"]:
                (verdict,) = self.critic.judge(batch.sentence.text, [reading.text], target)
                terms["emotion"][index] += verdict["emotion"] / 2
                terms["similarity"][index] = verdict["meaning"]
                terms["fluency"][index] = verdict["natural"]
        return terms


def _closeness(found: Sequence[float], goal: Goal) -> Floats:
    if goal.intensity is None:
        return np.ones(len(found), np.float32)
    return np.array([1 - abs(level - goal.intensity) for level in found], np.float32)


class Objective:
    """The weights are scaled to sum to 1. A scorer whose terms weigh nothing is never run."""

    def __init__(self, scorers: Sequence[Scorer], **weights: float) -> None:
        check_weights(weights)
        self.weights = {term: w / sum(weights.values()) for term, w in weights.items() if w}
        self.scorers = [scorer for scorer in scorers if self.weights.keys() & set(scorer.terms)]
        if missing := self.weights.keys() - {term for s in self.scorers for term in s.terms}:
            raise InputError(f"no scorer measures {' or '.join(sorted(missing))}")

    def scale(self, raw: Terms) -> Terms:
        """NaN stands for a variation that was not measured."""
        terms = {term: raw[term] for term in self.weights}
        for scorer in self.scorers:
            for term in self.weights.keys() & set(scorer.terms) if scorer.scaled else ():
                low, high = np.nanmin(raw[term]), np.nanmax(raw[term])
                terms[term] = (raw[term] - low) / (high - low) if high > low else raw[term] * 0 + 1
        return terms

    def value(self, terms: Terms) -> Floats:
        return np.asarray(sum(weight * terms[term] for term, weight in self.weights.items()))
