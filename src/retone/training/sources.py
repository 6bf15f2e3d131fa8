"""Public messages, by the ids under which the corpus and the test sets refer to them."""

import csv
import hashlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Message:
    id: str
    text: str
    split: str
    labels: tuple[str, ...] = ()
    rewrites: tuple[str, ...] = ()


def read_rows(path: Path, *, quoted: bool = True, header: bool = True) -> list[list[str]]:
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.reader(
            file,
            delimiter="," if path.suffix == ".csv" else "\t",
            quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        )
        return [row for row in rows if row][header:]


def _digest(text: str) -> str:
    return hashlib.sha1(text.strip().lower().encode()).hexdigest()


def _split_by_digest(text: str) -> str:
    return {"0": "test", "1": "dev"}.get(_digest(text)[-1], "train")


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _untokenised(text: str) -> str:
    """ParaDetox spaces out its punctuation, which nobody types."""
    text = re.sub(r" ?' (s|t|m|d|re|ve|ll)\b| '(s|t|m|d|re|ve|ll)\b", r"'\1\2", _one_line(text))
    return re.sub(r" (?=[.,!?;:%)](?:\s|$|[.!?])|n't\b)|(?<=[($]) ", "", text)


def _goemotions(data: Path) -> Iterator[Message]:
    names = (data / "goemotions/labels.txt").read_text(encoding="utf-8").split()
    for split in ("train", "dev", "test"):
        for text, labels, key in read_rows(data / f"goemotions/{split}.tsv", header=False):
            emotions = tuple(names[int(label)] for label in labels.split(","))
            yield Message(f"goemotions:{key}", _one_line(text), split, emotions)


def _paradetox(data: Path) -> Iterator[Message]:
    for text, *rewrites in read_rows(data / "paradetox/paradetox.tsv"):
        yield Message(
            f"paradetox:{_digest(text)[:10]}",
            _untokenised(text),
            _split_by_digest(text),
            rewrites=tuple(_untokenised(rewrite) for rewrite in rewrites if rewrite.strip()),
        )


def _code_review(data: Path) -> Iterator[Message]:
    for text, *_ in read_rows(data / "atuc_code_review/uncivil_to_civil.csv"):
        yield Message(f"review:{_digest(text)[:10]}", _one_line(text), _split_by_digest(text))


def _appdia(data: Path) -> Iterator[Message]:
    for split in ("dev", "test"):
        for text, *_ in read_rows(data / f"appdia/original-{split}.tsv"):
            yield Message(f"appdia:{_digest(text)[:10]}", _one_line(text), split)


def _tec(data: Path) -> Iterator[Message]:
    for key, *words, label in read_rows(data / "tec/tweets.txt", quoted=False, header=False):
        text = _one_line(" ".join(words))
        yield Message(f"tec:{key.rstrip(':')}", text, "test", (label.strip(": "),))


def _enisear(data: Path) -> Iterator[Message]:
    for key, label, text, *_ in read_rows(data / "enisear/enISEAR_appraisal.tsv"):
        # The emotion word is masked; what follows the mask is the event as its writer told it.
        event = re.sub(r"^I fe(?:lt|el) \.\.\. (?:when|because|that) ", "", _one_line(text))
        yield Message(f"enisear:{key}", event[:1].upper() + event[1:], "test", (label.lower(),))


_READERS: dict[str, Callable[[Path], Iterator[Message]]] = {
    "goemotions": _goemotions,
    "paradetox": _paradetox,
    "review": _code_review,
    "appdia": _appdia,
    "tec": _tec,
    "enisear": _enisear,
}


@cache
def read_source(data: Path, name: str) -> dict[str, Message]:
    return {message.id: message for message in _READERS[name](data)}


def find_message(data: Path, message_id: str) -> Message:
    return read_source(data, message_id.partition(":")[0])[message_id]
