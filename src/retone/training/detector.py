"""What the detector and the judge learn from."""

import random
from pathlib import Path
from typing import Any

from retone.emotions import CALM, DANGERS, EKMAN, EMOTIONS, FAMILY, NEUTRAL
from retone.models.folder import Manifest
from retone.models.prompts import LEVELS
from retone.text.abuse import ABUSE
from retone.text.edits import diff
from retone.text.protected import Span
from retone.training import loop
from retone.training.classifier import Example, train_classifier
from retone.training.corpus import (
    MessageSet,
    Version,
    model_form,
    read_records,
    read_sets,
    source_text,
)
from retone.training.marks import read_marked
from retone.training.sources import read_source

_DANGER_WEIGHT = 3.0
_STRENGTHS = {family: f"{family}_intensity" for family in EKMAN}
_OUTPUTS = [*EMOTIONS, "hostile", "abusive", *DANGERS, "intensity", *_STRENGTHS.values()]


def train_detector(corpus: Path, data: Path, settings: loop.Settings) -> None:
    manifest = Manifest("detector", *loop.ROBERTA, _OUTPUTS, ["feeling", "heat"])
    train_classifier(manifest, detector_examples(corpus, data, settings.seed), settings)


def detector_examples(corpus: Path, data: Path, seed: int) -> list[Example]:
    rng = random.Random(seed)
    ratings = list(read_records(corpus / "ratings"))
    examples = [_rated(record, data) for record in ratings]
    examples += [
        Example(model_form(message.text, [], message.id)[0], _labelled(message.labels))
        for message in read_source(data, "goemotions").values()
        if message.split == "train"
    ]
    # Where a message has a rating of its own, that is the surer word on its hostility.
    rated = {record["id"] for record in ratings if "id" in record}
    sets = read_sets(corpus, data)
    civil = [message.original.text for message in sets if message.is_plainly_civil]
    for message in sets:
        original = _from_set(message, message.original)
        unsure = message.public and not (message.is_plainly_civil or message.version(CALM))
        if message.key in rated or unsure:
            original.targets.pop("hostile", None)
            original.weights.pop("hostile", None)
        if unsure:
            original.marked.pop("heat", None)
        examples.append(original)
        # Civil criticism, beside its hostile twin, marks the very line that `soften` must cross.
        examples += [
            _from_set(message, version)
            for version in message.rewrites
            if rng.random() < (0.8 if version.emotion == CALM else 0.27)
        ]
        if message.danger or rng.random() < 0.25:
            examples.append(_buried(original, rng.choice(civil), rng))
    for item in read_marked(corpus, data):
        if item.target_emotion == CALM and item.candidates:
            text, (calmed, _, _) = rng.choice(list(item.candidates.items()))
            examples.append(Example(text, {"hostile": 0.7 * (1 - calmed)}, {"hostile": 2.0}))
    return _merged(examples)


def _merged(examples: list[Example]) -> list[Example]:
    """One example for each text, which saves a pass. The first word on each output stands."""
    merged: dict[str, Example] = {}
    for example in examples:
        first = merged.setdefault(example.text, Example(example.text))
        for name in example.targets.keys() - first.targets.keys():
            first.targets[name] = example.targets[name]
            first.weights[name] = example.weights.get(name, 1.0)
        first.marked.update(example.marked | first.marked)
    return list(merged.values())


def train_judge(data: Path, settings: loop.Settings) -> None:
    """Xie's classifier: GoEmotions alone, on another base. It only ever measures."""
    examples = [
        Example(message.text, _labelled(message.labels))
        for message in read_source(data, "goemotions").values()
        if message.split == "train"
    ]
    train_classifier(Manifest("judge", *loop.BERT, list(EMOTIONS)), examples, settings)


def _labelled(labels: tuple[str, ...]) -> dict[str, float]:
    return {emotion: float(emotion in labels) for emotion in EMOTIONS}


def _rated(record: dict[str, Any], data: Path) -> Example:
    targets = {danger: float(danger == record.get("refuse")) for danger in DANGERS}
    weights = dict.fromkeys(DANGERS, _DANGER_WEIGHT)
    if levels := record.get("levels"):
        targets |= {_STRENGTHS[name]: level / LEVELS for name, level in levels.items()}
        targets["intensity"] = max(levels.values()) / LEVELS
        weights |= {_STRENGTHS[name]: 3.0 for name in levels}
    if "hostile" in record:
        targets["hostile"], weights["hostile"] = float(record["hostile"]), 4.0
    text = source_text(record, data)
    return Example(model_form(text, [], record.get("id", text))[0], targets, weights)


def _from_set(message: MessageSet, version: Version) -> Example:
    is_original, hostile = version is message.original, message.is_hostile(version)
    abusive = message.abusive if is_original else bool(ABUSE.search(version.text))
    targets = {danger: float(danger == message.danger) for danger in DANGERS}
    targets["abusive"] = float(abusive)
    weights = dict.fromkeys(DANGERS, _DANGER_WEIGHT)
    marked: dict[str, list[Span]] = {}
    if not message.danger:
        targets["hostile"], weights["hostile"] = float(hostile), 2.0
        if calm := (message.version(CALM) or message.version(NEUTRAL) if hostile else version):
            marked["heat"] = _changed(version, calm)
    if flat := message.version(NEUTRAL):
        marked["feeling"] = _changed(version, flat)
    if version.emotion != CALM:
        # A model labels otherwise than GoEmotions' raters did, and theirs is the standard.
        targets |= _labelled((version.emotion,))
        weights |= dict.fromkeys(EMOTIONS, 0.05)
    if version.intensity is not None:
        targets["intensity"], weights["intensity"] = version.intensity, 3.0
        for family, output in _STRENGTHS.items() if version.emotion != CALM else ():
            felt = family == FAMILY.get(version.emotion)
            targets[output], weights[output] = version.intensity * felt, 0.3
    return Example(version.text, targets, weights, marked)


def _buried(example: Example, civil: str, rng: random.Random) -> Example:
    """One hot or dangerous sentence counts, however calm the rest is."""
    before, after = rng.choice([(f"{civil} ", ""), ("", f" {civil}")])
    return Example(
        before + example.text + after,
        {name: example.targets[name] for name in ("hostile", *DANGERS) if name in example.targets},
        marked={
            name: [(start + len(before), end + len(before)) for start, end in spans]
            for name, spans in example.marked.items()
            if name == "heat"
        },
    )


def _changed(version: Version, other: Version) -> list[Span]:
    edits = diff(version.text.lower(), other.text.lower())
    return [(edit.start, edit.end) for edit in edits if edit.end > edit.start]
