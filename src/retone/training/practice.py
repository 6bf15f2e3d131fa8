"""Lets the rewriter practise on many messages, with a large critic as its teacher.

The teacher is too slow to ship. Its marks teach the small critic, and the rewriter's preferences.
"""

import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import islice
from pathlib import Path

import torch
from transformers import GenerationConfig, set_seed

from retone.emotions import CALM, EMOTIONS, HOSTILE, NEUTRAL
from retone.errors import InputError
from retone.graph import Graph
from retone.models.folder import Manifest
from retone.models.prompts import critic_prompt, rewriter_prompt
from retone.text.abuse import SWEARING
from retone.training import loop
from retone.training.classifier import MAX_TOKENS, Classifier
from retone.training.corpus import model_form, read_records, source_text
from retone.training.marks import Marked, is_held_out
from retone.training.rewriter import Rewriter
from retone.training.sources import read_source

_SAMPLES = 4
_BATCH = 512 if loop.DEVICE == "cuda" else 16

# A message, its emotion and a target.
Task = tuple[str, str, str]


def practise(
    corpus: Path, data: Path, rewriter: Path, teacher: Path, output: Path, count: int
) -> None:
    if output.exists():
        raise InputError(f"{output} exists: name another file")
    set_seed(0)
    tasks = sorted(_tasks(corpus, data, count), key=lambda task: len(task[0]))
    drafts = list(zip(tasks, _sample(rewriter, tasks), strict=True))
    prompts = [
        critic_prompt(source, text, to) for (source, _, to), texts in drafts for text in texts
    ]
    marks = iter(Classifier.load(teacher, "critic").scores(prompts).astype(float).round(3).tolist())
    marked = (Marked(*task, {text: next(marks) for text in texts}) for task, texts in drafts)
    output.write_text("".join(json.dumps(asdict(m)) + "\n" for m in marked), encoding="utf-8")


def _tasks(corpus: Path, data: Path, count: int) -> Iterator[Task]:
    """Half are hostile messages, as in use."""
    rng, graphs = random.Random(0), (Graph.load(), Graph.load(), Graph.load("xie"))
    hostile = {
        record.get("id") or record["text"]: source_text(record, data)
        for folder in ("ratings", "sets", "marks")
        for record in read_records(corpus / folder)
        if record.get("hostile") or record.get("from", record.get("emotion")) in HOSTILE
        if "refuse" not in record
    }
    others = [
        message
        for message in read_source(data, "goemotions").values()
        if message.split == "train" and message.id not in hostile and len(message.text) > 35
    ]
    tasks = []
    for key in rng.sample(sorted(hostile), min(count // 2, len(hostile))):
        source = "anger" if SWEARING.search(hostile[key]) else rng.choice(["anger", "annoyance"])
        to = rng.choice([CALM] * 4 + graphs[0].path(source))
        tasks.append((key, hostile[key], source, to))
    for message in rng.sample(others, min(count // 2, len(others))):
        source = rng.choice(message.labels)
        near = [low for graph in graphs for low in graph.calmer(source)]
        near += [high for g in graphs for high, lows in g.edges.items() if source in lows] * 2
        to = rng.choice(EMOTIONS if source == NEUTRAL else near)
        tasks.append((message.id, message.text, source, to))
    for key, text, source, to in tasks:
        (text,) = model_form(text, [], key)
        if to != source and not is_held_out(key) and 10 < len(text.encode()) < MAX_TOKENS:
            yield text, source, to


def _sample(folder: Path, tasks: Sequence[Task]) -> Iterator[list[str]]:
    model = Rewriter(Manifest.read(folder, "rewriter"))
    loop.load_trained(model, folder, "rewriter")
    loop.merge_for_inference(model)
    tokenizer, waiting = model.tokenizer, iter(tasks)
    # The base's own settings are for summaries.
    model.network.generation_config = GenerationConfig(
        eos_token_id=tokenizer.eos_token_id,
        pad_token_id=tokenizer.pad_token_id,
        decoder_start_token_id=tokenizer.eos_token_id,
        do_sample=True,
        temperature=0.7,
        top_k=6,
        num_return_sequences=_SAMPLES,
    )
    while chunk := list(islice(waiting, _BATCH)):
        batch = model.collate([(rewriter_prompt(*task, None), "") for task in chunk])
        opening = batch["written"][:, :3].to(loop.DEVICE)
        with torch.no_grad():
            tokens = model.network.generate(
                batch["ids"].to(loop.DEVICE),
                attention_mask=batch["mask"].to(loop.DEVICE),
                decoder_input_ids=opening,
                max_new_tokens=batch["ids"].shape[1] + 12,
            )
        texts = iter(tokenizer.batch_decode(tokens[:, 3:], skip_special_tokens=True))
        for _ in chunk:
            yield list(dict.fromkeys(text.strip() for text in islice(texts, _SAMPLES)))
