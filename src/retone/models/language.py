"""Runs the pretrained language models: BERT and GPT for the paper's objective, and a masked LM."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

import numpy as np

from retone.errors import InputError
from retone.models.classifier import MAX_TOKENS
from retone.models.folder import Floats, Manifest
from retone.models.network import Network, Text, packed
from retone.models.pretrained import BERT, GPT, MASKED_LM, folder_of
from retone.models.runtime import open_session, open_tokenizer
from retone.text.passage import PLACEHOLDER

_ROW_TOKENS, _CONTEXT = 128, 8


class _Pretrained:
    model: Manifest

    def __init__(self, device: str = "cpu") -> None:
        folder = folder_of(self.model)
        self._tokenizer = open_tokenizer(folder)
        self._open(folder / "model.onnx", device)

    def _open(self, path: Path, device: str) -> None:
        self._session = open_session(path, device)

    def tokens(self, text: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(text).ids
        if len(ids) > MAX_TOKENS:
            raise InputError(f"{self.model.base} reads at most {MAX_TOKENS} tokens")
        return ids


class Bert(_Pretrained):
    model = BERT

    def _open(self, path: Path, device: str) -> None:
        self._network = Network(path, device)

    def embeddings(self, texts: Sequence[str]) -> Floats:
        """The mean of each text's last hidden states."""
        outputs = self._network.run([Text(self.tokens(text)) for text in texts])
        return np.stack([states[0].mean(axis=0) for (states,) in outputs])


@dataclass
class Tree:
    """Texts that start alike, with each shared token once. A node is the tokens up to it."""

    nodes: dict[tuple[int, ...], int] = field(default_factory=dict)
    texts: list[int] = field(default_factory=list)

    def inputs(self) -> dict[str, np.ndarray]:
        mask = np.full((len(self.nodes),) * 2, -1e9, np.float32)
        for node, row in self.nodes.items():
            if len(node) > 1:
                mask[row] = mask[self.nodes[node[:-1]]]
            mask[row, row] = 0
        return {
            "ids": np.array([[node[-1] for node in self.nodes]]),
            "positions": np.array([len(node) - 1 for node in self.nodes]),
            "mask": mask,
        }


class Gpt(_Pretrained):
    model = GPT

    def losses(self, texts: Sequence[str]) -> Floats:
        """The paper's perplexity: the mean of -log P over all tokens but the first."""
        tokens = [tuple(self.tokens(text)) for text in texts]
        losses = np.zeros(len(texts), np.float32)
        for tree in _trees(tokens):
            log_probs = self.read(tree)
            for index in tree.texts:
                ids = tokens[index]
                rows = [tree.nodes[ids[:end]] for end in range(1, len(ids))]
                losses[index] = -log_probs[rows, ids[1:]].mean()
        return losses

    def read(self, tree: Tree) -> Floats:
        return np.asarray(self._session.run(None, tree.inputs())[0][0])


def _trees(tokens: Sequence[tuple[int, ...]]) -> Iterator[Tree]:
    tree = Tree()
    for index, ids in sorted(enumerate(tokens), key=lambda item: item[1]):
        if len(ids) < 2:
            continue
        # The last token predicts nothing, so it needs no node.
        path = [ids[:end] for end in range(1, len(ids))]
        if tree.texts and len(tree.nodes.keys() | path) > max(_ROW_TOKENS, 2 * len(path)):
            yield tree
            tree = Tree()
        for node in path:
            tree.nodes.setdefault(node, len(tree.nodes))
        tree.texts.append(index)
    if tree.texts:
        yield tree


class MaskedLm(_Pretrained):
    model = MASKED_LM

    def tokens(self, text: str) -> list[int]:
        """Braces would make the text read as code."""
        return super().tokens(PLACEHOLDER.sub("X", text))

    def fits(self, before: str, after: str, words: Sequence[str]) -> dict[str, float]:
        """The log-probability in the gap of each word that has a token of its own."""
        opening, closing = self.tokens(before.rstrip())[:-1], self.tokens(after)[1:]
        log_probs = self._fill(opening, closing)
        space = "Ġ" if before.endswith(" ") else ""
        fits = {}
        for word in words:
            spellings = (self._tokenizer.token_to_id(space + form) for form in (word, word.title()))
            if tokens := [token for token in spellings if token is not None]:
                fits[word] = float(log_probs[tokens].max())
        return fits

    def fit_of_token(self, tokens: list[int], position: int) -> float:
        return float(self._fill(tokens[:position], tokens[position + 1 :])[tokens[position]])

    def _fill(self, before: list[int], after: list[int]) -> Floats:
        """Reads only the nearest tokens, and the marks of the text's start and end."""
        before = before[:1] + before[1:][-_CONTEXT:]
        after = after[:-1][:_CONTEXT] + after[-1:]
        ids = [*before, cast(int, self._tokenizer.token_to_id("<mask>")), *after]
        feed = packed([Text(ids)]) | {"masked": [len(before)]}
        return np.asarray(self._session.run(None, feed)[0][0, 0])

    def is_name(self, word: str) -> bool:
        """Whether it is commoner with a capital. The commoner a token, the lower its number."""
        small, capital = (
            self._tokenizer.token_to_id(f"Ġ{form}") for form in (word.lower(), word.title())
        )
        return small is None or (capital is not None and 3 * capital < small)
