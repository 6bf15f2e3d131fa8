"""Means with intervals, and tables in Markdown."""

from collections.abc import Iterable, Sequence
from statistics import fmean, stdev

from scipy.stats import t


def mean_with_interval(values: Iterable[float], digits: int = 3) -> str:
    """With the half-width of its 95% interval."""
    sample = [float(value) for value in values]
    if len(sample) < 2:
        return f"{sample[0]:.{digits}f}" if sample else "–"
    half = t.ppf(0.975, len(sample) - 1) * stdev(sample) / len(sample) ** 0.5
    return f"{fmean(sample):.{digits}f} ± {half:.{digits}f}"


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)
