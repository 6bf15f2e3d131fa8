"""The default engine: a fine-tuned model told "anger to annoyance" (Xie 2022)."""

from collections.abc import Iterator
from pathlib import Path

from retone.engines.base import Goal, Proposal
from retone.models.prompts import rewriter_prompt
from retone.models.rewriter import Rewriter
from retone.models.search import Search
from retone.models.t5_text import T5Text

_ROUNDS = (1, 3, 6)
# The less likely the model finds its own output, the more often that has changed the meaning.
_LEAST_LOG_PROB = -10.0


class NeuralEngine:
    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self._model = Rewriter(folder, device)

    def propose(self, text: str, goal: Goal) -> Iterator[list[Proposal]]:
        t5 = T5Text(self._model.tokenizer, text) if self._model.is_t5 else None
        if t5:
            prompt, text = t5.prompt(goal.source, goal.target), t5.text
        else:
            prompt = rewriter_prompt(text, goal.source, goal.target, goal.intensity)
        search = Search(self._model, prompt, text, _LEAST_LOG_PROB)
        for count in _ROUNDS:
            yield [
                Proposal(t5.reveal(out) if t5 else out, odds) for out, odds in search.more(count)
            ]
