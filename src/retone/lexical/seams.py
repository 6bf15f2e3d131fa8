"""Tests whether a change leaves the words beside it grammatical.

The critic learned from whole rewrites, and lets "send the who did it" pass. A masked language
model does not: it finds the word on either side of the change far less likely than before.
"""

from functools import cache
from os.path import commonprefix

from retone.lexical.grammar import Writer
from retone.lexical.sentence import MARKS, Change, Sentence
from retone.models.language import MaskedLm

_LIKELY, _MOST_LOST = -3.0, 3.5  # as log-probabilities


class Seams:
    def __init__(self, model: MaskedLm, sentence: Sentence, write: Writer) -> None:
        self._model, self._sentence, self._write = model, sentence, write
        self._old = self._tokens(sentence.text)
        self._before = cache(lambda position: model.fit_of_token(self._old, position))

    def _tokens(self, text: str) -> list[int]:
        """With a full stop, which shows whether the text can end where it does."""
        return self._model.tokens(text if text[-1:] in MARKS else f"{text}.")

    def hold(self, change: Change) -> bool:
        old, new = self._old, self._tokens(self._write(self._sentence, (change,)))
        left = len(commonprefix([old[:-1], new[:-1]]))
        right = len(commonprefix([old[left:][::-1], new[left:][::-1]]))
        lost = 0.0
        for was, now in ((len(old) - right, len(new) - right), (left - 1, left - 1)):
            if 0 < was < len(old) - 1 and (fit := self._model.fit_of_token(new, now)) < _LIKELY:
                lost += max(0, self._before(was) - fit)
                if lost > _MOST_LOST:
                    return False
        return True
