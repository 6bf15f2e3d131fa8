"""Selection, substitution, objective and search, put together."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

from retone.engines.base import Goal
from retone.lexical.grammar import Writer, in_place
from retone.lexical.objective import Objective
from retone.lexical.search import Problem, Scored, Search
from retone.lexical.selection import Selection
from retone.lexical.sentence import Change, Sentence, Slot
from retone.lexical.substitution import Substitution
from retone.text.abuse import ABUSE


@dataclass(frozen=True)
class Recipe:
    """Runs none of retone's checks: for those, give it to a `LexicalEngine`."""

    selection: Selection
    substitutions: Sequence[Substitution]
    objective: Objective
    search: Search
    write: Writer = in_place
    offers_abuse: bool = False
    floors: Mapping[str, float] = field(default_factory=dict)  # by term, for the engine

    def problem(self, text: str, goal: Goal) -> Problem:
        sentence = Sentence(text)

        @cache
        def changes(slot: Slot) -> list[Change]:
            found = (c for s in self.substitutions for c in s.substitutes(sentence, slot, goal))
            distinct: dict[str, Change] = {}
            for change in sorted(found, key=lambda change: -change.log_prob):
                if self.offers_abuse or not ABUSE.search(change.text):
                    distinct.setdefault(change.text, change)
            return list(distinct.values())

        selected = self.selection.select(sentence, goal, lambda slot: bool(changes(slot)))
        options = {slot: changes(slot) for slot in selected.slots}
        return Problem(sentence, goal, selected.weights, options, self.objective, self.write)

    def rounds(self, text: str, goal: Goal) -> Iterator[list[Scored]]:
        return self.search.rounds(self.problem(text, goal))

    def best(self, text: str, goal: Goal) -> Scored | None:
        found = (scored for some in self.rounds(text, goal) for scored in some)
        return max(found, key=lambda scored: scored.value, default=None)
