"""The default engine: a fine-tuned model told "anger to annoyance" (Xie 2022)."""

from collections.abc import Iterator
from pathlib import Path

from retone.engines.base import Goal, Proposal
from retone.models.prompts import rewriter_prompt
from retone.models.rewriter import Rewriter
from retone.models.search import Search

_ROUNDS = (1, 3, 6)
# The less likely the model finds its own output, the more often that has changed the meaning.
_LEAST_LOG_PROB = -10.0


class NeuralEngine:
    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self._model = Rewriter(folder, device)

    def propose(self, text: str, goal: Goal) -> Iterator[list[Proposal]]:
        prompt = rewriter_prompt(text, goal.source, goal.target, goal.intensity)
        search = Search(self._model, prompt, text, _LEAST_LOG_PROB)
        for count in _ROUNDS:
            yield [Proposal(*output) for output in search.more(count)]
