"""Builds the recipe that some `Options` describe, loading only the models that it needs."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from retone.lexical.classifier import EmotionClassifier
from retone.lexical.grammar import Agreeing
from retone.lexical.lexicon import read_lexicon
from retone.lexical.likeliest import Likeliest
from retone.lexical.objective import (
    BertSimilarity,
    ClassifierEmotion,
    CriticReading,
    DetectorIntensity,
    FullReading,
    GptFluency,
    Objective,
    Scorer,
)
from retone.lexical.options import Options
from retone.lexical.phrases import InContext, Phrases
from retone.lexical.recipe import Recipe
from retone.lexical.search import Beam, Product
from retone.lexical.selection import Attention, BruteForce, Feeling
from retone.lexical.substitution import InformedNeighbours, Neighbours, Substitution
from retone.lexical.vectors import read_vectors
from retone.models.critic import Critic
from retone.models.detector import Detector
from retone.models.language import Bert, Gpt, MaskedLm

_SHIPPED = Path(__file__).parent.parent / "weights"
# Stricter than the shared checks: the best of many guesses is the likeliest to fool the critic.
_FLOORS = {"emotion": 0.55, "similarity": 0.95, "fluency": 0.8}
_EFFORT = {"retone": 24, "paper": 72}


class Models:
    """Each loads when it is first needed. Assign to one to use a model that is already open."""

    def __init__(self, device: str = "cpu") -> None:
        self._device = device
        self._classifiers: dict[Path, EmotionClassifier] = {}

    def classifier(self, folder: Path | None = None) -> EmotionClassifier:
        folder = folder or _SHIPPED / "classifier"
        if folder not in self._classifiers:
            self._classifiers[folder] = EmotionClassifier(folder)
        return self._classifiers[folder]

    @cached_property
    def detector(self) -> Detector:
        return Detector(_SHIPPED / "detector", self._device)

    @cached_property
    def critic(self) -> Critic:
        return Critic(_SHIPPED / "critic", self._device)

    @cached_property
    def masked_lm(self) -> MaskedLm:
        return MaskedLm(self._device)

    @cached_property
    def bert(self) -> Bert:
        return Bert(self._device)

    @cached_property
    def gpt(self) -> Gpt:
        return Gpt(self._device)


def recipe(options: Options, models: Models | None = None) -> Recipe:
    models = models or Models()
    return _preset(options, models) if options.preset else _default(options, models)


def _default(options: Options, models: Models) -> Recipe:
    values = options.values
    lexicon = read_lexicon(options.lexicon) if options.lexicon else None
    phrases = Phrases(_SHIPPED / "phrases", values["v"])
    in_context = InContext(models.masked_lm, lexicon or phrases.words, -(-values["v"] // 2))
    return Recipe(
        Feeling(models.detector, values["k"]),
        [phrases, in_context],
        Objective([FullReading(models.detector, models.critic)], **options.weights),
        Likeliest(models.masked_lm, values["p"], values["effort"]),
        Agreeing(models.masked_lm.is_name),
        floors=_FLOORS,
    )


def _preset(options: Options, models: Models) -> Recipe:
    values, classifier = options.values, models.classifier(options.classifier)
    effort = values["effort"] or _EFFORT[values["models"]]
    return Recipe(
        Attention(classifier, values["k"]) if "k" in values else BruteForce(),
        [_substitution(options, classifier)],
        Objective([ClassifierEmotion(classifier), *_scorers(values, models)], **options.weights),
        Product(values["p"], values["q"], effort)
        if "q" in values
        else Beam(values["p"], effort=effort, enough=values["enough"]),
    )


def _substitution(options: Options, classifier: EmotionClassifier) -> Substitution:
    values, vocabulary = options.values, classifier.vocabulary
    if "u" not in values:
        from retone.lexical.wordnet import WordNet

        return WordNet(vocabulary)
    lexicon = read_lexicon(options.lexicon) if options.lexicon else classifier.lexicon
    vectors = classifier.vectors
    if options.vectors:
        vectors = read_vectors(options.vectors, set(vocabulary).union(*lexicon.values()))
    if "v" in values:
        return InformedNeighbours(vectors, vocabulary, lexicon, values["u"], values["v"])
    return Neighbours(vectors, vocabulary, values["u"])


def _scorers(values: dict[str, Any], models: Models) -> list[Scorer]:
    makers: dict[str, Callable[[], Scorer]] = {
        "intensity": lambda: DetectorIntensity(models.detector)
    }
    if values["models"] == "paper":
        makers["similarity"] = lambda: BertSimilarity(models.bert)
        makers["fluency"] = lambda: GptFluency(models.gpt)
    else:
        term = "similarity" if values["similarity"] else "fluency"
        makers[term] = lambda: CriticReading(models.critic)
    return [make() for term, make in makers.items() if values[term]]
