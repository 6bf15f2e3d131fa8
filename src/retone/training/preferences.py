"""The rewriter's second stage: learn from its own faults (CPO, Xu et al. 2024)."""

import random
from collections.abc import Sequence
from pathlib import Path

import torch
from torch.nn.functional import cross_entropy, softplus
from transformers import set_seed

from retone.models.folder import Manifest
from retone.models.prompts import rewriter_prompt
from retone.training import loop
from retone.training.marks import read_marked
from retone.training.rewriter import Rewriter

LEARNING_RATE = 1.5e-4
_SHARPNESS = 0.3

# A prompt, a usable rewrite and a faulty one.
Contrast = tuple[str, str, str]


class _Contrasting(Rewriter):
    def forward(
        self, ids: torch.Tensor, mask: torch.Tensor, written: torch.Tensor, labels: torch.Tensor
    ) -> dict[str, torch.Tensor]:
        prompts = len(ids) // 2  # both halves have the same ones
        encoded = self.network.get_encoder()(ids[:prompts], mask[:prompts])[0].repeat(2, 1, 1)
        logits = self.network(
            None, mask, written, encoder_outputs=(encoded,), use_cache=False
        ).logits
        costs = cross_entropy(logits.flatten(0, 1), labels.flatten(), reduction="none")
        good, bad = costs.view_as(labels).sum(1).chunk(2)
        imitation = good.sum() / (labels[: len(good)] >= 0).sum()
        return {"loss": imitation + softplus(_SHARPNESS * (good - bad)).mean()}

    def contrast(self, examples: Sequence[Contrast]) -> loop.Batch:
        good = [(prompt, text) for prompt, text, _ in examples]
        return self.collate(good + [(prompt, text) for prompt, _, text in examples])


def train_preferences(corpus: Path, data: Path, start: Path, settings: loop.Settings) -> None:
    set_seed(settings.seed)
    rng = random.Random(settings.seed)
    marked = [(item, bad) for item in read_marked(corpus, data) for bad in item.bad]
    examples = [
        (rewriter_prompt(m.source, m.source_emotion, m.target_emotion, None), rng.choice(good), bad)
        for m, bad in marked
        if (good := m.good)
    ]
    manifest = Manifest.read(start, "rewriter")
    model = _Contrasting(manifest, settings.rank)
    loop.load_trained(model, start, manifest.kind)
    batches = loop.batches_by_length(
        examples, lambda example: len("".join(example)), model.contrast, settings.batch_size
    )
    loop.fit(model, batches, settings)
    loop.save(model, batches, manifest, settings.output)
