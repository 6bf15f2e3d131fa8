"""The lexical engine's presets and settings. Loads no model, so bad ones are refused at once."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import comb, isfinite
from pathlib import Path
from typing import Any

from retone.errors import InputError

TERMS = ("emotion", "similarity", "fluency", "intensity")
MODELS = ("retone", "paper")
MAX_VARIATIONS = 200_000

_EQUAL = {"emotion": 1, "similarity": 1, "fluency": 1, "intensity": 0}
_PAPER = {"q": None, "effort": None, "models": "retone", **_EQUAL}
PRESETS: dict[str | None, dict[str, Any]] = {
    None: {"k": 6, "p": 3, "v": 8, "effort": 18}
    | {"emotion": 0.3, "similarity": 0.35, "fluency": 0.3, "intensity": 0.05},
    "bf-wn": {"p": 1, **_PAPER},
    "at-wn": {"k": 2, "p": 2, **_PAPER},
    "at-un": {"k": 2, "p": 2, "u": 150, **_PAPER},
    "at-in": {"k": 3, "p": 2, "u": 100, "v": 25, **_PAPER},
    "bf-in": {
        "p": 1,
        "u": 4000,
        "v": 40,
        "enough": 1,
        "effort": None,
        "models": "retone",
        **_EQUAL,
    },
}
NAMES = tuple(name for name in PRESETS if name)
_MOST = {"k": 100, "p": 10, "q": 200_000, "u": 200_000, "v": 200_000, "effort": 200_000}


@dataclass(frozen=True)
class Options:
    preset: str | None = None
    settings: Mapping[str, object] = field(default_factory=dict)
    classifier: Path | None = None
    vectors: Path | None = None
    lexicon: Path | None = None

    def __post_init__(self) -> None:
        if self.preset not in PRESETS:
            raise InputError(f"unknown preset {self.preset!r}: use {', '.join(NAMES)}")
        if self.classifier and not self.preset:
            raise InputError("with the lexical engine, --model needs a --preset")
        if self.vectors and "u" not in PRESETS[self.preset]:
            raise InputError("--vectors needs a preset that uses them: at-un, at-in or bf-in")
        if self.lexicon and "v" not in PRESETS[self.preset]:
            raise InputError(f"the preset {self.preset} uses no --lexicon")
        for path in filter(None, (self.vectors, self.lexicon)):
            if not path.is_file():
                raise InputError(f"{path} is not a file")
        check_weights(self.weights)
        if "u" in (values := self.values) and "k" in values:
            each, left, count = min(values["u"], values.get("v", values["u"])), values["q"], 0
            for size in range(1, values["p"] + 1):
                groups = min(comb(values["k"], size), MAX_VARIATIONS + 1 if left is None else left)
                count, left = count + groups * each**size, left and left - groups
            if count > MAX_VARIATIONS:
                raise InputError(f"more than {MAX_VARIATIONS:,} variations: lower k, p, q, u or v")

    @property
    def values(self) -> dict[str, Any]:
        """The preset's settings, with the user's in their place."""
        defaults = PRESETS[self.preset]
        if unknown := sorted(self.settings.keys() - defaults.keys()):
            whose = self.preset or "the lexical engine with no preset"
            raise InputError(f"{whose} has no setting {unknown[0]!r}: use {', '.join(defaults)}")
        return defaults | {name: _parsed(name, str(v)) for name, v in self.settings.items()}

    @property
    def weights(self) -> dict[str, float]:
        return {term: self.values[term] for term in TERMS}


def _parsed(name: str, text: str) -> object:
    if name == "models":
        if text not in MODELS:
            raise InputError(f"models must be {' or '.join(MODELS)}, not {text!r}")
        return text
    fraction = name not in _MOST
    try:
        if fraction:
            return float(text)
        if 1 <= int(text) <= _MOST[name]:
            return int(text)
    except ValueError:
        pass
    wanted = "a number" if fraction else f"a whole number from 1 to {_MOST[name]:,}"
    raise InputError(f"{name} must be {wanted}, not {text!r}")


def check_weights(weights: Mapping[str, float]) -> None:
    if min(weights.values(), default=0) < 0 or not isfinite(t := sum(weights.values())) or not t:
        raise InputError("the objective's weights must be 0 or more, and not all 0")
