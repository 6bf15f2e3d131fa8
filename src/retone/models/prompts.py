"""What the models are given, the same in training and in use."""

from retone.text.edits import mark_changes

LEVELS = 9
# The decoder is given this after its two start tokens. BART-large cannot tell those two apart,
# so the first word must be predicted from a later position.
OPENING = ":"


def rewriter_prompt(text: str, source: str, target: str, intensity: float | None) -> str:
    level = "" if intensity is None else f" {round(intensity * LEVELS)}"
    return f"{source} to {target}{level}: {text}"


def critic_prompt(source: str, candidate: str, target: str) -> str:
    before, after = mark_changes(source, candidate)
    return f"{before}\n{target}: {after}"
