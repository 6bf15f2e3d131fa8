"""Substitutes that go beyond the paper: phrases learned from the corpus, and a masked LM's."""

import gzip
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import log
from pathlib import Path

from retone.emotions import CALM, HOSTILE, NEUTRAL
from retone.engines.base import Goal
from retone.errors import ModelError
from retone.lexical.grammar import inflected, other_forms, same_part
from retone.lexical.lexicon import Lexicon, nearest_label
from retone.lexical.sentence import (
    MARKS,
    NEGATION,
    SENTENCE_ENDS,
    Change,
    Sentence,
    Slot,
    is_word,
    last_word,
)
from retone.models.language import MaskedLm
from retone.text.abuse import SWEARING

FORMAT = 1
FILE = "phrases.json.gz"

_PLAIN = CALM, NEUTRAL
_QUESTION_WORDS = {"who", "what", "when", "where", "which", "why", "how"}
_UNFINISHED = re.compile(r"am|is|are|was|were|be|been|so|too|very|an?|the|of|\w+'(?:s|m|re)")
_SUBJECT = re.compile(
    r"(?:i|you|he|she|it|we|they|there|that|this|the|these|those|my|your|his|her|our|their)(?:'\w+)?"
)

# What a guess costs, against a change that the corpus made for this very target.
_OTHER_TARGET, _OTHER_FORM, _DELETION, _MASKED = -1.0, -1.0, -2.0, -1.0
_QUIETER, _LEAST_FIT = -0.7, -8.0


def slot_name(words: Sequence[str], slot: Slot) -> str | None:
    """Its words; or for an empty slot, its place. Those inside the text have no name."""
    start, end = slot
    if start < end:
        return " ".join(words[start:end])
    return {len(words): "<after>", last_word(words) + 1: "<end>", 0: "<start>"}.get(start)


def _can_go(sentence: Sentence, slot: Slot) -> bool:
    """A lone swear word can, and so can all that lies between two marks."""
    start, end = slot
    bounds = sentence.words[start - 1 : start] + sentence.words[end : end + 1]
    return MARKS.issuperset(bounds) or bool(SWEARING.fullmatch(sentence.written(slot)))


def _suits(sentence: Sentence, change: Change) -> bool:
    """Rules out the misfits that a phrase's counts cannot show."""
    (start, end), words, new = change.slot, sentence.words, change.text.split()
    if not new:
        if _QUESTION_WORDS.intersection(words[start:end]) and not _can_go(sentence, change.slot):
            return False
        ends_clause = end == len(words) or not is_word(words[end])
        return not (start and ends_clause and _UNFINISHED.fullmatch(words[start - 1]))
    if start < end:
        return new[-1] != "poor"  # of a person, it states a fact
    if start == 0:  # "It worries me that" needs a clause after it, and "Sadly," does not
        return new[-1] in MARKS or (new[-1] != "to" and bool(_SUBJECT.fullmatch(words[0])))
    if start > sentence.last_word + 1:
        return new[0] not in MARKS
    return new[0] in MARKS and "?" not in words[start:] and "#" not in words[start - 2 : start]


class Phrases:
    """What the corpus's rewrites put in place of a phrase, or at either end of a text."""

    def __init__(self, folder: Path, v: int = 8) -> None:
        try:
            stored = json.loads(gzip.decompress((folder / FILE).read_bytes()))
            if stored["format"] != FORMAT:
                raise ValueError(f"it has format {stored['format']}, not {FORMAT}")
        except (OSError, EOFError, ValueError, LookupError) as error:
            raise ModelError(f"cannot read {folder / FILE}: {error}") from None
        # By target, then by slot: how many texts had the slot, and how many made each change.
        self._table: dict[str, dict[str, tuple[int, dict[str, int]]]] = stored["table"]
        self._typical: Lexicon = stored["typical"]
        self.words: Lexicon = stored["words"]  # those that voice an emotion alone
        self._v = v

    def substitutes(self, sentence: Sentence, slot: Slot, goal: Goal) -> list[Change]:
        if (old := slot_name(sentence.words, slot)) is None:
            return []
        if slot[0] < slot[1] and SENTENCE_ENDS.issuperset(old.split()):
            return [Change(slot, "?" if "?" in old else ".", "a quieter mark", _QUIETER)]
        found = list(self._changes(slot, old, goal.target))
        if slot[0] < slot[1]:
            # Taking the old feeling out is half of any move.
            for plain in _PLAIN:
                if plain != goal.target:
                    cost = _OTHER_TARGET * (2 if goal.target in HOSTILE else 1)
                    found += self._changes(slot, old, plain, cost)
            found += self._of_other_forms(slot, old, goal.target)
            if _can_go(sentence, slot):
                found.append(Change(slot, "", "only carries the old feeling", _DELETION))
        best: dict[str, Change] = {}
        for change in sorted(found, key=lambda change: -change.log_prob):
            if _suits(sentence, change):
                best.setdefault(change.text, change)
        return list(best.values())[: self._v]

    def _changes(self, slot: Slot, old: str, target: str, cost: float = 0) -> Iterator[Change]:
        total, made = self._table.get(target, {}).get(old, (0, {}))
        typical = set(self._typical.get(target, ()))
        for new, count in made.items():
            reason = f"{count} of {total} rewrites to {target}"
            voices = not cost and target not in _PLAIN and bool(typical & {*new.split()})
            if (slot[0] < slot[1] or voices) and (count > 1 or not cost):
                yield Change(slot, new, reason, log((count - 0.5) / (total + 1)) + cost, voices)

    def _of_other_forms(self, slot: Slot, old: str, target: str) -> Iterator[Change]:
        """What is known of "hate" holds for "hated"."""
        for form, part, tag in other_forms(old):
            for change in self._changes(slot, form, target):
                if new := inflected(change.text, part, tag):
                    reason, trust = (
                        f'as for "{form}": {change.reason}',
                        change.log_prob + _OTHER_FORM,
                    )
                    yield replace(change, text=new, reason=reason, log_prob=trust)


@dataclass(frozen=True)
class InContext:
    """The `v` words of the target that a masked language model finds likeliest in a slot."""

    model: MaskedLm
    lexicon: Lexicon
    v: int = 4

    def substitutes(self, sentence: Sentence, slot: Slot, goal: Goal) -> list[Change]:
        target = nearest_label(goal.target, self.lexicon)
        if not target or slot[1] - slot[0] != 1 or not is_word(old := sentence.words[slot[0]]):
            return []
        # A word with no feeling that fits the context may just as well say the opposite.
        if NEGATION.fullmatch(old) or target in _PLAIN:
            return []
        start, end = sentence.spans[slot[0]]
        words = [word for word in self.lexicon[target] if word != old and same_part(word, old)]
        fits = self.model.fits(sentence.text[:start], sentence.text[end:], words)
        reason = f"a word of {target} that fits here"
        return [
            Change(slot, word, reason, _MASKED + fits[word] / 2, voices_target=True)
            for word in sorted(fits, key=lambda word: -fits[word])[: self.v]
            if fits[word] > _LEAST_FIT
        ]
