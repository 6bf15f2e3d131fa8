"""The hard limits. Each check names what is wrong with a candidate; the cheap ones run first."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from retone.emotions import CALM, HOSTILE, NEUTRAL
from retone.pipeline.document import CARRIES_FEELING
from retone.pipeline.plan import Move
from retone.text.abuse import ABUSE, SWEARING
from retone.text.edits import apply_edits, diff
from retone.text.passage import PLACEHOLDER
from retone.text.protected import numbers, protected_spans
from retone.text.shouting import LONGEST_ACRONYM

if TYPE_CHECKING:
    from retone.models.critic import Verdict
    from retone.models.detector import Reading

MEANING = "would have changed what it says"
PROTECTED = "would have altered a name, number, link or other protected span"
ABUSIVE = "would have been abusive"
UNMOVED = "would not have reached the emotion"
UNNATURAL = "would not have read naturally"

_WORD = re.compile(r"[^\W\d_]+")
_CONTINUES = re.compile(r"[\w,;] $")
# What a careless deletion leaves behind.
_DEBRIS = re.compile(r"^[,.;]|[,;] ?[,.;!?]|\w ?\. ?\.(?!\.)|\b([a-z]+) \1\b")
_NEGATION = re.compile(r"\b(?:not|no|never|cannot)\b|n't\b|(?<=do)nt\b")
_PERSONS = {
    **dict.fromkeys(("i", "me", "my", "mine", "i'm", "i've", "i'll", "we", "us", "our"), 1),
    **dict.fromkeys(("you", "your", "yours", "you're", "you've", "you'll"), 2),
}


class Checks:
    def __init__(self, move: Move, is_common_word: Callable[[str], bool]) -> None:
        self._move, self._is_common_word = move, is_common_word
        self._before, self._passage = move.part.reading, move.part.passage
        self._source = self._passage.text
        self._names = {
            word[0]
            for word in self._name_like(self._source)
            if self._before.feeling(word.span()) < CARRIES_FEELING
        }

    def of_wording(self, text: str) -> str | None:
        if text == self._source:
            return UNMOVED
        if not _WORD.search(text) or "\ufffd" in text or self._flips(text):
            return MEANING
        if not (self._keeps_spans(text) and self._keeps_names(text)):
            return PROTECTED
        if len(_DEBRIS.findall(text)) > len(_DEBRIS.findall(self._source)):
            return UNNATURAL
        added = _abuse(text) - _abuse(self._source)
        left = [word for word in SWEARING.findall(text) if word not in self._names]
        return ABUSIVE if added or (self._move.calmer and left) else None

    def of_feeling(self, after: "Reading") -> str | None:
        move, target = self._move, self._move.goal.target
        if after.dangers or (after.passes("abusive") and self._forbids_abuse(after)):
            return ABUSIVE
        if move.below is not None and after.intensity >= move.below:
            return UNMOVED
        if after.hostile and target not in HOSTILE and (move.calmer or not self._before.hostile):
            return UNMOVED
        bar = after.thresholds["reached_neutral" if target == NEUTRAL else "reached"]
        if target != CALM and after[target] < bar:
            return UNMOVED
        return None

    def of_verdict(self, verdict: "Verdict", thresholds: dict[str, float]) -> str | None:
        faults = {"meaning": MEANING, "emotion": UNMOVED, "natural": UNNATURAL}
        return next((faults[mark] for mark in faults if verdict[mark] < thresholds[mark]), None)

    def _forbids_abuse(self, after: "Reading") -> bool:
        if any(ABUSE.fullmatch(name) for name in self._names) and not after.hostile:
            return False
        return self._move.calmer or not self._before.passes("abusive")

    def _keeps_spans(self, text: str) -> bool:
        if PLACEHOLDER.findall(text) != list(self._passage.hidden):
            return False
        if sorted(numbers(text)) != sorted(numbers(self._source)):
            return False
        # Judged on the real text too, where a new neighbour could lengthen a link or a handle.
        return _spans(self._passage.reveal(text)) == _spans(self._passage.reveal(self._source))

    def _keeps_names(self, text: str) -> bool:
        known = set(_WORD.findall(self._source.lower()))
        invented = (
            word[0].lower() not in known and not self._is_common_word(word[0])
            for word in self._name_like(text)
            if _CONTINUES.search(text, 0, word.start())
        )
        # A long word in capitals may be a name, or only shouted: it must stay, in any case.
        words = _WORD.findall(text)
        kept = {*words, *(word.upper() for word in words if len(word) > LONGEST_ACRONYM)}
        return self._names <= kept and not any(invented)

    def _name_like(self, text: str) -> Iterator[re.Match[str]]:
        for match in _WORD.finditer(text):
            word = match[0]
            if word.islower() or len(word) == 1:
                continue
            mid_sentence = not word.isupper() and _CONTINUES.search(text, 0, match.start())
            if mid_sentence or not (self._is_common_word(word) or ABUSE.fullmatch(word)):
                yield match

    def _flips(self, text: str) -> bool:
        """Whether an edit does nothing but flip a negation, or swap speaker and addressee."""
        for edit in diff(self._source.lower(), text.lower()):
            old, new = self._source.lower()[edit.start : edit.end].strip(), edit.text.strip()
            persons = {_PERSONS[word] for word in old.split() if word in _PERSONS}
            if new in _PERSONS and persons and _PERSONS[new] not in persons:
                return True
            if bool(_NEGATION.search(old)) != bool(_NEGATION.search(new)) and (
                _affirmed(old) == _affirmed(new) and old != "no"
            ):
                return True
        return False


def without_locked_edits(move: Move, text: str) -> str:
    """The candidate, with whatever it did to the sentences that must stay undone."""
    source = move.part.passage.text

    def intrudes(start: int, end: int, added: str) -> bool:
        return any(
            (a <= start and end <= b and (start < b or added.strip()) and (end > a or start == end))
            or _WORD.search(source, max(a, start), min(b, end))
            for a, b in move.locked
        )

    allowed = [e for e in diff(source, text) if not intrudes(e.start, e.end, e.text)]
    return " ".join(apply_edits(source, allowed).split())


def _affirmed(words: str) -> str:
    return _NEGATION.sub("", words.replace("can't", "can").replace("won't", "will")).strip()


def _abuse(text: str) -> Counter[str]:
    return Counter(ABUSE.findall(text.lower()))


def _spans(text: str) -> list[str]:
    return [text[start:end] for start, end in protected_spans(text)]
