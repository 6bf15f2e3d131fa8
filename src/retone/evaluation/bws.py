"""Best-worst scaling (Louviere et al. 2015): a reader picks the best and worst of each tuple."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from string import ascii_uppercase

import numpy as np
from scipy.stats import spearmanr

from retone.emotions import CALM
from retone.errors import InputError
from retone.evaluation.runs import Row
from retone.evaluation.tables import markdown, mean_with_interval

QUESTIONS = {
    "emotion": "Which text is most, and which least, associated with the emotion?",
    "similarity": "Which text is most, and which least, similar in meaning to the original?",
}


@dataclass(frozen=True)
class Tuple:
    key: str
    heading: str
    texts: dict[str, str]  # by system
    letters: dict[str, str]  # the texts, in the sheet's order


def tuples(runs: Mapping[str, Sequence[Row]], question: str) -> list[Tuple]:
    """One for each message on which the systems differ. A refusal stands as the original."""
    if question not in QUESTIONS:
        raise InputError(f"unknown question {question!r}: use {' or '.join(QUESTIONS)}")
    try:
        asked = [[(row["source"], row["to"], row["rewrite"]) for row in r] for r in runs.values()]
    except (KeyError, TypeError):
        raise InputError("each row of a run needs source, to and rewrite") from None
    if not 2 <= len(asked) <= len(ascii_uppercase) or any(
        [row[:2] for row in rows] != [row[:2] for row in asked[0]] for rows in asked
    ):
        raise InputError("give 2 to 26 runs, differently named, over the same messages and targets")
    found = {}
    for rows in zip(*asked, strict=True):
        source, target, _ = rows[0]
        texts = {name: _line(row[2] or source) for name, row in zip(runs, rows, strict=True)}
        heading = (target or CALM) if question == "emotion" else _line(source)
        key = _digest(question, heading, *sorted(texts.values()))
        shuffled = sorted(set(texts.values()), key=lambda text: _digest(key, text))
        if len(shuffled) > 1:
            letters = dict(zip(ascii_uppercase, shuffled, strict=False))
            found[key] = Tuple(key, heading, texts, letters)
    return [found[key] for key in sorted(found)]


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:7]


def _line(text: str) -> str:
    return " ".join(text.split())


def sheet(items: Sequence[Tuple], question: str) -> str:
    lines = [QUESTIONS[question], "Answer each with a line: its key, the most, the least.", ""]
    for item in items:
        lines += [f"# {item.key} | {item.heading}"]
        lines += [*(f"{letter} | {text}" for letter, text in item.letters.items()), ""]
    return "\n".join(lines)


def read_answers(path: Path, items: Sequence[Tuple]) -> np.ndarray:
    """For each tuple and system: 1 if its text was picked as best, -1 if as worst, else 0."""
    by_key, picks = {item.key: item for item in items}, {}
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), 1):
        found = re.fullmatch(r"\s*(\w{7})\s+([A-Z])\s+(?!\2)([A-Z])\s*", line)
        if found and found[1] in by_key and {found[2], found[3]} <= by_key[found[1]].letters.keys():
            picks[found[1]] = [by_key[found[1]].letters[letter] for letter in found.group(2, 3)]
        elif line.strip():
            raise InputError(f"{path}, line {number}: expected a key of the sheet and two letters")
    if missing := by_key.keys() - picks.keys():
        raise InputError(f"{path} lacks {len(missing)} answers, such as that for {min(missing)}")
    return np.array(
        [
            [(text == best) - (text == worst) for text in item.texts.values()]
            for item in items
            for best, worst in [picks[item.key]]
        ]
    )


def report(items: Sequence[Tuple], answers: Sequence[Path]) -> str:
    if not items:
        raise InputError("the runs differ on no message")
    readers = [read_answers(path, items) for path in answers]
    pooled = np.mean(readers, axis=0)
    rows = [
        [name, mean_with_interval(pooled[:, index], 2)] for index, name in enumerate(items[0].texts)
    ]
    lines = [markdown(["System", f"Best minus worst, of {len(items)} tuples"], rows), ""]
    for (first, a), (second, b) in combinations(zip(answers, readers, strict=True), 2):
        lines += [
            f"Spearman, {first.name} and {second.name}: "
            f"{spearmanr(a.mean(axis=0), b.mean(axis=0))[0]:.2f} over the systems' scores, "
            f"{spearmanr(a.ravel(), b.ravel())[0]:.2f} over single texts"
        ]
    return "\n".join(lines)
