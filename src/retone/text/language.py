"""Tells English, however sloppy, from other languages."""

from functools import cache
from threading import Lock
from typing import Any

import regex

_LATIN_WORD = regex.compile(r"\p{Latin}+")
_OTHER_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{1,2}|[^\P{L}\p{Latin}]{2,}")
# A short text gives the identifier little to go on, so English has the benefit of the doubt.
_FEWEST_WORDS = 3
_LIKELIER_THAN_ENGLISH = 50
# A text made largely of these needs no identifier, which is slow to load and errs on short texts.
_PLAIN_ENGLISH = regex.compile(
    r"(?i)\b(?:the|this|that|and|you|your|it|with|why|what|who|how|not|are|have|just|my|of|i)\b"
)
_LOADING = Lock()


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def is_english(text: str) -> bool:
    words = _LATIN_WORD.findall(text)
    if len(_OTHER_WORD.findall(text)) > len(words):
        return False
    if len(words) < _FEWEST_WORDS or len(_PLAIN_ENGLISH.findall(text)) >= len(words) / 4:
        return True
    with _LOADING:  # or each of a server's threads would load its own
        identifier = _identifier()
    chances = dict(identifier.rank(text.lower()))
    return bool(max(chances.values()) < chances["en"] * _LIKELIER_THAN_ENGLISH)
