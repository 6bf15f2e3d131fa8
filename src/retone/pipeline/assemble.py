"""Puts the passages' outcomes together as one `Rewrite`."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from retone.emotions import DANGERS
from retone.pipeline.choose import Candidate, Choice
from retone.pipeline.document import NOT_ENGLISH, Document, Part, emotion_scores, peak, top_emotion
from retone.pipeline.plan import Move, Plan
from retone.results import Alternative, Rewrite, Scores, Sentence, Status
from retone.text.edits import Edit, apply_edits
from retone.text.protected import Span

if TYPE_CHECKING:
    from retone.models.detector import Reading

# The candidate taken for each passage, by where the passage starts.
Picks = dict[int, Candidate]


def carry_out(
    plans: Sequence[tuple[Document, Plan]], choose: Callable[[list[Move]], Iterator[Choice]]
) -> Iterator[Rewrite]:
    """`choose` gets the moves of all the plans at once, and each result comes when it is whole."""
    refusals = [_refusal(document, plan) for document, plan in plans]
    due = [
        {} if refused else {move.key: move for move in plan.moves}
        for refused, (_, plan) in zip(refusals, plans, strict=True)
    ]
    choices = choose([move for moves in due for move in moves.values()])
    for (document, plan), refused, moves in zip(plans, refusals, due, strict=True):
        chosen = {key: next(choices) for key in moves}
        yield refused or _assemble(document, plan, [chosen[move.key] for move in plan.moves])


def _refusal(document: Document, plan: Plan) -> Rewrite | None:
    """The result for a text that is never rewritten, whatever was asked."""
    if not document.english:
        return Rewrite(
            source=document.source, status="failed", reason_code="not_english", reason=NOT_ENGLISH
        )
    if not document.dangers:
        return None
    danger = document.dangers[0]
    dangerous = {part.passage.start for part in document.parts if part.reading.dangers}
    return replace(
        _outline(document, plan, {}, dangerous, "failed"),
        reason_code=danger,
        reason=f"The text may hold {DANGERS[danger]}, so a person should read it as written.",
    )


def _assemble(document: Document, plan: Plan, choices: Sequence[Choice]) -> Rewrite:
    chosen = {
        move.part.passage.start: choice
        for move, choice in zip(plan.moves, choices, strict=True)
        if choice.candidates or not move.optional
    }
    picks = {at: choice.candidates[0] for at, choice in chosen.items() if choice.candidates}
    failed = chosen.keys() - picks.keys()
    best = _version(document, plan, picks)
    if failed:
        which = "some sentences" if picks else "the text"
        return replace(
            _outline(document, plan, picks, failed, "partial" if picks else "failed"),
            draft=best.text if picks else None,
            reason_code="no_safe_rewrite",
            reason=f"The rewrites found for {which} {chosen[min(failed)].fault}.",
        )
    if not picks:
        code, reason = (
            ("nothing_to_change", plan.why_none)
            if document.parts
            else ("empty", "The text has no words to rewrite.")
        )
        unchanged = _outline(document, plan, {}, set(), "unchanged")
        return replace(unchanged, text=document.source, reason_code=code, reason=reason)
    runners_up = (
        {at: c.candidates[min(rank, len(c.candidates) - 1)] for at, c in chosen.items()}
        for rank in range(1, max(len(choice.candidates) for choice in choices))
    )
    return replace(
        _outline(document, plan, picks, failed, "rewritten"),
        text=best.text,
        alternatives=[_version(document, plan, others) for others in runners_up],
    )


def _outline(
    document: Document, plan: Plan, picks: Picks, failed: set[int], status: Status
) -> Rewrite:
    version = _version(document, plan, picks)
    locked = {move.part.passage.start: move.locked for move in plan.moves}
    return Rewrite(
        source=document.source,
        status=status,
        source_emotion=plan.source,
        target_emotion=plan.target,
        emotion=None if status == "failed" else top_emotion(_readings(document, picks)),
        scores=None if status == "failed" else version.scores,
        edits=version.edits,
        sentences=[
            sentence
            for part in document.parts
            for at in [part.passage.start]
            for sentence in _sentences(
                part, plan.target, picks.get(at), at in failed, locked.get(at, ())
            )
        ],
        flags=document.flags,
    )


def _readings(document: Document, picks: Picks) -> list["Reading"]:
    return [picks.get(part.passage.start, part).reading for part in document.parts]


def _edits(part: Part, pick: Candidate | None) -> list[Edit]:
    return part.passage.edits_to(pick.text) if pick else []


def _version(document: Document, plan: Plan, picks: Picks) -> Alternative:
    """A text is only as good as its weakest rewritten passage."""
    edits = [e for part in document.parts for e in _edits(part, picks.get(part.passage.start))]
    readings, scores = _readings(document, picks), [pick.scores for pick in picks.values()]
    as_it_is = round(emotion_scores(readings)[plan.target], 4)
    return Alternative(
        apply_edits(document.source, edits),
        edits,
        Scores(
            emotion=min((each.emotion for each in scores), default=as_it_is),
            similarity=min((each.similarity for each in scores), default=1.0),
            fluency=min((each.fluency for each in scores), default=1.0),
            intensity=peak(readings),
        ),
    )


def _sentences(
    part: Part, target: str, pick: Candidate | None, failed: bool, locked: Sequence[Span]
) -> Iterator[Sentence]:
    edits, passage = _edits(part, pick), part.passage
    sentences = zip(passage.sentences, passage.sentence_spans(), part.sentences, strict=True)
    for (start, end), shown, before in sentences:
        touched = any(
            (e.start < end and e.end > start) or start <= e.start == e.end <= end for e in edits
        )
        if pick and touched:
            after = pick.reading.emotion
            yield Sentence(start, end, "rewritten", before.emotion, target, after, pick.scores)
        elif failed and shown not in locked:
            yield Sentence(start, end, "failed", before.emotion, target)
        else:
            yield Sentence(start, end, "unchanged", before.emotion, emotion=before.emotion)
