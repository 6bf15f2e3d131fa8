"""The paper's automatic evaluation (its RQ1 and Figure 3), with more than one measure."""

from collections.abc import Sequence
from itertools import islice
from statistics import fmean

import numpy as np
from matplotlib.figure import Figure

from retone.emotions import EKMAN, FAMILY
from retone.engines.base import Goal
from retone.evaluation.helbig.lab import PAPER, Lab
from retone.evaluation.runs import Row
from retone.evaluation.tables import markdown, mean_with_interval
from retone.lexical.sentence import words_of
from retone.lexical.vectors import unit
from retone.text.passage import Passage
from retone.training.labelled import is_held_out

_UNCHANGED = "unchanged"
_PRESETS = (*PAPER, "bf-in")
_TWO_WORDS = {"bf-in, p=2": 1, "bf-in, p=2, enough=0.5": 0.5}
_SYSTEMS = (*_PRESETS, *_TWO_WORDS)
_MEASURES = {
    "emotion": ("Target probability", 3),
    "judged": ("Independent judge", 2),
    "similarity": ("Similarity", 3),
    "loss": ("GPT loss", 2),
}


def transfer(lab: Lab, count: int, held_out: int) -> str:
    recipes = {name: lab.system(name) for name in _PRESETS}
    recipes |= {name: lab.system("bf-in", p=2, enough=e) for name, e in _TWO_WORDS.items()}

    def run(tweet: str) -> list[Row]:
        text = Passage.whole(tweet).text
        rows: list[Row] = [{"system": _UNCHANGED, "to": to, "rewrite": text} for to in EKMAN]
        for name, recipe in recipes.items():
            for target in EKMAN:
                best = recipe.best(text, Goal("", target))
                rows.append({"system": name, "to": target, "rewrite": best and best.text})
        return _measured(lab, text, rows)

    unseen = (tweet for tweet in lab.tweets if is_held_out(Passage.whole(tweet).text))
    everyone = lab.record("transfer", lab.tweets[:count], run)
    strangers = lab.record("transfer", list(islice(unseen, held_out)), run)
    _radar(everyone).savefig(lab.output / "radar.png", dpi=70)
    return (
        f"{count} tweets from all of TEC\n\n{_table(everyone)}\n\n"
        f"{held_out} tweets that the classifier never saw\n\n{_table(strangers)}"
    )


def _measured(lab: Lab, source: str, rows: list[Row]) -> list[Row]:
    """A failure counts as 0 for emotion, as in the paper, and has no similarity or loss."""
    texts = list(dict.fromkeys([source, *(row["rewrite"] for row in rows if row["rewrite"])]))
    chances = lab.classifier.probabilities([words_of(text) for text in texts])
    embeddings, losses = unit(lab.models.bert.embeddings(texts)), lab.models.gpt.losses(texts)
    judged = [FAMILY[max(FAMILY, key=r.__getitem__)] for r in lab.models.detector.read(texts)]
    for row in rows:
        row |= {"emotion": 0.0, "judged": False}
        if row["rewrite"]:
            index = texts.index(row["rewrite"])
            row["emotion"] = float(chances[index, lab.classifier.column(row["to"])])
            row["judged"] = judged[index] == row["to"]
            row["similarity"] = float(embeddings[index] @ embeddings[0])
            row["loss"] = float(losses[index])
    return rows


def _by_tweet(rows: Sequence[Row], system: str, measure: str) -> dict[str, float]:
    """A tweet's six results are not independent, so the intervals are over tweets."""
    values: dict[str, list[float]] = {}
    for row in rows:
        if row["system"] == system and measure in row:
            values.setdefault(row["source"], []).append(row[measure])
    return {tweet: fmean(six) for tweet, six in values.items()}


def _table(rows: Sequence[Row]) -> str:
    lines = [
        [
            system,
            str(PAPER.get(system, "")),
            *(
                mean_with_interval(_by_tweet(rows, system, measure).values(), digits)
                for measure, (_, digits) in _MEASURES.items()
            ),
        ]
        for system in (_UNCHANGED, *_SYSTEMS)
    ]
    for first, second in (("bf-wn", "at-wn"), ("at-un", "at-in"), (_SYSTEMS[-1], "at-un")):
        cells = []
        for measure, (_, digits) in _MEASURES.items():
            a, b = (_by_tweet(rows, system, measure) for system in (first, second))
            cells.append(
                mean_with_interval((a[tweet] - b[tweet] for tweet in a.keys() & b), digits)
            )
        gap = f"{PAPER[first] - PAPER[second]:.4f}" if first in PAPER else ""
        lines.append([f"{first} minus {second}", gap, *cells])
    return markdown(["System", "Paper", *(title for title, _ in _MEASURES.values())], lines)


def _radar(rows: Sequence[Row]) -> Figure:
    figure = Figure(figsize=(3 * len(_PRESETS), 3.3), layout="constrained")
    angles = np.linspace(0, 2 * np.pi, len(EKMAN) + 1)
    for index, system in enumerate(_PRESETS, 1):
        means = [
            fmean(row["emotion"] for row in rows if (row["system"], row["to"]) == (system, target))
            for target in EKMAN
        ]
        axes = figure.add_subplot(1, len(_PRESETS), index, projection="polar")
        axes.fill(angles, [*means, means[0]], alpha=0.5)
        axes.set_xticks(angles[:-1], list(EKMAN))
        axes.set(ylim=(0, 1), yticks=[0.5, 1], title=f"{system}, m = {fmean(means):.2f}")
    return figure
