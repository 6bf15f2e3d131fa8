"""Draws how many pairs lead from each emotion to each other one."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from retone.emotions import EMOTIONS
from retone.training.tables import PairRow


def draw_transitions(pairs: Sequence[PairRow], path: Path) -> None:
    counts = Counter((pair.from_, pair.to) for pair in pairs)
    names = [name for name in EMOTIONS if any(name in move for move in counts)]
    grid = [[counts[source, target] for target in names] for source in names]
    side = 3 + 0.28 * len(names)
    figure = Figure(figsize=(side, side), layout="constrained")
    axes = figure.subplots()
    # The scale runs past both ends, so that one pair shows and black figures stay readable.
    axes.imshow(grid, cmap="Blues", norm=LogNorm(0.5, 20 * max(counts.values())))
    for row, line in enumerate(grid):
        for column, count in enumerate(line):
            axes.text(column, row, str(count or ""), ha="center", va="center", size=7)
    axes.set_xticks(range(len(names)), names, rotation=90)
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="to", ylabel="from", title=f"{len(pairs):,} pairs")
    figure.savefig(path)
