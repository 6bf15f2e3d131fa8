"""Substitutes from WordNet, by part of speech and with no choice among senses."""

from collections.abc import Collection, Iterator
from threading import Lock
from typing import Any

from retone.engines.base import Goal
from retone.lexical.sentence import Change, Sentence, Slot
from retone.models.wordnet import open_wordnet

_PARTS = {"NN": "n", "VB": "v", "JJ": "a", "RB": "r"}


class WordNet:
    """Offers only words of `vocabulary`: a classifier can tell nothing from the others."""

    def __init__(self, vocabulary: Collection[str]) -> None:
        self._reader, self._vocabulary = open_wordnet(), set(vocabulary)
        self._lock = Lock()  # the reader seeks in shared files, and the tagger loads lazily

    def substitutes(self, sentence: Sentence, slot: Slot, goal: Goal) -> list[Change]:
        relations: dict[str, str] = {}
        with self._lock:
            if slot[1] - slot[0] != 1 or not (part := _PARTS.get(sentence.tags[slot[0]][:2])):
                return []
            old = sentence.words[slot[0]]
            for relation, senses in _related(self._reader.synsets(old, part), part):
                for word in sorted(name.lower() for s in senses for name in s.lemma_names()):
                    if word != old and word in self._vocabulary:
                        relations.setdefault(word, relation)
        return [Change(slot, word, f"WordNet {relation}") for word, relation in relations.items()]


def _related(senses: list[Any], part: str) -> Iterator[tuple[str, list[Any]]]:
    def follow(start: list[Any], pointer: str) -> list[Any]:
        return [reached for sense in start for reached in getattr(sense, pointer)()]

    yield "synonym", senses
    if part in "av":
        antonyms = [lemma.synset() for lemma in follow(follow(senses, "lemmas"), "antonyms")]
        yield "antonym", antonyms + follow(antonyms, "similar_tos")
    if part == "a":
        yield "similar word", follow(senses, "similar_tos")
    if part in "nv":
        for relation in ("hypernym", "hyponym"):
            near = follow(senses, f"{relation}s")
            yield relation, near + follow(near, f"{relation}s")
