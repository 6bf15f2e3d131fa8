"""Reads the model-written corpus. Its format is in corpus/README.md."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from retone.emotions import CALM, HOSTILE
from retone.models.prompts import LEVELS
from retone.text.edits import Edit, apply_edits
from retone.text.passage import Passage
from retone.training.masks import with_groups, with_names
from retone.training.sources import find_message


@dataclass(frozen=True)
class Version:
    """One wording of a message, in the form that the models see."""

    text: str
    emotion: str
    intensity: float | None


@dataclass(frozen=True)
class MessageSet:
    key: str
    original: Version
    rewrites: tuple[Version, ...]
    abusive: bool
    danger: str | None
    public: bool

    @property
    def is_plainly_civil(self) -> bool:
        doubtful = self.abusive or self.danger or self.original.emotion == "disapproval"
        return not (doubtful or self.is_hostile(self.original))

    def version(self, emotion: str) -> Version | None:
        versions = (self.original, *self.rewrites)
        return next((version for version in versions if version.emotion == emotion), None)

    def is_hostile(self, version: Version) -> bool:
        has_calm_wording = version is self.original and self.version(CALM) is not None
        return has_calm_wording or version.emotion in HOSTILE


def read_records(folder: Path) -> Iterator[dict[str, Any]]:
    for path in sorted(folder.glob("*.jsonl")):
        with path.open(encoding="utf-8") as file:
            yield from map(json.loads, file)


def source_text(record: dict[str, Any], data: Path) -> str:
    return str(record["text"]) if "text" in record else find_message(data, record["id"]).text


def rewritten_text(source: str, rewrite: dict[str, Any]) -> str:
    if "text" in rewrite:
        return str(rewrite["text"])
    return apply_edits(source, [Edit(*edit) for edit in rewrite["edits"]])


def model_form(source: str, rewrites: list[str], seed: str) -> list[str]:
    """The source and its rewrites as the models see them. Most get names in place of masks."""
    source, *rewrites = (with_groups(text, seed) for text in (source, *rewrites))
    if random.Random(seed).random() < 0.7:
        source, *rewrites = (with_names(text, seed) for text in (source, *rewrites))
    passage = Passage.whole(source)
    return [passage.text, *map(passage.hide, rewrites)]


def read_sets(corpus: Path, data: Path) -> list[MessageSet]:
    sets = []
    for record in read_records(corpus / "sets"):
        source = source_text(record, data)
        key = record.get("id", source)
        texts = model_form(source, [rewritten_text(source, r) for r in record["rewrites"]], key)
        original, *rewrites = (
            Version(text, fields["emotion"], fields["level"] / LEVELS)
            if "level" in fields
            else Version(text, fields["emotion"], None)
            for text, fields in zip(texts, (record, *record["rewrites"]), strict=True)
        )
        abusive, danger = record.get("abusive", False), record.get("refuse")
        sets.append(MessageSet(key, original, tuple(rewrites), abusive, danger, "id" in record))
    return sets


def lower_cased(version: Version) -> Version:
    return replace(version, text=version.text.lower())
