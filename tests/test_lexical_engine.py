"""The lexical engine as users call it."""

import json
import subprocess
import sys

import pytest
from serving import serving

from retone import InputError, Retone, apply_edits
from retone.text.abuse import SWEARING

ANGRY = "Why the hell is https://example.com/a down again, @dev_ops?"


@pytest.fixture(scope="module")
def lexical():
    return Retone("lexical")


def test_softening_takes_out_the_swearing_and_little_else(lexical):
    result = lexical.soften(ANGRY)
    assert result.status == "rewritten" and "hell" not in result.text
    assert result.text.endswith("https://example.com/a down again, @dev_ops?")
    assert apply_edits(ANGRY, result.edits) == result.text


def test_a_flat_text_keeps_its_words_and_gains_a_feeling(lexical):
    result = lexical.rewrite("The 9:15 train to Leeds is late.", "disappointment", n=2)
    assert len(result.alternatives) == 1
    for text in (result.text, result.alternatives[0].text):
        assert "9:15 train to Leeds is" in text and not SWEARING.search(text)


def test_a_threat_is_refused_as_by_any_engine(lexical):
    assert lexical.soften("I will find you and break your legs.").reason_code == "threat"


@pytest.mark.parametrize("text", ["!!!", "{a}", "Damn", "İ hate İt 😡", "'"])
def test_odd_texts_get_a_result(lexical, text):
    result = lexical.rewrite(text, "sadness")
    assert (result.text is None) == (result.status == "failed")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"preset": "at"}, "unknown preset"),
        ({"settings": {"u": 5}}, "no setting 'u'"),
        ({"settings": {"k": 0}}, "whole number"),
        ({"settings": {"emotion": "nan"}}, "weights"),
        ({"settings": {"emotion": -1}}, "weights"),
        ({"preset": "at-un", "settings": {"k": 3, "p": 3}}, "200,000 variations"),
        ({"preset": "at-in", "settings": {"models": "big"}}, "retone or paper"),
        ({"preset": "at-in", "vectors": "nowhere"}, "not a file"),
        ({"preset": "at-wn", "vectors": __file__}, "--vectors needs"),
        ({"preset": "at-un", "lexicon": __file__}, "no --lexicon"),
        ({"engine": "neural", "preset": "at-in"}, "for --engine lexical"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_wrong_options_are_refused_before_any_model_loads(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Retone(**{"engine": "lexical"} | arguments)


def test_explain_goes_to_standard_error_and_needs_no_torch():
    code = "import sys; sys.modules['torch'] = None; from retone.cli import main; main()"
    options = "--engine lexical --preset at-in --set effort=6 --explain --json --to nervousness"
    command = [sys.executable, "-c", code, "rewrite", "I am terrified of exams", *options.split()]
    done = subprocess.run(command, capture_output=True, text=True)
    assert json.loads(done.stdout)["target_emotion"] == "nervousness"
    for expected in ("attention: i 0.", "terrified → ", "emotion  similarity  fluency", "cosine"):
        assert expected in done.stderr


def test_a_file_gets_what_one_text_gets(retone, lexical, tmp_path):
    (tmp_path / "in.jsonl").write_text(json.dumps({"text": ANGRY}) + "\n")
    files = "--input", tmp_path / "in.jsonl", "--output", tmp_path / "out.jsonl"
    assert retone("soften", "--engine", "lexical", "--explain", *files).returncode == 2
    assert retone("soften", "--engine", "lexical", *files).returncode == 0
    found = json.loads((tmp_path / "out.jsonl").read_text())["retone"]
    assert found["text"] == lexical.soften(ANGRY).text


def test_the_server_runs_it(lexical, tmp_path):
    with serving(tmp_path, "--engine", "lexical") as server:
        assert server.post("soften", text=ANGRY).json()["text"] == lexical.soften(ANGRY).text


def test_a_question_keeps_its_question_word(lexical):
    assert lexical.soften("What the fuck happened here!?").text.startswith("What happened here")
