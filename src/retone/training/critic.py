"""What the critic learns from: marked candidates of the rewriter, good pairs and damaged ones."""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from retone.emotions import CALM, EMOTIONS, FAMILY, HOSTILE
from retone.models.folder import Manifest
from retone.models.prompts import critic_prompt
from retone.text.edits import apply_edits, diff
from retone.training import loop
from retone.training.classifier import Example, train_classifier
from retone.training.corpus import read_sets
from retone.training.damage import DAMAGE
from retone.training.marks import MARKS, USABLE, read_marked
from retone.training.pairs import Pair

_MADE_UP_FROM = 16_000


def train_critic(corpus: Path, data: Path, settings: loop.Settings) -> None:
    rng = random.Random(settings.seed)
    pairs = [Pair(m.original, rewrite) for m in read_sets(corpus, data) for rewrite in m.rewrites]
    examples = list(_made_up(rng.sample(pairs, min(len(pairs), _MADE_UP_FROM)), rng))
    for item in read_marked(corpus, data):
        for text, marks in (dict.fromkeys(item.good, USABLE) | item.candidates).items():
            targets = dict(zip(MARKS, map(float, marks), strict=True))
            prompt = critic_prompt(item.source, text, item.target_emotion)
            examples.append(Example(prompt, targets, {"meaning": 2.0}))
    train_classifier(Manifest("critic", *loop.ROBERTA, MARKS), examples, settings)


def _made_up(pairs: Sequence[Pair], rng: random.Random) -> Iterator[Example]:
    others = [pair.source.text for pair in pairs]

    def example(source: str, text: str, target: str, marks: dict[str, float]) -> Example:
        # A made-up fault is easier to see than the rewriter's own, so it counts for less.
        return Example(critic_prompt(source, text, target), marks, dict.fromkeys(marks, 0.5))

    for pair in pairs:
        source, text, target = pair.source.text, pair.target.text, pair.target.emotion
        if rng.random() < 0.7:
            yield example(source, text, target, dict.fromkeys(MARKS, 1.0))
        damage, mark = rng.choice(DAMAGE)
        if (spoiled := damage(source, text, others, rng)) != text:
            yield example(source, spoiled, target, {mark: 0.0})
        wrong = rng.choice(EMOTIONS)
        if rng.random() < 0.12 and target != CALM and FAMILY.get(wrong) != FAMILY.get(target):
            yield example(source, text, wrong, {"emotion": 0.0})
        if rng.random() < 0.08 and target not in HOSTILE and pair.source.emotion != target:
            slight = [edit for edit in diff(source, text) if not edit.text.strip(" .,!?")][:1]
            barely = apply_edits(source, [e for e in slight if e.end - e.start < 2])
            yield example(source, barely, target, {"emotion": 0.0})
