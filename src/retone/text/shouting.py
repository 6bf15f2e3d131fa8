"""Finds words shouted in capitals. The models read those as scraps, and garble them."""

import re
from collections.abc import Callable, Iterator

from retone.text.abuse import ABUSE

LONGEST_ACRONYM = 4

_WORD = re.compile(r"\b[A-Z]+(?:'[A-Z]+)?\b")
_RUN = re.compile(rf"{_WORD.pattern}(?:[^A-Za-z\"“”]+{_WORD.pattern}){{2,}}")
_SENTENCE = re.compile(r".+?(?:[.!?] |$)")
_BEFORE_SENTENCE = re.compile(r"(?:^|[.!?] )$")


def unshouted(text: str, is_common_word: Callable[[str], bool]) -> str:
    """The text, of the same length, with runs of capitals in ordinary case. Acronyms stay."""
    letters = list(text)
    for word in _shouted_words(text, is_common_word):
        stem = word[0].partition("'")[0]
        if len(stem) > LONGEST_ACRONYM or is_common_word(stem):
            capital = stem == "I" or _BEFORE_SENTENCE.search(text, 0, word.start())
            letters[word.start() : word.end()] = (
                word[0].capitalize() if capital else word[0].lower()
            )
    return "".join(letters)


def _shouted_words(text: str, is_common_word: Callable[[str], bool]) -> Iterator[re.Match[str]]:
    """Capitals in quotes, or amid lower case and with no abuse, may be a name, code or an error."""
    for sentence in _SENTENCE.finditer(text):
        for run in _RUN.finditer(text, *sentence.span()):
            quoted = len(re.findall('["“”]', text[: run.start()])) % 2
            if quoted or not (sentence[0].isupper() or ABUSE.search(run[0])):
                continue
            words = list(_WORD.finditer(text, *run.span()))
            if 2 * sum(is_common_word(word[0].partition("'")[0]) for word in words) > len(words):
                yield from words
