"""Puts changes together as variations, and finds the best of them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, pairwise, product
from math import inf, prod
from typing import Protocol

import numpy as np

from retone.engines.base import Goal
from retone.lexical.grammar import Writer
from retone.lexical.objective import Batch, Objective, Terms
from retone.lexical.options import MAX_VARIATIONS
from retone.lexical.pruning import measure_promising
from retone.lexical.sentence import Change, Sentence, Slot, Variation

_KEPT = 50


@dataclass(frozen=True)
class Problem:
    """A text after selection and substitution."""

    sentence: Sentence
    goal: Goal
    weights: list[float]
    changes: Mapping[Slot, Sequence[Change]]
    objective: Objective
    write: Writer

    def batch(self, variations: Sequence[Variation]) -> Batch:
        return Batch(self.sentence, self.goal, variations, self.write)


@dataclass(frozen=True)
class Scored:
    text: str
    changes: Variation
    terms: dict[str, float]
    value: float


class Search(Protocol):
    def rounds(self, problem: Problem) -> Iterator[list[Scored]]:
        """Each round holds new variations, the best first."""
        ...


@dataclass(frozen=True)
class Product:
    """The paper's search: every way to fill each of the first `q` selections of up to `p` slots.

    The dear scorers measure about `effort` of the variations; or with None, all of them.
    """

    p: int = 2
    q: int | None = None
    effort: int | None = None

    def variations(self, problem: Problem) -> list[Variation]:
        sizes = range(1, min(self.p, len(problem.changes)) + 1)
        groups = (sorted(group) for n in sizes for group in combinations(problem.changes, n))
        variations: list[Variation] = []
        for group in islice(filter(_apart, groups), self.q):
            choices = [problem.changes[slot] for slot in group]
            if len(variations) + prod(map(len, choices)) > MAX_VARIATIONS:
                break  # only WordNet gets here: `Options` can count the others' beforehand
            variations += product(*choices)
        return variations

    def rounds(self, problem: Problem) -> Iterator[list[Scored]]:
        yield ranked(problem, self.variations(problem), self.effort)


@dataclass(frozen=True)
class Beam:
    """Tries every single change, then combines only the `width` best by the cheap scorers.

    No further change is added once those scorers give a variation `enough`.
    """

    p: int = 2
    width: int = 24
    effort: int | None = None
    enough: float = inf

    def rounds(self, problem: Problem) -> Iterator[list[Scored]]:
        cheap = [scorer for scorer in problem.objective.scorers if scorer.cheap]

        def guide(variations: list[Variation]) -> list[float]:
            totals = np.zeros(len(variations))
            for scorer in cheap:
                totals += sum(scorer.score(problem.batch(variations)).values())
            return list(totals)

        found = grow(problem, self.p, self.width, guide, self.enough)
        yield ranked(problem, found[: 3 * self.width], self.effort)


def _apart(slots: Sequence[Slot]) -> bool:
    return all(left[1] <= right[0] and left != right for left, right in pairwise(slots))


def grow(
    problem: Problem,
    p: int,
    width: int,
    guide: Callable[[list[Variation]], list[float]],
    enough: float = inf,
) -> list[Variation]:
    """Variations of up to `p` changes, the best first."""
    values: dict[Variation, float] = {}
    level: list[Variation] = [(c,) for changes in problem.changes.values() for c in changes]
    singles: list[Variation] = []
    for _ in range(p):
        if not level or max(values.values(), default=-inf) >= enough:
            break
        values.update(zip(level, guide(level), strict=True))
        level.sort(key=lambda variation: -values[variation])
        singles = singles or _spread(level, width)
        longer = (
            tuple(sorted(variation + single, key=lambda change: change.slot))
            for variation in _spread(level, width)
            for single in singles
        )
        level = [v for v in dict.fromkeys(longer) if _apart([change.slot for change in v])]
    return sorted(values, key=lambda variation: -values[variation])


def _spread(best_first: list[Variation], width: int) -> list[Variation]:
    """The best, but so that no one place in the text has more than a quarter of them."""
    by_slots: dict[tuple[Slot, ...], list[Variation]] = {}
    for variation in best_first:
        by_slots.setdefault(tuple(change.slot for change in variation), []).append(variation)
    allowed = {variation for group in by_slots.values() for variation in group[: width // 4 + 1]}
    return [variation for variation in best_first if variation in allowed][:width]


def ranked(problem: Problem, variations: list[Variation], effort: int | None) -> list[Scored]:
    if not variations:
        return []
    objective, batch = problem.objective, problem.batch(variations)
    raw: Terms = {}
    everything = effort is None or len(variations) <= effort
    for scorer in objective.scorers:
        if scorer.cheap or everything:
            raw |= scorer.score(batch)
    if effort and not everything:
        raw |= measure_promising(batch, objective, raw, effort)
    terms = objective.scale(raw)
    values = objective.value(terms)
    return [
        Scored(
            problem.write(problem.sentence, variations[index]),
            variations[index],
            {term: float(column[index]) for term, column in terms.items()},
            float(values[index]),
        )
        for index in np.argsort(-values, kind="stable")[:_KEPT]
        if not np.isnan(values[index])
    ]
