"""Gives texts their dominant emotion, and remembers it: labelling is the dearest step."""

import hashlib
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any

from tqdm import tqdm

from retone.emotions import EMOTIONS
from retone.errors import RetoneError
from retone.models.classifier import Classifier
from retone.models.folder import Manifest
from retone.models.store import cache_root

THRESHOLD = 0.5
_CHUNK = 256


class Labeller:
    """`model` is a detector's or a judge's folder. The cache holds hashes, and no text."""

    def __init__(self, model: Path, threshold: float = THRESHOLD) -> None:
        self._model, self._threshold = model, threshold
        self.manifest = Manifest.read(model, "detector", "judge")
        self._cache = cache_root() / "labels-1.sqlite"  # the number is the format's version

    @cached_property
    def _classifier(self) -> Classifier:
        return Classifier(self._model, self.manifest.kind)

    def label(self, texts: Sequence[str]) -> list[str | None]:
        """Each text's top label, or None if its score is not above the threshold."""
        try:
            tops = self._tops(texts)
        except sqlite3.Error as error:
            raise RetoneError(
                f"cannot keep labels in {self._cache}: {error}; make room, or delete it"
            ) from None
        return [emotion if score > self._threshold else None for emotion, score in tops]

    def _tops(self, texts: Sequence[str]) -> list[list[Any]]:
        """Each text's top label and its score."""
        keys = {text: self._key(text) for text in texts}
        self._cache.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._cache, timeout=60)) as cache:
            cache.execute("create table if not exists top (key primary key, emotion, score)")
            known = {key: rest for key, *rest in cache.execute("select * from top")}
            # Texts of like length fill the classifier's batches.
            new = sorted((text for text, key in keys.items() if key not in known), key=len)
            with tqdm(desc="Labelling", total=len(new), disable=None, leave=False) as bar:
                for start in range(0, len(new), _CHUNK):
                    chunk, rows = new[start : start + _CHUNK], []
                    for text, scores in zip(chunk, self._classifier.score(chunk), strict=True):
                        emotion = max(EMOTIONS, key=scores.text.__getitem__)
                        rows.append((keys[text], emotion, scores.text[emotion]))
                    with cache:
                        cache.executemany("insert or replace into top values (?, ?, ?)", rows)
                    known |= {key: rest for key, *rest in rows}
                    bar.update(len(chunk))
        return [known[keys[text]] for text in texts]

    def _key(self, text: str) -> bytes:
        return hashlib.sha256(f"{self.manifest.weights_sha256}{text}".encode()).digest()[:16]
