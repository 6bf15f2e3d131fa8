"""The two ways to an output: the paper's one sample, and retone's ranking. Neither checks it."""

from collections.abc import Sequence
from pathlib import Path

import torch
from peft.tuners.lora import Linear as LoraLinear
from tqdm import tqdm
from transformers import set_seed

from retone.engines.base import Goal
from retone.engines.neural import NeuralEngine
from retone.models.detector import Detector
from retone.models.folder import Manifest
from retone.models.t5_text import T5Text
from retone.pipeline.api import SHIPPED
from retone.training import loop
from retone.training.labeller import THRESHOLD
from retone.training.rewriter import Rewriter
from retone.training.tables import PairRow

_BATCH, _LONGEST = 32, 196
_SAMPLING = {"do_sample": True, "top_k": 50, "top_p": 0.95}


def sampled(base: Manifest, folder: Path | None, pairs: Sequence[PairRow], seed: int) -> list[str]:
    """With no `folder`, from the untuned base."""
    model = Rewriter(base).eval()
    if folder:
        loop.load_trained(model, folder, "rewriter")
    for module in model.modules():
        if isinstance(module, LoraLinear):
            module.merge()
    set_seed(seed)
    outputs: dict[PairRow, str] = {}
    ordered = sorted(pairs, key=lambda pair: len(pair.source))
    for start in tqdm(range(0, len(ordered), _BATCH), "Sampling", disable=None, leave=False):
        batch = ordered[start : start + _BATCH]
        texts = [T5Text(model.tokenizer.backend_tokenizer, pair.source) for pair in batch]
        prompts = [t.prompt(str(p.from_), str(p.to)) for t, p in zip(texts, batch, strict=True)]
        inputs = model.tokenizer(prompts, padding=True, return_tensors="pt").to(loop.DEVICE)
        # The untuned model may never stop, and a whole batch would wait for it.
        longest = min(_LONGEST, 2 * inputs["input_ids"].shape[1])
        with torch.no_grad():
            written = model.network.generate(**inputs, **_SAMPLING, max_new_tokens=longest)
        decoded = model.tokenizer.batch_decode(written, skip_special_tokens=True)
        outputs |= {p: t.reveal(out) for p, t, out in zip(batch, texts, decoded, strict=True)}
    return [outputs[pair] for pair in pairs]


def ranked(folder: Path, pairs: Sequence[PairRow]) -> list[str]:
    """The candidate in which retone's detector finds most of the target; without any, the input."""
    engine, detector = NeuralEngine(folder), Detector(SHIPPED / "detector")

    def best(source: str, goal: Goal) -> str:
        found = []
        for proposals in engine.propose(source, goal):
            found += detector.read([proposal.text for proposal in proposals])
            if any(r.emotion == goal.target and r[goal.target] > THRESHOLD for r in found):
                break
        return max(found, key=lambda reading: reading[goal.target]).text if found else source

    waiting = tqdm(pairs, "Ranking", disable=None, leave=False)
    return [best(pair.source, Goal(str(pair.from_), str(pair.to))) for pair in waiting]
