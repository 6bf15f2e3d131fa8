"""How a text is put to T5: with Xie's prefix, and in the characters that its vocabulary has."""

import re
from itertools import count

from tokenizers import Tokenizer

from retone.emotions import CALM, NEUTRAL
from retone.text.passage import PLACEHOLDER

START = 0  # the decoder starts from the padding token

# The prefix names an emotion by its place here.
_LABELS = (
    *(NEUTRAL, "amusement", "excitement", "joy", "love", "optimism", "desire", "caring", "pride"),
    *("admiration", "gratitude", "relief", "approval", "realization", "surprise", "curiosity"),
    *("confusion", "fear", "nervousness", "remorse", "embarrassment", "disappointment", "sadness"),
    *("grief", "disgust", "anger", "annoyance", "disapproval"),
)
_UNIT = re.compile(rf"{PLACEHOLDER.pattern}|\w+|[^\w\s\x00-\x7f]+|\S")


def is_t5(tokenizer: Tokenizer) -> bool:
    return tokenizer.token_to_id("<extra_id_0>") is not None


class T5Text:
    """T5 would lose braces, emoji and the like. Each goes in as `[0]`, `[1]`… and is put back."""

    def __init__(self, tokenizer: Tokenizer, text: str) -> None:
        lost = (
            unit
            for unit in dict.fromkeys(_UNIT.findall(text))
            if tokenizer.decode(tokenizer.encode(unit).ids) != unit
        )
        free = (f"[{number}]" for number in count() if f"[{number}]" not in text)
        self._stand_ins = dict(zip(lost, free, strict=False))
        self.text = self.hide(text)

    def prompt(self, source: str, target: str) -> str:
        """The paper has no `calm`, so neutral stands for it."""
        place = _LABELS.index(NEUTRAL if target == CALM else target)
        return f"{_LABELS.index(source)} to {place}: {self.text}"

    def hide(self, text: str) -> str:
        return _UNIT.sub(lambda unit: self._stand_ins.get(unit[0], unit[0]), text)

    def reveal(self, output: str) -> str:
        hidden = {stand_in: unit for unit, stand_in in self._stand_ins.items()}
        return re.sub(r"\[\d+\]", lambda found: hidden.get(found[0], found[0]), output)
