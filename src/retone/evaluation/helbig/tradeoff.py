"""The paper's RQ2: what emotion costs in similarity, as the objective's weights move."""

from dataclasses import dataclass, field, replace
from statistics import fmean

import numpy as np
from matplotlib.figure import Figure

from retone.emotions import EKMAN
from retone.engines.base import Goal
from retone.evaluation.helbig.lab import Lab
from retone.evaluation.runs import Row
from retone.evaluation.tables import markdown, mean_with_interval
from retone.lexical.objective import Batch, BertSimilarity, Objective, Terms
from retone.lexical.sentence import Variation
from retone.text.passage import Passage

_EMOTION_WEIGHTS = (0.99, 0.5, 0.2, 0.1, 0.05, 0.01)
_EFFORT = 16


@dataclass
class _MeasuredOnce(BertSimilarity):
    """For one text, whose variations come up again under each pair of weights."""

    known: dict[Variation, float] = field(default_factory=dict)

    def score(self, batch: Batch) -> Terms:
        if new := [variation for variation in batch.variations if variation not in self.known]:
            scores = super().score(replace(batch, variations=new))["similarity"]
            self.known.update(zip(new, scores, strict=True))
        return {"similarity": np.array([self.known[v] for v in batch.variations], np.float32)}


def target_of(lab: Lab, tweet: str) -> str:
    """The tweets are in random order, so taking the emotions in turn is a balanced draw."""
    return list(EKMAN)[lab.tweets.index(tweet) % len(EKMAN)]


def tradeoff(lab: Lab, count: int) -> str:
    base = lab.system("at-in", effort=_EFFORT)

    def run(tweet: str) -> list[Row]:
        scorers = [*base.objective.scorers, _MeasuredOnce(lab.models.bert)]
        rows = []
        for weight in _EMOTION_WEIGHTS:
            recipe = replace(
                base, objective=Objective(scorers, emotion=weight, similarity=1 - weight)
            )
            if best := recipe.best(Passage.whole(tweet).text, Goal("", target_of(lab, tweet))):
                rows.append({"weight": weight, "rewrite": best.text, **best.terms})
        return rows

    rows = lab.record("tradeoff", lab.tweets[:count], run)
    points = {
        weight: [
            [r[term] for r in rows if r["weight"] == weight] for term in ("similarity", "emotion")
        ]
        for weight in sorted({row["weight"] for row in rows})
    }
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.add_subplot(xlabel="BERT similarity", ylabel="Target probability")
    means = [(fmean(similarity), fmean(emotion)) for similarity, emotion in points.values()]
    axes.plot(*zip(*means, strict=True), marker="o")
    for weight, point in zip(points, means, strict=True):
        axes.annotate(f"λ1 = {weight}", point, xytext=(5, 3), textcoords="offset points")
    axes.margins(0.15)
    figure.savefig(lab.output / "tradeoff.png", dpi=80)
    lines = [[str(weight), *map(mean_with_interval, terms)] for weight, terms in points.items()]
    table = markdown(["Weight of emotion", "Similarity", "Target probability"], lines)
    return f"at-in on {count} tweets\n\n{table}"
