"""What the pipeline asks of an engine."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Goal:
    """`target` is a label, or `emotions.CALM` for the nearest civil wording."""

    source: str
    target: str
    intensity: float | None = None


@dataclass(frozen=True)
class Proposal:
    text: str
    log_prob: float = 0.0
    fault: str | None = None  # why there is no text; completes "The rewrites found…"


class Engine(Protocol):
    def propose(self, text: str, goal: Goal) -> Iterator[list[Proposal]]:
        """Rounds of candidates, the likeliest first. The pipeline stops once one is good.

        `text` has `{0}`, `{1}`… in place of its protected spans, and a candidate must keep them.
        """
        ...
