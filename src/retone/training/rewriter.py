"""Trains the sequence-to-sequence model of the neural engine."""

import random
from collections.abc import Sequence
from pathlib import Path

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, set_seed

from retone.emotions import CALM, NEUTRAL
from retone.models.folder import Manifest
from retone.models.prompts import OPENING, rewriter_prompt
from retone.models.t5_text import T5Text, is_t5
from retone.training import loop
from retone.training.corpus import read_sets
from retone.training.marks import is_held_out, place, read_marked
from retone.training.pairs import Pair, corrected_pairs, draw_pairs, paradetox_pairs

Prompted = tuple[str, str]
_IGNORED = -100


class Rewriter(torch.nn.Module):
    def __init__(self, manifest: Manifest, rank: int = 32) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(
            manifest.base, revision=manifest.revision, split_special_tokens=True
        )
        self.network = AutoModelForSeq2SeqLM.from_pretrained(
            manifest.base, revision=manifest.revision, attn_implementation=loop.ATTENTION
        )
        self.is_t5 = is_t5(self.tokenizer.backend_tokenizer)
        # With dropout, BART-large's decoder learns to lean on the noise, and fails without it.
        for module in () if self.is_t5 else self.network.get_decoder().modules():
            if isinstance(getattr(module, "dropout", None), float):
                module.dropout = 0.0
        loop.add_adapters(self.network, rank)
        self.to(loop.DEVICE)

    def forward(
        self, ids: torch.Tensor, mask: torch.Tensor, written: torch.Tensor, labels: torch.Tensor
    ) -> dict[str, torch.Tensor]:
        return {"loss": self.network(ids, mask, written, labels=labels, use_cache=False).loss}

    def collate(self, examples: Sequence[Prompted]) -> loop.Batch:
        prompts = self.tokenizer([p for p, _ in examples], padding=True, return_tensors="pt")
        outputs = [text if self.is_t5 else f"{OPENING} {text}" for _, text in examples]
        texts = self.tokenizer(outputs, padding=True, return_tensors="pt")
        labels = texts["input_ids"].masked_fill(texts["attention_mask"] == 0, _IGNORED)
        written = self.network.prepare_decoder_input_ids_from_labels(labels)
        if not self.is_t5:
            labels[:, :2] = _IGNORED  # the start token and the opening are given, not predicted
        ids, mask = prompts["input_ids"], prompts["attention_mask"]
        return {"ids": ids, "mask": mask, "written": written, "labels": labels}

    def batches(self, pairs: Sequence[Pair], size: int, rng: random.Random) -> list[loop.Batch]:
        examples = [self._prompted(pair, rng) for pair in pairs]
        return loop.batches_by_length(examples, lambda e: len(e[0] + e[1]), self.collate, size)

    def _prompted(self, pair: Pair, rng: random.Random) -> Prompted:
        if not self.is_t5:
            return _prompt(pair, rng), pair.target.text
        source = T5Text(self.tokenizer.backend_tokenizer, pair.source.text)
        prompt = source.prompt(pair.source.emotion, pair.target.emotion)
        return prompt, source.hide(pair.target.text)


def _prompt(pair: Pair, rng: random.Random) -> str:
    levelled = pair.target.emotion not in (CALM, NEUTRAL) and rng.random() < 0.6
    # The detector often says "neutral" of a text whose feeling is faint.
    source = NEUTRAL if rng.random() < 0.08 else pair.source.emotion
    intensity = pair.target.intensity if levelled else None
    return rewriter_prompt(pair.source.text, source, pair.target.emotion, intensity)


def fit_rewriter(
    manifest: Manifest, pairs: Sequence[Pair], settings: loop.Settings, rng: random.Random
) -> tuple[Rewriter, list[loop.Batch]]:
    set_seed(settings.seed)
    model = Rewriter(manifest, settings.rank)
    if settings.start_from:
        loop.load_trained(model, settings.start_from, manifest.kind)
    batches = model.batches(pairs, settings.batch_size, rng)
    loop.fit(model, batches, settings)
    return model, batches


def train_rewriter(
    corpus: Path,
    data: Path,
    settings: loop.Settings,
    base: tuple[str, str | None] = loop.BART,
    share: float = 1,
) -> None:
    """`share` trains on part of the corpus, for the learning curve."""
    rng = random.Random(settings.seed)
    sets = read_sets(corpus, data)
    held_out = [message for message in sets if is_held_out(message.key)]
    used = [m for m in sets if not is_held_out(m.key) and place(m.key) < share]
    extra = list(paradetox_pairs(data, {message.key for message in sets}))
    extra += corrected_pairs(read_marked(corpus, data))
    rng.shuffle(extra)
    pairs = draw_pairs(used, rng) + extra[: int(len(extra) * share)]

    manifest = Manifest("rewriter", *base)
    model, batches = fit_rewriter(manifest, pairs, settings, rng)
    loop.save(model, batches, manifest, settings.output)

    checks = [Pair(m.original, rewrite) for m in held_out for rewrite in m.rewrites]
    report = {
        "sets": sum(bool(message.rewrites) for message in used),
        "pairs": len(pairs),
        "held_out_loss": _mean_loss(model, model.batches(checks, 64, random.Random(0))),
    }
    loop.write_report(settings.output, report)


def _mean_loss(model: Rewriter, batches: list[loop.Batch]) -> float:
    tokens = [int((batch["labels"] >= 0).sum()) for batch in batches]
    losses = [float(loop.predict(model, batch)["loss"]) for batch in batches]
    return round(sum(n * loss for n, loss in zip(tokens, losses, strict=True)) / sum(tokens), 4)
