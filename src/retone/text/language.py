"""Tells English, however sloppy, from other languages."""

from functools import cache
from typing import Any

import regex

_LATIN_WORD = regex.compile(r"\p{Latin}+")
_OTHER_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{1,2}|[^\P{L}\p{Latin}]{2,}")
# A short text gives the identifier little to go on, so English has the benefit of the doubt.
_FEWEST_WORDS = 3
_LEAST_CHANCE = 0.004


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def is_english(text: str) -> bool:
    words = _LATIN_WORD.findall(text)
    if len(_OTHER_WORD.findall(text)) > len(words):
        return False
    if len(words) < _FEWEST_WORDS:
        return True
    return bool(dict(_identifier().rank(text.lower()))["en"] >= _LEAST_CHANCE)
