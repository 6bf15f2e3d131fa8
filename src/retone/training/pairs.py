"""Draws the rewriter's training pairs from the corpus's sets."""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from pathlib import Path

from retone.emotions import CALM, FAMILY, HOSTILE, NEUTRAL
from retone.text.abuse import ABUSE, SWEARING
from retone.text.edits import diff
from retone.text.passage import PLACEHOLDER
from retone.training.corpus import MessageSet, Version, lower_cased, model_form
from retone.training.marks import Marked
from retone.training.sources import read_source

# No phrase of three added words may occur in more than this share of the pairs.
PHRASE_CAP = 0.005


@dataclass(frozen=True)
class Pair:
    source: Version
    target: Version


def draw_pairs(sets: Sequence[MessageSet], rng: random.Random) -> list[Pair]:
    pairs = [pair for message in sets for pair in _pairs_of(message, rng)]
    calming = [
        pair for pair in pairs if pair.target.emotion == CALM and "{" not in pair.source.text
    ]
    civil = [m.original for m in sets if m.is_plainly_civil and "{" not in m.original.text]
    for pair in calming:
        other = Pair(*[rng.choice(civil)] * 2) if rng.random() < 0.6 else rng.choice(calming)
        pairs.append(_joined(pair, other, rng) if rng.random() < 0.4 else pair)
    rng.shuffle(pairs)
    return [_recased(pair, rng) for pair in _capped(pairs)]


def _pairs_of(message: MessageSet, rng: random.Random) -> Iterator[Pair]:
    for source, target in permutations((message.original, *message.rewrites), 2):
        if source.text == target.text or not _same_placeholders(source, target):
            continue
        if target.emotion == CALM and not message.is_hostile(source):
            continue
        if target is message.original and (message.abusive or message.version(CALM)):
            continue
        if SWEARING.search(target.text):
            continue
        if rng.random() < _share(message, source, target):
            flat = replace(source, emotion=NEUTRAL) if source.emotion == CALM else source
            yield Pair(flat, target)


def _share(message: MessageSet, source: Version, target: Version) -> float:
    """Messages as people wrote them matter most; undoing a model's own wording is easy."""
    if source is message.original:
        return 1
    if CALM in (source.emotion, target.emotion):
        return 0.15
    if source.emotion == NEUTRAL:
        return 0.2 if target.emotion in HOSTILE or target is message.original else 0.6
    return 0.45 if FAMILY[source.emotion] == FAMILY.get(target.emotion) else 0.12


def _same_placeholders(source: Version, target: Version) -> bool:
    return sorted(PLACEHOLDER.findall(source.text)) == sorted(PLACEHOLDER.findall(target.text))


def _joined(pair: Pair, other: Pair, rng: random.Random) -> Pair:
    """Two messages as one, which teaches the model to mend every hot sentence and no other."""
    first, second = rng.sample([pair, other], 2)
    too_long = len(first.source.text + second.source.text) > 300
    if too_long or not first.source.text.endswith((".", "!", "?")):
        return pair
    return Pair(
        replace(pair.source, text=f"{first.source.text} {second.source.text}"),
        replace(pair.target, text=f"{first.target.text} {second.target.text}"),
    )


def _recased(pair: Pair, rng: random.Random) -> Pair:
    return Pair(lower_cased(pair.source), lower_cased(pair.target)) if rng.random() < 0.03 else pair


def added_phrases(pair: Pair) -> set[tuple[str, ...]]:
    phrases: set[tuple[str, ...]] = set()
    for edit in diff(pair.source.text, pair.target.text):
        words = re.findall(r"[\w']+", edit.text.lower())
        phrases.update(zip(words, words[1:], words[2:], strict=False))
    return phrases


def _capped(pairs: Sequence[Pair]) -> Iterator[Pair]:
    seen: Counter[tuple[str, ...]] = Counter()
    cap = max(20, PHRASE_CAP * len(pairs))
    for pair in pairs:
        phrases = added_phrases(pair)
        if all(seen[phrase] < cap for phrase in phrases):
            seen.update(phrases)
            yield pair


def corrected_pairs(marked: Iterable[Marked]) -> Iterator[Pair]:
    for item in marked:
        for text in item.good[:1]:
            source = Version(item.source, item.source_emotion, None)
            yield Pair(source, Version(text, item.target_emotion, None))


def paradetox_pairs(data: Path, taken: set[str]) -> Iterator[Pair]:
    """ParaDetox's own rewrites, where they lose the swearing and nothing else."""
    for message in read_source(data, "paradetox").values():
        if message.split != "train" or message.id in taken:
            continue
        source, *rewrites = model_form(message.text, list(message.rewrites), message.id)
        cleaned = re.sub(r"\b(?:fucking|fuckin|god ?damn|the fuck|the hell) ", "", source)
        agreed = any(cleaned.rstrip(".") == text.lower().rstrip(".") for text in rewrites)
        if agreed and cleaned != source and not ABUSE.search(cleaned):
            yield Pair(Version(source, "anger", None), Version(cleaned, CALM, None))
