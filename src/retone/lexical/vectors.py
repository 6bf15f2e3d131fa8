"""Word vectors: from a hub model's input embeddings, or from a GloVe or word2vec text file."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from safetensors.numpy import load_file

from retone.errors import InputError
from retone.models.folder import Floats
from retone.models.pretrained import EMBEDDINGS, folder_of
from retone.models.runtime import open_tokenizer
from retone.text.passage import PLACEHOLDER


class Vectors(Protocol):
    def knows(self, word: str) -> bool:
        """Whether the word has a vector of its own."""
        ...

    def of(self, words: Sequence[str]) -> Floats: ...


class HubVectors:
    """A word that the model spells in several pieces gets their mean."""

    def __init__(self, centre: Floats | None = None, projection: Floats | None = None) -> None:
        folder = folder_of(EMBEDDINGS)
        self._tokenizer = open_tokenizer(folder)
        self._pieces = load_file(folder / "embeddings.safetensors")["pieces"]
        self._centre, self._projection = centre, projection

    def knows(self, word: str) -> bool:
        return self._tokenizer.token_to_id(f"Ġ{word}") is not None

    def of(self, words: Sequence[str]) -> Floats:
        spelled = [" @" if PLACEHOLDER.fullmatch(word) else f" {word}" for word in words]
        rows = np.empty((len(words), self._pieces.shape[1]), np.float32)
        for row, word in zip(rows, spelled, strict=True):
            ids = self._tokenizer.encode(word, add_special_tokens=False).ids
            row[:] = self._pieces[ids].mean(axis=0, dtype=np.float32)
        if self._centre is None or self._projection is None:
            return rows
        return (rows - self._centre) @ self._projection


class TableVectors:
    """An unknown word's vector is zero."""

    def __init__(self, words: Sequence[str], matrix: Floats) -> None:
        self._rows = {word: row for row, word in enumerate(words) if matrix[row].any()}
        self._matrix = np.concatenate([matrix, np.zeros_like(matrix[:1])])

    def knows(self, word: str) -> bool:
        return word in self._rows

    def of(self, words: Sequence[str]) -> Floats:
        return self._matrix[[self._rows.get(word, -1) for word in words]]


def read_vectors(path: Path, wanted: Collection[str]) -> TableVectors:
    """Only the wanted words are kept, so a file of gigabytes takes little memory."""
    found: dict[str, Floats] = {}
    size = number = 0
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                word, _, numbers = line.rstrip().partition(" ")
                if not word or (number == 1 and word.isdecimal() and numbers.isdecimal()):
                    continue  # word2vec's header
                size = size or len(numbers.split())
                # GloVe has a few entries with spaces in them, such as ". . .".
                if word in wanted and word not in found and len(numbers.split()) <= size:
                    found[word] = vector = np.array(numbers.split(), np.float32)
                    if not size or len(vector) < size or not np.isfinite(vector).all():
                        raise ValueError
    except ValueError:
        raise InputError(
            f"{path}, near line {number or 1}: expected UTF-8 text, with a word and its numbers"
        ) from None
    if not found:
        raise InputError(f"{path} has a vector for none of the classifier's lower-case words")
    return TableVectors(list(found), np.stack(list(found.values())))


def unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-9))
