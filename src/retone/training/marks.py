"""The rewriter's own candidates, with the marks and corrections that they were given."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from retone.training.corpus import model_form, read_records, rewritten_text, source_text

MARKS = ["emotion", "meaning", "natural"]


@dataclass(frozen=True)
class Marked:
    """`candidates` maps a text to its marks. A correction comes first, with full marks."""

    source: str
    source_emotion: str
    target_emotion: str
    candidates: dict[str, Sequence[float]]

    @property
    def good(self) -> list[str]:
        return [text for text, marks in self.candidates.items() if all(marks)]

    @property
    def bad(self) -> list[str]:
        return [text for text, marks in self.candidates.items() if not all(marks)]


def place(key: str) -> float:
    """Depends on the message alone, so what is held out stays so as the corpus grows."""
    return zlib.crc32(key.encode()) % 1000 / 1000


def is_held_out(key: str) -> bool:
    return place(key) >= 0.98


def read_marked(corpus: Path, data: Path, *, held_out: bool = False) -> Iterator[Marked]:
    for record in read_records(corpus / "marks"):
        source, versions = source_text(record, data), record["candidates"]
        if is_held_out(record.get("id", source)) != held_out:
            continue
        if "correction" in record:
            versions = [{**record["correction"], "marks": "111"}, *versions]
        source, *texts = model_form(source, [rewritten_text(source, v) for v in versions], source)
        marks = [[float(mark) for mark in version["marks"]] for version in versions]
        yield Marked(source, record["from"], record["to"], dict(zip(texts, marks, strict=True)))
