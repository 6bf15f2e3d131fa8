"""Trains an encoder to score whole texts and single words: the detector, critic and judge."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import AutoModel, AutoTokenizer, set_seed

from retone.models.folder import Floats, Manifest
from retone.text.protected import Span
from retone.training import loop

# Longer examples are walls of emoji or ASCII art, and are left out.
MAX_TOKENS = 256


@dataclass(frozen=True)
class Example:
    """Outputs that `targets` and `marked` leave out are unknown, and teach nothing."""

    text: str
    targets: dict[str, float] = field(default_factory=dict)
    weights: dict[str, float] = field(default_factory=dict)
    marked: dict[str, list[Span]] = field(default_factory=dict)


class Classifier(torch.nn.Module):
    def __init__(self, manifest: Manifest, rank: int = 32) -> None:
        super().__init__()
        self.manifest = manifest
        self.tokenizer = AutoTokenizer.from_pretrained(
            manifest.base, revision=manifest.revision, split_special_tokens=True
        )
        self.network = AutoModel.from_pretrained(
            manifest.base,
            revision=manifest.revision,
            add_pooling_layer=False,
            attn_implementation=loop.ATTENTION,
        )
        loop.add_adapters(self.network, rank)
        size = self.network.config.hidden_size
        self.head = torch.nn.Linear(size, len(manifest.outputs))
        self.word_head = torch.nn.Linear(size, max(1, len(manifest.word_outputs)))
        self.to(loop.DEVICE)

    @classmethod
    def load(cls, folder: Path, kind: str) -> "Classifier":
        model = cls(Manifest.read(folder, kind))
        loop.load_trained(model, folder, kind)
        return model.eval()

    def forward(
        self,
        ids: torch.Tensor,
        mask: torch.Tensor,
        targets: torch.Tensor,
        weights: torch.Tensor,
        word_targets: torch.Tensor,
        word_weights: torch.Tensor,
    ) -> dict[str, torch.Tensor]:
        states = self.network(ids, mask).last_hidden_state
        pooled = (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
        logits = self.head(pooled).float()
        words = self.word_head(states).float()
        loss = binary_cross_entropy_with_logits(logits, targets, weights, reduction="sum")
        word_loss = binary_cross_entropy_with_logits(
            words, word_targets, word_weights, reduction="sum"
        )
        return {"loss": (loss + 0.1 * word_loss) / len(ids), "logits": logits}

    def collate(self, examples: Sequence[Example]) -> loop.Batch:
        outputs, word_outputs = self.manifest.outputs, self.manifest.word_outputs
        encoded = self.tokenizer(
            [example.text for example in examples],
            padding=True,
            return_offsets_mapping=True,
            return_tensors="np",
        )
        word_targets = np.zeros((*encoded["input_ids"].shape, self.word_head.out_features), "f")
        word_weights = np.zeros_like(word_targets)
        for row, example in enumerate(examples):
            starts, ends = encoded["offset_mapping"][row].T
            for name, spans in example.marked.items():
                column = word_outputs.index(name)
                word_weights[row, :, column] = ends > starts
                for start, end in spans:
                    word_targets[row, (starts < end) & (ends > start), column] = 1
        targets = [[e.targets.get(name, 0) for name in outputs] for e in examples]
        weights = [[e.weights.get(name, name in e.targets) for name in outputs] for e in examples]
        return {
            "ids": torch.from_numpy(encoded["input_ids"]),
            "mask": torch.from_numpy(encoded["attention_mask"]),
            "targets": torch.from_numpy(np.array(targets, "f")),
            "weights": torch.from_numpy(np.array(weights, "f")),
            "word_targets": torch.from_numpy(word_targets),
            "word_weights": torch.from_numpy(word_weights),
        }

    def scores(self, texts: Sequence[str]) -> Floats:
        order = np.argsort([len(text) for text in texts])
        chunks = np.array_split(order, 1 + len(texts) // (512 if loop.DEVICE == "cuda" else 32))
        batches = (self.collate([Example(texts[index]) for index in chunk]) for chunk in chunks)
        logits = torch.cat([loop.predict(self, batch)["logits"] for batch in batches])
        return np.asarray(logits.sigmoid().cpu().numpy()[np.argsort(order)])


def train_classifier(
    manifest: Manifest, examples: Sequence[Example], settings: loop.Settings
) -> None:
    loop.save(*fit_classifier(manifest, examples, settings), manifest, settings.output)


def fit_classifier(
    manifest: Manifest, examples: Sequence[Example], settings: loop.Settings
) -> tuple[Classifier, list[loop.Batch]]:
    set_seed(settings.seed)
    model = Classifier(manifest, settings.rank)
    if settings.start_from:
        loop.load_trained(model, settings.start_from, manifest.kind)
    lengths = model.tokenizer([example.text for example in examples], return_length=True)["length"]
    tokens = {example.text: length for example, length in zip(examples, lengths, strict=True)}
    examples = [example for example in examples if tokens[example.text] <= MAX_TOKENS]
    batches = loop.batches_by_length(
        examples, lambda example: tokens[example.text], model.collate, settings.batch_size
    )
    loop.fit(model, batches, settings)
    return model, batches
