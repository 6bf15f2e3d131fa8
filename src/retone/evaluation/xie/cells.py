"""The grid. A cell is one system, with the pairs that it trains on and is tested on."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from retone.errors import InputError
from retone.evaluation.xie.data import DATA_SETS, Item
from retone.graph import Graph
from retone.training.prepare import is_on_graph

# With fewer, a cell is not trained and a figure is not given.
FEWEST_PAIRS = 30
UNTUNED, SHIPPED_REWRITER = "untuned", "shipped"
# The paper's figure draws 22 edges. Its text adds one from every emotion to neutral.
READINGS = {"edges": "the 22 edges", "neutral": "the 22 edges and those to neutral"}

_GRAPH = Graph.load("xie")


def on_graph(item: Item, reading: str) -> bool:
    return is_on_graph(item.pair, _GRAPH, to_neutral=reading == "neutral")


@dataclass(frozen=True)
class Cell:
    regime: str  # "regular", "limited", or a reading of the graph
    model: str  # the data set that it trains on, UNTUNED or SHIPPED_REWRITER
    ranked: bool = False  # by retone's detector, where the paper takes one sample

    @property
    def system(self) -> str:
        return self.model + "-ranked" * self.ranked

    @property
    def name(self) -> str:
        return f"{self.regime}/{self.system}"

    def training(self, items: Sequence[Item]) -> list[Item]:
        if self.model not in DATA_SETS:
            return []
        return [item for item in self._part(items, testing=False) if item.belongs_to(self.model)]

    def testing(self, items: Sequence[Item]) -> list[Item]:
        """Of all three data sets."""
        return self._part(items, testing=True)

    def has_enough(self, items: Sequence[Item]) -> bool:
        trainable = self.model not in DATA_SETS or len(self.training(items)) >= FEWEST_PAIRS
        return trainable and len(self.testing(items)) >= FEWEST_PAIRS

    def _part(self, items: Sequence[Item], *, testing: bool) -> list[Item]:
        held_out = testing != (self.regime == "limited")
        return [
            item
            for item in items
            if item.held_out == held_out
            and (self.regime not in READINGS or on_graph(item, self.regime))
        ]


CELLS = (
    *(Cell(regime, model) for regime in ("regular", "limited") for model in (*DATA_SETS, UNTUNED)),
    *(Cell(reading, model) for reading in READINGS for model in DATA_SETS),
    *(Cell("regular", model, ranked=True) for model in (*DATA_SETS, SHIPPED_REWRITER)),
)


def chosen_cells(patterns: Sequence[str] | None) -> list[Cell]:
    for pattern in patterns or ():
        if not any(fnmatchcase(cell.name, pattern) for cell in CELLS):
            names = ", ".join(cell.name for cell in CELLS)
            raise InputError(f"no cell matches {pattern!r}: the cells are {names}")
    return [c for c in CELLS if any(fnmatchcase(c.name, pattern) for pattern in patterns or "*")]
