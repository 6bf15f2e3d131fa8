"""What retone returns. The fields are the same in Python and in JSON; see docs/reference.md."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from retone.text.edits import Edit

Status = Literal["rewritten", "unchanged", "partial", "failed"]


@dataclass(frozen=True)
class Scores:
    emotion: float
    similarity: float
    fluency: float
    intensity: float


@dataclass(frozen=True)
class Alternative:
    text: str
    edits: list[Edit]
    scores: Scores


@dataclass(frozen=True)
class Sentence:
    start: int
    end: int
    status: Status
    source_emotion: str
    target_emotion: str | None = None
    emotion: str | None = None
    scores: Scores | None = None


@dataclass(frozen=True, kw_only=True)
class Rewrite:
    source: str
    text: str | None = None
    draft: str | None = None
    status: Status
    reason_code: str | None = None
    reason: str | None = None
    source_emotion: str | None = None
    target_emotion: str | None = None
    emotion: str | None = None
    scores: Scores | None = None
    edits: list[Edit] = field(default_factory=list)
    sentences: list[Sentence] = field(default_factory=list)
    alternatives: list[Alternative] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class DetectedSentence:
    start: int
    end: int
    emotion: str
    score: float
    intensity: float


@dataclass(frozen=True)
class FeelingSpan:
    """Words that carry the emotion."""

    start: int
    end: int
    text: str
    score: float


@dataclass(frozen=True, kw_only=True)
class Detection:
    source: str
    status: Literal["detected", "failed"]
    reason_code: str | None = None
    reason: str | None = None
    emotion: str | None = None
    labels: list[str] = field(default_factory=list)
    scores: dict[str, float] = field(default_factory=dict)
    intensity: float | None = None
    ekman: dict[str, float] = field(default_factory=dict)
    ekman_intensity: dict[str, float] = field(default_factory=dict)
    sentences: list[DetectedSentence] = field(default_factory=list)
    spans: list[FeelingSpan] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
