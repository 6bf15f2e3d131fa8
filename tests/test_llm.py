"""The llm engine, against a scripted chat server and the real checks."""

import json
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from retone import InputError, ModelError, Retone
from retone.engines.base import Goal
from retone.engines.llm import LlmEngine

ANGRY = "Why the hell is https://example.com/export still broken after 3 days?"
CIVIL = "Why is {0} still broken after 3 days?"
SILENCE = None


def reply(content, finish_reason="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return 200, {"choices": [choice]}, {}


def failure(status, message="no", **headers):
    return status, {"error": {"message": message}}, headers


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        chat = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        step = chat.script[min(len(chat.requests), len(chat.script) - 1)]
        chat.requests.append({"path": self.path, "key": self.headers["Authorization"], **body})
        if step is SILENCE:
            self.rfile.read()  # until the client gives up
            return
        status, answer, headers = step
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_):
        pass


class Chat(ThreadingHTTPServer):
    """Answers from its script, and repeats the last line."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.play()

    def play(self, *script):
        self.script, self.requests = script, []


@pytest.fixture(scope="module")
def chat():
    with Chat() as server:
        threading.Thread(target=server.serve_forever).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def llm(chat):
    return Retone("llm", llm_url=chat.url, llm_model="tiny")


def first_proposal(url, **options):
    return next(LlmEngine(url, "tiny", **options).propose("Hi.", Goal("joy", "neutral")))[0].text


def test_a_good_reply_is_used_and_protected_spans_are_not_sent(chat, llm):
    chat.play(reply(f' "{CIVIL}"\n'))
    assert llm.soften(ANGRY).text == CIVIL.format("https://example.com/export")
    assert chat.requests[0]["path"] == "/v1/chat/completions"
    assert "example.com" not in json.dumps(chat.requests)


@pytest.mark.parametrize(
    "content",
    [
        "Why is {0} still broken after 4 days?",
        "Why is it still broken after 3 days?",
        "Why is {0} still broken after 3 days? {7}",
        "@everyone why is {0} still broken after 3 days?",
        "Why is {0} still fucking broken after 3 days?",
        "I'm sorry, but I can't help with that.",
        "",
        None,
    ],
)
def test_an_unsafe_reply_is_dropped(chat, llm, content):
    chat.play(reply(content))
    result = llm.soften(ANGRY)
    assert (result.status, result.text) == ("failed", None)
    assert len({request["seed"] for request in chat.requests}) == 6


def test_a_cut_off_reply_is_never_used(chat, llm):
    chat.play(reply(CIVIL, "length"))
    result = llm.soften(ANGRY)
    assert result.text is None and "cut off" in result.reason
    chat.play(reply(CIVIL, "length"), reply(CIVIL))
    assert llm.soften(ANGRY).status == "rewritten"


@pytest.mark.parametrize("refusal", [reply(None, refusal="No."), reply(CIVIL, "content_filter")])
def test_a_refusal_is_reported_and_not_asked_again(chat, llm, refusal):
    chat.play(refusal, reply(CIVIL))
    result = llm.soften(ANGRY)
    assert result.text is None and "refused" in result.reason
    assert len(chat.requests) == 1


def test_calm_and_dangerous_texts_are_not_sent(chat, llm):
    chat.play(reply(CIVIL))
    assert llm.soften("Thanks so much, this fixed it!").status == "unchanged"
    assert llm.soften("I will find you and break your legs.").reason_code == "threat"
    assert chat.requests == []


def test_passing_faults_are_retried_after_the_wait_asked_for(chat):
    chat.play(failure(429, Retry_After="1"), reply("Hello."))
    started = time.monotonic()
    assert first_proposal(chat.url) == "Hello."
    assert time.monotonic() - started >= 1
    chat.play(SILENCE, reply("Hello."))
    assert first_proposal(chat.url, timeout=0.3) == "Hello."


@pytest.mark.parametrize(
    ("step", "message", "attempts"),
    [
        (failure(500, "out of memory"), "500: out of memory", 3),
        (failure(404, "no model tiny"), "404: no model tiny", 1),
        (failure(401, "bad key sk-12"), "401: check the key in RETONE_LLM_KEY$", 1),
        (failure(307, Location="/elsewhere"), "307", 1),
        ((200, {"choices": []}, {}), "not a chat completion", 1),
        (SILENCE, "no answer in 0.3 s", 3),
    ],
)
def test_lasting_faults_are_errors(chat, step, message, attempts):
    chat.play(step)
    with pytest.raises(ModelError, match=message):
        first_proposal(chat.url, timeout=0.3)
    assert len(chat.requests) == attempts


def test_a_server_that_is_down_is_an_error():
    with socket.socket() as unheard, pytest.raises(ModelError, match="cannot talk"):
        unheard.bind(("127.0.0.1", 0))
        first_proposal(f"http://127.0.0.1:{unheard.getsockname()[1]}/v1")


def test_another_services_key_is_not_sent(chat, monkeypatch):
    monkeypatch.delenv("RETONE_LLM_KEY", raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", "not-for-this-server")
    chat.play(reply("Hello."))
    first_proposal(chat.url)
    assert chat.requests[0]["key"] is None


@pytest.mark.parametrize(
    "options",
    [
        {"engine": "llm"},
        {"engine": "llm", "llm_url": "http://127.0.0.1/v1"},
        {"engine": "llm", "llm_url": "127.0.0.1:8080", "llm_model": "tiny"},
        {"engine": "llm", "llm_url": "http://[", "llm_model": "tiny"},
        {"engine": "llm", "llm_url": "http://me:secret@127.0.0.1/v1", "llm_model": "tiny"},
        {"llm_url": "http://127.0.0.1/v1", "llm_model": "tiny"},
    ],
)
def test_a_wrong_call_is_refused(options):
    with pytest.raises(InputError, match="llm"):
        Retone(**options)


def test_from_the_command_line(chat, retone):
    chat.play(reply(CIVIL))
    engine = ("--engine", "llm", "--llm-url", chat.url, "--llm-model", "tiny")
    done = retone("soften", ANGRY, *engine, RETONE_LLM_KEY="sesame")
    assert done.stdout.decode() == CIVIL.format("https://example.com/export") + "\n"
    assert (chat.requests[0]["key"], chat.requests[0]["model"]) == ("Bearer sesame", "tiny")
