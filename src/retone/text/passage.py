"""A stretch of a text as the models see it, and the way from their output back to edits."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

from retone.text.edits import PIECE, Edit, changed_ranges
from retone.text.protected import Span, protected_spans

PLACEHOLDER = re.compile(r"\{\d+\}")


class Passage:
    """`text` has `{0}`, `{1}`… for protected spans, single spaces and straight apostrophes."""

    def __init__(self, source: str, sentences: Sequence[Span], protected: Sequence[Span]) -> None:
        self.source, self.sentences = source, tuple(sentences)
        self.start, self.end = sentences[0][0], sentences[-1][1]
        self.protected = [span for span in protected if self.start <= span[0] < self.end]
        self.hidden: dict[str, str] = {}
        self._pieces: list[str] = []
        self._starts: list[int] = []
        position = self.start
        for start, end in self.protected:
            self._add_pieces(position, start)
            placeholder = f"{{{len(self.hidden)}}}"
            self.hidden[placeholder] = source[start:end]
            self._pieces.append(placeholder)
            self._starts.append(start)
            position = end
        self._add_pieces(position, self.end)
        self._starts.append(self.end)
        self.text = "".join(self._pieces)
        self._offsets = [0, *accumulate(map(len, self._pieces))]

    @classmethod
    def whole(cls, text: str) -> "Passage":
        return cls(text, [(0, len(text))], protected_spans(text))

    def _add_pieces(self, start: int, end: int) -> None:
        for match in PIECE.finditer(self.source, start, end):
            self._pieces.append(_plain(match[0]))
            self._starts.append(match.start())

    def each_sentence(self) -> list["Passage"]:
        return [Passage(self.source, [span], self.protected) for span in self.sentences]

    def sentence_spans(self) -> list[Span]:
        """Where each sentence lies in `text`."""
        starts, offsets = self._starts, self._offsets
        return [
            (offsets[bisect_left(starts, start)], offsets[bisect_left(starts, end)])
            for start, end in self.sentences
        ]

    def words(self) -> list[tuple[Span, Span]]:
        """Each piece that is not space: its span in `text`, and in the source."""
        return [
            ((self._offsets[i], self._offsets[i + 1]), (self._starts[i], self._starts[i + 1]))
            for i, piece in enumerate(self._pieces)
            if piece != " "
        ]

    def hide(self, rewrite: str) -> str:
        """A rewrite of the source's own words, in the form of `text`."""
        unused = dict(self.hidden)
        edits = []
        for start, end in protected_spans(rewrite):
            for placeholder, original in unused.items():
                if original == rewrite[start:end]:
                    edits.append((start, end, placeholder))
                    del unused[placeholder]
                    break
        for start, end, placeholder in reversed(edits):
            rewrite = rewrite[:start] + placeholder + rewrite[end:]
        return "".join(map(_plain, PIECE.findall(rewrite)))

    def reveal(self, candidate: str) -> str:
        return PLACEHOLDER.sub(lambda found: self.hidden[found[0]], candidate)

    def edits_to(self, candidate: str) -> list[Edit]:
        """The edits of the source that turn this passage into `candidate`."""
        pieces = PIECE.findall(candidate)
        apostrophe = "’" if "’" in self.source[self.start : self.end] else "'"
        restored = [self.hidden.get(piece, piece.replace("'", apostrophe)) for piece in pieces]
        return [
            Edit(self._starts[a], self._starts[b], "".join(restored[c:d]))
            for a, b, c, d in changed_ranges(self._pieces, pieces)
        ]


def _plain(piece: str) -> str:
    return " " if piece.isspace() else piece.replace("’", "'")
