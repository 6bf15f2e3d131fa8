"""Shares and means with intervals, and tables in Markdown."""

from collections.abc import Iterable, Sequence
from statistics import fmean, stdev

_Z = 1.96


def share(hits: Sequence[bool]) -> str:
    """A percentage with its 95% Wilson interval."""
    if not (total := len(hits)):
        return "–"
    rate, spread = sum(hits) / total, _Z**2 / total
    centre = (rate + spread / 2) / (1 + spread)
    half = _Z * (rate * (1 - rate) / total + spread / (4 * total)) ** 0.5 / (1 + spread)
    return f"{rate:.1%} ({abs(centre - half) * 100:.0f}–{(centre + half) * 100:.0f})"


def mean_with_interval(values: Iterable[float], digits: int = 3) -> str:
    """With the half-width of its 95% interval."""
    from scipy.stats import t  # of the train extra, which `eval score` does without

    sample = [float(value) for value in values]
    if len(sample) < 2:
        return f"{sample[0]:.{digits}f}" if sample else "–"
    half = t.ppf(0.975, len(sample) - 1) * stdev(sample) / len(sample) ** 0.5
    return f"{fmean(sample):.{digits}f} ± {half:.{digits}f}"


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    cells = ([cell.replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)
