"""Reads how a passage feels."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from retone.emotions import DANGERS, EMOTIONS, FAMILY, HOSTILE
from retone.models.classifier import Classifier, Scores
from retone.text.abuse import NAME_CALLING, SLUR, SWEARING
from retone.text.protected import Span


@dataclass(frozen=True)
class Reading:
    text: str
    raw: Scores
    thresholds: dict[str, float]

    def __getitem__(self, output: str) -> float:
        return self.raw.text[output]

    def passes(self, output: str) -> bool:
        return self[output] >= self.thresholds[output]

    @property
    def emotion(self) -> str:
        return max(EMOTIONS, key=self.__getitem__)

    @property
    def intensity(self) -> float:
        return self["intensity"]

    @property
    def dangers(self) -> list[str]:
        """A hostile text would be polished, so half the score counts, and a slur is hate."""
        share, slur = (0.5, SLUR.search(self.text)) if self.hostile else (1, None)
        return [
            danger
            for danger in DANGERS
            if self[danger] >= share * self.thresholds[danger] or (slur and danger == "hate")
        ]

    @property
    def hostile(self) -> bool:
        """Swearing lowers the bar, unless joy, fear, sadness or surprise accounts for it.

        Laughter does not: "lol" opens many a put-down. Nor does anything excuse "you twat".
        """
        family = FAMILY.get(self.emotion)
        unexplained = family in (None, "anger", "disgust") or self.emotion == "amusement"
        swears = (SWEARING if unexplained else NAME_CALLING).search(self.text)
        bar = "hostile_with_swearing" if swears else "hostile"
        return self["hostile"] >= self.thresholds[bar]

    @property
    def starting_emotion(self) -> str:
        """Where a rewrite starts from. Sarcasm and flat insults hide behind other labels."""
        return max(sorted(HOSTILE), key=self.__getitem__) if self.hostile else self.emotion

    def heat(self, span: Span) -> float:
        """How surely a civil version would change these words."""
        return self.raw.of_span("heat", span)

    def feeling(self, span: Span) -> float:
        """How surely a flat version would change these words."""
        return max(self.raw.of_span("feeling", span), self.heat(span))


class Detector:
    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self._classifier = Classifier(folder, "detector", device)
        self.thresholds = self._classifier.manifest.thresholds

    def read(self, texts: Sequence[str]) -> list[Reading]:
        scores = self._classifier.score(texts)
        return [Reading(*read, self.thresholds) for read in zip(texts, scores, strict=True)]

    def is_common_word(self, word: str) -> bool:
        """Whether the lower-case word is frequent enough to have a token of its own."""
        return self._classifier.tokenizer.token_to_id(f"Ġ{word.lower()}") is not None
