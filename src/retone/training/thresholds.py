"""Tunes the detector's per-emotion thresholds, on the int8 model and GoEmotions dev."""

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


def tune_thresholds(folder: Path, data: Path) -> None:
    messages = [m for m in read_source(data, "goemotions").values() if m.split == "dev"]
    readings = Detector(folder).read([Passage.whole(message.text).text for message in messages])
    tuned = {}
    for emotion in EMOTIONS:
        scores = np.array([reading[emotion] for reading in readings])
        gold = [emotion in message.labels for message in messages]
        f1 = [f1_score(gold, scores >= threshold) for threshold in _GRID]
        # Rare labels have a jagged curve, whose highest spike is mostly luck.
        smoothed = np.convolve(np.pad(f1, 2, "edge"), np.ones(5), "valid")
        tuned[emotion] = round(float(_GRID[smoothed.argmax()]), 3)
    manifest = Manifest.read(folder, "detector")
    replace(manifest, thresholds=manifest.thresholds | tuned).write(folder)
