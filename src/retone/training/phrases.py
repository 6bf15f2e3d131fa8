"""Counts the short changes that the corpus's rewrites make, for the lexical engine."""

import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import permutations
from pathlib import Path

from retone.errors import InputError
from retone.lexical.lexicon import typical_words
from retone.lexical.phrases import FILE, FORMAT, slot_name
from retone.lexical.sentence import MARKS, NEGATION, Slot, is_word, words_of
from retone.text.abuse import ABUSE
from retone.training.corpus import MessageSet

_LONGEST_OLD, _LONGEST_NEW = 4, 6
_MOST_EDITS = 3  # with more, a rewrite has rebuilt the text, and no edit stands alone
_KEPT, _LEAST_ADDED = 12, 12


def train_phrases(sets: Sequence[MessageSet], output: Path) -> None:
    if (output / FILE).exists():
        raise InputError(f"{output} already holds phrases: name another folder")
    changes: Counter[tuple[str, str, str]] = Counter()
    sources: dict[str, list[list[list[str]]]] = defaultdict(list)
    added: list[tuple[list[str], str]] = []
    alone: list[tuple[list[str], str]] = []
    for each in sets:
        # A message counts once, however many of its versions make the same change.
        own, texts = set(), defaultdict(list)
        for target, old, new in _pairs(each):
            edits = list(_edits(old, new))
            added.append((sorted(set(new) - set(old)), target))
            if len(edits) <= _MOST_EDITS:
                texts[target].append(old)
                for slot, phrase in edits:
                    name, replaced = slot_name(old, slot), old[slot[0] : slot[1]]
                    if name and _is_portable(replaced, phrase, alone=len(edits) == 1):
                        own.add((target, name, " ".join(phrase)))
        changes.update(own)
        alone += [([text], target) for target, _, text in own if text.isalpha()]
        for target, versions in texts.items():
            sources[target].append(versions)
    counts = Counter(word for words, _ in added for word in words)
    # A word that few rewrites add belongs to their messages, not to an emotion.
    general = {word for word, n in counts.items() if n >= _LEAST_ADDED and not ABUSE.search(word)}
    made: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for (target, name, text), count in changes.items():
        if count > 2 or general.issuperset(set(text.split()) - set(name.split())):
            made[target][name][text] = count
    words = {word for word in general if word.isalpha()}
    stored = {
        "format": FORMAT,
        "table": {target: _entries(made[target], sources[target]) for target in sorted(made)},
        "typical": typical_words(added, words, 80),
        "words": typical_words(alone, words, 60),
    }
    output.mkdir(parents=True, exist_ok=True)
    (output / FILE).write_bytes(gzip.compress(json.dumps(stored).encode(), mtime=0))


def _pairs(each: MessageSet) -> Iterator[tuple[str, list[str], list[str]]]:
    versions = [(v, words_of(v.text)) for v in (each.original, *each.rewrites) if not each.danger]
    for (source, old), (target, new) in permutations(versions, 2):
        rude = target is each.original and (each.abusive or each.is_hostile(target))
        if not rude and source.emotion != target.emotion:
            yield target.emotion, old, new


def _edits(old: list[str], new: list[str]) -> Iterator[tuple[Slot, list[str]]]:
    for kind, start, end, first, last in SequenceMatcher(None, old, new, False).get_opcodes():
        if kind != "equal":
            yield (start, end), new[first:last]


def _is_portable(old: list[str], new: list[str], *, alone: bool) -> bool:
    """Whether the edit can be made in another text, with nothing else changed."""
    negated = [any(map(NEGATION.fullmatch, words)) for words in (old, new)]
    return (
        len(old) <= _LONGEST_OLD
        and len(new) <= _LONGEST_NEW
        and bool(old or alone or MARKS.intersection(new))
        and negated != [True, False]
        and not any(character.isdigit() for word in old for character in word)
        and all(is_word(word) or word in ",.!?" for word in new)
        and not ABUSE.search(" ".join(new))
    )


def _entries(
    made: dict[str, Counter[str]], sources: list[list[list[str]]]
) -> dict[str, tuple[int, dict[str, int]]]:
    totals = Counter(
        phrase
        for versions in sources
        for phrase in {
            " ".join(words[start : start + length])
            for words in versions
            for start in range(len(words))
            for length in range(1, _LONGEST_OLD + 1)
        }
        if phrase in made
    )
    entries = {}
    for name, counts in sorted(made.items()):
        total = totals[name] or len(sources)
        # A change seen once is kept only for a rare word or pair of words.
        rare = total <= 20 and name.count(" ") < 2
        ranked = sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:_KEPT]
        if kept := {new: n for new, n in ranked if n > 1 or (rare and 0 < len(new.split()) < 4)}:
            entries[name] = (total, kept)
    return entries
