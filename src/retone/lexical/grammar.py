"""Writes a variation out: as it is, or with the words around each change made to agree."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from lemminflect import getAllInflections, getAllLemmas

from retone.lexical.sentence import MARKS, SENTENCE_ENDS, Sentence, Variation
from retone.text.edits import Edit, apply_edits

Writer = Callable[[Sentence, Variation], str]

_VOWEL_SOUND = re.compile(
    r"(?!eu|on(?:e|ce)\b|u[bcfkrst][aeiou]|uni(?![mn]|de)|unanim)[aeiou]|h(?:onest|ono|our|eir)"
)
_SPEAKER = re.compile(r"i(?:'\w+)?")
_DO_NOT = {"VB": "don't", "VBP": "don't", "VBZ": "doesn't", "VBD": "didn't"}
_LONGEST_ACRONYM = 4


def other_forms(word: str) -> Iterator[tuple[str, str, str]]:
    """The word's other inflections, each with the part of speech and the word's own tag."""
    for part, lemmas in getAllLemmas(word).items():
        forms = getAllInflections(lemmas[0], part)
        if tag := next((tag for tag, spellings in forms.items() if word in spellings), None):
            for form in sorted({spellings[0] for spellings in forms.values()} - {word}):
                yield form, part, tag


def inflected(phrase: str, part: str, tag: str) -> str | None:
    """A word, or a phrase that starts with its verb, in the form that a Penn Treebank tag names."""
    word, space, rest = phrase.partition(" ")
    if rest and part != "VERB":
        return None
    if word in _DO_NOT.values():
        return f"{_DO_NOT[tag]} {rest}" if rest and tag in _DO_NOT else None
    lemmas = getAllLemmas(word, part).get(part)
    forms = getAllInflections(lemmas[0], part).get(tag) if lemmas else None
    return f"{forms[0]}{space}{rest}" if forms else None


def same_part(word: str, other: str) -> bool:
    """Whether the two can be the same part of speech."""
    return bool(getAllLemmas(word).keys() & getAllLemmas(other).keys())


def in_place(sentence: Sentence, variation: Variation) -> str:
    """Swaps word for word, as the paper does, but keeps a capital."""
    edits = []
    for change in variation:
        start, end = sentence.spans[change.slot[0]][0], sentence.spans[change.slot[1] - 1][1]
        capital = sentence.text[start].isupper() and (
            change.slot[0] == 0 or not _SPEAKER.fullmatch(sentence.words[change.slot[0]])
        )
        edits.append(Edit(start, end, _capital(change.text) if capital else change.text))
    return apply_edits(sentence.text, edits)


@dataclass
class _Token:
    gap: str
    text: str
    at_seam: bool = False  # it is new, or follows a change
    was_first: bool = False  # in its sentence


@dataclass(frozen=True)
class Agreeing:
    """Mends spaces, commas, letter case and a/an at each change, and nowhere else."""

    is_name: Callable[[str], bool]

    def __call__(self, sentence: Sentence, variation: Variation) -> str:
        opening = next((letter for letter in sentence.text if letter.isalpha()), "")
        written: list[_Token] = []
        dropped = False
        for token in _tokens(sentence, variation):
            if token.at_seam or dropped:
                if token.text in MARKS:
                    if written and written[-1].text == ",":
                        written.pop()
                    if not written or written[-1].text in SENTENCE_ENDS:
                        dropped = True
                        continue
                self._mend(token, written[-1] if written else None, opening.isupper())
            written.append(token)
            dropped = False
        return "".join(token.gap + token.text for token in written)

    def _mend(self, token: _Token, previous: _Token | None, capitals: bool) -> None:
        word = token.text
        if previous is None or word in MARKS:
            token.gap = ""
        elif word[0].isalnum() and (previous.text in MARKS or previous.text[-1].isalnum()):
            token.gap = " "
        if previous is None or previous.text in SENTENCE_ENDS:
            token.text = _capital(word) if capitals and word.islower() else word
        elif token.was_first and word[1:] == word[1:].lower():
            stem = word.lower().partition("'")[0]
            token.text = word if stem == "i" or self.is_name(stem) else word.lower()
        if previous and previous.text.lower() in ("a", "an") and word[0].isalpha():
            ending = "N" if word.isupper() and previous.text.isupper() else "n"
            previous.text = previous.text[0] + ending * bool(_VOWEL_SOUND.match(word.lower()))


def _tokens(sentence: Sentence, variation: Variation) -> Iterator[_Token]:
    ends = [0, *(end for _, end in sentence.spans)]
    old = [
        _Token(
            sentence.text[ends[index] : start],
            sentence.text[start:end],
            was_first=index == 0 or sentence.words[index - 1] in SENTENCE_ENDS,
        )
        for index, (start, end) in enumerate(sentence.spans)
    ]
    position, small_i = 0, re.search(r"\bi\b", sentence.text)
    for change in variation:
        start, end = change.slot
        yield from old[position:start]
        replaced = sentence.written(change.slot)
        shouted = sentence.text.isupper() or (
            replaced.isupper() and len(replaced) > _LONGEST_ACRONYM
        )
        words = change.text.split()
        for index, word in enumerate(words):
            gap = old[start].gap if index == 0 and start < end else " "
            word = _capital(word) if _SPEAKER.fullmatch(word) and not small_i else word
            yield _Token(gap, word.upper() if shouted else word, at_seam=True)
        if end < len(old):
            old[end].at_seam = True
            if not words and not old[start].gap:  # after an opening bracket or quotation mark
                old[end].gap = ""
            elif start == end:
                old[end].gap = " "
        position = end
    yield from old[position:]


def _capital(word: str) -> str:
    return word[:1].upper() + word[1:]
