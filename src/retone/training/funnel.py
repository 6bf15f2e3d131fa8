"""Counts the pairs that each step of filtering drops."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

Item = TypeVar("Item")


@dataclass
class Funnel:
    """How many pairs were read, and how many each step dropped."""

    read: int
    dropped: dict[str, int] = field(default_factory=dict)

    def drop(self, step: str, items: Sequence[Item], bad: Callable[[Item], object]) -> list[Item]:
        kept = [item for item in items if not bad(item)]
        self.dropped[step] = self.dropped.get(step, 0) + len(items) - len(kept)
        return kept

    def __str__(self) -> str:
        steps = ", ".join(f"{count:,} {step}" for step, count in self.dropped.items() if count)
        left = self.read - sum(self.dropped.values())
        return f"of {self.read:,} pairs {left:,} are left" + f"; dropped: {steps}" * bool(steps)
