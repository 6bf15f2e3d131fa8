"""Tunes the detector's per-emotion thresholds, on the int8 model and GoEmotions dev."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

from retone.emotions import EMOTIONS
from retone.models.detector import Detector
from retone.models.folder import Manifest
from retone.text.passage import Passage
from retone.training.sources import read_source

_GRID = np.arange(0.1, 0.71, 0.025)


def threshold(scores: Sequence[float], gold: Sequence[bool]) -> float:
    """Half of the best F1, which is the best threshold for a chance (Lipton et al. 2014).

    Where a rare label's curve peaks is mostly luck; how high it peaks is less so.
    """
    return round(float(max(f1_score(gold, np.array(scores) >= cut) for cut in _GRID)) / 2, 3)


def tune_thresholds(folder: Path, data: Path) -> None:
    messages = [m for m in read_source(data, "goemotions").values() if m.split == "dev"]
    readings = Detector(folder).read([Passage.whole(message.text).text for message in messages])
    tuned = {
        emotion: threshold(
            [reading[emotion] for reading in readings], [emotion in m.labels for m in messages]
        )
        for emotion in EMOTIONS
    }
    manifest = Manifest.read(folder, "detector")
    replace(manifest, thresholds=manifest.thresholds | tuned).write(folder)
