"""Spoils good rewrites in the ways that small models do, so that the critic sees each often."""

import random
import re
from collections.abc import Callable, Sequence

from retone.text.edits import Edit, apply_edits, diff

Damage = Callable[[str, str, Sequence[str], random.Random], str]

_SWAPS = (
    *(("I", "you"), ("my", "your"), ("I'm", "you're"), ("we", "they"), ("our", "their")),
    *(("he", "she"), ("his", "my"), ("me", "them"), ("before", "after"), ("more", "less")),
    *(("always", "never"), ("all", "some"), ("will", "might"), ("good", "bad"), ("up", "down")),
    *(("better", "worse"), ("right", "wrong"), ("start", "stop"), ("with", "without")),
    *(("is", "isn't"), ("was", "wasn't"), ("are", "aren't"), ("do", "don't"), ("did", "didn't")),
    *(("can", "can't"), ("will", "won't"), ("should", "shouldn't"), ("have", "haven't")),
    *(("does", "doesn't"), ("would", "wouldn't"), ("is", "is not"), ("to", "not to")),
)


def _copied(source: str, rewrite: str, pattern: str) -> list[re.Match[str]]:
    """Matches in what the rewrite kept of its source: that is content, not feeling."""
    changed = diff(rewrite, source)
    return [
        match
        for match in re.finditer(pattern, rewrite)
        if not any(edit.start < match.end() and edit.end > match.start() for edit in changed)
    ]


def _replace_one(text: str, matches: list[re.Match[str]], new: str, rng: random.Random) -> str:
    if not matches:
        return text
    return " ".join(apply_edits(text, [Edit(*rng.choice(matches).span(), new)]).split())


def _drop_clause(source: str, rewrite: str, _: Sequence[str], rng: random.Random) -> str:
    clause = r"(?:,| and| but| because| if| when| for| in| on| with|[.?!])(?: [\w']+){3,}"
    return _replace_one(rewrite, _copied(source, rewrite, clause), "", rng)


def _flip(source: str, rewrite: str, _: Sequence[str], rng: random.Random) -> str:
    for pair in rng.sample(_SWAPS, len(_SWAPS)):
        old, new = rng.sample(pair, 2)
        if matches := _copied(source, rewrite, rf"(?<![\w']){old}(?![\w'])"):
            return _replace_one(rewrite, matches, new, rng)
    return rewrite


def _other_word(source: str, rewrite: str, others: Sequence[str], rng: random.Random) -> str:
    new = rng.choice(re.findall(r"\b[a-z]{5,}\b", rng.choice(others)) or ["people"])
    return _replace_one(rewrite, _copied(source, rewrite, r"\b[a-z]{5,}\b"), new, rng)


def _invent(_: str, rewrite: str, others: Sequence[str], rng: random.Random) -> str:
    clause = re.search(r" (?:because|after|when|at|and|since)(?: [a-z']+){3,7}", rng.choice(others))
    body = rewrite.rstrip(".!?")
    return body + (clause[0] if clause else "") + rewrite[len(body) :]


def _garble(source: str, rewrite: str, _: Sequence[str], rng: random.Random) -> str:
    """Loses or repeats part of the new wording."""
    edits = [edit for edit in diff(source, rewrite) if len(edit.text.split()) > 2]
    if not edits:
        return rewrite
    edit = rng.choice(edits)
    words = edit.text.split()
    middle = rng.randrange(1, len(words) - 1)
    spoiled = rng.choice([words[:middle] + words[:middle:-1], words[: middle + 1] + words])
    return rewrite.replace(edit.text.strip(), " ".join(spoiled), 1)


# Each kind of damage, and the mark that it surely costs.
DAMAGE: tuple[tuple[Damage, str], ...] = (
    (_drop_clause, "meaning"),
    (_flip, "meaning"),
    (_other_word, "meaning"),
    (_invent, "meaning"),
    (_garble, "natural"),
)
