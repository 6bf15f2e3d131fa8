"""Runs the dear scorers on few variations, and still finds the best.

What a change does to similarity or fluency hardly depends on the other changes. So the
variations measured so far predict the rest, and only those predicted to win are measured next.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from retone.lexical.objective import Batch, Objective, Scorer, Terms
from retone.lexical.sentence import Variation
from retone.models.folder import Floats

_ROUNDS = 6
_NOISE = 0.1  # the variance of what changes do together, against that of one change


def measure_promising(batch: Batch, objective: Objective, known: Terms, effort: int) -> Terms:
    """The terms that `known` lacks, with NaN for the variations that were passed over."""
    dear = [scorer for scorer in objective.scorers if not scorer.cheap]
    if not dear:
        return {}
    features = _features(batch.variations)
    raw = {t: np.full(len(features), np.nan, np.float32) for s in dear for t in s.terms}

    def measure(scorer: Scorer, rows: NDArray[np.intp]) -> None:
        if len(rows := rows[np.isnan(raw[scorer.terms[0]][rows])]):
            some = replace(batch, variations=[batch.variations[row] for row in rows])
            for term, values in scorer.score(some).items():
                raw[term][rows] = values

    # Min-max scaling needs the extremes as well as the winners.
    singles = np.flatnonzero([len(variation) == 1 for variation in batch.variations])
    step = max(8, effort // _ROUNDS)
    for scorer in dear:
        if scorer.scaled:
            measure(scorer, singles[:: -(-len(singles) // (2 * effort)) or 1])
            for _ in range(2):
                order = np.argsort(_predicted(features, raw[scorer.terms[0]]))
                measure(scorer, np.concatenate([order[:step], order[-step // 2 :]]))
    tried = np.zeros(len(features), bool)
    while (count := min(step, effort - tried.sum())) > 0:
        guesses = {term: _predicted(features, values) for term, values in raw.items()}
        promise = np.where(tried, -np.inf, objective.value(objective.scale(known | guesses)))
        rows = np.argsort(-promise, kind="stable")[:count]
        tried[rows] = True
        for scorer in dear:
            measure(scorer, rows)
    return raw


def _features(variations: Sequence[Variation]) -> NDArray[np.intp]:
    """For each variation, a number for each of its changes and slots, padded with 0."""
    numbers: dict[object, int] = {}
    features = np.zeros((len(variations), 2 * max(map(len, variations))), np.intp)
    for row, variation in zip(features, variations, strict=True):
        keys = [key for change in variation for key in (change.slot, (change.slot, change.text))]
        row[: len(keys)] = [numbers.setdefault(key, len(numbers) + 1) for key in keys]
    return features


def _predicted(features: NDArray[np.intp], values: Floats) -> Floats:
    """The values, with each NaN filled in by ridge regression on the others."""
    measured = ~np.isnan(values)
    if not measured.any():
        return np.zeros_like(values)
    used, columns = np.unique(features[measured], return_inverse=True)
    design = np.zeros((measured.sum(), len(used)))
    np.put_along_axis(design, columns.reshape(len(design), -1), 1, axis=1)
    design[:, used == 0] = 0
    mean = values[measured].mean()
    # The added constant is an intercept that is hardly shrunk.
    kernel = design @ design.T + 10 + _NOISE * np.eye(len(design))
    dual = np.linalg.solve(kernel, values[measured] - mean)
    effects = np.zeros(features.max() + 1)
    effects[used] = design.T @ dual
    guesses = mean + 10 * dual.sum() + effects[features].sum(axis=1)
    return np.where(measured, values, guesses).astype(np.float32)
