"""What the critic learns from: marked candidates of the rewriter, good pairs and damaged ones."""

import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from sklearn.metrics import roc_auc_score

from retone.emotions import CALM, EMOTIONS, FAMILY, HOSTILE
from retone.models.folder import Manifest
from retone.models.prompts import critic_prompt
from retone.text.edits import apply_edits, diff
from retone.training import loop
from retone.training.classifier import Classifier, Example, train_classifier
from retone.training.corpus import read_sets
from retone.training.damage import DAMAGE
from retone.training.marks import MARKS, Marked, read_marked
from retone.training.pairs import Pair

LEARNING_RATE = 3e-4
_MADE_UP_FROM = 9_000


def train_critic(
    corpus: Path,
    data: Path,
    settings: loop.Settings,
) -> None:
    rng = random.Random(settings.seed)
    pairs = [Pair(m.original, rewrite) for m in read_sets(corpus, data) for rewrite in m.rewrites]
    examples = list(_made_up(rng.sample(pairs, min(len(pairs), _MADE_UP_FROM)), rng))
    examples += _examples(read_marked(corpus, data))
    train_classifier(Manifest("critic", *loop.ROBERTA, MARKS), examples, settings)

    held_out = list(_examples(read_marked(corpus, data, held_out=True)))
    scores = Classifier.load(settings.output, "critic").scores([e.text for e in held_out])
    areas = {
        mark: round(roc_auc_score([e.targets[mark] for e in held_out], column), 3)
        for mark, column in zip(MARKS, scores.T, strict=True)
    }
    loop.write_report(settings.output, {"examples": len(examples), "held_out_auc": areas})


def _examples(marked: Iterable[Marked]) -> Iterator[Example]:
    for item in marked:
        for text, marks in item.candidates.items():
            prompt = critic_prompt(item.source, text, item.target_emotion)
            yield Example(prompt, dict(zip(MARKS, marks, strict=True)), {"meaning": 2.0})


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
