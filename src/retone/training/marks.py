"""Reads the rewriter's own candidates, with the marks and corrections that they were given."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from retone.training.corpus import model_form, read_records, rewritten_text, source_text

MARKS = ["emotion", "meaning", "natural"]
USABLE = "111"


@dataclass(frozen=True)
class Marked:
    """`candidates` maps a text to its marks. A correction counts as usable."""

    source: str
    source_emotion: str
    target_emotion: str
    candidates: dict[str, str]
    correction: str | None

    @property
    def good(self) -> list[str]:
        usable = [text for text, marks in self.candidates.items() if marks == USABLE]
        return [self.correction, *usable] if self.correction else usable

    @property
    def bad(self) -> list[str]:
        return [text for text, marks in self.candidates.items() if marks != USABLE]


def is_held_out(key: str) -> bool:
    """Depends on the message alone, so what is held out stays so as the corpus grows."""
    return place(key) >= 0.98


def place(key: str) -> float:
    return zlib.crc32(key.encode()) % 1000 / 1000


def read_marked(corpus: Path, data: Path, *, held_out: bool = False) -> Iterator[Marked]:
    for record in read_records(corpus / "marks"):
        source, candidates = source_text(record, data), record["candidates"]
        if is_held_out(record.get("id", source)) != held_out:
            continue
        versions = [*candidates, record["correction"]] if "correction" in record else candidates
        source, *texts = model_form(source, [rewritten_text(source, v) for v in versions], source)
        marks = {text: c["marks"] for text, c in zip(texts, candidates, strict=False)}
        correction = texts[-1] if "correction" in record else None
        yield Marked(source, record["from"], record["to"], marks, correction)
