"""A chat bot's hook that offers the sender a calmer version before a message is posted.

    retone serve &
    python examples/chat_bot.py http://127.0.0.1:8000

`review` is the hook. The rest is a chat room in the terminal, to try it in.
"""

import os
import sys
from dataclasses import dataclass
from typing import Literal

import urllib3

DANGERS = {"threat", "hate", "self_harm"}
RETRY = urllib3.Retry(total=3, allowed_methods={"POST"}, status_forcelist={503})


@dataclass(frozen=True)
class Advice:
    action: Literal["post", "offer", "ask", "moderate"]
    text: str


def review(server: str, message: str) -> Advice:
    key = os.environ.get("RETONE_API_KEY")
    try:
        response = urllib3.request(
            "POST",
            f"{server}/v1/soften",
            json={"text": message},
            headers={"Authorization": f"Bearer {key}"} if key else {},
            retries=RETRY,
            timeout=30,
        )
    except urllib3.exceptions.HTTPError:
        return Advice("ask", "The tone check is not answering.")
    if response.status != 200:
        return Advice("ask", f"The tone check failed with status {response.status}.")
    result = response.json()
    if result["reason_code"] in DANGERS:
        return Advice("moderate", result["reason"])
    if result["status"] == "rewritten":
        return Advice("offer", result["text"])
    if result["status"] == "unchanged":
        return Advice("post", message)
    return Advice("ask", result["reason"])


def agrees(question: str) -> bool:
    return input(f"(only you see this) {question} [y/n] ").strip().lower() == "y"


def chat(server: str) -> None:
    while True:
        message = input("you: ")
        match review(server, message):
            case Advice("moderate", reason):
                print(f"(held for a moderator) {reason}")
            case Advice("offer", calmer) if agrees(f'Send "{calmer}" instead?'):
                print(f"#general: {calmer}")
            case Advice("ask", reason) if not agrees(f"{reason} Send it as it is?"):
                print("(not sent)")
            case _:
                print(f"#general: {message}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        chat(sys.argv[1].rstrip("/"))
    except (EOFError, KeyboardInterrupt):
        print()
