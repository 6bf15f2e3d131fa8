"""Counts a file's results, in memory that does not grow with the file."""

import heapq
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from retone.files.job import Result

TO_REVIEW = 50
_TRANSITIONS_PRINTED = 8


class Doubt(NamedTuple):
    score: float
    row: int
    target: str
    source: str
    text: str


class Summary:
    def __init__(self, detects: bool) -> None:
        self.detects = detects
        self.statuses: Counter[str] = Counter()
        self.reasons: Counter[str] = Counter()
        self.flags: Counter[str] = Counter()
        self.before: Counter[str] = Counter()
        self.after: Counter[str] = Counter()
        self.transitions: Counter[str] = Counter()
        self.lowest: list[Doubt] = []

    def add(self, row: int, result: Result) -> None:
        status = result["status"]
        self.statuses[status] += 1
        self.flags.update(result["flags"])
        if status in ("failed", "partial"):
            self.reasons[result["reason_code"]] += 1
        before = result["emotion" if self.detects else "source_emotion"]
        if before is None or not result["source"].strip():
            return
        self.before[before] += 1
        self.after[result["emotion"] if status == "rewritten" else before] += 1
        if status == "rewritten":
            self.transitions[f"{before} → {result['emotion']}"] += 1
            score = min(result["scores"][name] for name in ("emotion", "similarity", "fluency"))
            doubt = Doubt(score, row, result["target_emotion"], result["source"], result["text"])
            self.lowest = heapq.nsmallest(TO_REVIEW, [*self.lowest, doubt])

    def __str__(self) -> str:
        moves = self.before if self.detects else self.transitions
        likeliest = dict(moves.most_common(_TRANSITIONS_PRINTED))
        if others := moves.total() - sum(likeliest.values()):
            likeliest["others"] = others
        parts = {
            "statuses": dict(self.statuses.most_common()),
            "not done": dict(self.reasons.most_common()),
            "flags": dict(self.flags.most_common()),
            "emotions" if self.detects else "transitions": likeliest,
        }
        lines = [f"{title}: {_listed(counts)}" for title, counts in parts.items() if counts]
        return "\n".join(lines) or "no rows"


def _listed(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())
