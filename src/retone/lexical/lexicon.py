"""Which words go with which emotion."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from math import log, sqrt
from pathlib import Path

from retone.emotions import CALM, EMOTIONS, FAMILY, NEUTRAL
from retone.errors import InputError

Lexicon = Mapping[str, Sequence[str]]

_LEAST_ODDS = log(3)


def nearest_label(target: str, labels: Collection[str]) -> str | None:
    """The target itself, or else its Ekman family. Calm counts as neutral."""
    choices = target, FAMILY.get(target), NEUTRAL if target == CALM else None
    return next((label for label in choices if label in labels), None)


def read_lexicon(path: Path) -> Lexicon:
    """The NRC format. Its columns that name no emotion of retone's, such as trust, are left out."""
    lexicon = defaultdict(list)
    try:
        for line in filter(str.strip, path.read_text(encoding="utf-8-sig").splitlines()):
            word, emotion, flag = line.split("\t")
            if int(flag) and emotion in EMOTIONS:
                lexicon[emotion].append(word.lower())
    except ValueError:
        raise InputError(f"each line of {path} must be word<TAB>emotion<TAB>0 or 1") from None
    if not lexicon:
        raise InputError(f"{path} marks no word with an emotion that retone knows")
    return dict(lexicon)


def typical_words(
    texts: Iterable[tuple[Iterable[str], str]], allowed: Collection[str], count: int = 150
) -> dict[str, list[str]]:
    """Each label's words that are at least three times as frequent with it, the surest first."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for words, label in texts:
        counts[label].update(word for word in set(words) if word in allowed)
    overall = sum(counts.values(), Counter())
    lexicon = {}
    for label, own in sorted(counts.items()):
        sureness = {}
        shift = log((overall.total() - own.total() + 1) / (own.total() + 1))
        for word, here in sorted(own.items()):
            elsewhere = overall[word] - here + 1
            if here > 2 and (odds := log(here / elsewhere) + shift) > _LEAST_ODDS:
                sureness[word] = odds / sqrt(1 / here + 1 / elsewhere)
        lexicon[label] = sorted(sureness, key=sureness.__getitem__, reverse=True)[:count]
    return lexicon
