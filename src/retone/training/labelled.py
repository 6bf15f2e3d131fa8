"""Texts with one label each, which the lexical engine's classifier learns from."""

import csv
import hashlib
import html
import random
from pathlib import Path

from retone.emotions import CALM, EKMAN, FAMILY, NEUTRAL, parse_emotion
from retone.errors import InputError
from retone.text.passage import Passage
from retone.training.corpus import model_form, read_sets
from retone.training.sources import read_rows, read_source
from retone.training.tables import at_row, naming, read_table, text_of

Labelled = tuple[str, str]

_PER_LABEL = 5000


def is_held_out(text: str) -> bool:
    """A tenth of all texts. Repeats of a text fall on the same side."""
    return int(hashlib.sha1(text.lower().encode()).hexdigest(), 16) % 10 == 0


def read_labelled(path: Path, encoding: str = "utf-8") -> list[Labelled]:
    """A table with `text` and `label`. A row whose text is blank is passed over."""
    examples = []
    with naming(path):
        for row in read_table(path, ("text", "label"), encoding):
            if str(row.get("text")).strip():
                with at_row(row.number):
                    text = Passage.whole(text_of(row, "text", any_length=True)).text
                    examples.append((text, parse_emotion(row.get("label"))))
    return examples


def read_tec(path: Path) -> list[Labelled]:
    """The tweets as written, with the labels that their hashtags gave them."""
    try:
        rows = read_rows(path, quoted=False, header=False)
    except (ValueError, csv.Error):
        rows = []
    if not rows or any(len(row) < 3 or row[-1].strip(": ") not in EKMAN for row in rows):
        raise InputError(f"{path} is not TEC: each line must be id:<TAB>tweet<TAB>:: emotion")
    tweets = [(html.unescape(" ".join(row[1:-1])).split(), row[-1].strip(": ")) for row in rows]
    return [(" ".join(words), label) for words, label in tweets if words]


def public_examples(data: Path, corpus: Path) -> list[Labelled]:
    """GoEmotions train by Ekman family. The corpus fills the rare ones up."""
    rng = random.Random(0)
    real: dict[str, list[str]] = {label: [] for label in (*EKMAN, NEUTRAL)}
    written: dict[str, list[str]] = {label: [] for label in real}
    for message in read_source(data, "goemotions").values():
        families = {FAMILY.get(label, NEUTRAL) for label in message.labels}
        if message.split == "train" and len(families) == 1:
            real[families.pop()].append(message.text)
    for each in read_sets(corpus, data):
        for version in each.rewrites:
            if version.emotion != CALM:
                written[FAMILY.get(version.emotion, NEUTRAL)].append(version.text)
    examples = []
    for label in real:
        texts = rng.sample(real[label], min(len(real[label]), _PER_LABEL * 4 // 5))
        texts = [model_form(text, [], text)[0] for text in texts]
        texts += rng.sample(written[label], min(len(written[label]), _PER_LABEL - len(texts)))
        examples += [(text, label) for text in texts]
    return examples
