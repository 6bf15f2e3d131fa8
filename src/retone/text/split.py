"""Splits a text into sentences, and groups those into passages that fit the models."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

import sentencex

from retone.text.edits import Edit, apply_edits
from retone.text.passage import Passage
from retone.text.protected import Span

# In UTF-8 bytes, which bound the tokens. The models were trained on messages of about this size.
PASSAGE_BYTES = 320
PASSAGE_SENTENCES = 5

_HIDDEN, _PADDING = "\ue000", "_"
_LINE_BREAKS = "\n\r\x0b\x0c\x85\u2028\u2029"
# A line goes on over a break only where it was wrapped: long, unfinished, and continued.
_WRAP = re.compile(r"(?<=[^\n]{49}[\w,])[ ]?\r?\n(?=[a-z]|I\b)")
_LINE = re.compile(rf"[^{_LINE_BREAKS}\t]+")
_LIST_MARK = re.compile(r"[\s\ufeff]*(?:(?:[-*+•]|#{1,6}|\d{1,3}[.)])\s+(?:\[[ x]\]\s+)?)?")
_CLAUSE_END = re.compile(r"[.!?,;:]\s|\s(?=(?:and|but|so|because)\s)")
_EXCLAIMED = re.compile(r"[!?]{2}\s+(?=\w)")


def split(text: str, protected: Sequence[Span]) -> list[Passage]:
    """What lies between the passages is layout or protected, and is never rewritten."""
    # Same length as the text, so that offsets hold, but with nothing in it to split at.
    blanks = (Edit(a, b, _HIDDEN.ljust(b - a, _PADDING)) for a, b in protected)
    outline = _WRAP.sub(lambda wrap: " " * len(wrap[0]), apply_edits(text, blanks))
    starts = [start for start, _ in protected]

    def passage(sentences: list[Span]) -> Passage:
        inside = slice(bisect_left(starts, sentences[0][0]), bisect_left(starts, sentences[-1][1]))
        return Passage(text, sentences, protected[inside])

    passages = []
    for line in _LINE.finditer(outline):
        group: list[Span] = []
        for start, end in _sentences(outline, *line.span()):
            full = len(group) == PASSAGE_SENTENCES
            if full or (group and _size(outline[group[0][0] : end]) > PASSAGE_BYTES):
                passages.append(passage(group))
                group = []
            group.append((start, end))
        if group:
            passages.append(passage(group))
    return [found for found in passages if found.text not in found.hidden]


def _size(outline: str) -> int:
    return len(re.sub(f"{_HIDDEN}{_PADDING}*", "{00}", outline).encode())


def _sentences(outline: str, start: int, end: int) -> Iterator[Span]:
    if mark := _LIST_MARK.match(outline, start, end):
        start = mark.end()
    line = outline[start:end]
    cuts = {found["start_index"] for found in sentencex.get_sentence_boundaries("en", line)}
    cuts |= {match.end() for match in _EXCLAIMED.finditer(line)}
    # A cut counts only at a space, so that no word or protected span is parted.
    bounds = [0, *sorted(cut for cut in cuts if cut and line[cut - 1].isspace()), len(line)]
    for left, right in zip(bounds, bounds[1:], strict=False):
        yield from _fitted(outline, start + left, start + right)


def _fitted(outline: str, start: int, end: int) -> Iterator[Span]:
    """The span without outer space, halved at clauses or words until each part fits."""
    text = outline[start:end].strip()
    if not text:
        return
    start = outline.index(text[0], start)
    if _size(text) <= PASSAGE_BYTES:
        yield start, start + len(text)
        return
    middle = len(text) // 2
    cuts = [m.end() for m in _CLAUSE_END.finditer(text) if abs(m.end() - middle) < middle / 2]
    cuts = cuts or [match.start() for match in re.finditer(r"\s+", text)]
    cuts = cuts or [m.start() for m in re.finditer(f"{_HIDDEN}{_PADDING}*|.", text)][1:]
    cut = start + min(cuts, key=lambda position: abs(position - middle))
    yield from _fitted(outline, start, cut)
    yield from _fitted(outline, cut, start + len(text))
