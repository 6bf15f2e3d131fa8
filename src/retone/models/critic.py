"""Judges a candidate against its source, as a reader would."""

from collections.abc import Sequence
from pathlib import Path

from retone.models.classifier import Classifier
from retone.models.prompts import critic_prompt

# The chances that a reader would grant "emotion", "meaning" and "natural".
Verdict = dict[str, float]


class Critic:
    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self._classifier = Classifier(folder, "critic", device)
        self.thresholds = self._classifier.manifest.thresholds

    def judge(self, source: str, candidates: Sequence[str], target: str) -> list[Verdict]:
        prompts = [critic_prompt(source, candidate, target) for candidate in candidates]
        return [scores.text for scores in self._classifier.score(prompts)]
