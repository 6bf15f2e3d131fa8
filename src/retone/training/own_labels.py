"""Teaches a detector the labels in a user's file.

Only the outputs that the file names are trained, on a frozen encoder. So a file without a single
threat cannot make the detector forget what one looks like.
"""

import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from retone.errors import InputError
from retone.models.folder import Manifest, sha256
from retone.pipeline.api import SHIPPED
from retone.text.passage import Passage
from retone.training.card import write_card
from retone.training.tables import LabelRow, read_labels
from retone.training.workplace import claim

_DEFAULTS = {"epochs": 4, "batch_size": 16, "learning_rate": 2e-3}

log = logging.getLogger("retone")


def train_on_labels(
    path: Path, output: Path, start: Path | None, encoding: str, **chosen: Any
) -> None:
    rows = read_labels(path, encoding)
    targets = _targets(rows)
    if not any(targets):
        raise InputError(f"{path} has nothing to learn from: every row has the same label")
    start = start or SHIPPED / "detector"
    manifest, chosen = Manifest.read(start, "detector"), _DEFAULTS | chosen

    from retone.training import loop
    from retone.training.classifier import Example, fit_classifier

    claim(output, {"labels": sha256(path), "start": manifest.weights_sha256, **chosen})
    examples = [
        Example(Passage.whole(row.text).text, wanted)
        for row, wanted in zip(rows, targets, strict=True)
    ]
    settings = loop.Settings(output, start_from=start, top_layers=0, **chosen)
    model, batches = fit_classifier(manifest, examples, settings)
    counts = Counter(name for wanted in targets for name, value in wanted.items() if value)
    write_card(output, manifest, counts, "the outputs below, on an earlier detector's encoder")
    loop.save(model, batches, manifest, output, ranges_from=start)
    log.info("Use it with --detector %s", output)


def _targets(rows: Sequence[LabelRow]) -> list[dict[str, float]]:
    """An output is taught only if the file has both texts that show it and texts that do not."""
    named = sorted({emotion for row in rows for emotion in row.emotions})
    targets = [
        {emotion: float(emotion in row.emotions) for emotion in named}
        | ({} if row.hostile is None else {"hostile": float(row.hostile)})
        for row in rows
    ]
    seen = {item for wanted in targets for item in wanted.items()}
    return [{k: v for k, v in wanted.items() if (k, 1 - v) in seen} for wanted in targets]
