"""Decides which passages move, and where to."""

from dataclasses import dataclass

from retone.emotions import CALM, HOSTILE, NEUTRAL
from retone.engines.base import Goal
from retone.graph import Graph
from retone.pipeline.document import Document, Part
from retone.text.abuse import ABUSE, SWEARING
from retone.text.protected import Span

_HOT_WORD = 0.3
_FAINT = 0.2
# A text this close to the wanted intensity is already there.
INTENSITY_TOLERANCE = 0.1


@dataclass(frozen=True)
class Move:
    """What must become of one passage."""

    part: Part
    goal: Goal
    calmer: bool = False
    below: float | None = None
    locked: tuple[Span, ...] = ()  # sentences that must stay, as spans of the passage's text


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
            below=part.reading.intensity,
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
        if heat < min(_HOT_WORD, max(heats)) and not (alone.hostile or SWEARING.search(text, *span))
    )


def plan_rewrite(
    document: Document,
    graph: Graph,
    target: str,
    source: str | None = None,
    intensity: float | None = None,
    below: float | None = None,
) -> Plan:
    """Moves the passages that show a feeling; in a flat text, the longest one."""
    parts = [part for part in document.parts if _shows_feeling(part)]
    if not parts and document.parts:
        parts = [max(document.parts, key=lambda part: len(part.passage.text))]
    moves = [_move(part, graph, target, source, intensity, below) for part in parts]
    due = [move for move in moves if not _has_arrived(move, intensity)]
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
) -> Move:
    source = source or part.reading.starting_emotion
    calmer = target == NEUTRAL or graph.leads_down(source, target)
    if intensity is None and calmer:
        below = min(part.reading.intensity, 1 if below is None else below)
    elif intensity is None and source != target and not graph.leads_down(target, source):
        intensity = part.reading.intensity
    return Move(part, Goal(source, target, intensity), calmer, below)


def _has_arrived(move: Move, intensity: float | None) -> bool:
    reading, goal = move.part.reading, move.goal
    if intensity is not None and abs(reading.intensity - intensity) > INTENSITY_TOLERANCE:
        return False
    if reading.hostile and goal.target != "anger" and ABUSE.search(reading.text):
        return False
    if goal.target == NEUTRAL and reading.intensity > _FAINT:
        return False
    return goal.source == goal.target == reading.emotion
