"""Finds words shouted in capitals. The models read those as scraps, and garble them."""

import re
from collections.abc import Callable, Iterator

LONGEST_ACRONYM = 4

_WORD = re.compile(r"\b[A-Z]+(?:'[A-Z]+)?\b")
_RUN = re.compile(rf"{_WORD.pattern}(?:[^A-Za-z\"“”]+{_WORD.pattern}){{2,}}")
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
    """A run in quotes may be an error message, and one of mostly rare words a list of names."""
    for run in _RUN.finditer(text):
        words = list(_WORD.finditer(text, *run.span()))
        common = [word for word in words if is_common_word(word[0].partition("'")[0])]
        quoted = len(re.findall('["“”]', text[: run.start()])) % 2
        if 2 * len(common) > len(words) and max(len(word[0]) for word in words) > 3 and not quoted:
            yield from words
