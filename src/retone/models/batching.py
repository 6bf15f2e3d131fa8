"""Batches that need no padding, so that each text scores as if it were alone."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sized


def of_one_length(
    texts: Iterable[Sized], size: Callable[[int], int] | None = None
) -> Iterator[list[int]]:
    """The indices of each batch. `size` gives the most texts that a batch of a length may hold."""
    by_length = defaultdict(list)
    for index, text in enumerate(texts):
        by_length[len(text)].append(index)
    for length, group in by_length.items():
        step = max(1, size(length)) if size else len(group)
        for start in range(0, len(group), step):
            yield group[start : start + step]
