"""The HTTP API, on a real server."""

import json
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from ipaddress import ip_address
from pathlib import Path

import httpx
import pytest
from serving import KEY, serving, until

from retone import InputError
from retone.server.access import Access

ANGRY = "Why the hell is this still broken?"
TEXTS = [ANGRY, "Thanks, that fixed it! 🥰", "", "Your damn driver is late.", "東京に行きました。"]


def tirade(lines):
    return "\n".join(f"Why the hell is printer {number} still broken?" for number in range(lines))


@pytest.mark.parametrize(
    ("route", "options"),
    [
        ("detect", {}),
        ("soften", {"n": 2, "keep": ["broken"]}),
        ("soften", {"steps": 1}),
        ("rewrite", {"to": "Sadness", "from_": "anger", "intensity": 0.5}),
    ],
)
def test_results_are_those_of_the_python_api(server, tone, route, options):
    expected = getattr(tone, route)(ANGRY, **options).to_dict()
    assert server.post(route, text=ANGRY, **options).json() == expected


def test_a_ladder_for_each_text(server, tone):
    expected = [step.to_dict() for step in tone.ladder(ANGRY, from_="annoyance")]
    assert server.post("ladder", texts=[ANGRY], **{"from": "annoyance"}).json() == [expected]


def test_concurrent_requests_get_the_same_answers_as_alone(server, tone):
    expected = [tone.soften(text).to_dict() for text in TEXTS]
    with ThreadPoolExecutor(10) as pool:
        answers = pool.map(lambda text: server.post("soften", text=text).json(), TEXTS * 2)
    assert list(answers) == expected * 2
    assert server.post("soften", texts=TEXTS).json() == expected
    assert server.post("soften", texts=[]).json() == []


def test_graph_health_and_metrics(server):
    paths = server.http.get("/v1/graph").json()["paths"]
    assert paths["fear"] == ["nervousness", "neutral"]
    assert server.http.get("/healthz").json() == {"status": "ok"}
    server.post("soften", text="")
    metrics = server.http.get("/metrics").text
    assert 'retone_requests_total{code="200",route="/v1/soften"}' in metrics
    assert 'retone_results_total{reason_code="empty",status="unchanged"}' in metrics


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ({}, "either"),
        ({"text": "a", "texts": ["a"]}, "either"),
        ({"text": "a" * 100_001}, "at most 100000"),
        ({"texts": ["a"] * 65}, "at most 64"),
        ({"text": "\ud800"}, "unicode"),
        ({"text": "a", "\ud800": 1}, "unicode"),
        ({"text": "a", "n": True}, "n: "),
        ({"text": "a", "intensity": float("nan")}, "intensity: "),
        ({"text": "a", "to": "angry"}, "did you mean anger"),
        *(({"text": "a", name: "x"}, f"{name}: Extra") for name in ("model", "graph", "llm_url")),
    ],
)
def test_a_bad_body_gets_one_line(server, body, says):
    content, headers = json.dumps({"to": "joy"} | body), {"Content-Type": "application/json"}
    response = server.http.post("/v1/rewrite", content=content, headers=headers)
    assert response.status_code == 422
    assert says in response.json()["detail"] and len(response.text) < 200


def test_an_oversized_body_is_refused_before_it_is_read(server):
    with socket.create_connection(("127.0.0.1", httpx.URL(server.url).port), 30) as client:
        client.sendall(
            b"POST /v1/soften HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999999\r\n\r\n"
        )
        assert client.recv(12) == b"HTTP/1.1 413"
    assert server.http.post("/v1/soften", content=iter([b" " * 2**20] * 3)).status_code == 413


def test_other_sites_cannot_call_by_default(server):
    assert server.http.get("/v1/graph", headers={"Host": "tone.test"}).status_code == 400
    allowed = server.http.get("/v1/graph", headers={"Origin": "https://chat.test"}).headers
    assert "access-control-allow-origin" not in allowed
    # What a form on another site can send without asking.
    plain = {"Content-Type": "text/plain"}
    assert server.http.post("/v1/detect", content='{"text":"a"}', headers=plain).status_code == 422


