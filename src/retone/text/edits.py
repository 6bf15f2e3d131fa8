"""Edits: the difference between two texts, word by word."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

# A placeholder, a word with its apostrophes, a run of white space, or any other character.
PIECE = re.compile(r"\{\d+\}|\w+(?:['’]\w+)*|\s+|.", re.DOTALL)


@dataclass(frozen=True)
class Edit:
    """Replace `source[start:end]`, counted in code points, with `text`."""

    start: int
    end: int
    text: str


def apply_edits(source: str, edits: Iterable[Edit]) -> str:
    parts, position = [], 0
    for edit in edits:
        parts += [source[position : edit.start], edit.text]
        position = edit.end
    return "".join(parts) + source[position:]


def changed_ranges(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, int, int]]:
    """Which slices of `old` became which of `new`. Changes one space apart count as one."""
    ranges: list[tuple[int, int, int, int]] = []
    for kind, *bounds in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if kind == "equal":
            continue
        old_start, old_end, new_start, new_end = bounds
        if ranges and "".join(old[ranges[-1][1] : old_start]) == " ":
            old_start, _, new_start, _ = ranges.pop()
        ranges.append((old_start, old_end, new_start, new_end))
    return ranges


def diff(old: str, new: str) -> list[Edit]:
    before, after = PIECE.findall(old), PIECE.findall(new)
    return [
        Edit(len("".join(before[:a])), len("".join(before[:b])), "".join(after[c:d]))
        for a, b, c, d in changed_ranges(before, after)
    ]


def mark_changes(old: str, new: str) -> tuple[str, str]:
    """Both texts with what differs in «guillemets», as the critic reads them."""
    removed, added, shift = [], [], 0
    for edit in diff(old, new):
        removed.append(Edit(edit.start, edit.end, _marked(old[edit.start : edit.end])))
        start = edit.start + shift
        added.append(Edit(start, start + len(edit.text), _marked(edit.text)))
        shift += len(edit.text) - (edit.end - edit.start)
    return (
        " ".join(apply_edits(old, removed).split()),
        " ".join(apply_edits(new, added).split()),
    )


def _marked(text: str) -> str:
    return f" « {text} » " if text.strip() else text
