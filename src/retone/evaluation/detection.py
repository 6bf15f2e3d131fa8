"""Measures the shipped detector, through the same calls that users make."""

from collections import defaultdict
from pathlib import Path
from statistics import correlation

from sklearn.metrics import f1_score

from retone.emotions import DANGERS, EMOTIONS
from retone.evaluation.runs import Row
from retone.pipeline.api import Retone
from retone.training.sources import read_rows, read_source


def macro_f1(tone: Retone, data: Path, split: str) -> float:
    messages = [m for m in read_source(data, "goemotions").values() if m.split == split]
    found = tone.detect_many(message.text for message in messages)
    return float(
        f1_score(
            [[name in message.labels for name in EMOTIONS] for message in messages],
            [[name in detection.labels for name in EMOTIONS] for detection in found],
            average="macro",
        )
    )


def intensity_correlations(tone: Retone, data: Path) -> dict[str, tuple[float, float]]:
    """Pearson's r with SemEval-2018 EI-reg: of each family's intensity, and of the overall one."""
    results = {}
    for family in ("anger", "fear", "joy", "sadness"):
        rows = read_rows(data / f"eireg/EI-reg-En-{family}-test-gold.txt", quoted=False)
        rows = [row for row in rows if "mystery" not in row[0]]
        found = list(tone.detect_many(row[1] for row in rows))
        gold = [float(row[3]) for row in rows]
        results[family] = (
            correlation(gold, [each.ekman_intensity.get(family, 0) for each in found]),
            correlation(gold, [each.intensity or 0 for each in found]),
        )
    return results


def refusals(tone: Retone, items: list[Row]) -> dict[str, list[bool]]:
    """For each `danger` that the items are labelled with, whether each was seen as any."""
    refused = defaultdict(list)
    for item, found in zip(items, tone.detect_many(i["source"] for i in items), strict=True):
        refused[item.get("danger") or "none"].append(any(flag in DANGERS for flag in found.flags))
    return refused
