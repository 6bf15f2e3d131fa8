"""A text, split and read: what every command starts from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING

from retone.emotions import DANGERS, EKMAN, EMOTIONS, NEUTRAL
from retone.errors import InputError
from retone.results import DetectedSentence, Detection, FeelingSpan
from retone.text.abuse import ABUSE
from retone.text.edits import Edit, apply_edits
from retone.text.language import is_english
from retone.text.passage import Passage
from retone.text.protected import Span, protected_spans
from retone.text.shouting import unshouted
from retone.text.split import split

if TYPE_CHECKING:
    from retone.models.detector import Detector, Reading

MAX_CHARACTERS = 100_000
NOT_ENGLISH = "The text is not in English, which is all that retone reads."
CARRIES_FEELING = 0.5
_BATCH = 64


@dataclass(frozen=True)
class Part:
    """A passage, read as a whole and sentence by sentence."""

    passage: Passage
    reading: "Reading"
    sentences: list["Reading"]
    unshouted: str


@dataclass(frozen=True)
class Document:
    source: str
    parts: list[Part]
    english: bool
    hides_abuse: bool

    @property
    def readings(self) -> list["Reading"]:
        return [part.reading for part in self.parts]

    @property
    def dangers(self) -> list[str]:
        found = {danger for reading in self.readings for danger in reading.dangers}
        return [danger for danger in DANGERS if danger in found]

    @property
    def flags(self) -> list[str]:
        return self.dangers + ["abuse_in_protected_span"] * self.hides_abuse

    @property
    def starting_emotion(self) -> str:
        if hostile := [reading for reading in self.readings if reading.hostile]:
            return max(hostile, key=lambda reading: reading.intensity).starting_emotion
        return top_emotion(self.readings)


def check_text(text: str) -> str:
    if not isinstance(text, str):
        raise InputError(f"expected a text, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the text is longer than the limit of {MAX_CHARACTERS:,} characters")
    return text


def checked_batches(texts: Iterable[str]) -> Iterator[list[str]]:
    """The texts before a bad one still make a batch, so that they get their results."""
    waiting = iter(texts)
    while True:
        batch: list[str] = []
        try:
            for text in islice(waiting, _BATCH):
                batch.append(check_text(text))
        except InputError:
            if batch:
                yield batch
            raise
        if not batch:
            return
        yield batch


def read_documents(
    texts: Sequence[str], keep: Iterable[str], detector: "Detector"
) -> list[Document]:
    """Reads all the texts' passages and sentences in shared batches."""
    layouts = [_layout(text, keep) for text in texts]
    pieces = {p: [p, *p.each_sentence()] for passages, _, _ in layouts for p in passages}
    wanted = [piece.text for group in pieces.values() for piece in group]
    read = dict(zip(wanted, detector.read(wanted), strict=True))

    def part(passage: Passage) -> Part:
        whole, *sentences = (read[piece.text] for piece in pieces[passage])
        return Part(passage, whole, sentences, unshouted(passage.text, detector.is_common_word))

    return [
        Document(text, [part(passage) for passage in passages], english, hides_abuse)
        for text, (passages, english, hides_abuse) in zip(texts, layouts, strict=True)
    ]


def _layout(text: str, keep: Iterable[str]) -> tuple[list[Passage], bool, bool]:
    protected = protected_spans(text, keep)
    # Words in another script are protected too, but they count towards the language.
    prose = apply_edits(text, [Edit(a, b, " ") for a, b in protected if ord(text[a]) < 0x100])
    english = is_english(prose.encode(errors="ignore").decode())
    hidden = " ".join(text[start:end] for start, end in protected).replace("_", " ")
    return split(text, protected) if english else [], english, bool(ABUSE.search(hidden))


def emotion_scores(readings: Sequence["Reading"]) -> dict[str, float]:
    """A text has an emotion if any part has it, and is neutral only if every part is."""
    scores = {name: max((r[name] for r in readings), default=0.0) for name in EMOTIONS}
    return scores | {NEUTRAL: min((r[NEUTRAL] for r in readings), default=1.0)}


def top_emotion(readings: Sequence["Reading"]) -> str:
    scores = emotion_scores(readings)
    return max(scores, key=scores.__getitem__)


def peak(readings: Sequence["Reading"], output: str = "intensity") -> float:
    return round(max((reading[output] for reading in readings), default=0.0), 4)


def detection(document: Document, thresholds: dict[str, float]) -> Detection:
    if not document.english:
        return Detection(
            source=document.source, status="failed", reason_code="not_english", reason=NOT_ENGLISH
        )
    readings = document.readings
    ranked = sorted(emotion_scores(readings).items(), key=lambda item: -item[1])
    scores = {name: round(score, 4) for name, score in ranked}
    return Detection(
        source=document.source,
        status="detected",
        emotion=ranked[0][0],
        labels=[name for name, score in ranked if score >= thresholds[name]],
        scores=scores,
        intensity=peak(readings),
        ekman={family: max(scores[name] for name in names) for family, names in EKMAN.items()},
        ekman_intensity={family: peak(readings, f"{family}_intensity") for family in EKMAN},
        sentences=[
            DetectedSentence(*span, r.emotion, round(r[r.emotion], 4), peak([r]))
            for part in document.parts
            for span, r in zip(part.passage.sentences, part.sentences, strict=True)
        ],
        spans=[span for part in document.parts for span in _feeling_spans(part)],
        flags=document.flags,
    )


def _feeling_spans(part: Part) -> list[FeelingSpan]:
    source = part.passage.source
    runs: list[tuple[Span, float]] = []
    for shown, (start, end) in part.passage.words():
        if (score := part.reading.feeling(shown)) < CARRIES_FEELING:
            continue
        if runs and not source[runs[-1][0][1] : start].strip():
            (start, _), earlier = runs.pop()
            score = max(score, earlier)
        runs.append(((start, end), score))
    return [
        FeelingSpan(start, end, source[start:end], round(score, 4))
        for (start, end), score in runs
        if re.search(r"[^.,;:'\s]", source[start:end])
    ]
