"""Changes a few words, and can say why (Helbig et al. 2020). Its parts are in `retone.lexical`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from retone.engines.base import Goal, Proposal
from retone.lexical.recipe import Recipe
from retone.lexical.search import Problem, Scored

_MOST_OFFERED = 10
_FAULTS = {
    "emotion": "would not have reached the emotion",
    "similarity": "would have changed what it says",
    "fluency": "would not have read naturally",
    "intensity": "would not have reached the intensity",
}


@dataclass(frozen=True)
class Explanation:
    """One round of the search for one passage."""

    problem: Problem
    round: int
    candidates: list[Scored]


@dataclass(frozen=True)
class LexicalEngine:
    recipe: Recipe
    explain: Callable[[Explanation], None] | None = None

    def propose(self, text: str, goal: Goal) -> Iterator[list[Proposal]]:
        problem = self.recipe.problem(text, goal)
        for number, found in enumerate(self.recipe.search.rounds(problem), 1):
            if self.explain:
                self.explain(Explanation(problem, number, found))
            yield [Proposal(each.text, fault=self._fault(each)) for each in found[:_MOST_OFFERED]]

    def _fault(self, scored: Scored) -> str | None:
        floors = self.recipe.floors.items()
        low = (term for term, floor in floors if scored.terms.get(term, floor) < floor)
        return next((_FAULTS[term] for term in low), None)
