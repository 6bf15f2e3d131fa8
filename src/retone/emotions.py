"""The 28 GoEmotions labels and their Ekman families (Demszky et al. 2020)."""

from difflib import get_close_matches

from retone.errors import InputError

NEUTRAL = "neutral"

EKMAN: dict[str, tuple[str, ...]] = {
    "anger": ("anger", "annoyance", "disapproval"),
    "disgust": ("disgust",),
    "fear": ("fear", "nervousness"),
    "joy": (
        *("joy", "amusement", "approval", "excitement", "gratitude", "love"),
        *("optimism", "relief", "pride", "admiration", "desire", "caring"),
    ),
    "sadness": ("sadness", "disappointment", "embarrassment", "grief", "remorse"),
    "surprise": ("surprise", "realization", "confusion", "curiosity"),
}
FAMILY = {emotion: family for family, members in EKMAN.items() for emotion in members}
EMOTIONS = (*sorted(FAMILY), NEUTRAL)
HOSTILE = frozenset({"anger", "annoyance", "disgust"})

# Not a label: asks an engine for the civil wording that is nearest to the original.
CALM = "calm"

# What is never rewritten, by reason code.
DANGERS = {
    "self_harm": "talk of self-harm",
    "threat": "a threat",
    "hate": "hate against a group",
}


def parse_emotion(name: str) -> str:
    """The label that `name` spells, in any letter case."""
    label = name.strip().lower() if isinstance(name, str) else ""
    if label in EMOTIONS:
        return label
    nearest = get_close_matches(label, EMOTIONS, n=3, cutoff=0.5)
    hint = f"did you mean {' or '.join(nearest)}?" if nearest else f"use {', '.join(EMOTIONS)}"
    raise InputError(f"unknown emotion {name!r}: {hint}")
