"""Trains the lexical engine's classifier: a BiLSTM with self-attention (Baziotis et al. 2018)."""

import hashlib
import json
import logging
import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import cross_entropy, dropout

from retone.emotions import NEUTRAL
from retone.errors import InputError
from retone.lexical.lexicon import typical_words
from retone.lexical.sentence import is_word, words_of
from retone.lexical.vectors import HubVectors, read_vectors
from retone.models.batching import of_one_length
from retone.models.folder import Floats, Manifest, write_weights
from retone.models.pretrained import EMBEDDINGS
from retone.training.labelled import Labelled, is_held_out
from retone.training.workplace import check_unfinished

_UNITS, _DIMENSIONS, _BATCH = 250, 300, 32
_SPREAD = 0.4  # of each dimension, as in GloVe, so that the paper's noise means the same
_LONGEST = 200
log = logging.getLogger("retone")

Batch = tuple[torch.Tensor, torch.Tensor]


class Network(torch.nn.Module):
    """Takes texts of one length, so nothing is padded."""

    def __init__(self, dimensions: int, labels: int) -> None:
        super().__init__()
        self.lstm = torch.nn.LSTM(dimensions, _UNITS, batch_first=True, bidirectional=True)
        self.attention = torch.nn.Linear(2 * _UNITS, 1)
        self.output = torch.nn.Linear(2 * _UNITS, labels)

    def forward(self, vectors: torch.Tensor) -> torch.Tensor:
        if self.training:
            vectors = dropout(vectors + 0.2 * torch.randn_like(vectors), 0.3)
        states, _ = self.lstm(vectors)
        shares = dropout(self.attention(states).tanh(), 0.2, self.training).softmax(dim=1)
        logits: torch.Tensor = self.output((shares * states).sum(dim=1))
        return logits


def train_bilstm(
    examples: Sequence[Labelled],
    output: Path,
    epochs: int = 8,
    vectors: Path | None = None,
    seed: int = 0,
) -> None:
    """A tenth of the texts is held out, and each epoch's accuracy on them is logged."""
    check_unfinished(output)
    parts: dict[bool, list[tuple[list[str], str]]] = {False: [], True: []}
    for text, label in examples:
        parts[is_held_out(text)].append((words_of(text)[:_LONGEST], label))
    labels = sorted({label for _, label in parts[False]})
    if len(labels) < 2:
        raise InputError("a classifier needs texts of at least two labels")
    words = sorted({word for part in parts.values() for text, _ in part for word in text})
    counts = Counter(word for text, _ in parts[False] for word in text)
    vocabulary = sorted(word for word, count in counts.items() if count > 1 and is_word(word))
    if vectors:
        table = read_vectors(vectors, set(words)).of(words)
        kept = {"vectors": table}
    else:
        kept = _reduction(vocabulary)
        table = HubVectors(kept["centre"], kept["projection"]).of(words)

    rows = {word: row for row, word in enumerate(words)}
    train, held_out = (_batches(parts[side], rows, labels, seed) for side in (False, True))
    torch.manual_seed(seed)
    network = Network(table.shape[1], len(labels))
    output.mkdir(parents=True, exist_ok=True)
    job = hashlib.sha256(repr((examples, seed)).encode() + table.tobytes()).hexdigest()[:16]
    checkpoint = output / f"checkpoint-{job}.pt"
    _fit(network, torch.from_numpy(table), train, held_out, epochs, checkpoint, seed)

    lexicon = typical_words(parts[False], set(vocabulary))
    lexicon.pop(NEUTRAL, None)
    lists = {"vocabulary": vocabulary, "lexicon": lexicon, "rows": words if vectors else None}
    (output / "words.json").write_text(json.dumps(lists, separators=(",", ":")), encoding="utf-8")
    trained = {name: value.numpy() for name, value in network.state_dict().items()}
    checksum = write_weights(output, trained | kept)
    base = EMBEDDINGS.base, EMBEDDINGS.revision
    Manifest("classifier", *base, labels, weights_sha256=checksum).write(output)
    checkpoint.unlink()


def _reduction(vocabulary: Sequence[str]) -> dict[str, Floats]:
    """The principal components of the hub model's vectors, as they will be stored."""
    hub = HubVectors()
    rows = hub.of([word for word in vocabulary if hub.knows(word)])
    if len(rows) < 2:
        raise InputError("too few English words occur more than once: give more texts")
    centre = rows.mean(axis=0)
    axes = np.linalg.eigh((rows - centre).T @ (rows - centre))[1][:, -_DIMENSIONS:]
    projection = axes * _SPREAD / ((rows - centre) @ axes).std()
    stored = {"centre": centre, "projection": projection}
    return {name: value.astype(np.float16).astype(np.float32) for name, value in stored.items()}


def _batches(
    part: Sequence[tuple[list[str], str]], rows: dict[str, int], labels: list[str], seed: int
) -> list[Batch]:
    numbered = [
        [labels.index(label), *(rows[word] for word in words)]
        for words, label in random.Random(seed).sample(part, len(part))
        if label in labels
    ]
    groups = of_one_length(numbered, lambda _: _BATCH)
    batches = (torch.tensor([numbered[index] for index in group]) for group in groups)
    return [(batch[:, 1:], batch[:, 0]) for batch in batches]


def _fit(
    network: Network,
    table: torch.Tensor,
    train: list[Batch],
    held_out: list[Batch],
    epochs: int,
    checkpoint: Path,
    seed: int,
) -> None:
    optimiser, done = torch.optim.Adam(network.parameters(), fused=True), 0
    if checkpoint.exists():
        weights, moments, done = torch.load(checkpoint)
        network.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    for epoch in range(done + 1, epochs + 1):
        torch.manual_seed(seed + epoch)
        network.train()
        for index in torch.randperm(len(train)):
            ids, labels = train[index]
            optimiser.zero_grad()
            # A rare length makes a small batch, which must not count as a full one.
            (cross_entropy(network(table[ids]), labels, reduction="sum") / _BATCH).backward()
            optimiser.step()
        network.eval()
        if held_out:
            with torch.no_grad():
                hits = torch.cat([network(table[ids]).argmax(1) == gold for ids, gold in held_out])
            log.info("Epoch %d: held-out accuracy %.3f", epoch, hits.float().mean())
        draft = checkpoint.with_suffix(".partial")
        torch.save((network.state_dict(), optimiser.state_dict(), epoch), draft)
        draft.replace(checkpoint)
