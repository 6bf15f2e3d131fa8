"""A text as a row of words, and the changes that can be made to it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from retone.text.edits import PIECE

SENTENCE_ENDS = frozenset(".!?")
MARKS = SENTENCE_ENDS | {",", ";", ":"}
NEGATION = re.compile(r"no|not|never|nothing|nobody|none|cannot|\w+n't|(?:do|does|did|ca|wo|is)nt")

# The first word, and the one after the last. An empty slot lies between two words.
Slot = tuple[int, int]


@dataclass(frozen=True)
class Change:
    """Put `text` in a slot. `log_prob` is its source's own trust in it."""

    slot: Slot
    text: str
    reason: str = ""
    log_prob: float = 0.0
    voices_target: bool = False  # it brings the new feeling, and does not only remove the old


# Changes to slots that do not overlap, from left to right.
Variation = tuple[Change, ...]


def words_of(text: str) -> list[str]:
    """Words, marks and placeholders, in lower case."""
    return [piece for piece in PIECE.findall(text.lower()) if not piece.isspace()]


def is_word(piece: str) -> bool:
    return piece.replace("'", "").isalpha()


def last_word(words: Sequence[str]) -> int:
    """Where the text ends, before its closing marks; -1 if it has nothing else."""
    return max((index for index, word in enumerate(words) if word not in SENTENCE_ENDS), default=-1)


class Sentence:
    def __init__(self, text: str) -> None:
        self.text = text
        self.spans = [piece.span() for piece in PIECE.finditer(text) if not piece[0].isspace()]
        self.words = [text[start:end].lower() for start, end in self.spans]
        self.last_word = last_word(self.words)

    def written(self, slot: Slot) -> str:
        start, end = slot
        return self.text[self.spans[start][0] : self.spans[end - 1][1]] if start < end else ""

    def words_after(self, variation: Iterable[Change]) -> list[str]:
        words: list[str] = []
        position = 0
        for change in variation:
            words += self.words[position : change.slot[0]]
            words += [change.text] if change.text.isalpha() else words_of(change.text)
            position = change.slot[1]
        return words + self.words[position:]

    @cached_property
    def tags(self) -> list[str]:
        """Each word's Penn Treebank part of speech."""
        from textblob.en import parser

        return [tag for _, tag in parser.find_tags(self.words)]
