"""Decides which passages move, and where to."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from retone.emotions import CALM, EMOTIONS, FAMILY, HOSTILE, NEUTRAL
from retone.engines.base import Goal
from retone.graph import Graph
from retone.pipeline.document import Document, Part
from retone.text.abuse import ABUSE, SWEARING
from retone.text.protected import Span

if TYPE_CHECKING:
    from retone.models.detector import Reading

_HOT_WORD = 0.3
_FAINT = 0.2
# A calmer target aims at this share of the source's intensity, and at no more than mild.
_STEP_DOWN, _MILD = 0.7, 0.45
# A text is already there if its target scores this much, this near the wanted intensity.
_UNMISTAKABLE, _INTENSITY_TOLERANCE = 0.7, 0.1


@dataclass(frozen=True)
class Move:
    """What must become of one passage."""

    part: Part
    goal: Goal
    calmer: bool = False
    below: float | None = None
    locked: tuple[Span, ...] = ()  # sentences that must stay, as spans of the passage's text
    optional: bool = False  # with no good rewrite, the passage is fine as it is
    named_intensity: bool = False  # the user asked for the goal's intensity

    @property
    def key(self) -> tuple[str, str]:
        """The passage as typed and as the models see it. One that is repeated is rewritten once."""
        passage = self.part.passage
        return passage.source[passage.start : passage.end], passage.text

    @property
    def wording(self) -> str:
        """What the engine and the critic start from."""
        return self.part.unshouted if self.calmer else self.part.passage.text


@dataclass(frozen=True)
class Plan:
    source: str
    target: str
    moves: list[Move]
    why_none: str


def plan_softening(document: Document, graph: Graph) -> Plan:
    """Aims at the first civil emotion down the graph, and accepts any civil wording."""
    source = document.starting_emotion
    moves = [
        Move(
            part,
            Goal(part.reading.starting_emotion, CALM),
            calmer=True,
            below=max(part.reading.intensity, _MILD),
            locked=_civil_sentences(part),
        )
        for part in document.parts
        if part.reading.hostile
    ]
    civil = (emotion for emotion in graph.path(source) if emotion not in HOSTILE)
    return Plan(source, next(civil) if moves else source, moves, "Nothing in the text is hostile.")


def _civil_sentences(part: Part) -> tuple[Span, ...]:
    text, spans = part.passage.text, part.passage.sentence_spans()
    words = [(span, part.reading.heat(span)) for span, _ in part.passage.words()]
    heats = [max((heat for (at, _), heat in words if a <= at < b), default=0) for a, b in spans]
    return tuple(
        span
        for span, heat, alone in zip(spans, heats, part.sentences, strict=True)
        if heat < min(_HOT_WORD, max(heats))
        and not (alone.hostile or SWEARING.search(text, *span))
        and part.unshouted.startswith(text[span[0] : span[1]], span[0])
    )


def _friendly_sentences(part: Part) -> tuple[Span, ...]:
    """Of a hostile passage."""
    civil = _civil_sentences(part) if part.reading.hostile else ()
    sentences = zip(part.passage.sentence_spans(), part.sentences, strict=True)
    return tuple(s for s, alone in sentences if s in civil and FAMILY.get(alone.emotion) == "joy")


def plan_rewrite(
    document: Document,
    graph: Graph,
    target: str,
    source: str | None = None,
    intensity: float | None = None,
    below: float | None = None,
) -> Plan:
    """Moves the passages that show the text's feeling; in a flat text, the longest one."""
    felt = [part for part in document.parts if _shows_feeling(part)]
    # The thanks beside a complaint are not what is being changed.
    family = FAMILY.get(source or document.starting_emotion)
    kindred = [p for p in felt if p.reading.hostile or FAMILY[p.reading.emotion] == family]
    flattening = target == NEUTRAL and not any(part.reading.hostile for part in felt)
    parts = kindred if kindred and not flattening else felt
    if not parts and document.parts:
        parts = [max(document.parts, key=lambda part: len(part.passage.text))]
    due = [move for part in parts if (move := _move(part, graph, target, source, intensity, below))]
    due = [replace(move, named_intensity=intensity is not None) for move in due]
    why_none = f"The text already reads as {target}."
    return Plan(source or document.starting_emotion, target, due, why_none)


def _shows_feeling(part: Part) -> bool:
    reading = part.reading
    return reading.hostile or (reading.emotion != NEUTRAL and reading.intensity > _FAINT)


def _move(
    part: Part,
    graph: Graph,
    target: str,
    source: str | None,
    intensity: float | None,
    below: float | None,
) -> Move | None:
    reading = part.reading
    source = source or reading.starting_emotion
    arrived = _has_arrived(reading, source, target, intensity)
    if arrived and reading[target] >= _UNMISTAKABLE:
        return None
    if arrived:  # it may only lean that way, so try to make it plain
        runner_up = max((name for name in EMOTIONS if name != target), key=reading.__getitem__)
        return Move(part, Goal(runner_up, target, intensity), target == NEUTRAL, optional=True)
    calmer = target == NEUTRAL or graph.leads_down(source, target)
    if intensity is None and calmer:
        below = min(reading.intensity, 1 if below is None else below)
        intensity = None if target == NEUTRAL else min(below * _STEP_DOWN, _MILD)
    elif intensity is None and source != target and not graph.leads_down(target, source):
        intensity = reading.intensity
    return Move(part, Goal(source, target, intensity), calmer, below, _friendly_sentences(part))


def _has_arrived(reading: "Reading", source: str, target: str, intensity: float | None) -> bool:
    if intensity is not None and abs(reading.intensity - intensity) > _INTENSITY_TOLERANCE:
        return False
    if reading.hostile and target != "anger" and ABUSE.search(reading.text):
        return False
    return source == target == reading.emotion
