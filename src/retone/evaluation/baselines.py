"""What retone is compared with. Neither checks its output."""

import json
import re
from urllib.request import Request, urlopen

from retone.evaluation.runs import System
from retone.text.abuse import ABUSE

_INSTRUCTION = (
    "Rewrite the message so that it expresses the given emotion. Keep every fact, name, number "
    "and request, and change as little as you can. Reply with the rewritten message only."
)
_CIVIL = "calm and civil"
_EXAMPLES = (
    (
        _CIVIL,
        "Who the hell deleted my branch? I lost 3 days of work, you idiots.",
        "Who deleted my branch? I lost 3 days of work.",
    ),
    (
        "annoyance",
        "I am furious that order 1182 is late AGAIN. Refund me now!",
        "It's annoying that order 1182 is late again. Please refund me now.",
    ),
    (
        "nervousness",
        "I'm terrified of the interview with Dana on Friday.",
        "I'm a bit nervous about the interview with Dana on Friday.",
    ),
    ("joy", "My sister is visiting in May.", "I'm so happy that my sister is visiting in May!"),
)


def _outcome(source: str, text: str) -> tuple[str, str]:
    return "unchanged" if text == source else "rewritten", text


def delete_swearing(text: str, _: str | None) -> tuple[str, str]:
    cleaned = re.sub(rf"(?i)(?:\bthe (?=fuck\b|hell\b))?{ABUSE.pattern}", "", text)
    return _outcome(
        text, re.sub(r" +(?=[ ,.!?])", "", cleaned).strip() if cleaned != text else text
    )


def prompted_llm(url: str) -> System:
    """A chat model on an OpenAI-compatible server, given four examples and decoded greedily."""

    def ask(emotion: str, text: str) -> dict[str, str]:
        return {"role": "user", "content": f"Emotion: {emotion}\nMessage: {text}"}

    opening = [{"role": "system", "content": _INSTRUCTION}]
    for emotion, text, answer in _EXAMPLES:
        opening += [ask(emotion, text), {"role": "assistant", "content": answer}]

    def system(text: str, to: str | None) -> tuple[str, str]:
        messages = [*opening, ask(to or _CIVIL, text)]
        body = {"messages": messages, "temperature": 0, "max_tokens": len(text) // 2 + 40}
        request = Request(
            f"{url.rstrip('/')}/chat/completions",
            json.dumps(body).encode(),
            {"Content-Type": "application/json"},
        )
        with urlopen(request, timeout=300) as reply:
            return _outcome(text, json.load(reply)["choices"][0]["message"]["content"].strip())

    return system