def test_named_hosts_and_origins_can_call(deployed):
    for origin, allowed in ("https://chat.test", "https://chat.test"), ("https://x.test", None):
        response = deployed.http.get("/v1/graph", headers={"Host": "tone.test", "Origin": origin})
        assert response.status_code == 200
        assert response.headers.get("access-control-allow-origin") == allowed


@pytest.mark.parametrize("header", [b"", b"Bearer wrong", "Bearer é".encode(), KEY.encode()])
def test_the_key_guards_all_but_health(deployed, header):
    http, headers = deployed.http, {"Authorization": header}
    assert http.post("/v1/detect", json={"text": "a"}, headers=headers).status_code == 401
    assert http.get("/metrics", headers=headers).status_code == 401
    assert http.get("/healthz", headers=headers).status_code == 200


@pytest.mark.parametrize(
    ("address", "options"),
    [
        ("0.0.0.0", {}),
        ("::", {}),
        ("0.0.0.0", {"key": ""}),
        ("127.0.0.1", {"hosts": ["tone.test"]}),
        ("127.0.0.1", {"key": KEY, "hosts": ["a*b"]}),
        ("127.0.0.1", {"origins": ["*"]}),
    ],
)
def test_unsafe_settings_are_refused(address, options):
    with pytest.raises(InputError):
        Access(ip_address(address), **options)


def test_a_port_in_use_is_a_one_line_error(server, retone):
    done = retone("serve", "--port", httpx.URL(server.url).port)
    assert done.returncode == 2
    assert done.stderr.startswith(b"retone: cannot listen") and done.stderr.count(b"\n") == 1


def test_overload_gets_503_and_long_texts_do_not_hold_up_short_ones(deployed):
    with ThreadPoolExecutor(3) as pool:
        long = [pool.submit(deployed.post, "soften", text=tirade(15)) for _ in range(3)]
        refused = until(lambda: next((each for each in long if each.done()), None)).result()
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "2")
        assert deployed.post("soften", text=ANGRY).status_code == 200
        assert not any(each.done() and each.result().is_success for each in long)
    assert {each.result().status_code for each in long} == {200, 503}


def test_sigterm_finishes_requests_and_the_log_holds_no_text(tmp_path):
    with serving(tmp_path) as server, ThreadPoolExecutor(2) as pool:
        server.http.get("/v1/detect", params={"text": "printer"})
        server.post("detect", text="printer", n="printer")
        answers = [pool.submit(server.post, "soften", text=tirade(13)) for _ in range(2)]
        until(lambda: server.waiting("long_rewrite") == 1)

        with pytest.raises(httpx.ReadTimeout):
            server.http.post("/v1/soften", json={"text": tirade(99)}, timeout=0.2)
        until(lambda: server.waiting("long_rewrite") < 2)
        assert not any(answer.done() for answer in answers)

        server.process.send_signal(signal.SIGTERM)
        assert [answer.result().json()["source"] for answer in answers] == [tirade(13)] * 2
        assert server.process.wait(60) == -signal.SIGTERM
    assert server.log.read_text() == f"retone is serving at {server.url}\n"


def test_schemathesis_finds_no_fault(server, tmp_path):
    # A ladder for each of 64 texts would take minutes, so lists are kept short.
    schema = server.http.get("/openapi.json").text.replace('"maxItems":64', '"maxItems":2')
    (tmp_path / "schema.json").write_text(schema)
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    command = [Path(sys.executable).with_name("st"), "run", "schema.json", "--url", server.url]
    options = ["--checks", checks, "--phases", "fuzzing", "--max-examples", "10", "--seed", "1"]
    options += ["--request-timeout", "120"]
    done = subprocess.run([*command, *options], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_the_example_bot_offers_posts_and_holds(server, tone):
    bot = Path(__file__).parents[1] / "examples" / "chat_bot.py"
    typed = [ANGRY, "y", ANGRY, "n", "Thanks!", "I will find you and break your legs."]
    done = subprocess.run(
        [sys.executable, bot, server.url], input="\n".join(typed), capture_output=True, text=True
    )
    posted = [line.split("#general: ")[1] for line in done.stdout.splitlines() if "#gen" in line]
    assert posted == [tone.soften(ANGRY).text, ANGRY, "Thanks!"]
    assert "held for a moderator" in done.stdout
